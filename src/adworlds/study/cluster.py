"""Running tasks on a Dask cluster. Tasks and results travel over the network, so no disk is shared."""

import asyncio
import logging
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, Security, as_completed, rpc
from distributed.utils import silence_logging_cmgr
from threadpoolctl import threadpool_limits

from adworlds.errors import InputError
from adworlds.source import SOURCE
from adworlds.study.versions import versions

CONNECT_SECONDS = 10
# Enough to fill a large cluster, and few enough to spare the scheduler's memory.
MOST_PENDING = 4000


def on_cluster[T](address: str, tasks: Sequence[Callable[[], T]], say: Callable[[str], None]) -> Generator[T]:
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
    # A thread of its own, since a notebook's is running an event loop already.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, _check_scheduler(address)).result()
    with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
        try:
            client.run_on_scheduler(versions)
            # Any other error is that of a worker which has just been lost.
            for answer in client.run(versions, on_error="return").values():
                if isinstance(answer, ImportError):
                    raise answer
        except ImportError as error:
            raise InputError(
                f"{address}: install adworlds on the scheduler and every worker ({error})"
            ) from None
        yield client


async def _check_scheduler(address: str) -> None:
    """A Client waits for ever on a port that is open but is not a scheduler's, such as the dashboard's."""
    try:
        async with rpc(address, connection_args=Security().get_connection_args("client")) as other:
            kind = (await asyncio.wait_for(other.identity(), CONNECT_SECONDS))["type"]
    except (ValueError, TypeError) as error:
        cause = str(error).partition("\n")[0][:120]
        raise InputError(f"scheduler: {address!r} is no address such as tcp://host:8786 ({cause})") from None
    except OSError, MemoryError:
        kind = None
    if kind != "Scheduler":
        raise ConnectionError(f"{address}: no Dask scheduler answered there")


def _run(wanted: dict[str, str], task: bytes) -> Any:
    """Checked with every task, since a worker may join at any time."""
    for name, version in versions().items():
        if version != wanted.get(name):
            raise InputError(
                f"a worker has {name} {version}, and this machine {wanted.get(name)}; "
                "install the same on both, and restart the worker"
            )
    try:
        function = pickle.loads(task)
    except ModuleNotFoundError as error:
        raise InputError(f"a worker lacks the module {error.name!r}; install it on every worker") from None
    # The limit is never lifted, since the worker may be running other tasks on other threads.
    threadpool_limits(1)
    result = function()
    if SOURCE.was_edited():
        raise InputError("a worker's copy of adworlds has changed since it started; restart the worker")
    return result
