"""Files that the first release wrote or read must always open. Never make those in `release/` again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import adworlds


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "release", tmp_path / "release")


def test_its_results_are_drawn_again_as_they_are(stored):
    before = {path: path.read_bytes() for path in (stored / "results" / "tables").iterdir()}
    found = adworlds.reproduce(
        [stored / "sizes.yaml", stored / "pooled.yaml"], stored / "results", jobs=1, redraw=True
    )
    assert sum(len(each.tables) for each in found.values()) == len(before)
    assert not any(each.notes for each in found.values())
    assert (stored / "results" / "figures" / "pooled_regret.png").exists()
    assert before == {path: path.read_bytes() for path in before}


def test_its_study_runs_again_into_its_folder_and_agrees(stored):
    results = stored / "results"
    before = pd.read_csv(results / "tables" / "sizes_effects.csv")
    after = adworlds.reproduce(stored / "sizes.yaml", results, jobs=1)["sizes"].tables["effects"]
    assert list(after.columns) == list(before.columns)
    linear = (before["model"] == "linear").to_numpy()
    assert after["mean"][linear].tolist() == pytest.approx(before["mean"][linear].tolist())
    assert after["truth"].tolist() == pytest.approx(before["truth"].tolist(), rel=0.01)
    assert list(json.loads((results / "manifest.json").read_text("utf-8"))["studies"]) == ["pooled", "sizes"]


def test_its_twin_and_graph_open_and_count_as_unedited(stored):
    twin = adworlds.describe(stored / "twin.yaml")
    assert twin["truth"]["search"]["marginal_roi"] == pytest.approx(1.5, abs=0.3)
    found = adworlds.analyze(stored / "shop.csv", stored / "graph.yaml")
    assert found.effects["estimate"].notna().all()
    columns = {"outcome": "sales", "channels": ["tv", "search"], "date": "date"}
    adworlds.analyze(stored / "shop.csv", out=stored, **columns)
    assert "season" not in adworlds.load_world(stored / "twin.yaml").settings.nodes
