"""The peers' own Python environments, built under .peers/ from the lists in benchmarks/peers/."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from benchmarks.rows import BenchmarkError

ROOT = Path(__file__).parents[1]
# dowhy 0.14 declares that it needs a Python before 3.14, but the part that is timed runs on it.
_PIP_OPTIONS = {"dowhy": ["--ignore-requires-python"]}
_OWN = ("numba", "numpy", "pandas", "scikit-learn", "scipy", "shap", "statsmodels", "xgboost")
_LIST = """import importlib.metadata, platform
print("Python", platform.python_version())
for each in importlib.metadata.distributions(): print(each.name.lower().replace("_", "-"), each.version)"""


@cache
def python_of(peer: str | None) -> str:
    """The interpreter of a peer's environment, which is built if it lacks a pinned version; or ours."""
    if peer is None:
        return sys.executable
    folder = ROOT / ".peers" / peer
    python = folder / "bin" / "python"
    if not python.exists() or not _pins(peer).items() <= _installed(python).items():
        print(f"Building {folder.relative_to(ROOT)}", flush=True)
        options = ["--quiet", *_PIP_OPTIONS.get(peer, [])]
        for command in (
            [sys.executable, "-m", "venv", "--clear", folder],
            [python, "-m", "pip", "install", *options, "--requirement", _list_of(peer)],
        ):
            if subprocess.run(command).returncode:
                raise BenchmarkError(f"could not build {folder}")
    return str(python)


def versions(peer: str | None) -> str:
    found = _installed(python_of(peer))
    names = ("Python", *(_pins(peer) if peer else _OWN))
    return ", ".join(f"{name} {found[name]}" for name in names if name in found)


def _list_of(peer: str) -> Path:
    return ROOT / "benchmarks" / "peers" / f"{peer}.txt"


def _pins(peer: str) -> dict[str, str]:
    return dict(line.split("==") for line in _list_of(peer).read_text().split())


def _installed(python: str | Path) -> dict[str, str]:
    listing = subprocess.run([python, "-I", "-c", _LIST], capture_output=True, text=True).stdout
    return dict(line.split() for line in listing.splitlines())
