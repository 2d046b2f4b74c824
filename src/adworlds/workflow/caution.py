"""Move the budget only as far as the model's uncertainty warrants.

Two things hold it back. Noisy marginal returns are shrunk toward break-even by empirical Bayes, as much as the data
leave in doubt. Then a mean-variance penalty for risk is subtracted from each budget's gain. Neither presumes a
scale of returns. The constants were chosen on development worlds.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from adworlds.arrays import Array
from adworlds.response.budgets import Problem
from adworlds.response.estimands import NUDGE
from adworlds.response.optimiser import best_budget
from adworlds.response.plans import Plans, Uncertain, mean_outcomes

# How far marginal returns may lie from break-even, as SDs that are equally likely beforehand.
SPREADS = np.geomspace(0.06, 1.5, 9)
# At break-even, a gain whose SE is 10% of total spend has a penalty of AVERSION × 1% of total spend.
AVERSION = 5.0
# Bounds no further apart than this are searched finely enough at the first try.
FINE_WIDTH = 1.5
# How far from its answer, as a share of the bounds' width, the next search looks.
NEARBY = 0.1
_POINTS = 13


@dataclass(frozen=True)
class Evidence:
    """Each budget's `gain` in mean outcome over today's, and its error `loadings`.

    `winners_curse` is the part of each gain that shrinkage puts down to noise. `common_return` is the size of
    the movable channels' spend-weighted marginal return m: √(m² + SE(m)²), which stays above zero where m is
    lost in noise. A fixed total is shared at the `margin` at which that breaks even, whatever the true one.
    """

    gain: Array
    loadings: Array
    winners_curse: Array
    common_return: float
    margin: float


def evidence(response: Uncertain, problem: Problem, budgets: ArrayLike) -> Evidence:
    """For a problem in which some channel may move."""
    movable = problem.high > problem.low
    nudges, spend = NUDGE * np.eye(len(movable))[movable], problem.spend[movable]
    plans = problem.plans(np.vstack([problem.today, 1 + nudges, 1 - nudges, budgets]))
    # Column 0 holds the estimates, and the others their loadings.
    values = np.column_stack([mean_outcomes(response, plans), response.errors(plans).loadings])
    up, down, chosen = np.split(values[1:] - values[0], [len(spend), 2 * len(spend)])
    returns, weights = (up - down) / (2 * NUDGE * spend[:, None]), spend / spend.sum()
    common = np.hypot(weights @ returns[:, 0], np.linalg.norm(weights[:, None] * returns[:, 1:]))
    margin = 1 / common if problem.name == "fixed" else problem.margin
    noise = _posterior_noise(margin * returns[:, 0] - 1, margin * returns[:, 1:])
    return Evidence(chosen[:, 0], chosen[:, 1:], chosen[:, 1:] @ noise, common, margin)


def _posterior_noise(excess: Array, loadings: Array) -> Array:
    """The posterior mean of the standard normal errors e, where excess = true excess + loadings @ e.

    True excess returns are N(0, spread² (I + 11ᵀ) / 2): half shared by all channels, half their own. Each spread
    counts by its marginal likelihood, and they go on at the same ratio until they reach the furthest return.
    """
    ratio, likelihoods, solutions = SPREADS[1] / SPREADS[0], [], []
    more = np.arange(1, 1 + np.log(max(np.abs(excess).max() / SPREADS[-1], 1)) / np.log(ratio))
    for spread in np.append(SPREADS, SPREADS[-1] * ratio**more):
        covariance = loadings @ loadings.T + spread**2 * (np.eye(len(excess)) + 1) / 2
        solutions.append(np.linalg.solve(covariance, excess))
        likelihoods.append(-(excess @ solutions[-1] + np.linalg.slogdet(covariance)[1]) / 2)
    return softmax(likelihoods) @ np.array(solutions) @ loadings


def cautious_budget(response: Uncertain, problem: Problem) -> Array:
    """The best budget of a response whose channels add up, after shrinkage and the penalty for risk.

    It weighs a few points between the bounds, so wide ones are drawn in around its answer until the points are close.
    """
    if not (movable := problem.high > problem.low).any():
        return problem.today
    grid = np.union1d(np.linspace(problem.low[movable], problem.high[movable], _POINTS).round(9), 1)
    found = evidence(response, problem, 1 + np.kron(np.eye(len(movable)), grid[:, None] - 1))
    # Where the common return is k times break-even, risk counts 1 / k as much, as it would in those units.
    aversion = AVERSION * found.margin / max(1, found.margin * found.common_return) / problem.total
    penalised = _Penalised(response.channels, problem.spend[None], grid, found, aversion)
    budget, width = (
        best_budget(penalised, replace(problem, margin=found.margin, start=1.0)),
        problem.high - problem.low,
    )
    low = np.maximum(problem.low, np.minimum(budget, 1) - NEARBY * width)
    high = np.minimum(problem.high, np.maximum(budget, 1) + NEARBY * width)
    if (width > np.maximum(FINE_WIDTH, 2 * (high - low))).any():
        return cautious_budget(response, replace(problem, low=low, high=high))
    return budget


@dataclass(frozen=True, eq=False)
class _Penalised:
    """A response from the evidence on each channel's `grid` of multipliers: shrunk gain − aversion × variance."""

    channels: tuple[str, ...]
    spend: Array
    grid: Array
    found: Evidence
    aversion: float

    def outcomes(self, plans: Plans) -> Array:
        points = np.arange(len(self.grid))
        place = np.interp(plans.scale, self.grid, points)
        weights = np.maximum(0, 1 - np.abs(place[..., None] - points)).reshape(len(plans), -1)
        variance = ((weights @ self.found.loadings) ** 2).sum(axis=1)
        return (weights @ (self.found.gain - self.found.winners_curse) - self.aversion * variance)[:, None]
