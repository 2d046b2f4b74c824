"""The media-mix model on tables with events, steps, drift, odd rows and regions that grow apart."""

from pathlib import Path

import holidays
import numpy as np
import pandas as pd
import pytest

from adworlds import MediaMixModel

FAULTS = Path(__file__).parents[1] / "inputs" / "faults"
CHANNELS = ("tv", "search", "social")
SEEDS = range(12)


def fitted(table, **settings):
    channels = [name for name in table if name in CHANNELS]
    model = MediaMixModel(channels, group="geo" if "geo" in table else None, **settings)
    return model.fit(table.drop(columns="sales"), table["sales"])


def read(name):
    return pd.read_csv(FAULTS / f"{name}.csv", parse_dates=["date"])


def returns(model, estimand="marginal_roi"):
    return model.effects().query("estimand == @estimand").set_index("channel")


def covers(model, channel, truth, estimand="marginal_roi"):
    found = returns(model, estimand).loc[channel]
    return found["low"] < truth < found["high"]


def named(model, kind):
    return model.baseline_.query("kind == @kind")["when"].tolist()


@pytest.mark.parametrize("name", ["black_friday_daily", "panel_growth"])
def test_spend_that_does_nothing_has_no_effect(name):
    found = fitted(read(name)).effects()
    assert ((found["low"] < 0) & (found["high"] > 0)).all()
    assert found["se"].max() < 1


def test_a_step_is_named_and_not_put_down_to_the_channel_that_rose_with_it():
    model = fitted(read("step"))
    assert named(model, "step") == ["2024-02-12"]
    assert returns(model).loc["social", "estimate"] == pytest.approx(1, abs=0.3)


def test_national_promotions_are_not_put_down_to_a_regional_channel():
    model = fitted(read("panel_promotions"))
    assert covers(model, "social", 1)
    assert returns(model).loc["social", "se"] < 0.15


def test_a_late_peak_is_found():
    model = fitted(read("delayed"))
    assert model.shapes_["delay"].round().tolist() == [3, 0, 0]
    assert covers(model, "tv", 2, "roi")
    assert returns(model, "roi").loc["tv", "low"] > 1.5


def test_a_part_week_is_named_and_changes_nothing():
    table = read("partial_week")
    model, clean = fitted(table), fitted(table[:-1]).effects()
    assert named(model, "odd row") == [f"{table['date'].iloc[-1]:%Y-%m-%d}"]
    assert ((model.effects()["estimate"] - clean["estimate"]).abs() < 0.25 * clean["se"]).all()


def firm(rng, days=7, rows=156, sales=1.0, spend=1.0, size=1.0):
    """Spend that does nothing. `sales` and `spend` multiply each row's."""
    table = pd.DataFrame({name: size * 1e4 * spend * rng.lognormal(0, 0.2, rows) for name in CHANNELS})
    return table.assign(date=dates(days, rows), sales=size * 3e5 * sales * rng.normal(1, 0.02, rows))


def dates(days=7, rows=156):
    return pd.date_range("2021-01-04", periods=rows, freq=f"{days}D")


def peaks(rng, days=7, rows=156):
    daily = dates(1, days * rows)
    friday = (daily.month == 11) & (daily.day_of_week == 4) & (daily.day >= 23) & (daily.day <= 29)
    lift = np.convolve(friday, np.ones(4))[: len(daily)]
    lift += 0.4 * ((daily.month == 12) & (daily.day >= 10) & (daily.day <= 23))
    lift = lift.reshape(rows, days).mean(axis=1)
    return firm(rng, days, rows, 1 + lift, 1 + 1.5 * lift)


def daily_peaks(rng):
    return peaks(rng, 1, 730)


def paydays(rng):
    lift = dates(1, 400).day <= 3
    return firm(rng, 1, 400, 1 + 0.2 * lift, 1 + 0.5 * lift)


def one_season(rng):
    wave = np.sin(2 * np.pi * (np.arange(52) / 52 + rng.random()))
    return firm(rng, 7, 52, 1 + 0.15 * wave, 1 + 0.3 * wave)


def step(rng):
    after = np.arange(156) >= rng.integers(30, 126)
    return firm(rng, sales=1 + 0.25 * after, spend=1 + after)


def walk(rng, days=7, rows=156):
    table = firm(rng, days, rows, np.exp(rng.normal(0, 0.02 * np.sqrt(days / 7), rows).cumsum()))
    quarters = np.arange(rows) * days // 91
    return table.assign(**{name: rng.lognormal(9, 0.4, rows)[quarters] for name in CHANNELS})


def daily_walk(rng):
    return walk(rng, 1, 730)


def regions(rng, shapes):
    firms = (firm(rng, 7, 104, *each, size=rng.lognormal(0, 0.5)) for each in shapes)
    return pd.concat([each.assign(geo=f"r{code}") for code, each in enumerate(firms)], ignore_index=True)


def growing_apart(rng):
    growth = np.exp(np.outer(rng.normal(0.1, 0.3, 6), np.linspace(0, 1, 104)))
    return regions(rng, zip(growth, growth, strict=True))


def promotions(rng):
    lift = rng.random(104) < 0.15
    return regions(rng, [(1 + 0.2 * lift, 1 + 0.8 * lift)] * 6)


@pytest.mark.parametrize(
    "make", [peaks, daily_peaks, paydays, one_season, step, walk, daily_walk, growing_apart, promotions]
)
def test_dead_channels_seldom_seem_to_work(make):
    found = pd.concat([returns(fitted(make(np.random.default_rng(seed)))) for seed in SEEDS])
    # Of 36 intervals that each miss one time in 20, over 4 miss 3 times in 100.
    assert ((found["low"] > 0) | (found["high"] < 0)).sum() <= 4


def test_a_countrys_holidays_add_one_that_moves_through_the_year():
    days = dates(1, 1100)
    feasts = holidays.country_holidays("IN", years=range(2021, 2025), language="en_US").get_named("Diwali")
    lift = days.isin(pd.to_datetime(feasts))
    table = firm(np.random.default_rng(0), 1, 1100, 1 + 0.5 * lift, 1 + lift)
    assert not any("Diwali" in each for each in named(fitted(table), "event"))
    model = fitted(table[:900], holidays="IN")
    assert "Diwali" in named(model, "event")[0]
    assert model.baseline_["size"][0] == pytest.approx(1.5e5, rel=0.1)
    ahead = table[900:]
    assert lift[900:].any()
    np.testing.assert_allclose(model.predict(ahead.drop(columns="sales")), ahead["sales"], rtol=0.08)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_baseline_that_multiplies_is_found(seed):
    # In some of these, an event is added and dropped by turns, which must not use up the search.
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(0, 100, (60, 2)), columns=["tv", "search"])
    price = rng.normal(0, 1, 60)
    baseline = 1000 * np.exp(1.5 * np.arange(60) / 60 - 0.1 * price + rng.normal(0, 0.01, 60))
    model = fitted(table.assign(price=price, date=dates(7, 60), sales=baseline + table.sum(axis=1)))
    assert model.fit_.solution.baseline.link
    found = returns(model)
    assert ((found["estimate"] - 1).abs() < 3 * found["se"]).all()
    assert found["se"].max() < 0.4


def test_a_baseline_that_adds_is_left_so():
    rng = np.random.default_rng(0)
    table, price = firm(rng), rng.normal(0, 1, 156)
    table = table.assign(price=price, sales=table["sales"] + 4000 * np.arange(156) - 3e4 * price)
    assert fitted(table).fit_.additive


def test_only_an_event_that_is_named_makes_its_rows_count_for_less():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        baseline = fitted(firm(rng, 7, 60, 1 + 0.03 * rng.standard_t(3, 60))).fit_.solution.baseline
        assert baseline.events or not baseline.noises[0].profiles[0].any()


@pytest.mark.parametrize("name", ["panel_growth", "panel_promotions", "delayed"])
def test_the_order_of_groups_and_of_channels_changes_nothing(name):
    table = read(name)
    if "geo" in table:
        table = table[20:]
    found, again = returns(fitted(table)), returns(fitted(table.iloc[::-1, ::-1]))
    np.testing.assert_allclose(
        again.loc[found.index, ["estimate", "se"]], found[["estimate", "se"]], atol=1e-4
    )


def test_a_panel_of_one_group_is_a_single_series():
    table = read("step")
    pd.testing.assert_frame_equal(
        fitted(table.assign(geo="all")).effects(), fitted(table).effects(), rtol=1e-4
    )


@pytest.mark.parametrize("freq", ["MS", "ME"])
@pytest.mark.parametrize("month", ["March", "July"])
def test_an_event_in_monthly_rows_is_named_by_its_month(freq, month):
    months = pd.date_range("2018-01-01", periods=72, freq=freq)
    table = firm(np.random.default_rng(0), rows=72, sales=1 + 0.5 * (months.month_name() == month))
    assert named(fitted(table.assign(date=months)), "event")[0] == month


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("others", [2, 7])
def test_a_step_in_one_region_is_named_there_alone(seed, others):
    table = regions(np.random.default_rng(seed), [(1 + 0.4 * (np.arange(104) >= 60), 1)] + [(1, 1)] * others)
    steps = fitted(table).baseline_.query("kind == 'step'")
    assert steps[["when", "group"]].to_numpy().tolist() == [[f"{dates()[60]:%Y-%m-%d}", "r0"]]
    assert steps["size"].item() == pytest.approx(0.4 * table["sales"][:60].mean(), rel=0.2)
