import numpy as np
import pandas as pd
import pytest

import adworlds
from adworlds.graph.features import adjustment_set
from adworlds.response.plans import Plans
from adworlds.study.random_worlds import DISTANCES

STUDY = """
random_worlds: 6
seed: 9000
methods:
  - {models: [truth, linear], features: [causal, predictive], readings: [marginal_effect, shap_slope, shap_threshold]}
  - {models: recommended, features: causal, readings: cautious}
record: [effects, fit, regret, landmarks]
estimands: marginal_roi
"""


@pytest.fixture(scope="module")
def drawn():
    return [adworlds.random_world(9000, index) for index in range(150)]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "random.yaml"
    path.write_text(STUDY)
    return adworlds.reproduce(path, jobs=1)["random"]


def test_the_traits_have_their_stated_ranges_and_shares(drawn):
    traits = pd.DataFrame([each.traits for each in drawn])
    assert set(traits["channels"]) == set(range(2, 9))
    assert traits["weeks"].between(104, 260).all()
    shares = (traits[["confounding", "mediation", "synergy", "hidden_confounding"]] > 0).mean()
    assert [*shares, (traits["form"] != "media_mix").mean()] == pytest.approx(
        [0.5, 0.5, 0.5, 0.2, 1 / 3], abs=0.12
    )
    assert [adjustment_set(each.world.graph) is None for each in drawn] == (
        traits["hidden_confounding"] > 0
    ).tolist()


def test_the_simulated_worlds_have_their_stated_spend_and_media_share(drawn):
    for each in drawn[:25]:
        response = each.world.response(0, range(20))
        spread = np.log(response.spend).std(axis=0)
        assert ((spread > 0.18) & (spread < 0.64)).all()
        ones = np.ones(len(response.channels))
        without, today = response.outcomes(Plans.scaling([0 * ones, ones])).mean(axis=1)
        assert 1 - without / today == pytest.approx(each.traits["media_share"], rel=0.15)


def test_a_random_world_is_an_ordinary_file(drawn, write):
    assert adworlds.random_world(9000, 3).text == drawn[3].text != adworlds.random_world(9001, 3).text
    assert adworlds.load_world(write(drawn[3].text)).simulate(1).equals(drawn[3].world.simulate(1))


def test_keeping_the_budget_loses_about_what_was_aimed_at(report):
    keeping = report.estimates.query("reading == 'keep_budget' and problem == 'free'")["estimate"]
    for lost, (low, high) in zip(keeping, np.repeat(list(DISTANCES.values()), 2, axis=0), strict=True):
        assert 0.7 * low - 1 <= lost <= 1.3 * high + 1


def test_the_true_response_loses_nothing_and_ranks_channels_rightly(report):
    direct = "model == 'truth' and reading == 'marginal_effect'"
    assert report.tables["regret"].query(direct)["regret_pct"].abs().max() < 0.5
    assert report.tables["rankings"].query(direct)["pairs_in_order"].item() > 0.85


def test_the_three_parts_of_the_error_sum_exactly(report):
    table = report.tables["decomposition"]
    parts = table[["from_reading", "from_features", "from_model"]]
    assert parts.sum(axis=1).tolist() == pytest.approx(table["error"].tolist())
    assert (table.query("features == 'causal'")["size_from_features"] == 0).all()
    assert table.query("model == 'linear'")["size_from_reading"].max() < 1e-6


def test_paired_differences_equal_differences_of_means(report):
    table = report.tables["regret"].query(
        "identification == 'identified by adjustment' and problem == 'free'"
    )
    lost = table.set_index(["features", "model", "reading"])
    slope = lost.loc["causal", "truth", "shap_slope"]
    assert slope["against_keeping"] == pytest.approx(
        slope["regret_pct"] - lost.loc["none", "none", "keep_budget"]["regret_pct"]
    )
    direct = lost.loc["causal", "truth", "marginal_effect"]["regret_pct"]
    assert slope["against_marginal_effect"] == pytest.approx(slope["regret_pct"] - direct)
