"""Finished work is reused exactly when it would come out the same."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.linear_model import Ridge

import adworlds
from adworlds.files.bundled import FOLDER
from adworlds.source import Source
from adworlds.study import estimates, versions

WORLD = """
periods: 60
channels: [a]
outcome: y
nodes:
  a: uniform(90, 110)
  y: normal(1000 + 3 * a, 5)
"""
STUDY = """
worlds: [shop.yaml]
methods: [{models: linear, features: causal}, {models: glm, features: causal, replicates: 2}]
record: [effects, fit]
replicates: 4
seed: 9000
figures: []
"""


@pytest.fixture
def run(write, tmp_path, capsys):
    """Run the study with some text replaced, and give the number of replicates reused."""

    def reproduce(old="", new="", out="out"):
        write(WORLD.replace(old, new), "shop.yaml")
        adworlds.reproduce(write(STUDY.replace(old, new)), tmp_path / out, jobs=1, progress=True)
        said = re.search(r"Reused (\d+) of", capsys.readouterr().err)
        return int(said[1]) if said else 0

    assert reproduce() == 0
    return reproduce


@pytest.mark.parametrize(
    ("old", "new", "reused"),
    [
        ("", "", 4),
        ("replicates: 4", "replicates: 333", 4),
        ("replicates: 4", "replicates: 3", 3),
        ("replicates: 2", "replicates: 3", 3),
        ("periods: 60", "periods: 60\nlabels: {a: Adverts}\ncurrency: $  # only dress", 4),
        ("figures: []", "figures: [estimates]", 4),
        ("3 * a", "4 * a", 0),
        ("periods: 60", "periods: 61", 0),
        ("periods: 60", "periods: 60\nstep: 3", 0),
        ("periods: 60", "periods: 60\nmargin: 0.5", 0),
        ("seed: 9000", "seed: 9001", 0),
        ("seed: 9000", "seed: 9000\nestimands: roi", 0),
        ("seed: 9000", "seed: 9000\nsweep: {step: [1, 2]}", 0),
        ("[effects, fit]", "[fit]", 0),
        ("models: linear,", "models: linear, bootstrap: 3,", 0),
        ("models: linear,", "models: linear, readings: ale,", 0),
    ],
)
def test_after_an_edit_the_folder_is_that_of_a_fresh_run(run, tmp_path, published, old, new, reused):
    assert run(old, new) == reused
    assert run(old, new, "fresh") == 0
    assert published(tmp_path / "out") == published(tmp_path / "fresh")


def test_reused_replicates_are_not_fitted(run, monkeypatch):
    monkeypatch.setattr(estimates, "Trial", None)
    assert run("figures: []", "figures: [estimates]") == 4
    with pytest.raises(TypeError):
        run("replicates: 4", "replicates: 5")


def test_another_version_of_a_library_reuses_nothing(run, monkeypatch):
    monkeypatch.setitem(versions.libraries(), "xgboost", "99")
    assert run() == 0


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:30] + data[31:]]
)
def test_a_damaged_chunk_is_made_again(run, tmp_path, published, damage):
    before = published(tmp_path / "out")
    chunk = next((tmp_path / "out").rglob("*.gz"))
    chunk.write_bytes(damage(chunk.read_bytes()))
    assert (run(), run()) == (3, 4)
    assert published(tmp_path / "out") == before


def test_the_code_counts_as_edited_unless_the_file_only_draws_or_is_only_touched(tmp_path):
    copy = shutil.copytree(Path(adworlds.__file__).parent, tmp_path / "adworlds")
    source = Source(copy)
    (copy / "report" / "style.py").write_text("edited")
    os.utime(copy / "transforms.py", (0, 0))
    assert not source.was_edited()
    assert Source(copy).hash == versions.versions()["adworlds"]
    (copy / "models" / "boosting.py").write_text("edited")
    assert source.was_edited()
    assert Source(copy).hash != source.hash


def test_a_session_keeps_nothing_once_its_code_has_changed(run, tmp_path):
    shutil.copytree(Path(adworlds.__file__).parent, tmp_path / "adworlds")
    shutil.copytree(FOLDER, tmp_path / "adworlds" / "simulations", dirs_exist_ok=True)
    code = """
import adworlds
adworlds.load_world("m_bias").simulate()
print("# edited", file=open("adworlds/world/world.py", "a"), flush=True)
adworlds.reproduce("mine.yaml", "live", jobs=1, progress=True)
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stderr.count("no more work is kept") == 1
    assert not list((tmp_path / "live").rglob("*.gz"))


def interrupted_in_numba():
    error = SystemError("returned a result with an exception set")
    error.__cause__ = KeyboardInterrupt()
    return error


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (MemoryError(), MemoryError),
        (ValueError("std::bad_alloc"), MemoryError),
        (OSError("No space left on device"), OSError),
        (interrupted_in_numba(), KeyboardInterrupt),
    ],
)
def test_a_fault_of_the_machine_is_not_kept_as_a_failed_fit(run, monkeypatch, fault, raised):
    def faulty(task):
        raise fault

    with monkeypatch.context() as patch, pytest.raises(raised):
        patch.setattr("adworlds.models.regression.linear", faulty)
        run("replicates: 4", "replicates: 5")
    assert run("replicates: 4", "replicates: 5") == 4


def test_a_model_of_ones_own_never_meets_stored_results(write, tmp_path, monkeypatch):
    monkeypatch.setattr("adworlds.api.compare._FIGURES", [])

    def ate(model):
        options = {"models": {"linear": model}, "features": ["causal"], "readings": [], "jobs": 1}
        return adworlds.compare(write(WORLD), 2, out=tmp_path / "out", **options).summary["mean"][0]

    assert [ate(None), ate(Ridge(1e12)), ate(Ridge(0)), ate(None)] == pytest.approx([3, 0, 3, 3], abs=0.3)


def test_a_case_study_resumes_too(tmp_path, capsys, published):
    adworlds.reproduce("identities", tmp_path, quick=True, jobs=1)
    before = published(tmp_path)
    adworlds.reproduce("identities", tmp_path, quick=True, jobs=1, progress=True)
    assert "Reused 10 of 10 replicates" in capsys.readouterr().err
    assert published(tmp_path) == before
