from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adworlds.response.budgets import PROBLEMS, Problem
from adworlds.response.optimiser import best_budget
from adworlds.study.methods import model_named
from adworlds.transforms import hill


def best_on_grid(response, problem, points):
    """The most profit on a grid; under `fixed`, the last channel takes what is left."""
    free = len(problem.spend) - (problem.name == "fixed")
    grid = np.array(list(product(np.linspace(problem.low[0], problem.high[0], points), repeat=free)))
    if problem.name == "fixed":
        rest = (problem.total - grid @ problem.spend[:-1]) / problem.spend[-1]
        grid = np.c_[grid, rest][(problem.low[-1] <= rest) & (rest <= problem.high[-1])]
    return problem.profit(response, grid).max()


def random_response(formula, seed, channels=3, unit=1.0):
    """Concave and S-shaped curves, with synergy between the first two in every other case."""
    rng = np.random.default_rng(seed)
    spend = unit * np.exp(rng.normal(0, 1, channels) + rng.normal(0, 0.2, (6, channels)))
    mean = spend.mean(axis=0)
    half, slope = mean * rng.uniform(0.5, 2, channels), rng.choice([1, 2, 4], channels)
    height, synergy = mean * rng.uniform(1, 5, channels), seed % 2 * mean[:2].sum() * rng.uniform(0, 3)

    def outcome(planned):
        lifts = hill(planned, half, slope)
        return lifts @ height + synergy * lifts[..., 0] * lifts[..., 1]

    return formula(spend, outcome)


@pytest.mark.parametrize("name", PROBLEMS)
@given(seed=st.integers(0, 10**6))
def test_within_a_tenth_of_a_percent_of_a_fine_grid(formula, name, seed):
    response = random_response(formula, seed)
    problem = Problem.of(name, response, [0.5, 1.5], 1.0)
    budget = best_budget(response, problem)
    assert ((budget >= 0.5) & (budget <= 1.5)).all()
    assert name == "free" or budget @ problem.spend == pytest.approx(problem.total)
    grid = best_on_grid(response, problem, 81 if name == "fixed" else 21)
    assert problem.profit(response, budget)[0] >= grid - 0.001 * problem.total


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("seed", range(4))
def test_the_same_budget_in_cents_and_in_millions(formula, name, seed):
    responses = [random_response(formula, seed, unit=unit) for unit in (1e-6, 1e8)]
    small, large = (best_budget(each, Problem.of(name, each, [0.5, 1.5], 1.0)) for each in responses)
    assert small == pytest.approx(large, abs=1e-6)


def test_square_root_curves_reach_their_closed_form(formula):
    response = formula([[100.0, 100.0]], lambda s: np.sqrt(s) @ [22.0, 18.0])
    free, fixed = (
        best_budget(response, Problem.of(name, response, [0.5, 1.5], 1.0)) for name in ("free", "fixed")
    )
    assert free == pytest.approx([1.21, 0.81], abs=0.01)
    assert fixed == pytest.approx(2 * np.array([484, 324]) / 808, abs=0.01)


def test_a_far_better_budget_is_found_beyond_a_dip(formula):
    response = formula([[1.0]], lambda s: 6 * hill(s[..., 0], 2.2, 8))
    assert best_budget(response, Problem.of("free", response, [0, 3], 1.0))[0] > 2.5


@pytest.mark.parametrize("name", PROBLEMS)
def test_it_moves_on_the_steps_of_xgboost(make_data, name):
    fit = model_named("xgboost")(make_data("carryover"))
    problem = Problem.of(name, fit, [0.5, 1.5], 1.0)
    found = problem.profit(fit, best_budget(fit, problem))[0]
    assert found > problem.profit(fit, problem.today)[0] + 0.01 * problem.total
    assert found >= best_on_grid(fit, problem, 9) - 0.001 * problem.total


def test_a_dead_channel_stays_in_the_budget_and_today_is_priced_as_the_model_predicts(formula):
    response = formula([[10.0, 10.0, 0.0]], lambda s: 3 * s[..., 0])
    problem = Problem.of("fixed", response, [0.5, 1.5], 0.5)
    assert best_budget(response, problem) == pytest.approx([1.5, 0.5, 1])
    assert problem.profit(response, problem.today) == pytest.approx([0.5 * 30 - 20])


@pytest.mark.parametrize("name", PROBLEMS)
def test_today_is_kept_when_nothing_gains(formula, name):
    response = formula([[7.0, 3.0]], lambda s: s.sum(axis=-1))
    assert best_budget(response, Problem.of(name, response, [0.5, 1.5], 1.0)).tolist() == [1, 1]


def test_shares_are_brought_to_the_nearest_allowed_budget():
    problem = Problem("fixed", np.array([60.0, 30, 10]), np.full(3, 0.5), np.full(3, 1.5))
    # Equal shares of 33.3 break the last channel's cap of 15, so the others split the rest.
    assert problem.shared(np.ones(3)) * problem.spend == pytest.approx([42.5, 42.5, 15])
    assert problem.holding([True, False, False]).shared(np.ones(3)) * problem.spend == pytest.approx(
        [60, 25, 15]
    )


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("seed", range(10))
def test_a_bound_of_zero_is_never_passed(formula, name, seed):
    inner = random_response(formula, seed, channels=5)

    def outcome(planned):
        assert planned.min() >= 0
        return inner.function(planned)

    response = formula(inner.spend, outcome)
    assert best_budget(response, Problem.of(name, response, [0, 3], 1.0)).min() >= 0
