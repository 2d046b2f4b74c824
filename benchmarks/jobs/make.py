"""`make study` and `make results` on all cores, with the peak memory of any one process."""

import tempfile
from pathlib import Path

from benchmarks.environments import ROOT
from benchmarks.processes import timed_command
from benchmarks.rows import BenchmarkError, Row


def _made(target, folder, minutes):
    found = timed_command("make", "--directory", folder, "--old-file", ".venv/.installed", target, once=True)
    if "Reused" in found.answer:
        raise BenchmarkError(f"make {target} reused finished work, so its time is not that of a whole run")
    yield Row("Wall time", found.seconds, under=60 * minutes)
    yield Row("Peak memory of any one process", found.peak_mb, unit="MB", under=2000)


def study():
    """In a folder of links to the checkout, so that its build/ is a new one."""
    with tempfile.TemporaryDirectory() as name:
        for entry in ROOT.iterdir():
            if entry.name != "build":
                (Path(name) / entry.name).symlink_to(entry)
        yield from _made("study", name, minutes=3)


def results():
    """This one rewrites results/ and the paper."""
    return _made("results", ROOT, minutes=30)
