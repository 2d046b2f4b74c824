"""How the kernel is compiled. A first call waits for it, so nothing is compiled that is not needed.

Compiled code allocates nothing: NumPy makes its arrays, and numba need not count references to them.
"""

from typing import Any

from numba import njit
from numba.extending import register_jitable

_LEAN: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}

entry = njit(cache=True, nogil=True, **_LEAN)
# For functions that only compiled code calls.
inner = register_jitable(**_LEAN)
