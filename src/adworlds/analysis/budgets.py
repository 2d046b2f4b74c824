"""The recommended budgets: the cautious rule, freed from any scale of returns, at any total."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from adworlds.analysis.dataset import Dataset
from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.readings.cautious import AVERSION, SPREADS, cautious_budget, shrinkage
from adworlds.response.budgets import Problem
from adworlds.response.estimands import NUDGE, contrasts, effects
from adworlds.response.plans import Errors, Plans, Response

# Bounds no further apart than this are searched finely enough at the first try.
FINE_WIDTH = 1.5
# How far from its answer, as a share of the bounds' width, the next search looks.
NEARBY = 0.1
# A total that is off a bound by only this share was rounded, as a message rounds it.
ROUNDING = 1e-7


@dataclass(frozen=True, eq=False)
class Rebased:
    """A response that takes `start` times today's spend as its own today."""

    response: Response
    start: Array

    @property
    def channels(self) -> tuple[str, ...]:
        return self.response.channels

    @property
    def spend(self) -> Array:
        return self.response.spend * self.start

    def outcomes(self, plans: Plans) -> Array:
        return self.response.outcomes(replace(plans, scale=plans.scale * self.start))

    def errors(self, plans: Plans) -> Errors | None:
        return self.response.errors(replace(plans, scale=plans.scale * self.start))


def problem_for(name: str, data: Dataset, response: Response, held: Collection[str]) -> Problem:
    problem = Problem.of(name, response, data.settings.bounds, data.settings.margin or 1)
    return problem.holding([channel in held for channel in response.channels])


def at_total(problem: Problem, total: float | None, rows_a_period: float) -> tuple[Array, Problem]:
    """The budget that reaches `total` a period by scaling all channels alike, as far as their bounds let
    it; and the problem of sharing that total, whose multipliers are of that budget."""
    if total is None:
        return problem.today, problem
    spend = problem.spend * rows_a_period
    least, most = problem.low @ spend, problem.high @ spend
    if not (total > 0 and least * (1 - ROUNDING) <= total <= most * (1 + ROUNDING)):
        raise InputError(
            f"total: {total:,.8g} is out of reach. It is the spend a period, which is {spend.sum():,.8g} today, "
            f"and `bounds` allow {least:,.8g} to {most:,.8g}, with any channel that has no estimate kept as it is"
        )

    def scaled(factor: float) -> Array:
        return np.clip(factor, problem.low, problem.high)

    ends = (1e-12, problem.high.max())
    goal = np.clip(total, *(scaled(end) @ spend for end in ends))
    start = scaled(brentq(lambda factor: scaled(factor) @ spend - goal, *ends, xtol=1e-14))
    return start, replace(
        problem, spend=problem.spend * start, low=problem.low / start, high=problem.high / start
    )


def common_return(response: Response, chosen: NDArray[np.bool_]) -> tuple[float, Array]:
    """The size of the chosen channels' common marginal return, and each one's own.

    It is √(m² + SE(m)²) for their spend-weighted mean m, which stays above zero where m is lost in noise.
    """
    steps = {response.channels[index]: 0.0 for index in np.flatnonzero(chosen)}
    found = effects(response, contrasts(steps, ["marginal_roi"]))
    weights = response.spend[:, chosen].sum(axis=0) / response.spend[:, chosen].sum()
    return float(np.hypot(weights @ found.estimate, np.linalg.norm(weights * found.se))), found.estimate


def recommended_budget(response: Response, problem: Problem) -> Array:
    """The cautious rule weighs a few points between the bounds, so wide ones are drawn in around its answer
    until the points are close together."""
    if not (problem.high > problem.low).any():
        return problem.today
    problem, spreads, aversion = _rescaled(response, problem)
    while True:
        budget, width = cautious_budget(response, problem, spreads, aversion), problem.high - problem.low
        low = np.maximum(problem.low, np.minimum(budget, 1) - NEARBY * width)
        high = np.minimum(problem.high, np.maximum(budget, 1) + NEARBY * width)
        if not (width > np.maximum(FINE_WIDTH, 2 * (high - low))).any():
            return budget
        problem = replace(problem, low=low, high=high)


def luck(response: Response, problem: Problem, budgets: Sequence[Array]) -> Array:
    """How much of each budget's estimated gain in mean outcome the cautious rule puts down to noise.

    A budget that is chosen on these data leans toward the channels whose returns happen to read high.
    """
    movable = problem.high > problem.low
    if not movable.any():
        return np.zeros(len(budgets))
    problem, spreads, _ = _rescaled(response, problem)
    nudges = NUDGE * np.eye(len(movable))[movable]
    plans = Plans.scaling([problem.today, *budgets, *(1 + nudges), *(1 - nudges)])
    errors = response.errors(plans)
    assert errors
    values = np.column_stack([response.outcomes(plans).mean(axis=1), errors.loadings])
    today, chosen, up, down = np.split(values, np.cumsum([1, len(budgets), len(nudges)]))
    returns = problem.margin * (up - down) / (2 * NUDGE * problem.spend[movable, None])
    return (chosen - today)[:, 1:] @ shrinkage(returns[:, 0] - 1, returns[:, 1:], spreads)


def _rescaled(response: Response, problem: Problem) -> tuple[Problem, Array, float]:
    """The cautious rule's problem, spreads and aversion. It expects returns near break-even, and a user's
    may be anywhere. So:

    - sharing a fixed total takes the margin at which the common return breaks even, whatever the true one;
    - the spreads go on, at the same ratio, until they reach the return that is furthest from break-even;
    - where the common return is k times break-even, risk counts 1 / k as much, as it would in those units.
    """
    common, returns = common_return(response, problem.high > problem.low)
    if problem.name == "fixed":
        problem = replace(problem, margin=1 / common)
    furthest, ratio = np.abs(problem.margin * returns - 1).max(), SPREADS[1] / SPREADS[0]
    more = np.arange(1, 1 + np.log(max(furthest / SPREADS[-1], 1)) / np.log(ratio))
    spreads = np.append(SPREADS, SPREADS[-1] * ratio**more)
    return problem, spreads, AVERSION / max(1, problem.margin * common)
