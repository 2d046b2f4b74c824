"""The code and the libraries that computed results depend on."""

import sys
from functools import cache
from importlib.metadata import distributions

from adworlds.source import SOURCE

_NAMES = ("networkx", "numba", "numpy", "pandas", "scikit-learn", "scipy", "shap", "statsmodels", "xgboost")
_MODULES = {"scikit-learn": "sklearn"}


def version_of(library: str) -> str:
    """That of the module if it is loaded, which an upgrade does not change; else the installed one."""
    loaded = getattr(sys.modules.get(_MODULES.get(library, library)), "__version__", None)
    return loaded or next((each.version for each in distributions(name=library)), "none")


@cache
def libraries() -> dict[str, str]:
    return {name: version_of(name) for name in _NAMES}


def versions() -> dict[str, str]:
    """Two processes that agree on these compute the same results."""
    return {"adworlds": SOURCE.hash, "Python": "{}.{}".format(*sys.version_info), **libraries()}
