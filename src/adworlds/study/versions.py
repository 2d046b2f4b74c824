"""The code and the libraries that computed results depend on."""

import json
import sys
from functools import cache
from hashlib import sha256
from importlib.metadata import distributions
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# These only read results, so a change to a figure or a page leaves finished work valid.
_READERS = ("analysis", "api", "report", "cli.py")
_SOURCES = {
    name.as_posix(): _PACKAGE / name
    for name in (path.relative_to(_PACKAGE) for path in _PACKAGE.rglob("*.py"))
    if name.parts[0] not in _READERS and name.stem.isidentifier()
}
_LIBRARIES = ("networkx", "numba", "numpy", "pandas", "scikit-learn", "scipy", "shap", "statsmodels")


def _stamps() -> list[int]:
    return [path.stat().st_mtime_ns for path in _SOURCES.values() if path.exists()]


# Read on import, so that they describe the code that this process runs, even if the files change later.
_STAMPS = _stamps()
CODE = sha256(
    json.dumps({name: path.read_text("utf-8") for name, path in _SOURCES.items()}, sort_keys=True).encode()
).hexdigest()[:16]


def code_was_edited() -> bool:
    """Whether the source files have changed since this process loaded them."""
    return _stamps() != _STAMPS


def installed(*names: str) -> str:
    """The version of the first of these distributions that is installed."""
    return next((each.version for name in names for each in distributions(name=name)), "none")


@cache
def libraries() -> dict[str, str]:
    return {name: installed(name) for name in _LIBRARIES} | {"xgboost": installed("xgboost-cpu", "xgboost")}


def versions() -> dict[str, str]:
    """Two processes that agree on these compute the same results."""
    return {"adworlds": CODE, "Python": "{}.{}".format(*sys.version_info), **libraries()}
