"""A study with lift tests: what is run, what a method sees, and its tables against its rows."""

import numpy as np
import pandas as pd
import pytest

import adworlds
from adworlds import workflow
from adworlds.errors import InputError
from adworlds.study.lift_tables import tested_tables as tables_of
from adworlds.study.trial import Replicate

STUDY = """
worlds: [hidden_demand]
replicates: 2
seed: 9000
test_noise: 0.01
methods:
  - {models: [linear], features: [causal], readings: [shap_slope]}
  - {models: [linear], features: [causal], readings: [shap_calibrated], tests: [largest]}
  - {models: [recommended], features: [causal], readings: [cautious], tests: [none, planned, random, each_channel]}
record: [effects, regret]
estimands: [marginal_roi]
"""


def test_a_method_gets_the_test_that_the_world_would_run_by_hand(write):
    seen = []

    def spy(data):
        seen.append(data.experiments)
        return lambda X: X["spend"]

    text = "worlds: [hidden_demand]\nreplicates: 1\nseed: 9000\ntest_noise: 0.01\nrecord: [regret]\n"
    text += "methods: [{models: [spy], features: [causal], tests: [none, largest]}]"
    (report,) = adworlds.reproduce(write(text), models={"spy": spy}, jobs=1).values()
    world = adworlds.load_world("hidden_demand")
    table = world.simulate(9000)
    by_hand = world.experiment("spend", -1, *table["date"].iloc[[-8, -5]], 4, noise=0.01, seed=9000).iloc[0]
    assert seen[0] == ()
    for name in ("spend_change", "lift", "se"):
        assert getattr(seen[-1][0], name) == pytest.approx([by_hand[name]])
    # Each unit of spend brings 0.8, so a pause saves 0.2 of it.
    saved = 0.2 * by_hand["spend_change"] / (table["spend"].mean() * 365.25 / 7)
    assert report.tables["value"]["true_cost"].item() == pytest.approx(100 * saved)


def test_every_design_is_run_tabled_and_drawn(write):
    (report,) = adworlds.reproduce(write(STUDY), jobs=1).values()
    assert not report.notes
    assert list(report.tables) == ["intervals", "regret", "value"]
    assert report.tables["value"]["tests"].tolist() == ["largest", "planned", "random", "each_channel"]
    lost = report.tables["regret"].query("problem == 'free'").set_index(["reading", "tests"])["regret_pct"]
    assert lost["shap_calibrated", "largest"] < lost["keep_budget", "none"] < lost["shap_slope", "none"]
    assert lost["cautious", "none"] == lost["keep_budget", "none"]
    assert report.figure("experiments").data["label"].is_unique


def test_a_planner_that_fails_is_counted_against_the_methods_that_need_it(write, monkeypatch):
    monkeypatch.setattr(workflow, "next_tests", lambda *arguments: [])
    (report,) = adworlds.reproduce(write(STUDY), jobs=1).values()
    failed = report.tables["regret"].groupby("tests")["failed"].max().to_dict()
    assert failed == {"none": 0, "largest": 0, "planned": 2, "random": 2, "each_channel": 2}


def test_a_cut_falls_in_the_last_periods_in_which_the_channel_spends(write):
    text = "periods: 60\nstart: 2024-01-01\nchannels: [x]\noutcome: y\nnodes:\n"
    world = adworlds.load_world(write(text + '  x: 9 * (1 - during("2024-10-07"))\n  y: 5 + x'))
    (test,) = Replicate.drawn(world, 0, 0).tested("largest", 0.02).experiments
    assert (test.start, test.end, test.measured_until, test.spend_change) == (36, 39, 43, -36)


def test_the_measures_of_three_worlds_of_which_one_failed():
    def budgets(tests, lost, **more):
        keys = {"features": "causal", "model": "m", "reading": "r", "tests": tests, "world": list("abc")}
        return pd.DataFrame(keys | {"estimate": lost, "against_keeping": np.subtract(lost, 10)} | more)

    parts = [
        budgets("none", [8, 6, 7]),
        budgets("planned", [2, 4, np.nan], failure=[None, None, "broke"], left=0.5, true_cost=[1, 0, np.nan]),
        budgets("random", [6, 6, 6], left=1, true_cost=2, predicted_value=[1, 2, 3], predicted_cost=1),
        budgets(None, 10, model="none", reading="keep_budget"),
    ]
    same = {"probe": "regret", "problem": "free", "kind": "", "replicate": 0, "answers": True}
    tables = tables_of(
        pd.concat(parts, ignore_index=True).assign(**same, hidden_confounding=0.2), ["hidden_confounding"]
    )
    regret, value = (
        tables["regret"].iloc[1],
        tables["value"].query("worlds == 'hidden demand'").set_index("tests"),
    )
    expected = {
        "regret_pct": 3,
        "against_first": -4,
        "against_no_tests": -4,
        "over_keeping": 0.3,
        "failed": 1,
    }
    assert regret[list(expected)].to_dict() == pytest.approx(expected)
    assert value["realised_value"].tolist() == [2, 1]
    assert value["realised_net"].tolist() == [1.5, -1]
    assert value.loc["random", ["predicted_over_realised", "net_against_planned"]].tolist() == [2, -2.5]


@pytest.mark.parametrize("chance", [0, 1])
def test_the_share_of_worlds_with_hidden_demand_can_be_set(chance):
    for index in range(6):
        drawn = adworlds.random_world(9000, index, hidden_demand=chance)
        assert ("demand" in drawn.world.graph.hidden) == chance


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[largest]", "[larger]", "unknown design of tests 'larger'"),
        ("[largest]", "[none]", "listed twice with features 'causal' and tests 'none'"),
        ("0.01", "0", "test_noise: should be greater than 0"),
        ("[effects, regret]", "[fit]", "records only effects and regret"),
        ("seed: 9000", "hidden_demand: 1", "`hidden_demand` needs `random_worlds`"),
        ("seed: 9000", "figures: [regret]", "needs a study with no `tests`"),
    ],
)
def test_a_bad_study_is_refused(write, old, new, message):
    with pytest.raises(InputError, match=message):
        adworlds.reproduce(write(STUDY.replace(old, new)), jobs=1)
