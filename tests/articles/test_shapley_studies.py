"""The studies of credit, attribution, the linear identities and the waterfall."""

import numpy as np
import pandas as pd
import pytest

import adworlds
from adworlds.api.figures import drawings
from adworlds.articles.attribution import tables as attribution
from adworlds.articles.cases import less_reference, summary
from adworlds.articles.credit import tables as credit
from adworlds.articles.waterfall import tables as waterfall
from adworlds.errors import FitError
from adworlds.study.trial import Replicate


@pytest.fixture
def run(write):
    """A quick run of a case, whose figures must all be drawn."""

    def report(case):
        study = write(f"case: {case}\nseed: 9001\n", f"{case}.yaml")
        found = adworlds.reproduce(study, quick=True, jobs=1)[case]
        assert not found.notes
        assert len(drawings(found.results, case)) == 2
        return found

    return report


def test_a_summary_pairs_estimates_with_their_truth_and_counts_failures():
    rows = pd.DataFrame(
        {"key": "a", "estimate": [1, 7, np.nan], "truth": [2, 4, 3], "failure": [None, None, "no fit"]}
    )
    (found,) = summary(rows, ["key"]).itertuples()
    assert (found.mean, found.mean_mcse, found.gap, found.gap_mcse, found.distance) == (4, 3, 1, 2, 2)
    assert (found.replicates, found.failed, found.failure) == (3, 1, "no fit")


def test_a_reference_is_taken_from_the_same_replicate():
    rows = pd.DataFrame({"replicate": [0, 0, 1, 1], "model": list("abba"), "estimate": [1, 3, 10, 6]})
    assert list(less_reference(rows, ["replicate"], "model", "a")) == [0, 2, 4, 0]


def test_a_channel_with_no_effect_gets_credit_from_conditional_values(run, monkeypatch):
    monkeypatch.setattr(credit, "WORLDS", ["branded_search"])
    monkeypatch.setattr(credit, "QUICK", 1)
    table = run("credit").tables["credit"]
    assert table["failed"].sum() == 0
    assert np.allclose(table.groupby(["model", "kind"])[["share", "true_share"]].sum(), 100)
    branded = table.query("player == 'branded' and model == 'linear'").set_index("kind")
    assert branded["truth"].max() < 1e-6
    assert branded["share"]["conditional"] > 3 * branded["share"]["causal"]


def test_true_shares_are_each_channels_own_term_where_effects_add_up(run, monkeypatch):
    monkeypatch.setattr(attribution, "WORLDS", ["fair_weather"])
    monkeypatch.setattr(attribution, "QUICK", 1)
    tv = run("attribution").tables["attribution"].query("channel == 'tv'")
    data = adworlds.load_world("fair_weather").simulate(9001)
    share = 100 * (80_000 * (1 - np.exp(-data["tv"] / 40_000))).mean() / data["sales"].mean()
    assert np.allclose(tv["truth"], share)
    assert np.allclose(tv.query("model == 'media_mix'")["mean"], share, rtol=0.2)


def test_the_error_in_a_split_ignores_the_total():
    truth = np.array([6.0, 2.0])
    assert attribution.errors_of(truth / 2, truth) == {"revenue": 4, "split": 0}
    assert attribution.errors_of(truth[::-1], truth) == {"revenue": 8, "split": 50}


def test_fits_that_fail_are_counted(write, monkeypatch):
    def broken(task):
        raise FitError("no fit")

    monkeypatch.setattr(attribution, "WORLDS", ["fair_weather"])
    monkeypatch.setattr(attribution, "model_named", lambda name: broken)
    (report,) = adworlds.reproduce(write("case: attribution"), quick=True, jobs=1).values()
    for table in report.tables.values():
        assert (table["failed"] == attribution.QUICK).all()
        assert set(table["failure"]) == {"no fit"}


def test_the_linear_identities_hold_in_every_replicate(run):
    table = run("identities").tables["identities"]
    assert table["largest_miss"].max() < 1e-6
    read = table.pivot(index="channel", columns="quantity", values="mean")
    assert read["slope"].to_dict() == pytest.approx({"tv": 0.5, "radio": 2, "search": 4}, rel=0.1)
    assert np.allclose(read["zero_crossing"], 20_000, rtol=0.05)


def test_the_true_effects_of_price_and_promotion_follow_the_equations():
    world = adworlds.load_world("retail_demand")
    forecast = waterfall.Forecast(Replicate(world, 9001, 0, world.simulate(9001)))
    week, effects = forecast.replicate.table.iloc[forecast.week], forecast.true_effects()
    assert week["promo"] == 1
    assert forecast.week >= waterfall.TRAINING

    at_average = (forecast.past["price"].mean() / week["price"]) ** -1.8
    assert effects["price_vs_average"] == pytest.approx(forecast.true_mean() * (1 - at_average))
    # With no promotion, the price is not cut, and half as much goes on leaflets.
    half, full = (spend / (spend + 2500) for spend in (week["leaflets"] / 2, week["leaflets"]))
    without = 0.85**1.8 * np.exp(-0.15 + 0.25 * (half - full))
    assert effects["promotion_vs_none"] == pytest.approx(forecast.true_mean() * (1 - without))


def test_the_waterfall_that_is_drawn_is_the_first_replicates(run, monkeypatch):
    monkeypatch.setattr(waterfall, "QUICK", 1)
    tables = run("waterfall").tables
    assert tables["waterfall"]["failed"].sum() == tables["sampling"]["failed"].sum() == 0
    read = tables["week"].query("kind == 'tree_path' and bars == 'price'")["estimate"].item()
    assert tables["forecast"].set_index("player")["value"]["price"] == read
