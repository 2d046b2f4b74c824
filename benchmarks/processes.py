"""Starting what is timed: a side of a job, or a whole command. Each gets a new process."""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.environments import ROOT, python_of
from benchmarks.rows import BenchmarkError
from benchmarks.timing import repeated

ADWORLDS = str(Path(sys.executable).with_name("adworlds"))
_POOLS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMBA_NUM", "POLARS_MAX")
ONE_THREAD = {f"{pool}_THREADS": "1" for pool in _POOLS} | {
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
}
# Linux counts a parent's peak memory as its child's too, so a small process stands between the two. It
# writes the peak of the largest process that the command started and waited for, and passes its status on.
_METER = """import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(str(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6))
sys.exit(status != 0)"""
_SERVE = "import pathlib, sys; from benchmarks.timing import serve; serve(pathlib.Path(sys.argv[1]))"

# Given a case as keywords, a side does its untimed preparation and returns the work to time.
Side = Callable[..., Callable[[], Any]]
Case = dict[str, Any]


@dataclass(frozen=True)
class Timed:
    """Median seconds, the answer, and the most resident memory of any one process."""

    seconds: float
    answer: Any
    peak_mb: float


def timed(
    side: Side, cases: Sequence[Case], peer: str | None = None, limits: Sequence[float] = ()
) -> list[Timed | None]:
    """CPU time on one thread, in the environment of `peer` or in ours, after one untimed run of the first case.

    A case whose first run passes its limit gives None. A limit of 0 is none. The peak is that of all cases.
    """
    with tempfile.TemporaryDirectory() as name:
        folder, job = Path(name), (side.__module__, side.__name__, cases, limits or [0] * len(cases))
        (folder / "job").write_bytes(pickle.dumps(job))
        path = {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "src")])}
        _, peak = _run([python_of(peer), "-c", _SERVE, name], folder, ONE_THREAD | path)
        files = [folder / str(place) for place in range(len(cases))]
        return [Timed(*pickle.loads(file.read_bytes()), peak) if file.exists() else None for file in files]


def timed_command(*command: object, once: bool = False) -> Timed:
    """Wall time and output. Each run starts in a new empty folder, so that it finds no finished work."""
    peaks = []

    def work() -> str:
        with tempfile.TemporaryDirectory() as name:
            output, peak = _run([str(word) for word in command], Path(name), {})
        peaks.append(peak)
        return output

    seconds, output = repeated(work, time.perf_counter, runs=1 if once else 5)
    return Timed(seconds, output, max(peaks))


def _run(command: list[str], folder: Path, variables: dict[str, str]) -> tuple[str, float]:
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _METER, "peak", *command],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        raise BenchmarkError(f"{' '.join(command)} failed:\n{done.stdout[-3000:]}")
    return done.stdout, float((folder / "peak").read_text())
