"""How the kernel is compiled. A first call waits for it, so nothing is compiled that is not needed.

Compiled code allocates nothing: NumPy makes its arrays, and numba need not count references to them.
"""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.extending import register_jitable

_LEAN: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


def compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compiled on its first call, and kept for later processes if numba finds a folder to write to."""
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        return njit(**options)(function)


def entry(function: Callable[..., Any]) -> Callable[..., Any]:
    return compiled(function, nogil=True, **_LEAN)


# For functions that only compiled code calls.
inner = register_jitable(**_LEAN)
