"""`MediaMixModel` on a user's table."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score

from adworlds import InputError, MediaMixModel, load_world


def made(rows=120, freq="7D", seed=0, size=1.0):
    """Features, sales and TV's true contribution, by a plain loop."""
    rng = np.random.default_rng(seed)
    tv, radio = rng.uniform(50, 150, rows) * rng.binomial(1, 0.5, rows), rng.uniform(0, 80, rows)
    price, carried, lift = rng.normal(10, 1, rows), tv.mean(), np.empty(rows)
    for row in range(rows):
        carried = 0.3 * tv[row] + 0.7 * carried
        lift[row] = 300 * carried / (carried + 60)
    sales = 1000 + lift + 100 * radio / (radio + 50) - 20 * price + rng.normal(0, 3, rows)
    dates = pd.date_range("2021-01-03", periods=rows, freq=freq)
    X = pd.DataFrame({"TV": size * tv, "Radio": size * radio, "price": price}, dates)
    return X, pd.Series(size * sales, dates), size * lift


X, Y, LIFT = made()


def new(**settings):
    return MediaMixModel(["TV", "Radio"], **settings)


@pytest.fixture(scope="module")
def model():
    return new().fit(X, Y)


@pytest.mark.parametrize("saturation", ["hill", "exponential"])
def test_it_cross_validates(saturation):
    scores = cross_val_score(new(saturation=saturation), X, Y, cv=TimeSeriesSplit(3))
    # The first fold carries a slope from 30 rows over 30 more.
    assert scores[0] > 0.9
    assert scores[1:].min() > 0.97


@pytest.mark.parametrize("dated", [True, False])
def test_it_cross_validates_across_gaps(dated):
    assert cross_val_score(new(), X if dated else X.reset_index(drop=True), Y, cv=KFold(4)).min() > 0.95


def test_it_clones_pickles_and_reads_columns_by_name(model):
    expected = model.predict(X)
    np.testing.assert_allclose(expected, model.fit_.evaluate(model.fit_.inputs.matrix))
    np.testing.assert_allclose(clone(model).fit(X, Y).predict(X), expected)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model)).predict(X.iloc[:, ::-1]), expected)


def test_rows_come_back_in_the_callers_order(model):
    order = np.random.default_rng(0).permutation(len(X))
    shuffled = X.tz_localize("Europe/Berlin").reset_index(names="week").iloc[order]
    found = new().fit(shuffled, Y.iloc[order]).predict(shuffled)
    np.testing.assert_allclose(found, model.predict(X)[order])


@pytest.mark.parametrize("dated", [True, False])
def test_a_forecast_carries_on_from_the_training_rows(dated):
    table = X if dated else X.reset_index(drop=True)
    model = new().fit(table[:100], Y[:100])
    whole = model.predict(table)
    np.testing.assert_allclose(model.predict(table[100:]), whole[100:])
    np.testing.assert_allclose(model.predict(table[100:101]), whole[100:101])
    decay = model.shapes_.loc["TV", "decay"]
    from_mean = (1 - decay) * X["TV"].iloc[105] + decay * X["TV"][:100].mean()
    assert model.inputs_of(table[105:])[0, 0] == pytest.approx(from_mean)


@pytest.mark.parametrize("freq", ["D", "7D", "28D", "MS", "ME"])
def test_any_even_spacing_will_do(freq):
    scores = []
    for seed in range(4):
        X, y, _ = made(60, freq, seed)
        model = new().fit(X[:50], y[:50])
        scores.append(model.score(X[50:], y[50:]))
        np.testing.assert_allclose(model.predict(X[50:]), model.predict(X)[50:])
    # Ten rows may happen to vary little, which lowers R² however good the forecast.
    assert np.median(scores) > 0.97
    assert min(scores) > 0.8


def test_it_learns_a_weekly_pattern_a_season_and_a_bent_trend():
    X, y, _ = made(900, "D")
    t = np.arange(900)
    y = (
        y
        + 40 * (X.index.day_of_week == 5)
        + 50 * np.sin(2 * np.pi * t / 365.25)
        + 100 * np.sqrt(0.2 + t / 900)
    )
    model = new().fit(X[:870], y[:870])
    assert np.abs(model.predict(X[870:]) - y[870:]).mean() < 5


def test_contributions_effects_and_curves_match_the_truth(model):
    parts = model.contributions(X)
    np.testing.assert_allclose(parts.sum(axis=1), model.predict(X))
    assert np.std(parts["TV"] - LIFT) < 0.05 * LIFT.std()
    roi = model.effects().set_index(["channel", "estimand"]).loc["TV", "roi"]
    assert roi["low"] < LIFT.sum() / X["TV"].sum() < roi["high"] < 2 * roi["low"]
    # The rows' contributions hold what carried into the table, and the ROI what carries out of it.
    assert parts["TV"].sum() / X["TV"].sum() == pytest.approx(roi["estimate"], rel=0.02)
    curve = model.response_curves().query("channel == 'Radio'")
    assert (100 * curve["spend"] / (curve["spend"] + 50)).between(curve["low"], curve["high"]).all()


def test_carry_over_can_be_switched_off():
    assert new(carryover=False).fit(X, Y).shapes_["decay"].tolist() == [0, 0]


def test_what_cannot_be_estimated_is_blank_and_named():
    table = X.assign(Twin=2 * X["Radio"], Flat=5.0)
    found = MediaMixModel(["TV", "Radio", "Twin", "Flat"]).fit(table, Y).effects().groupby("channel").first()
    assert found["estimate"].notna().to_dict() == {"Flat": False, "Radio": False, "TV": True, "Twin": False}
    assert "never varies" in found.loc["Flat", "note"]


@pytest.mark.parametrize("sizes", [(1, 1, 1), (1, 30, 1000)])
def test_a_panel_keeps_its_regions_apart_whatever_their_size(sizes):
    regions = [made(60, seed=seed, size=size) for seed, size in enumerate(sizes)]
    X = pd.concat([each[0].assign(region=name) for each, name in zip(regions, "abc", strict=True)])
    y = np.concatenate([each[1] + 300 * code * sizes[code] for code, each in enumerate(regions)])
    order = np.argsort(X.index, kind="stable")
    model = new(group="region").fit(X.iloc[order], y[order])
    lift = np.concatenate([each[2] for each in regions])
    assert np.abs(model.contributions(X)["TV"] / lift - 1).mean() < 0.1
    np.testing.assert_allclose(model.predict(X), y, rtol=0.015)
    np.testing.assert_allclose(model.predict(X[100:120]), model.predict(X)[100:120])
    roi = model.effects().set_index(["channel", "estimand"]).loc["TV", "roi"]
    assert roi["low"] < lift.sum() / X["TV"].sum() < roi["high"]
    with pytest.raises(InputError, match="unknown region 'z'"):
        model.predict(X[:5].assign(region="z"))
    with pytest.raises(InputError, match="a: the row for 2021-01-10 is missing"):
        model.predict(X.iloc[[0, 2]])


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (X.drop(X.index[3]), {}, "the row for 2021-01-24 is missing"),
        (made(30, "MS")[0].drop("2021-06-01"), {}, "the row for 2021-06 is missing"),
        (X.iloc[[0, 1, 1, 2, 3]], {}, "date 2021-01-10 appears more than once"),
        (X.rename({X.index[2]: pd.Timestamp("2021-01-18")}), {}, "2021-01-10 is followed by 2021-01-18"),
        (X.rename({X.index[2]: pd.NaT}), {}, "date is blank in row 2"),
        (X.assign(a=X.index, b=X.index), {}, "both hold dates"),
        (X.rename(columns={"TV": "tv"}), {}, "did you mean 'tv'"),
        (X.assign(price="high"), {}, "'price' holds text"),
        (X.assign(TV=np.nan), {}, "'TV' is blank"),
        (X.to_numpy(), {}, "must be a DataFrame"),
        (X[:0], {}, "X is empty"),
        (X, {"saturation": "hil"}, "did you mean 'hill'"),
        (X, {"holidays": "XX"}, "'XX' is not a country's ISO code"),
        (X, {"holidays": "DE-ZZ"}, "DE has no region 'ZZ'"),
        (X, {"holidays": ["US"]}, "holidays must be a country's ISO code"),
        (X.reset_index(drop=True), {"holidays": "US"}, "these need dates"),
        (X, {"group": "region"}, "unknown column 'region'"),
        (X, {"group": "TV"}, "none of them as the group"),
    ],
)
def test_bad_input_is_named(table, settings, message):
    with pytest.raises(InputError, match=message):
        new(**settings).fit(table, np.arange(len(table)))


def test_bad_arguments_are_named(model):
    with pytest.raises(InputError, match="one value for each of the 120 rows"):
        new().fit(X, Y[:5])
    with pytest.raises(InputError, match="fitted with dates"):
        model.predict(X.reset_index(drop=True))
    with pytest.raises(InputError, match="unknown channel 'tv'"):
        model.effects({"tv": 5})


def test_roi_on_pymc_marketings_data(outside_data):
    data = pd.read_csv(outside_data("pymc_roas.csv"), parse_dates=["date"])
    model = MediaMixModel(["x1", "x2"]).fit(data[["date", "x1", "x2", "z"]], data["y"])
    found, truth = model.effects().query("estimand == 'roi'"), np.array([93.39, 171.41])
    assert np.abs(found["estimate"] / truth - 1).mean() < 0.25
    assert ((found["low"] < truth) & (truth < found["high"])).all()


def test_without_carryover_or_dates_the_order_of_rows_changes_no_estimate():
    data = load_world("fair_weather").simulate(seed=9000).drop(columns="date")

    def estimates(table):
        model = MediaMixModel(list(data.columns[:-1]), carryover=False)
        return model.fit(table.iloc[:, :-1], table["sales"]).effects()["estimate"].tolist()

    assert estimates(data.sort_values("sales", ignore_index=True)) == pytest.approx(estimates(data), rel=1e-3)


def test_a_used_model_can_be_pickled(model):
    before = model.effects()
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(model)).effects(), before)
