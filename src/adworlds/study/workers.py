"""Where tasks run: in this process, in worker processes, or on a cluster. Each task has one thread."""

import gc
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from threadpoolctl import threadpool_limits

from adworlds.errors import InputError

MAX_JOBS = 256


@dataclass(frozen=True)
class Workers:
    """`jobs` processes, by default one for each core; or the Dask cluster of a `scheduler`.

    Finished replicates are kept under the folder `out`, if there is one.
    """

    jobs: int | None = None
    progress: bool = False
    scheduler: str | None = None
    out: Path | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not 1 <= self.jobs <= MAX_JOBS:
            raise InputError(f"jobs: should be from 1 to {MAX_JOBS}, not {self.jobs}")
        if self.scheduler is not None and not self.scheduler.strip():
            raise InputError("scheduler: give its address, such as tcp://host:8786")
        if self.scheduler is not None and not find_spec("distributed"):
            raise InputError("scheduler: needs Dask; in a checkout, run: pip install '.[cluster]'")

    def say(self, text: str) -> None:
        if self.progress:
            Console(stderr=True).out(text, highlight=False)

    def finished[T](
        self, tasks: Sequence[Callable[[], T]], label: str, take: Callable[[int, T], None]
    ) -> None:
        """Give `take` each task's place and result as soon as it is ready, in any order."""
        if not tasks:
            return
        columns = TextColumn("{task.description:<22}", markup=False), BarColumn(), TaskProgressColumn()
        bar = Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True), disable=not self.progress)
        with bar, closing(self._results([partial(_placed, *each) for each in enumerate(tasks)])) as results:
            for place, result in bar.track(results, total=len(tasks), description=label):
                take(place, result)

    def _results[T](self, tasks: Sequence[Callable[[], T]]) -> Generator[T]:
        jobs = self.jobs or joblib.cpu_count()
        if self.scheduler is not None:
            from adworlds.study.cluster import on_cluster

            yield from on_cluster(self.scheduler, tasks, self.say)
        elif jobs > 1 and len(tasks) > 1:
            yield from _in_processes(jobs, tasks)
        else:
            # Threads would change the order of sums, and so the last digits.
            with threadpool_limits(1):
                yield from (task() for task in tasks)


def _placed[T](place: int, task: Callable[[], T]) -> tuple[int, T]:
    with np.errstate(all="ignore"):
        return place, task()


def _in_processes[T](jobs: int, tasks: Sequence[Callable[[], T]]) -> Generator[T]:
    start: dict[str, Any] = {"initializer": _serve, "initargs": (os.getpid(),)}
    # This one setting limits BLAS, OpenMP and numba.
    with joblib.parallel_config("loky", inner_max_num_threads=1, **start):
        run = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    try:
        with warnings.catch_warnings():
            # joblib remarks on the tasks that an error or Ctrl-C leaves unused.
            warnings.filterwarnings("ignore", r"\d+ tasks", module="joblib")
            yield from run(joblib.delayed(_served)(task) for task in tasks)
    except BrokenProcessPool:
        raise ChildProcessError(
            "a worker process died, perhaps for lack of memory; try fewer --jobs"
        ) from None


def _served[T](task: Callable[[], T]) -> T:
    result = task()
    _settle()
    return result


@cache
def _settle() -> None:
    """The libraries are loaded by now. Every later collection, and the exit, would search them for garbage."""
    gc.collect()
    gc.freeze()


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # Windows keeps no such link to the parent.
    if os.name == "posix":
        threading.Thread(target=follow, daemon=True).start()
