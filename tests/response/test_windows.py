"""A plan moves spend within its window, and its effect is followed until the carry-over dies out."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

import adworlds
from adworlds.models.adapters import Adapted
from adworlds.response.carry_over import Additive, CarryOver
from adworlds.response.estimands import contrasts, effects
from adworlds.response.plans import WHOLE_TABLE, Plans, Window, mean_outcomes
from adworlds.study.methods import MODELS, model_named

LINE = """
start: 2024-01-01
periods: 100
channels: [x]
outcome: y
nodes:
  t: trend()
  november: in_months(11)
  december: in_months(12)
  x: {spend}
  y: normal(500 + 0.8 * adstock(x, {decay}), 1)
"""
PATTERNS = {
    "just before the table": ("december * lognormal(100, 0.1)", 0.7),
    "in its last weeks": ("lognormal(20 + 600 * (t > 0.95), 0.3)", 0.7),
    "growing tenfold": ("lognormal(100 + 900 * t, 0.3)", 0.9),
    "shrinking tenfold": ("lognormal(1000 - 900 * t, 0.3)", 0.9),
}


def by_hand(spend, weights, series, inside, scale, shift):
    """Each series is written out with 30 periods of its mean on either side, and carried in a plain loop."""
    changes = []
    for rows in series:
        today = np.pad(spend[rows], 30, "mean")
        planned = np.where(np.pad(inside[rows], 30), scale * today + shift, today)
        lifts = [
            [np.sqrt(sum(weight * x[t - k] for k, weight in enumerate(weights))) for t in range(30, len(x))]
            for x in (today, planned)
        ]
        change, count = np.diff(lifts, axis=0)[0], rows.stop - rows.start
        changes += [*change[: count - 1], change[count - 1 :].sum()]
    return changes


@given(st.integers(0, 10**6), st.floats(0, 3), st.floats(0, 5))
def test_a_sum_of_curves_equals_its_slow_twin(seed, scale, shift):
    rng = np.random.default_rng(seed)
    spend, weights = rng.uniform(1, 9, 20), rng.dirichlet(np.ones(rng.integers(1, 12)))
    series, inside = [slice(0, 7), slice(7, 20)], rng.random(20) < rng.random()
    response = Additive(("a",), CarryOver.of(spend[:, None], [weights], series), [np.sqrt])
    plans = Plans.moving(0, 1, scale, shift, Window(inside)).after_today()
    today, planned = response.outcomes(plans)
    assert planned - today == pytest.approx(by_hand(spend, weights, series, inside, scale, shift), abs=1e-4)
    assert response.means(plans) == pytest.approx([today.mean(), planned.mean()])


def test_the_truth_equals_the_same_twin_but_for_what_it_knows_outside_the_table(write):
    text = "periods: 20\nchannels: [x]\noutcome: y\nnodes:\n  x: 4\n  v: adstock(x, 0.5, 3)\n  y: sqrt(v)"
    response, inside = adworlds.load_world(write(text)).response(), np.arange(20) % 9 < 2
    today, planned = response.outcomes(Plans.moving(0, 1, 0.5, 7, Window(inside)).after_today())
    weights = np.array([8, 4, 2, 1]) / 15
    assert planned - today == pytest.approx(
        by_hand(np.full(20, 4.0), weights, [slice(0, 20)], inside, 0.5, 7)
    )


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_return_of_four_fifths_reads_so_whenever_its_spend_falls(write, pattern):
    spend, decay = PATTERNS[pattern]
    world = adworlds.load_world(write(LINE.format(spend=spend, decay=decay)))
    wanted = contrasts({"x": 0.0}, ["marginal_roi", "roi"])
    assert effects(world.response(), wanted).estimate == pytest.approx(0.8, abs=1e-5)
    table = world.simulate()
    found = adworlds.MediaMixModel(["x"]).fit(table[["date", "x"]], table["y"]).effects()
    assert found["estimate"][1:].tolist() == pytest.approx([0.8, 0.8], abs=0.05)
    assert ((found["low"] < 0.8) & (found["high"] > 0.8))[1:].all()


def test_a_reading_of_the_truth_follows_the_same_window(write):
    world = adworlds.load_world(write(LINE.format(spend=PATTERNS["just before the table"][0], decay=0.7)))
    found = adworlds.compare(
        world, 2, models=["truth"], features=["causal"], readings=["pdp", "shap_slope"], jobs=1
    )
    assert found.summary["mean"].tolist() == pytest.approx([0.8] * 9, abs=1e-3)


@pytest.mark.parametrize("model", [*MODELS, "series"])
@pytest.mark.parametrize("window", [WHOLE_TABLE, Window(np.arange(208) >= 195)])
def test_every_model_keeps_to_a_window(make_data, model, window):
    data = make_data("funnel", features="causal")
    own = Adapted(make_pipeline(adworlds.Adstock(0.4), LinearRegression()))
    fit = (own if model == "series" else model_named(model))(data)
    plans = Plans(np.array([[1, 1], [1.4, 1], [0.5, 0.8]]), np.zeros((3, 2)), window)
    outcomes = fit.outcomes(plans)
    assert outcomes[0] == pytest.approx(fit.outcomes(Plans.scaling([1, 1]))[0])
    assert outcomes[1:, window.inside(208) == 0] == pytest.approx(
        outcomes[[0, 0]][:, window.inside(208) == 0]
    )
    assert mean_outcomes(fit, plans) == pytest.approx(outcomes.mean(axis=1), rel=1e-6)
    assert 0.3 < effects(fit, contrasts({"tv": 7000.0}, ["ate"]), window).estimate[0] < 3


def test_a_window_of_periods_and_groups_in_a_panel():
    rng, parts = np.random.default_rng(0), []
    for region, level in (("north", 50), ("south", 400)):
        tv = level * rng.lognormal(0, 0.5, 120)
        carried = adworlds.Adstock(0.6).fit_transform(tv[:, None])[:, 0]
        sales = 1000 + 900 * carried / (carried + 200) + rng.normal(0, 3, 120)
        dates = pd.date_range("2022-01-03", periods=120, freq="7D")
        parts.append(pd.DataFrame({"date": dates, "region": region, "tv": tv, "sales": sales}))
    table = pd.concat(parts, ignore_index=True)
    model = adworlds.MediaMixModel(["tv"], group="region").fit(table.drop(columns="sales"), table["sales"])
    for region, own in table.groupby("region"):
        inside = (own["date"] >= "2024-01-01").to_numpy()

        def total(scale, own=own, inside=inside):
            spend = np.pad(
                own["tv"].to_numpy() * np.where(inside, scale, 1), 60, constant_values=own["tv"].mean()
            )
            carried = np.convolve(spend, 0.4 * 0.6 ** np.arange(60))[60 : len(spend)]
            return (900 * carried / (carried + 200)).sum()

        found = model.effects(start="2024-01-01", groups=[region]).set_index("estimand").loc["roi"]
        assert found["estimate"] == pytest.approx((total(1) - total(0)) / own["tv"][inside].sum(), rel=0.1)
        assert found["low"] < found["estimate"] < found["high"]
    for wrong, message in (
        ({"groups": ["nrth"]}, "did you mean 'north'"),
        ({"start": "2030-01-01"}, "no row"),
        ({"end": "soon"}, "should be like"),
    ):
        with pytest.raises(adworlds.InputError, match=message):
            model.effects(**wrong)
