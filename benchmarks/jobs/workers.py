"""Two workers against one: the replicates alone, and the whole command, whose start-up is not shared out."""

import tempfile
import time
from pathlib import Path

from benchmarks.jobs.studies import budgets, reproduced, write
from benchmarks.rows import BenchmarkError, Row

TARGET = 1.8


def _warm(worlds, jobs):
    """Wall time and estimates, once each process has loaded its libraries."""
    import adworlds

    with tempfile.TemporaryDirectory() as name:
        write(name, first=budgets(4) | {"seed": 9001}, study=budgets(worlds))
        adworlds.reproduce(Path(name, "first.yaml"), jobs=jobs)
        start = time.perf_counter()
        found = adworlds.reproduce(Path(name, "study.yaml"), jobs=jobs)
        return time.perf_counter() - start, found["study"].estimates


def _command(worlds):
    one, two = (reproduced(budgets(worlds), jobs) for jobs in (1, 2))
    if not one.answer or one.answer != two.answer:
        raise BenchmarkError("two workers wrote other tables than one did")
    note = f"Peak {two.peak_mb:,.0f} MB a process"
    return Row(
        f"{worlds} worlds, whole command", two.seconds, "1 worker", one.seconds, faster=TARGET, note=note
    )


def run():
    (one, expected), (two, estimates) = (_warm(24, jobs) for jobs in (1, 2))
    if not estimates.equals(expected):
        raise BenchmarkError("two workers gave other estimates than one did")
    yield Row("24 worlds, in Python, workers started", two, "1 worker", one, faster=TARGET)
    yield from map(_command, (6, 24))


def long():
    yield _command(120)
