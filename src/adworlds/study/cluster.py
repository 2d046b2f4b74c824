"""Running tasks on a Dask cluster. Tasks and results travel over the network, so no disk is shared."""

import logging
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

import cloudpickle
from distributed import Client, KilledWorker, as_completed
from distributed.utils import silence_logging_cmgr
from threadpoolctl import threadpool_limits

from adworlds.errors import InputError
from adworlds.study.versions import versions

CONNECT_SECONDS = 10
# Enough to fill a large cluster, and few enough to spare the scheduler's memory.
MOST_PENDING = 4000
T = TypeVar("T")


def on_cluster(
    address: str, tasks: Sequence[Callable[[], T]], say: Callable[[str], None]
) -> Generator[T, None, None]:
    """Each task's result, as it finishes. Dask gives the tasks of a lost worker to another."""
    # Dask logs pages of tracebacks for faults that are reported here in a line.
    with silence_logging_cmgr(logging.CRITICAL), _connected(address) as client:
        if not client.nthreads():
            say(f"Waiting for a worker to join {address}")
        # Earlier tasks go first, so that those of one world meet its truth in a worker's memory.
        waiting = (
            client.submit(_run, versions(), cloudpickle.dumps(task), pure=False, priority=-place)
            for place, task in enumerate(tasks)
        )
        running = as_completed(list(islice(waiting, MOST_PENDING)), loop=client.loop)
        for future in running:
            try:
                yield future.result()
            except KilledWorker:
                raise ChildProcessError(
                    f"{address}: one task killed several workers in turn, perhaps for lack of memory"
                ) from None
            except CancelledError:
                raise ConnectionError(f"{address}: the connection to the scheduler was lost") from None
            future.release()
            running.update(islice(waiting, 1))


@contextmanager
def _connected(address: str) -> Iterator[Client]:
    if not address.strip():
        raise InputError("scheduler: give its address, such as tcp://host:8786")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError:
        raise InputError(f"scheduler: {address!r} is not an address such as tcp://host:8786") from None
    except OSError:
        raise ConnectionError(f"{address}: no Dask scheduler answered in {CONNECT_SECONDS} seconds") from None
    with client:
        try:
            client.run_on_scheduler(versions)
            client.run(versions, on_error="raise")
        except ImportError as error:
            raise InputError(
                f"{address}: install adworlds on the scheduler and every worker ({error})"
            ) from None
        yield client


def _run(wanted: dict[str, str], task: bytes) -> Any:
    """Checked with every task, since a worker may join at any time."""
    for name, version in versions().items():
        if version != wanted.get(name):
            raise InputError(
                f"a worker has {name} {version}, and this machine {wanted.get(name)}; "
                "install the same on both, and restart the worker"
            )
    function = pickle.loads(task)
    # The limit is never lifted, since the worker may be running other tasks on other threads.
    threadpool_limits(1)
    return function()
