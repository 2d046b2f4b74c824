"""The process in which one side of a job is timed. It needs nothing that a peer's environment lacks."""

import os
import pickle
import resource
import signal
import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

# Work is repeated for this many seconds, and three times in any case unless that would take SLOW seconds.
ENOUGH, SLOW = 1.0, 4.0


def cpu_seconds() -> float:
    """This process's and its children's, since PyTensor runs a compiler."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def repeated(
    work: Callable[[], Any], clock: Callable[[], float] = cpu_seconds, limit: float = 0, runs: int = 25
) -> tuple[float, Any]:
    """The median seconds and the last answer. A first run of over `limit` CPU seconds ends the process."""
    times: list[float] = []
    while len(times) < runs and sum(times) < (SLOW if len(times) < 3 else ENOUGH):
        # Freed first, so that two answers never share the memory.
        answer = None
        if limit:
            signal.setitimer(signal.ITIMER_PROF, 0 if times else limit)
        start = clock()
        answer = work()
        times.append(clock() - start)
    if limit:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return statistics.median(times), answer


def serve(folder: Path) -> None:
    """Warm up on the first case, then write each case's seconds and answer to a file, unless it passes its limit."""
    module, name, cases, limits = pickle.loads((folder / "job").read_bytes())
    side = getattr(import_module(module), name)
    side(**cases[0])()

    def measure(place: int) -> None:
        found = repeated(side(**cases[place]), limit=limits[place])
        (folder / str(place)).write_bytes(pickle.dumps(found))

    for place, limit in enumerate(limits):
        if not limit:
            measure(place)
        elif child := os.fork():
            if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) not in (0, -signal.SIGPROF):
                sys.exit(f"case {place} failed")
        else:
            # Compiled code cannot be interrupted, so the limit ends a copy of this process.
            measure(place)
            os._exit(0)
