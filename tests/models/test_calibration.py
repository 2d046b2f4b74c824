"""The media-mix model with lift tests, against lifts that are worked out here by a plain loop."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from adworlds import workflow
from adworlds.data.dataset import Dataset
from adworlds.data.experiments import Experiment
from adworlds.errors import NoAnswer
from adworlds.graph.file import graph_from
from adworlds.models.media_mix.shapes import Shapes
from adworlds.models.media_mix.weighing import Belief
from adworlds.models.media_mix.witnesses import History, Readings
from adworlds.response.budgets import Problem
from adworlds.response.estimands import contrasts, effects

WEEKS = 130
SEEN = {"parents": {"y": ["a", "b"]}}
HIDDEN = {"hidden": ["u"], "parents": {"a": ["u"], "y": ["a", "b", "u"]}}


def brought(spend, decay=0.5, half=1500.0, top=5000.0):
    carried, found = 1000.0, []
    for each in spend:
        carried = decay * carried + (1 - decay) * each
        found.append(top * carried / (carried + half))
    return np.array(found)


def true_return(spend, **shape):
    return (brought(1.05 * spend, **shape) - brought(0.95 * spend, **shape))[10:].sum() / (
        0.1 * spend[10:].sum()
    )


def firm(seed=9000, demand=0.0, noise=100.0, together=0.0, **shape):
    rng = np.random.default_rng(seed)
    u, own, other, rest = rng.normal(size=(4, WEEKS))
    a = 1000 * np.exp(0.2 * (own + u))
    b = 800 * np.exp(0.25 * (together * (own + u) / 2**0.5 + (1 - together**2) ** 0.5 * other))
    y = 20_000 + brought(a, **shape) + 1.5 * b + demand * u + noise * rest
    return pd.DataFrame(
        {"a": a, "b": b, "y": y, "date": pd.date_range("2022-01-03", periods=WEEKS, freq="7D")}
    )


def dataset(table, *tests, graph=SEEN, **more):
    keys = {"outcome": "y", "channels": ["a", "b"], "date": "date", "margin": 1} | graph | more
    return replace(Dataset.of(table, graph_from("test", keys)), experiments=tests)


def run(table, start, weeks, change, after=6, se=20.0, weekly=False, rng=None, **shape):
    control = table["a"].to_numpy()
    treated, moved = control.copy(), slice(start, start + weeks)
    treated[moved] += change * (control[moved] if change < 0 else 1000)
    periods = np.arange(start, start + weeks + after)
    lift, spent = (
        (brought(treated, **shape) - brought(control, **shape))[periods],
        (treated - control)[periods],
    )
    lift = lift + (rng.normal(0, se, len(lift)) if rng else 0)
    if weekly:
        return Experiment("t", "a", periods, periods, periods, spent, lift, np.full(len(lift), se))
    totals = start, start + weeks - 1, periods[-1], spent.sum(), lift.sum(), se * len(lift) ** 0.5
    return Experiment("t", "a", *(np.array([each]) for each in totals))


def returns(data):
    return effects(workflow.recommended(data), contrasts(dict.fromkeys(data.channels, 0), ["marginal_roi"]))


@pytest.mark.parametrize("weekly", [False, True])
@pytest.mark.parametrize("change", [-1, -0.4, 0.7])
def test_a_shapes_lift_is_that_of_the_plain_loop(change, weekly):
    table = firm()
    test = run(table, 60, 4, change, weekly=weekly)
    units = workflow.recommended(dataset(table)).units
    mean = units.spend[0]
    shape = np.array([[np.log(2)], [np.log(1500 / mean)], [0], [0]])
    found = Readings(Shapes(units, 0), [test]).predicted(shape)[:, 0] * 5000 * mean / (mean + 1500)
    assert found == pytest.approx(test.lift, rel=1e-4)


def test_the_historys_likelihood_of_any_shape_is_near_the_exact_one():
    fit = workflow.recommended(dataset(firm()))
    shapes = Shapes(fit.units, 0)
    drawn = shapes.cut(shapes.curved.draws()[:, 100:140])
    fitted = fit.equation.parameters[shapes.places]
    every = np.column_stack([fitted[1:], drawn])
    columns = shapes.lifts(
        shapes.carried(shapes.lagged(fit.units.spent[:, 0], np.arange(WEEKS)), every), every
    )
    information, score = fit.solution.given_others(columns, shapes.places)
    exact = (score + fitted[0] * information[:, 0])[1:] ** 2 / np.diag(information)[1:]
    information, score = History(shapes, fit.solution, []).likelihood(drawn)
    likely = exact > exact.max() - 30
    assert likely.sum() > 5
    assert (score**2 / information)[likely] == pytest.approx(exact[likely], abs=0.5)
    assert (score**2 / information)[~likely].max() < exact.max() - 20


def test_a_belief_is_updated_as_the_normal_densities_say():
    belief = Belief(np.log([0.3, 0.7]), np.array([1.0, -2.0]), np.array([4.0, 0.25]))
    slope, reading, se = np.array([2.0, -0.5]), 1.5, 0.8
    found = belief.updated(slope**2 / se**2, slope * reading / se**2)
    weights = belief.weights * norm.pdf(
        reading, slope * belief.mean, np.sqrt(slope**2 * belief.variance + se**2)
    )
    assert found.weights == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize("graph", [SEEN, HIDDEN])
@pytest.mark.parametrize("weekly", [False, True])
def test_tests_overrule_a_confounded_history(graph, weekly):
    table = firm(demand=700)
    tests = [run(table, 40, 6, -1, weekly=weekly), run(table, 90, 6, 0.7, weekly=weekly)]
    truth, data = true_return(table["a"].to_numpy()), dataset(table, *tests, graph=graph)
    assert returns(dataset(table)).low[0] > truth
    found = returns(data)
    assert found.estimate[0] == pytest.approx(truth, rel=0.08)
    assert found.low[0] < truth < found.high[0] < 1.3 * truth
    assert not workflow.held_channels(data)
    agreement = workflow.agreement(data, workflow.recommended(data))
    assert agreement["disagrees"].all()
    assert agreement["fitted"].to_numpy() == pytest.approx(agreement["lift"], rel=0.03)


def test_weekly_readings_show_the_carry_over_and_the_baseline_follows():
    table = firm(demand=700, decay=0.75)
    data = dataset(table, run(table, 60, 4, -1, after=10, weekly=True, decay=0.75), graph=HIDDEN)
    fit = workflow.recommended(data)
    assert fit.equation.decay[0] == pytest.approx(0.75, abs=0.05)
    assert fit.predict(table).mean() == pytest.approx(table["y"].mean(), rel=0.002)


@pytest.mark.parametrize("seed", [9000, 9001, 9002])
def test_a_test_that_shows_nothing_changes_little(seed):
    table = firm(seed)
    before, after = returns(dataset(table)), returns(dataset(table, run(table, 60, 4, -1, se=1e6)))
    assert after.estimate == pytest.approx(before.estimate, abs=0.35 * before.se[0])
    assert after.se == pytest.approx(before.se, rel=0.25)


def test_a_test_that_shows_nothing_moves_no_unidentified_budget():
    table = firm(demand=700)
    data = dataset(table, run(table, 60, 4, -1, se=1e6), graph=HIDDEN)
    response = workflow.today(data, fit := workflow.recommended(data)).response(fit)
    budget = workflow.advise(data, response, Problem.of("free", response, [0.5, 1.5], 1))
    assert budget[0] == pytest.approx(1, abs=0.05)


def test_a_test_of_one_channel_sharpens_another_that_moved_with_it():
    table = firm(together=0.985, noise=60, decay=0.0)
    tests = [
        run(table, start, 6, change, decay=0.0, weekly=True) for start, change in [(40, -0.5), (90, 0.5)]
    ]
    before, after = returns(dataset(table)), returns(dataset(table, *tests))
    assert after.se[1] < 0.8 * before.se[1]
    assert after.low[1] < 1.5 < after.high[1]


def test_the_currency_changes_nothing():
    table = firm(demand=700)
    test = run(table, 60, 4, -1)
    scaled = replace(test, spend_change=test.spend_change * 1e-3, lift=test.lift * 1e4, se=test.se * 1e4)
    other = table.assign(a=table["a"] * 1e-3, b=table["b"] * 1e-3, y=table["y"] * 1e4)
    ours, theirs = returns(dataset(table, test)), returns(dataset(other, scaled))
    assert theirs.estimate / 1e7 == pytest.approx(ours.estimate, rel=1e-3)
    assert theirs.se / 1e7 == pytest.approx(ours.se, rel=1e-2)


def test_a_pause_at_the_end_of_the_table_is_read_and_is_no_stop():
    table = firm(demand=700)
    tests = run(table, 40, 6, 0.7), replace(run(table, WEEKS - 6, 6, -1, after=0), in_table=True)
    paused = table["a"].where(table.index < WEEKS - 6, 0)
    seen = table.assign(a=paused, y=table["y"] + brought(paused) - brought(table["a"]))
    data = dataset(seen, *tests, graph=HIDDEN)
    assert returns(data).estimate[0] == pytest.approx(true_return(table["a"].to_numpy()), rel=0.15)
    today = workflow.today(data, workflow.recommended(data))
    assert today.spend[0] == pytest.approx(paused[:-6].tail(52).mean())


def test_readings_that_contradict_each_other_widen_the_interval():
    table = firm(demand=700)
    tests = [run(table, start, 4, 0.5) for start in (20, 50, 80, 110)]
    odd = [
        replace(each, lift=each.lift * factor)
        for each, factor in zip(tests, (0.2, 1.9, 1.7, 0.2), strict=True)
    ]
    calm, rough = (returns(dataset(table, *each, graph=HIDDEN)).se[0] for each in (tests, odd))
    assert rough > 2 * calm


@pytest.mark.parametrize("groups", [6, 40])
def test_a_test_in_some_regions_of_a_panel(groups):
    parts = [firm(9000 + group, demand=700) for group in range(groups)]
    sizes = np.geomspace(1, 4, groups)
    table = pd.concat(
        [
            each.assign(**each[["a", "b", "y"]] * size, g=at)
            for at, (each, size) in enumerate(zip(parts, sizes, strict=True))
        ],
        ignore_index=True,
    )
    treated, tests = tuple(range(0, groups, 2)), []
    for start, change in [(40, -1), (90, -0.3)]:
        own = [run(parts[at], start, 6, change) for at in treated]
        sums = {
            key: sizes[::2] @ np.array([getattr(each, key) for each in own])
            for key in ("spend_change", "lift")
        }
        tests.append(replace(own[0], groups=treated, **sums))
    found = returns(dataset(table, *tests, graph=HIDDEN, group="g"))
    assert found.estimate[0] == pytest.approx(true_return(parts[0]["a"].to_numpy()), rel=0.1)


def test_a_graph_with_a_mediators_equation_follows_a_test_that_contradicts_it():
    table = firm()
    table["m"] = 0.2 * table["a"] + np.random.default_rng(9000).normal(0, 10, WEEKS)
    graph = {"parents": {"m": ["a"], "b": ["m"], "y": ["m", "b"]}}
    test = run(table, 60, 8, 0.3)
    data = dataset(table, replace(test, lift=3 * test.lift), graph=graph)
    assert len((fit := workflow.recommended(data)).nodes) == 2
    assert workflow.agreement(data, fit)["disagrees"].all()
    before, after = returns(dataset(table, graph=graph)), returns(data)
    assert after.estimate[0] == pytest.approx(3 * true_return(table["a"].to_numpy()), rel=0.2)
    assert (after.estimate[1], after.se[1]) == pytest.approx((before.estimate[1], before.se[1]), rel=0.05)
    weak = returns(dataset(table, replace(test, se=test.se * 1e4), graph=graph))
    assert weak.estimate == pytest.approx(before.estimate, rel=0.02)


def test_intervals_cover_over_noisy_tests_and_other_curves():
    rng, covered = np.random.default_rng(9000), []
    for seed in range(9000, 9024):
        shape = {"decay": rng.uniform(0, 0.7), "half": 1000 * np.exp(rng.uniform(-0.5, 2))}
        table = firm(seed, demand=500, **shape)
        test = run(table, 100, 6, rng.choice([-1, -0.5, 0.5, 1]), se=100, rng=rng, **shape)
        found = returns(dataset(table, test, graph=HIDDEN))
        covered.append(found.low[0] < true_return(table["a"].to_numpy(), **shape) < found.high[0])
    assert np.mean(covered) >= 0.85


def test_a_bootstrap_is_refused():
    table = firm()
    with pytest.raises(NoAnswer, match="cannot resample tests"):
        workflow.recommended(dataset(table, run(table, 60, 4, -1))).refitted(np.arange(WEEKS))
