"""A user's methods in a study: beside the published rows, and resumed by their plugin's hash."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import adworlds
from adworlds.study import published
from adworlds.study.file import load_study
from adworlds.study.pooling import pooled_tables

STUDY = """
random_worlds: 4
quick: 2
seed: 9000
methods:
  - {models: [linear, media_mix], features: [causal, predictive], readings: [marginal_effect, shap_slope]}
record: [regret, effects]
estimands: [marginal_roi]
figures: []
"""
PLUGIN = """
from __future__ import annotations

from dataclasses import dataclass

from sklearn.linear_model import Ridge

import adworlds


@dataclass
class Rule:
    size: float

    def __call__(self, view, kind, problem):
        return problem.today * self.size


def least_squares(data):
    return Ridge(alpha=1e-9).fit(data.X, data.y)


models = {"mine": least_squares}
readings = {"stay": adworlds.Reading(rule=Rule(1))}
"""
STAY = adworlds.Reading(rule=lambda view, kind, problem: problem.today)


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    """A study, and a folder in which it stands published."""
    folder = tmp_path_factory.mktemp("published")
    (study := folder / "small.yaml").write_text(STUDY)
    return study, adworlds.reproduce(study, folder, jobs=1)["small"].tables


@pytest.fixture
def study(ours, monkeypatch):
    monkeypatch.setattr(published, "PUBLISHED", ours[0].parent)
    return ours[0]


def regret(tables):
    rows = tables["regret"].query("identification == 'all worlds'")
    return rows.set_index(["model", "reading", "features", "problem"]).sort_index()


def test_a_model_stands_beside_ours_on_the_same_worlds_and_ours_are_not_fitted(study, ours, monkeypatch):
    monkeypatch.setattr("adworlds.models.regression.Regression", None)
    monkeypatch.setattr("adworlds.models.media_mix.fit.MediaMixFit", None)
    found = regret(adworlds.reproduce(study, models={"mine": LinearRegression()}, jobs=1)["small"].tables)
    measures = [
        "regret_pct",
        "regret_pct_mcse",
        "against_keeping",
        "against_media_mix",
        "replicates",
        "failed",
    ]
    pd.testing.assert_frame_equal(found.drop("mine")[measures], regret(ours[1])[measures], atol=1e-4)
    pd.testing.assert_frame_equal(found.loc["mine"][measures], found.loc["linear"][measures], atol=1e-3)


def test_a_quick_run_takes_only_its_own_worlds(study):
    found = regret(
        adworlds.reproduce(study, quick=True, models={"mine": LinearRegression()}, jobs=1)["small"].tables
    )
    assert set(found["replicates"]) == {2}


def test_a_reading_is_given_to_the_chosen_models_of_the_study(study):
    found = regret(
        adworlds.reproduce(study, models=["linear"], readings={"stay": STAY}, jobs=1)["small"].tables
    )
    assert set(found.xs("stay", level="reading").index.get_level_values("model")) == {"linear"}
    assert found.loc[("linear", "stay"), "against_keeping"].abs().max() < 1e-9
    assert found.index.is_unique


@pytest.mark.parametrize("change", [("9000", "9001"), ("figures: []", "figures: []\nbounds: [0.9, 1.1]")])
def test_another_study_of_the_same_name_is_fitted_whole(study, write, change):
    edited = write(STUDY.replace(*change), "small.yaml")
    found = regret(adworlds.reproduce(edited, models={"mine": LinearRegression()}, jobs=1)["small"].tables)
    assert found.loc["mine", "regret_pct"].tolist() == pytest.approx(
        found.loc["linear", "regret_pct"].tolist()
    )


def test_a_study_file_may_name_them_and_runs_no_code_by_itself(write):
    named = write(STUDY.replace("[linear, media_mix]", "[mine]").replace("shap_slope", "stay"))
    with pytest.raises(adworlds.InputError, match="unknown model 'mine'"):
        adworlds.reproduce(named)
    found = regret(adworlds.reproduce(named, plugin=write(PLUGIN, "plugin.py"), jobs=1)["mine"].tables)
    assert set(found.loc["mine"].index.get_level_values("reading")) == {"marginal_effect", "stay"}


def test_a_plugins_work_is_kept_until_its_file_changes(study, write, tmp_path, capsys):
    def run(text):
        found = adworlds.reproduce(
            study, tmp_path / "out", jobs=1, progress=True, plugin=write(text, "plugin.py")
        )
        return "Reused 4 of 4" in capsys.readouterr().err, regret(found["small"].tables).loc[
            ("mine", "stay", "causal", "free")
        ]

    (_, first), (reused, again), (stale, edited) = (
        run(PLUGIN),
        run(PLUGIN),
        run(PLUGIN.replace("Rule(1)", "Rule(1.3)")),
    )
    assert (reused, stale) == (True, False)
    assert first["regret_pct"] == again["regret_pct"] != edited["regret_pct"]
    entry = json.loads((tmp_path / "out" / "manifest.json").read_text())["studies"]["small"]
    assert entry["command"].endswith("--plugin plugin.py")


def test_objects_from_a_session_are_never_kept(study, tmp_path):
    adworlds.reproduce(study, tmp_path, models={"mine": LinearRegression()}, jobs=1)
    assert not (tmp_path / ".adworlds" / "chunks").exists()


def test_a_plugin_reaches_worker_processes_from_the_command_line(write, tmp_path):
    arguments = [
        "compare",
        "seasonal_budget",
        "--replicates",
        "2",
        "--models",
        "linear",
        "--readings",
        "pdp",
        "--jobs",
        "2",
    ]
    arguments += ["--plugin", str(write(PLUGIN, "plugin.py")), "--out", str(tmp_path / "out")]
    subprocess.run([sys.executable, "-c", "from adworlds.cli import main; main()", *arguments], check=True)
    found = pd.read_csv(tmp_path / "out" / "regret.csv")
    assert {("mine", "stay"), ("mine", "pdp"), ("linear", "stay")} <= set(
        zip(found["model"], found["reading"], strict=True)
    )
    assert not found["failed"].any()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot be read"),
        ("x = 1", "should define `models` or `readings`"),
        ("models = [1]", "should define `models` or `readings`"),
        ("x = 1\nimport no_such_thing", "line 2: ModuleNotFoundError"),
        ("def (", "SyntaxError.*line 1"),
        ("models = {'linear': lambda data: data}", "'linear' names one of adworlds' own"),
        ("readings = {'mine': len}", "should be an adworlds.Reading"),
    ],
)
def test_a_faulty_plugin_is_named(study, write, tmp_path, text, message):
    with pytest.raises(adworlds.InputError, match=message):
        adworlds.reproduce(study, plugin=write(text, "plugin.py") if text else tmp_path / "absent.py")


def test_a_study_with_no_methods_takes_none():
    with pytest.raises(adworlds.InputError, match="none of these studies has methods"):
        adworlds.reproduce("kuebler", models={"mine": LinearRegression()})


def test_the_published_estimates_travel_with_the_package_and_give_the_published_rows(monkeypatch):
    study = load_study("wide_bounds")
    found = published.published_estimates(
        study, pd.read_parquet(published.PUBLISHED / published.estimates_file(study))
    )
    table = pd.read_csv(Path(__file__).parents[2] / "results" / "tables" / "wide_bounds_regret.csv")
    assert pooled_tables(found)["regret"]["regret_pct"].tolist() == pytest.approx(
        table["regret_pct"].tolist()
    )

    monkeypatch.setattr("adworlds.models.boosting.xgb", None)
    found = regret(
        adworlds.reproduce(quick=True, models={"mine": LinearRegression()}, readings=[], jobs=1)[
            "budgets"
        ].tables
    )
    assert found.loc[("xgboost", "marginal_effect"), "failed"].eq(0).all()
    ours, mine = (
        found.loc[(model, "marginal_effect"), "regret_pct"].tolist() for model in ("linear", "mine")
    )
    assert mine == pytest.approx(ours, abs=0.05)
