"""Real runs of the command, to interrupt."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

import adworlds

PATIENCE = 180
STUDY = """
worlds: [m_bias, edtech]
methods: [{models: [linear, xgboost], features: causal}]
estimands: ate
replicates: 50
seed: 9000
figures: [heat_map]
"""


def published_files(out):
    files = (path.relative_to(out) for path in out.rglob("*") if path.is_file())
    return {name.as_posix(): (out / name).read_bytes() for name in files if name.parts[0] != ".adworlds"}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


@pytest.fixture(scope="session")
def published():
    """The bytes of every file that a user sees in an output folder."""
    return published_files


@pytest.fixture(scope="session")
def until():
    return wait_until


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "long.yaml"
    path.write_text(STUDY)
    return path


@pytest.fixture(scope="session")
def undisturbed(study, tmp_path_factory):
    """What the study gives in one process, with nothing in its way."""
    adworlds.reproduce(study, out := tmp_path_factory.mktemp("undisturbed"), jobs=1)
    return published_files(out)


@pytest.fixture
def start():
    """Start a program of this environment in a process group of its own. It is ended with the test."""
    started = []

    def run(program, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [Path(sys.executable).parent / program, *map(str, arguments)]
        started.append(psutil.Popen(command, start_new_session=True, **pipes | options))
        return started[-1]

    yield run
    for process in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate(timeout=PATIENCE)


@pytest.fixture
def midway(start, study, tmp_path):
    """Start the study into tmp_path/out, and give its process once some chunks are on disk."""

    def run(*options):
        # Under a shell's `&`, Ctrl-C is ignored, and children would inherit that.
        listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        process = start(
            "adworlds", "reproduce", study, "--out", tmp_path / "out", *options, preexec_fn=listen
        )
        chunks = tmp_path / "out" / ".adworlds" / "chunks"
        wait_until(lambda: len(list(chunks.glob("*.gz"))) >= 8 or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        return process

    return run
