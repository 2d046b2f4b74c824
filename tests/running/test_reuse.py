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
from adworlds.models.regression import linear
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


def test_an_edit_to_the_code_reuses_nothing_unless_it_only_draws(tmp_path):
    copy = shutil.copytree(Path(adworlds.__file__).parent, tmp_path / "adworlds")

    def key_after_editing(name):
        with (copy / name).open("a") as file:
            file.write("# edited\n")
        code = "from adworlds.study.versions import versions; print(versions()['adworlds'])"
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip()

    assert key_after_editing("report/style.py") == versions.versions()["adworlds"]
    assert key_after_editing("models/boosting.py") != versions.versions()["adworlds"]


def test_nothing_is_kept_once_the_code_on_disk_is_not_the_code_that_runs(run, write, monkeypatch):
    source = write("", "model.py")
    monkeypatch.setattr(versions, "_SOURCES", {"model.py": source})
    monkeypatch.setattr(versions, "_STAMPS", [source.stat().st_mtime_ns])
    os.utime(source, (0, 0))
    assert [run("seed: 9000", "seed: 9001") for _ in range(2)] == [0, 0]


def test_a_lack_of_memory_is_not_kept_as_a_failed_fit(run, tmp_path, monkeypatch):
    def starved(task):
        raise MemoryError

    monkeypatch.setattr("adworlds.models.regression.linear", starved)
    with pytest.raises(MemoryError):
        run("replicates: 4", "replicates: 5")
    monkeypatch.setattr("adworlds.models.regression.linear", linear)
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
