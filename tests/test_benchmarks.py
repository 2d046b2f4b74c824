"""The benchmark harness's own logic. Nothing here depends on how fast the machine is."""

import itertools
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import page
from benchmarks.jobs import simulation
from benchmarks.jobs.registry import JOBS
from benchmarks.processes import Timed, timed, timed_command
from benchmarks.rows import BenchmarkError, Row, check_agreement, race
from benchmarks.timing import repeated


@pytest.mark.parametrize(
    ("target", "ratio", "verdict"),
    [
        ({"faster": 4}, 4, "met"),
        ({"faster": 4.1}, 4, "missed"),
        ({"within": 0.3}, 0.25, "met"),
        ({"within": 0.2}, 0.25, "missed"),
        ({"under": 2}, 4, "met"),
        ({"under": 1}, 4, "missed"),
        ({}, 4, ""),
    ],
)
def test_a_row_is_judged_by_its_target(target, ratio, verdict):
    record = Row("case", 2.0, "peer", 8.0, **target).record()
    assert (record["ratio"], record["verdict"]) == (ratio, verdict)


def test_the_fastest_peer_is_the_rival():
    row = race("case", Timed(1, None, 0), {"slow": Timed(9, None, 0), "quick": Timed(3, None, 0)}, faster=2)
    assert (row.against, row.theirs, row.note) == ("quick", 3, "slow 9 s")


@pytest.mark.parametrize("theirs", [{"x": [1, 102]}, {"x": [1, np.nan]}, {"x": [1]}, {"y": [1, 100]}])
def test_answers_that_differ_are_refused(theirs):
    check_agreement("peer", {"x": [1, 100]}, {"x": [1.5, 100]}, x=0.01)
    with pytest.raises(BenchmarkError, match="peer"):
        check_agreement("peer", {"x": [1, 100]}, theirs, x=0.01)


@pytest.mark.parametrize(("seconds", "runs"), [(0.001, 25), (0.25, 4), (1.5, 3), (5, 1)])
def test_quick_work_is_repeated_more(seconds, runs):
    clock, calls = itertools.count(step=seconds), itertools.count(1)
    assert repeated(lambda: next(calls), lambda: next(clock)) == (pytest.approx(seconds), runs)


def test_a_case_past_its_limit_is_stopped_and_the_next_still_runs():
    cases = [{"replicates": count, "together": False} for count in (1, 1_000_000, 2)]
    _, stopped, last = timed(simulation.loop, cases, limits=[0, 0.05, 100])
    assert stopped is None
    assert len(last.answer["outcome"]) == 2


def test_a_command_starts_in_an_empty_folder_and_reports_its_largest_process():
    child = "x = b'x' * 300_000_000"
    parent = (
        f"import os, subprocess, sys; print(os.listdir()); subprocess.run([sys.executable, '-c', {child!r}])"
    )
    found = timed_command(sys.executable, "-c", parent, once=True)
    assert found.answer == "[]\n"
    assert 300 < found.peak_mb < 400
    with pytest.raises(BenchmarkError, match="went wrong"):
        timed_command(sys.executable, "-c", "raise SystemExit('went ' + 'wrong')")


def test_the_page_keeps_its_prose_and_other_jobs_tables(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "RESULTS", tmp_path / "results")
    monkeypatch.setattr(page, "PAGE", tmp_path / "page.md")
    page.PAGE.write_text(f"Before\n{page.BEGIN}\nstale\n{page.END}\nAfter\n", "utf-8")
    for name, seconds in (("a", 9.0), ("b", 0.002), ("a", 4.0), ("c", 1.0)):
        page.save(name, [Row("case", seconds, "peer", 8.0, faster=3).record()], (), 1)
    page.forget("c")
    page.rewrite({"a": "A", "b": "B", "c": "C"})
    text = page.PAGE.read_text("utf-8")
    assert text.startswith("Before\n") and text.endswith("\nAfter\n") and "stale" not in text
    assert "1 of 2 targets are met. These jobs have no results: `c`." in text
    assert "| case | 4 s | peer | 8 s | 2× | ≥ 3× | **missed** |" in text
    assert "| case | 2 ms | peer | 8 s | 4,000× | ≥ 3× | met |" in text


def test_the_method_covers_every_job():
    method = page.PAGE.read_text("utf-8").split(page.END)[1]
    assert [name for name in JOBS if f"`{name}`" not in method] == []
