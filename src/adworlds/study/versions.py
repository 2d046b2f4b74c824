"""The code and the libraries that computed results depend on."""

import sys
from functools import cache
from importlib.metadata import distributions

from adworlds.source import SOURCE

_NAMES = ("networkx", "numba", "numpy", "pandas", "scikit-learn", "scipy", "shap", "statsmodels", "xgboost")
_OTHER_NAMES = {"scikit-learn": "sklearn", "xgboost": "xgboost-cpu"}


def version_of(library: str) -> str:
    """That of the module if it is loaded, which an upgrade does not change; else the installed one."""
    names = (library, _OTHER_NAMES.get(library, library))
    loaded = [getattr(sys.modules.get(name), "__version__", None) for name in names]
    installed = (each.version for name in names for each in distributions(name=name))
    return next(filter(None, loaded), None) or next(installed, "none")


@cache
def libraries() -> dict[str, str]:
    return {name: version_of(name) for name in _NAMES}


def versions() -> dict[str, str]:
    """Two processes that agree on these compute the same results."""
    return {"adworlds": SOURCE.hash, "Python": "{}.{}".format(*sys.version_info), **libraries()}
