"""The media-mix model as a response: its arithmetic, its intervals, and awkward data."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import least_squares

import adworlds
from adworlds.data.columns import Column
from adworlds.data.dataset import Dataset
from adworlds.errors import FitError
from adworlds.graph.features import feature_set
from adworlds.graph.file import graph_from
from adworlds.models.bootstrap import Bootstrapped
from adworlds.models.fit import RowWise
from adworlds.models.media_mix import media_mix
from adworlds.models.media_mix.fit import MediaMixFit
from adworlds.models.media_mix.solver import Point
from adworlds.models.media_mix.units import Form
from adworlds.response.estimands import change, contrasts, effects, plan_pairs
from adworlds.response.plans import WHOLE_TABLE, Plans, Window
from adworlds.study.methods import model_named
from adworlds.world.noise import Noise
from adworlds.world.truth import steps, true_effects

WORLD = """
start: 2020-01-06
periods: 156
channels: [tv, search, dead]
outcome: sales
parameters: {noise: 2000}
nodes:
  season: season(52.18, peak=10)
  price: normal(20, 1)
  tv: where(ar1(0.5, 1) > 0, lognormal(20000, 0.3), 0)
  search: lognormal(9000 * exp(0.3 * season - 0.1 * (price - 20)), 0.5)
  dead: lognormal(8000, 0.5)
  sales: >
    normal(200000 + 15000 * season - 2000 * price
    + 50000 * hill(adstock(tv, 0.6), 15000) + 30000 * hill(search, 10000, 1.3), noise)
"""


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    path = tmp_path_factory.mktemp("worlds") / "mix.yaml"
    path.write_text(WORLD)
    return adworlds.load_world(path)


@pytest.fixture(scope="module")
def wanted(world):
    return contrasts(steps(world))


def data_of(world, table):
    return replace(Dataset.of(table, world.graph_file), features=feature_set(world.graph, "causal"))


def fit_of(table, channels, target, date=None, **settings):
    graph = graph_from(
        "", {"outcome": "y", "channels": [*channels], "parents": {"y": [*channels]}, "date": date}
    )
    data = Dataset.of(table.assign(y=np.asarray(target, float)), graph)
    return MediaMixFit(data, Form("y", tuple(channels), **settings))


def test_intervals_cover_the_truth_and_a_dead_channel_stays_dead(world, wanted):
    truth = true_effects(world, wanted).value
    found = [
        effects(media_mix(data_of(world, table)), wanted) for table in world.samples(Noise(1, range(100)))
    ]
    covered = np.array([(each.low <= truth) & (truth <= each.high) for each in found])
    assert 0.9 <= covered.mean() <= 0.98
    assert covered.mean(axis=0).min() >= 0.87
    estimates = np.array([each.estimate for each in found])
    # An error many times too large would cover as well.
    assert (np.mean([each.se for each in found], axis=0)[:5] < 1.6 * estimates.std(axis=0)[:5]).all()
    assert estimates.mean(axis=0)[6:] == pytest.approx(0, abs=0.04)


@pytest.mark.parametrize("saturation", ["hill", "exponential"])
@pytest.mark.parametrize("window", [None, WHOLE_TABLE, Window(np.arange(156) % 70 < 20)])
def test_the_analytic_gradient_matches_a_numerical_one(world, wanted, saturation, window):
    table = world.simulate()
    table["dead"] -= 4000
    fit = fit_of(table, world.channels, table["sales"], date="date", saturation=saturation)
    plans = plan_pairs(fit.channels, wanted, window)

    def moved_to(parameters):
        moved = copy.copy(fit)
        moved.solution = copy.copy(fit.solution)
        moved.solution.point = point = Point(fit.solution.posterior, parameters)
        moved.equation = point.equation
        matrix = fit.inputs.matrix.copy()
        matrix[:, :3] = point.carried * fit.units.spend
        moved.inputs = replace(
            fit.inputs,
            matrix=matrix,
            columns=(
                *map(Column.carried, fit.channels, point.equation.decay, strict=True),
                *fit.inputs.columns[3:],
            ),
        )
        return moved

    def means(parameters):
        return change(moved_to(parameters).outcomes(plans).mean(axis=1))

    inside = fit.equation.parameters + 0.05
    numerical = [(means(inside + step) - means(inside - step)) / 2e-5 for step in 1e-5 * np.eye(len(inside))]
    free = np.not_equal(*fit.solution.posterior.prior[2:])
    analytic = change(moved_to(inside).gradient(plans)).T
    np.testing.assert_allclose(analytic[free], np.array(numerical)[free], rtol=1e-4, atol=0.01)


def test_scipy_finds_no_better_point(world):
    solution = media_mix(data_of(world, world.simulate())).solution
    posterior, baseline, start = solution.posterior, solution.baseline, solution.point.equation.parameters
    free, dated = np.not_equal(*posterior.prior[2:]), solution.dated

    def terms(unknowns):
        parameters = start.copy()
        parameters[free] = unknowns[dated:]
        point = Point(posterior, parameters)
        (white,) = solution.whitened(solution.left_by(point)[:, None], baseline.calendar)
        misses = white[:, -1] - white[:, :-1] @ unknowns[:dated]
        return np.concatenate([misses, point.offset, unknowns[:dated] * np.sqrt(baseline.precisions)])

    bounds = np.hstack([np.tile([[-np.inf], [np.inf]], dated), posterior.prior[2:, free]])
    best = least_squares(terms, np.append(np.zeros(dated), start[free]), bounds=tuple(bounds))
    assert 0 <= solution.loss(solution.point) - 2 * best.cost < 0.25


def test_roi_counts_the_carry_over_that_falls_after_the_last_row():
    spend = np.random.default_rng(0).uniform(50, 150, 13)

    def earned(carried):
        return np.array([2 * (carried := 0.4 * spent + 0.6 * carried) for spent in spend])

    # Counting only what these 13 weeks' spend earns within them loses an eighth of the true return of 2.
    assert earned(0).sum() / spend.sum() == pytest.approx(1.76, abs=0.03)
    fit = fit_of(pd.DataFrame({"tv": spend}), ["tv"], 1000 + earned(spend.mean()))
    assert effects(fit, contrasts({"tv": 10})).estimate == pytest.approx(2, rel=0.03)


def test_the_same_answer_in_cents_and_in_millions(world, wanted):
    table = world.simulate()
    found = effects(media_mix(data_of(world, table)), wanted)
    for unit in (100, 1e-6):
        money = table.assign(**{name: table[name] * unit for name in (*world.channels, "sales", "price")})
        scaled = [replace(each, step=each.step and each.step * unit) for each in wanted]
        again = effects(media_mix(data_of(world, money)), scaled)
        np.testing.assert_allclose([again.estimate, again.se], [found.estimate, found.se], atol=1e-5)


def test_dates_alone_remove_a_seasonal_confounder(world, wanted):
    table = world.simulate()
    truth = effects(world.response(), wanted).estimate[4]
    settings = {"controls": (Column("price", "price"),)}
    undated, dated = (
        effects(fit_of(table, world.channels, table["sales"], date=date, **settings), wanted)
        for date in (None, "date")
    )
    assert dated.low[4] < truth < dated.high[4]
    assert dated.se[4] < undated.se[4]


def test_inputs_have_one_column_a_channel_and_predict_fresh_rows(world):
    table, fresh = world.simulate(), world.simulate(seed=1)
    fit = media_mix(data_of(world, table))
    assert fit.inputs.membership.sum(axis=1).tolist() == [1, 1, 1]
    np.testing.assert_allclose(fit.predict(table), fit.evaluate(fit.inputs.matrix))
    assert np.std(fit.predict(fresh) - fresh["sales"]) < 1.25 * 2000


def test_the_bootstrap_agrees_with_the_delta_method(world, wanted):
    data = data_of(world, world.simulate())
    fit = media_mix(data)
    assert effects(Bootstrapped(fit, media_mix, data, 30), wanted).se[4] == pytest.approx(
        effects(fit, wanted).se[4], rel=0.5
    )


@pytest.mark.parametrize("kind", ["constant", "zero", "twin", "negative", "binary", "count", "exact"])
def test_awkward_data_still_give_the_other_channel(kind):
    rng = np.random.default_rng(0)
    x, other = rng.normal(0, 1, 600) if kind == "negative" else rng.uniform(0, 2, 600), rng.uniform(0, 2, 600)
    columns = {"x": x, "a": other, "b": {"constant": 3.0, "zero": 0.0, "twin": other}.get(kind, other[::-1])}
    outcomes = {"binary": rng.binomial(1, np.clip(0.3 * x, 0, 1)), "count": rng.poisson(2 + 0.3 * x.clip(0))}
    y = outcomes.get(kind, 0.3 * x + (kind != "exact") * rng.normal(0, 0.1, 600))
    found = effects(fit_of(pd.DataFrame(columns), columns, y), contrasts({"x": 0.1}, ["ate"]))
    assert abs(found.estimate[0] - 0.3) < 3 * found.se[0] + 0.005
    assert found.se[0] < 0.25


@pytest.mark.parametrize(("target", "message"), [([1, 2], "too few"), ([5] * 20, "never varies")])
def test_an_impossible_fit_is_named(target, message):
    with pytest.raises(FitError, match=message):
        fit_of(pd.DataFrame({"x": np.arange(len(target))}), ["x"], target)


def test_plans_on_a_shared_design_equal_those_on_rebuilt_rows(make_data):
    data = make_data("carryover")
    fit = model_named("media_mix")(data)
    plans = Plans(np.array([[1, 0, 2], [0.5, 1, 1.0]]), np.array([[0, 400, 0], [50, 0, 0.0]]), WHOLE_TABLE)
    assert fit.outcomes(plans) == pytest.approx(RowWise.outcomes(fit, plans))
