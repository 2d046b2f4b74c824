"""True effects, curves and best budgets against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from adworlds import describe, load_world
from adworlds.files.bundled import bundled
from adworlds.response.estimands import contrasts
from adworlds.world import truth
from adworlds.world.truth import best_budgets


def effects_of(world):
    return truth.true_effects(world, contrasts(truth.steps(world)))


def by_hand(mean_outcome, mean_spend, step):
    """The three estimands, from the mean outcome under scale × spend + shift."""
    return [
        (mean_outcome(1, step) - mean_outcome(1, 0)) / step,
        (mean_outcome(1.05, 0) - mean_outcome(0.95, 0)) / (0.1 * mean_spend),
        (mean_outcome(1, 0) - mean_outcome(0, 0)) / mean_spend,
    ]


def assert_agrees(found, expected):
    assert not found.notes
    assert (np.abs(found.value - expected) <= 4 * found.mcse + 1e-6 * np.abs(expected) + 1e-12).all()
    assert_allclose(found.value, expected, rtol=0.008, atol=0.003)


@pytest.mark.parametrize(
    ("name", "slope"),
    [
        ("edtech", 1.15),
        ("hidden_demand", 0.8),
        ("coupon_collider", 1.3),
        ("m_bias", 1.2),
        ("two_biases", 1.2),
    ],
)
def test_linear_worlds_are_exact(name, slope):
    assert_allclose(effects_of(load_world(name)).value, slope, rtol=1e-9)


@pytest.mark.parametrize(
    ("nodes", "slope"),
    [
        ("y: normal(2 * adstock(x, 0.6), 5)", 2),
        ("t: trend(); y: t + 2 * adstock(x, 0.6)", 2),
        ("y: 2 * adstock(x, 0.6, 12, 3) + lag(x, 20)", 3),
        ("y: normal(0.8 * lag(y) + 2 * x, 5)", 2 / (1 - 0.8)),
        ("m: x + 0.5 * lag(y, 3); y: normal(0.4 * m, 5)", 0.4 / (1 - 0.2)),
        ("y: lognormal(3 * x, 0.8)", 3 * np.exp(0.32)),
        ("m: lognormal(3 * x, 0.8); y: m", 3 * np.exp(0.32)),
        ("m: poisson(0.5 * x); y: 4 * m", 2),
        ("y: x * uniform(1, 2) * gamma(2, 3) * bernoulli(0.5) / 3", 0.5),
        ("y: x * normal(1, 2) ** 2", 5),
        ("y: x / uniform(1, 2)", np.log(2)),
        ("y: x * where(normal(0, 1) > 1, normal(4, 9), 1)", 1 + 3 * stats.norm.sf(1)),
        ("y: normal(0, 1)", 0),
    ],
)
def test_constant_returns_count_carry_over_and_feedback_whole(world_of, nodes, slope):
    assert_agrees(effects_of(world_of(f"x: uniform(0, 200); {nodes}", periods=13)), slope)


def test_a_channel_that_follows_the_outcome_is_held_to_its_plan(world_of):
    assert_agrees(effects_of(world_of("x: normal(50 + 0.2 * lag(y), 5); y: normal(2 * x, 5)")), 2)


def test_moving_one_channel_leaves_the_other_as_it_was(world_of):
    nodes = "x: uniform(5, 9); visits: normal(3 * x, 1); search: 0.5 * visits; y: 2 * visits + 10 * search"
    assert_allclose(effects_of(world_of(nodes, "x, search")).value, [6, 6, 6, 10, 10, 10])


NODES, WEIGHTS = special.roots_hermitenorm(60)
CURVED = {
    "x: uniform(0, 20); y: 40 * saturate(x, 8)": lambda a, b: (
        -40 * np.exp(-b / 8) * special.exprel(-20 * a / 8)
    ),
    "x: gamma(10, 0.5); y: 40 * saturate(x, 8)": lambda a, b: -40 * np.exp(-b / 8) * (1 + 2.5 * a / 8) ** -4,
    "x: normal(10, 2); y: poisson(exp(1 + 0.2 * x))": lambda a, b: np.exp(
        1 + 0.2 * (10 * a + b) + (0.4 * a) ** 2 / 2
    ),
    "x: normal(10, 3); z: normal(0, 1); y: 50 * bernoulli(logistic(-2 + 0.2 * x + z))": lambda a, b: (
        50
        * np.average(special.expit(-2 + 0.2 * (10 * a + b) + np.hypot(0.6 * a, 1) * NODES), weights=WEIGHTS)
    ),
}


@pytest.mark.parametrize("nodes", CURVED)
def test_curved_returns(world_of, nodes):
    assert_agrees(effects_of(world_of(nodes, step=3)), by_hand(CURVED[nodes], 10, 3))


def test_a_curve_of_carried_spend_is_followed_from_the_first_row_until_it_fades(world_of):
    """The mean of a squared sum of independent terms, period by period, from long before to long after."""
    times = np.arange(-60, 120)
    inside, lags = (times >= 0) & (times < 60), np.subtract.outer(times, times)
    weights = np.where(lags >= 0, 0.5 ** (np.abs(lags) + 1), 0)

    def mean_outcome(scale, shift):
        mean, sd = np.where(inside, 10 * scale + shift, 10), np.where(inside, 6 * scale, 6)
        return ((weights @ mean) ** 2 + weights**2 @ sd**2)[60:].sum() / 60

    world = world_of("x: normal(10, 6); y: adstock(x, 0.5) ** 2", step=3)
    assert_agrees(effects_of(world), by_hand(mean_outcome, 10, 3))


@pytest.mark.parametrize(
    ("nodes", "slope"),
    [
        ("m: in_months(12); x: m * lognormal(100, 0.1); y: normal(0.8 * adstock(x, 0.7), 1)", 0.8),
        ("m: in_months(11); x: m * lognormal(100, 0.1); v: adstock(x, 0.7); y: 0.8 * lag(v, 6)", 0.8),
        ("m: in_months(11); x: m * lognormal(100, 0.1); y: 0.6 * lag(y) + 0.32 * x", 0.8),
        ("t: trend(); x: lognormal(100 + 900 * t, 0.1); y: 2 * adstock(x, 0.9)", 2),
    ],
)
def test_a_constant_return_is_the_same_whenever_its_spend_falls(world_of, nodes, slope):
    world = world_of(nodes, periods=100, start="2024-01-01")
    assert_agrees(effects_of(world), slope)
    assert truth.best_budgets(world)["free"] == pytest.approx(0.5 if slope < 1 else 1.5)


@pytest.mark.parametrize(
    "nodes",
    [
        "deal: bernoulli(1e-6 * x); y: normal(2e6 * deal, 1)",
        "deal: poisson(1e-8 * x); y: 1e8 * adstock(deal, 0.5) + x",
        "lead: bernoulli(1e-5 * x); deal: bernoulli(0.1 * lead); y: lognormal(2e6 * deal, 0.1) / exp(0.005)",
        "jackpot: bernoulli(1e-7); y: x * (1 + 1e7 * jackpot)",
    ],
)
def test_a_rare_event_counts_at_its_expected_value(world_of, nodes):
    world = world_of(f"x: lognormal(100, 0.3); {nodes}", periods=100)
    assert_agrees(effects_of(world), 2)
    assert truth.best_budgets(world)["free"] == pytest.approx(1.5)


@pytest.mark.parametrize(
    "nodes",
    [
        "deal: bernoulli(1e-6 * x); y: 2e6 * min(deal, 1)",
        "deal: bernoulli(1e-9 * x); y: 1e9 * min(deal, 1) + x",
        "u: uniform(0, 1); y: 2e9 * (u < 1e-9 * x)",
        "a: bernoulli(2e-6 * x); b: bernoulli(0.001); c: bernoulli(0.001); y: 1e12 * min(a, b, c)",
        "deal: bernoulli(1e-9 * x); y: 1e9 * min(deal, 1) + 0.5 * lag(y)",
    ],
)
def test_a_rare_event_that_cannot_be_averaged_has_an_honest_error(world_of, nodes, monkeypatch):
    monkeypatch.setattr(truth, "_MAX_WORK", 2e8)
    found = describe(world_of(f"x: lognormal(100, 0.3); {nodes}", periods=100))
    for estimand, value in found["truth"]["x"].items():
        assert abs(value - 2) < 4 * found["truth_mcse"]["x"][estimand]
    assert found["best_budget"] is None
    assert "less precise" in found["notes"][0]
    assert "too rare to simulate" in found["notes"][1]


@pytest.mark.parametrize(
    "nodes",
    [
        "outage: bernoulli(1e-6); y: where(outage, 0, 2 * x)",
        "y: where(normal(1000, 100) > 0, 2 * x, 0)",
        "z: lognormal(1, 1); y: 2 * x + log(where(z > 0, 1, 0))",
    ],
)
def test_a_rare_event_that_hardly_matters_changes_nothing(world_of, nodes):
    found = describe(world_of(f"x: lognormal(100, 0.3); {nodes}", periods=100))
    assert found["truth"]["x"]["marginal_roi"] == pytest.approx(2, rel=1e-3)
    assert (found["best_budget"]["free"], found["notes"]) == ({"x": 1.5}, [])


def test_a_loop_that_starts_at_its_own_level_is_still_followed_until_it_fades(world_of):
    found = effects_of(
        world_of("x: 100; aware: 0.98 * lag(aware) + 0.02 * x / 100; y: 200 * aware", periods=52)
    )
    assert_allclose(found.value, 2, rtol=1e-4)


def test_noise_that_the_outcome_is_not_linear_in_is_kept(world_of):
    """A node times itself, or a node that also drives spend, has more to it than its mean."""
    assert_agrees(effects_of(world_of("x: uniform(1, 2); m: normal(1, 2); k: m; y: x * m * k")), 5)
    found = effects_of(world_of("z: uniform(0, 2); x: z; y: x * z", step=1))
    assert_agrees(found, [1, 4 / 3, 4 / 3])


def test_an_effect_that_drifts_is_averaged_over_the_worlds_own_periods(world_of):
    assert_agrees(effects_of(world_of("t: trend(); x: uniform(1, 3); y: 8 * t * x", periods=4)), 3)


def test_the_stated_error_is_the_real_one(world_of):
    """Forty channels alike give forty independent errors."""
    names = [f"x{index}" for index in range(40)]
    nodes = "; ".join(f"{name}: lognormal(1, 0.5)" for name in names)
    world = world_of(f"{nodes}; y: " + " + ".join(f"sqrt({name})" for name in names), ", ".join(names))
    found = truth.true_effects(world, contrasts(dict.fromkeys(names, 0.0), ["roi"]))
    errors = (found.value - np.exp(0.25 / 8 - 0.25 / 2)) / found.mcse
    assert abs(errors.mean()) < 0.5
    assert 0.7 < errors.std() < 1.4


@pytest.mark.parametrize("name", bundled("world"))
def test_every_bundled_world_reaches_the_stated_precision(name):
    world = load_world(name)
    found = effects_of(world)
    assert not found.notes
    assert (found.mcse <= np.maximum(0.002 * np.abs(found.value), 0.001 / world.settings.margin)).all()


def test_heavy_tails_end_with_a_note(world_of, monkeypatch):
    monkeypatch.setattr(truth, "_MAX_WORK", 1e7)
    found = effects_of(world_of("x: uniform(1, 2); y: x * exp(normal(0, 4))"))
    assert "less precise than 0.2%" in found.notes[0]
    assert (found.mcse > 0.002 * found.value).all()


@pytest.mark.parametrize(
    ("nodes", "defined", "reason"),
    [
        (
            "x: uniform(1, 2); y: log(x)",
            [True, True, False],
            "roi of x is undefined: under its plan, node 'y'",
        ),
        ("x: 0; y: x", [False] * 3, "mean spend is 0; give the world a `step`"),
        ("x: normal(0, 1); y: x", [False] * 3, "mean spend is 0"),
        ("x: uniform(1, 2); y: x * exp(normal(0, 120))", [False] * 3, "too large to average"),
    ],
)
def test_an_undefined_truth_says_why(world_of, nodes, defined, reason):
    found = effects_of(world_of(nodes))
    assert np.isfinite(found.value).tolist() == defined
    assert reason in found.notes[0]


def test_the_default_step_is_a_tenth_of_expected_spend(world_of):
    world = world_of("x: lognormal(1000, 0.6); z: 50; w: 9; y: x", "x, z, w", step="{w: 2}")
    assert truth.steps(world) == {"x": pytest.approx(100 * np.exp(0.18), rel=0.01), "z": 5, "w": 2}


def test_the_true_curve(world_of):
    world = world_of("x: uniform(0, 100); z: uniform(1, 3); y: normal(z * sqrt(adstock(x, 0.5)), 9)")
    grid = truth.true_grid(world, "x")
    assert_allclose(grid, np.linspace(1, 99, 15), atol=1)
    assert_allclose(truth.true_curve(world, "x", grid).value, 2 * (grid**0.5 - grid[7] ** 0.5), atol=1e-9)


@pytest.mark.parametrize("unit", [1, 1e6])
def test_best_budgets_equalise_marginal_returns(world_of, unit):
    """The profit of a × sqrt(spend) peaks at (margin × a / 2)², and a fixed total is shared as a²."""
    nodes = f"x: {100 * unit}; z: {50 * unit}; y: {unit**0.5} * (36 * sqrt(x) + 32 * sqrt(adstock(z, 0.5)))"
    best = best_budgets(world_of(nodes, "x, z", margin=0.5))
    assert_allclose(best["free"], [0.81, 1.28], atol=0.01)
    assert_allclose(best["fixed"], 150 * np.array([81 / 100, 64 / 50]) / 145, atol=0.01)


def test_best_budgets_of_linear_returns_lie_on_the_bounds(world_of):
    world = world_of("x: normal(100, 5); z: normal(50, 5); y: 0.5 * x + 3 * z", "x, z", bounds=[0.8, 1.2])
    best = best_budgets(world)
    assert_allclose(best["free"], [0.8, 1.2])
    assert_allclose(best["fixed"], [0.9, 1.2], atol=0.003)
