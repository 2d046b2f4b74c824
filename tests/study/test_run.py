import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin

import adworlds
from adworlds.api.figures import figures_of
from adworlds.errors import InputError
from adworlds.files.bundled import bundled
from adworlds.files.output import write_table
from adworlds.study.agreement import agreement
from adworlds.study.file import load_study
from adworlds.study.run import run_study
from adworlds.study.workers import Workers

SWEEP = """
worlds: [two_biases]
methods: [{models: [linear], features: [causal, predictive]}]
estimands: ate
sweep: {mediation: [0, 1], periods: [100, 400], step: [500, 5000]}
replicates: 30
seed: 9000
"""
LINEAR = """
periods: 60
channels: [a, b]
outcome: y
margin: 0.5
nodes:
  a: uniform(90, 110)
  b: uniform(90, 110)
  y: normal(1000 + 3 * a + 1 * b, 0.01)
"""


def run(path, quick=False):
    return run_study(load_study(path, quick), Workers(1))


def test_a_sweep_gives_the_bias_that_theory_says(write):
    table = run(write(SWEEP)).tables["effects"]
    assert len(table) == 2 * 2 * 2 * 2
    expected = np.where(table["features"] == "predictive", -1.2 * table["set_mediation"], 0)
    assert ((table["bias"] - expected).abs() < 4 * table["bias_mcse"]).all()
    spread = table.groupby("periods")["empirical_se"].mean()
    assert spread[100] / spread[400] == pytest.approx(2, rel=0.3)


def test_a_method_is_unchanged_by_other_methods_and_more_replicates(write):
    text = "worlds: m_bias\nrecord: fit\nmethods: [{{models: [{}], features: causal}}]\nreplicates: {}"
    alone = run(write(text.format("random_forest", 2))).estimates
    among = run(write(text.format("linear, random_forest", 3))).estimates
    assert (
        among.query("model == 'random_forest' and replicate < 2")["estimate"].tolist()
        == alone["estimate"].tolist()
    )


class Fussy(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        if y[0] > y[1]:
            raise RuntimeError("no thanks")
        self.mean_ = y.mean()
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


def test_failed_fits_are_counted_and_explained(write):
    world = adworlds.load_world(write(LINEAR))
    failing = sum(np.diff(world.simulate(replicate=each)["y"])[0] < 0 for each in range(8))
    found = adworlds.compare(world, 8, models={"fussy": Fussy()}, features=["causal"], readings=[], jobs=1)
    assert 0 < failing < 8
    assert set(zip(found.summary["replicates"], found.summary["failed"], strict=True)) == {(8, failing)}
    assert set(found.regret.query("model == 'fussy'")["failed"]) == {failing}
    assert "RuntimeError: no thanks" in found.notes[0]


def test_regret_equals_its_closed_form(write):
    """Each unit on a earns 0.5 and on b loses 0.5, and the best budget moves half of each."""
    found = adworlds.compare(write(LINEAR), 3, models=["linear"], features=["causal"], jobs=1).regret
    lost = found.set_index(["problem", "reading"])["regret_pct"]
    assert lost["free", "keep_budget"] == pytest.approx(25, abs=0.2)
    assert lost["fixed", "keep_budget"] == pytest.approx(25, abs=0.2)
    assert lost["free", "shap_mean"] == pytest.approx(25, abs=0.2)
    for reading in ("marginal_effect", "pdp", "ale", "shap_slope", "shap_zero_spend"):
        assert lost["free", reading] == pytest.approx(0, abs=0.01)
    keeping = found.query("reading == 'keep_budget'")["per_year"]
    assert keeping.tolist() == pytest.approx([50 * 365.25 / 7] * 2, rel=0.01)
    silent = found[~found["answers"].astype(bool)]
    assert set(zip(silent["problem"], silent["reading"], strict=True)) == {
        ("fixed", "shap_threshold"),
        ("free", "shap_importance"),
    }
    assert silent["regret_pct"].isna().all()
    assert not silent["failed"].any()


def test_a_constant_channel_is_named_and_the_other_is_still_estimated(write):
    world = write(LINEAR.replace("b: uniform(90, 110)", "b: 100"))
    found = adworlds.compare(world, 2, models=["linear", "xgboost"], features=["causal"], jobs=1)
    failed = found.summary.groupby("channel")["failed"].agg(set)
    assert failed.to_dict() == {"a": {0}, "b": {2}}
    assert any("b cannot be estimated" in note for note in found.notes)


def test_agreement_passes_a_rerun_and_catches_a_shift(write, tmp_path):
    table = run(write(SWEEP)).tables["effects"]
    rerun = run(write(SWEEP.replace("9000", "9001")), quick=True).tables["effects"]
    shifted = rerun.assign(mean=rerun["mean"] + 1 * (rerun.index == 3))
    for name, each in {"published": table, "rerun": rerun, "shifted": shifted}.items():
        write_table(each, tmp_path / name / "t.csv")
    same, other = (
        agreement(tmp_path / name, tmp_path / "published", ["t.csv", "new.csv"])
        for name in ("rerun", "shifted")
    )
    assert (same.compared, same.disagreements, same.unpublished) == (16, [], ["new.csv"])
    assert len(other.disagreements) == 1


@pytest.mark.parametrize("name", bundled("study"))
def test_every_bundled_study_is_valid(name):
    study = load_study(name, quick=True)
    assert study.settings.description
    assert figures_of(study) or study.settings.case


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("two_biases", "two_bias", "unknown world 'two_bias'; did you mean 'two_biases'"),
        ("[linear]", "[linar]", "unknown model 'linar'; did you mean 'linear'"),
        ("predictive", "causal", "'causal' is listed twice"),
        ("models:", "model:", "methods: model"),
        ("mediation", "mediaton", "did you mean 'mediation'"),
        ("[100, 400]", "[100, 0]", "periods: should be greater than or equal to 1"),
        ("[500, 5000]", "[0]", "step: should be greater than 0"),
        ("replicates: 30", "replicates: 1000000", "replicates: 1,000,000 is past the limit of 100,000"),
        ("[100, 400]", str(list(range(1, 3000))), "the limit is 5,000"),
        ("seed: 9000", "figures: [pdp]", "the figure 'pdp' needs a study with curves"),
        ("seed: 9000", "record: [regrets]", "did you mean 'regret'"),
    ],
)
def test_a_bad_study_is_refused_with_its_cause(write, old, new, message):
    with pytest.raises(InputError, match=f"mine.yaml: .*{message}"):
        adworlds.reproduce(write(SWEEP.replace(old, new)))


def test_a_study_finds_a_world_beside_it(write):
    write(LINEAR, "shop.yaml")
    results = run(write("worlds: [shop.yaml]\nmethods: [{models: linear, features: causal}]\nreplicates: 1"))
    assert isinstance(results.estimates, pd.DataFrame)
    assert results.tables["effects"]["mean"].tolist() == pytest.approx([3] * 3 + [1] * 3, abs=0.01)


def test_a_method_that_has_stopped_working_does_not_agree(write, tmp_path):
    table = run(write(SWEEP)).tables["effects"]
    broken = table.copy()
    broken.loc[0, ["mean", "mean_mcse", "failed"]] = np.nan, np.nan, 30
    for name, each in {"published": table, "broken": broken}.items():
        write_table(each, tmp_path / name / "t.csv")
    assert len(agreement(tmp_path / "broken", tmp_path / "published", ["t.csv"]).disagreements) == 1


def test_errors_keep_the_steps_apart_and_figures_name_their_slice(write):
    report = adworlds.reproduce(write(SWEEP + "figures: [heat_map, sweep]"), quick=True, jobs=1)["mine"]
    assert report.tables["errors"]["step"].value_counts().to_dict() == {500: 8, 5000: 8}
    assert report.figure("heat_map").title.endswith("(at mediation 0, periods 100, step 500)")
    assert len(report.figure("sweep").data) == 16


def test_the_answers_say_first_when_nothing_is_identified():
    found = adworlds.compare("hidden_demand", 2, models=["linear"], jobs=1)
    assert "not identified by adjustment" in found.answers[0]
    assert "best" not in " ".join(found.answers)


def test_assumptions_of_a_model_that_does_not_run_are_noted(write):
    text = "worlds: m_bias\nmethods: [{models: linear}]\nreplicates: 2\n"
    study = write(text + "assumptions_hold: {linear: m_bias, lineer: m_bias}")
    assert adworlds.reproduce(study, jobs=1)["mine"].notes == [
        "mine: assumptions_hold names 'lineer', which is not one of its models"
    ]
