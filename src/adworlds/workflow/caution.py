"""Move the budget only as far as the model's uncertainty warrants.

A budget has the highest estimated gain less a penalty for its variance, by the same estimates and errors that give each
channel its interval. Empirical Bayes says how much of the spread of the marginal returns is noise. That sets the weight
of the penalty, and the winner's curse in the gain. Nothing presumes a scale of returns. The constants were chosen on
development worlds.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from adworlds.arrays import Array
from adworlds.response.budgets import Problem
from adworlds.response.estimands import NUDGE, critical_t
from adworlds.response.optimiser import best_budget
from adworlds.response.plans import Plans, Uncertain, mean_outcomes

# How far marginal returns may lie from break-even, as SDs that are equally likely beforehand.
SPREADS = np.geomspace(0.06, 1.5, 9)
# A model may be wrong, and its errors this many times as large as it says; with the chance of each beforehand.
UNDERSTATEMENTS = {1: 0.9, 2: 0.08, 4: 0.02}
# At a spread of 1, a gain whose SE is 10% of total spend has a penalty of AVERSION × 1% of total spend.
AVERSION = 4.0
# An estimate that rests on tests has this share of that penalty; and, being a posterior mean, of the winner's curse.
TESTED_AVERSION, TESTED_CURSE = 0.05, 0.5
# Bounds no further apart than this are searched finely enough at the first try.
FINE_WIDTH = 1.5
# How far from its answer, as a share of the bounds' width, the next search looks.
NEARBY = 0.1
_POINTS = 13


@dataclass(frozen=True)
class Evidence:
    """Each budget's `gain` in mean outcome over today's, its error `loadings`, and the part that is `winners_curse`.

    `returns` are the channels' marginal returns, and `reach` half the width of their intervals; both are NaN for one
    that cannot move. `tested` is how far each rests on tests, from 0 to 1.
    A fixed total is shared at the `margin` at which their common return breaks even, whatever the
    true one. `aversion` is the penalty, in outcome, for each unit of a gain's variance.
    """

    gain: Array
    loadings: Array
    winners_curse: Array
    returns: Array
    reach: Array
    tested: Array
    margin: float
    aversion: float


def evidence(
    response: Uncertain, problem: Problem, budgets: ArrayLike, tests: Array | float = 0.0
) -> Evidence:
    """For a problem in which some channel may move. `tests` is the precision of each channel's return in its tests."""
    movable = problem.high > problem.low
    nudges, spend = NUDGE * np.eye(len(movable))[movable], problem.spend[movable]
    plans = problem.plans(np.vstack([problem.today, 1 + nudges, 1 - nudges, budgets]))
    errors = response.errors(plans)
    # Column 0 holds the estimates, and the others their loadings.
    values = np.column_stack([mean_outcomes(response, plans), errors.loadings])
    up, down, chosen = np.split(values[1:] - values[0], [len(spend), 2 * len(spend)])
    slopes, weights = (up - down) / (2 * NUDGE * spend[:, None]), spend / spend.sum()
    # The size of the spend-weighted return m, as √(m² + SE(m)²), which stays above zero where m is lost in noise.
    common = np.hypot(weights @ slopes[:, 0], np.linalg.norm(weights[:, None] * slopes[:, 1:]))
    margin = 1 / common if problem.name == "fixed" else problem.margin
    tested = np.zeros(len(movable))
    tested[movable] = np.minimum(
        1, (slopes[:, 1:] ** 2).sum(axis=1) * (tests * np.ones(len(movable)))[movable]
    )
    pulls, closeness = _empirical_bayes(margin * slopes[:, 0] - 1, margin * slopes[:, 1:])
    noise = (pulls * (1 - (1 - TESTED_CURSE) * tested[movable])) @ (margin * slopes[:, 1:])
    returns, reach = np.full((2, len(movable)), np.nan)
    returns[movable], reach[movable] = (
        slopes[:, 0],
        np.linalg.norm(slopes[:, 1:], axis=1) * critical_t(errors.dof),
    )
    # Where the common return is k times break-even, risk counts 1 / k as much, as it would in those units.
    aversion = AVERSION * closeness * margin / max(1, margin * common) / problem.total
    return Evidence(
        chosen[:, 0], chosen[:, 1:], chosen[:, 1:] @ noise, returns, reach, tested, margin, aversion
    )


def _empirical_bayes(excess: Array, loadings: Array) -> tuple[Array, float]:
    """Where excess = true excess + loadings @ e, e has the posterior mean pulls @ loadings. Then 1 / spread's."""
    weights, spreads, _, solutions = _hypotheses(excess, loadings)
    pulls = np.einsum("us,u,usc->c", weights, np.square([*UNDERSTATEMENTS]), solutions)
    return pulls, float(weights.sum(axis=0) @ (1 / spreads))


def shrunk(excess: Array, loadings: Array) -> tuple[Array, Array]:
    """The posterior mean and SD of each true excess."""
    weights, spreads, covariances, solutions = _hypotheses(excess, loadings)
    prior = np.multiply.outer(spreads**2, (np.eye(len(excess)) + 1) / 2)[None]
    means = (prior @ solutions[..., None])[..., 0]
    variances = np.diagonal(prior - prior @ np.linalg.solve(covariances, prior), axis1=2, axis2=3)
    mean = np.tensordot(weights, means)
    return mean, np.sqrt(np.tensordot(weights, np.maximum(variances, 0) + (means - mean) ** 2))


def _hypotheses(excess: Array, loadings: Array) -> tuple[Array, Array, Array, Array]:
    """For each understatement and spread: its chance, the covariance C of the excess returns, and C⁻¹ excess.

    True excess returns are N(0, spread² (I + 11ᵀ) / 2): half shared by all channels, half their own. The errors are
    N(0, understatement² I). The spreads go on at the same ratio until they reach the furthest return.
    """
    ratio = SPREADS[1] / SPREADS[0]
    more = np.arange(1, 1 + np.log(max(np.abs(excess).max() / SPREADS[-1], 1)) / np.log(ratio))
    spreads, variances = np.append(SPREADS, SPREADS[-1] * ratio**more), np.square([*UNDERSTATEMENTS])
    # Understatements × spreads × channels × channels.
    covariances = np.multiply.outer(variances, loadings @ loadings.T)[:, None]
    covariances = covariances + np.multiply.outer(spreads**2, (np.eye(len(excess)) + 1) / 2)
    solutions = np.linalg.solve(covariances, excess[None, None, :, None])[..., 0]
    likelihoods = -(solutions @ excess + np.linalg.slogdet(covariances)[1]) / 2
    weights = softmax(likelihoods + np.log([*UNDERSTATEMENTS.values()])[:, None])
    return weights, spreads, covariances, solutions


def cautious_budget(response: Uncertain, problem: Problem, tests: Array | float = 0.0) -> Array:
    """The best budget of a response whose channels add up, after the penalty for risk; or today's, if the winner's
    curse is all that it gains.

    It weighs a few points between the bounds, so wide ones are drawn in around its answer until the points are close.
    """
    if not (movable := problem.high > problem.low).any():
        return problem.today
    grid = np.union1d(np.linspace(problem.low[movable], problem.high[movable], _POINTS).round(9), 1)
    found = evidence(response, problem, 1 + np.kron(np.eye(len(movable)), grid[:, None] - 1), tests)
    # The penalty is for a history that may mislead. As far as an estimate rests on tests, it is only shrunk.
    tested = np.repeat(found.tested, len(grid))
    eased = replace(
        found,
        gain=found.gain - tested * found.winners_curse,
        loadings=found.loadings * np.sqrt(1 - (1 - TESTED_AVERSION) * tested)[:, None],
    )
    penalised = _Penalised(response.channels, problem.spend[None], grid, eased)
    budget = _with_the_returns(penalised, replace(problem, margin=found.margin, start=1.0))
    width = problem.high - problem.low
    low = np.maximum(problem.low, np.minimum(budget, 1) - NEARBY * width)
    high = np.minimum(problem.high, np.maximum(budget, 1) + NEARBY * width)
    if (width > np.maximum(FINE_WIDTH, 2 * (high - low))).any():
        return cautious_budget(response, replace(problem, low=low, high=high), tests)
    gain = penalised.weights(budget[None])[0] @ (found.gain - found.winners_curse)
    return budget if found.margin * gain > (budget - 1) @ problem.spend else problem.today


def _with_the_returns(response: _Penalised, problem: Problem) -> Array:
    """The best budget that moves no channel against its marginal return, as a bet on a curve's far shape might.

    With a free total, a channel whose interval lies to one side of break-even moves only that way. With a fixed one,
    a channel is cut only if one with a higher return is raised, and raised only if one with a lower return is cut.
    """
    returns, reach = response.found.returns, response.found.reach
    while True:
        budget = best_budget(response, problem)
        raised, cut = budget > 1, budget < 1
        if problem.name == "free":
            good, poor = returns - reach > 1 / problem.margin, returns + reach < 1 / problem.margin
        else:
            good = returns > returns[raised].max(initial=-np.inf)
            poor = returns < returns[cut].min(initial=np.inf)
        if not (good & cut | poor & raised).any():
            return budget
        low, high = np.where(good & cut, 1, problem.low), np.where(poor & raised, 1, problem.high)
        problem = replace(problem, low=low, high=high)


@dataclass(frozen=True, eq=False)
class _Penalised:
    """A response from the evidence on each channel's `grid` of multipliers: gain − aversion × variance."""

    channels: tuple[str, ...]
    spend: Array
    grid: Array
    found: Evidence

    def weights(self, budgets: Array) -> Array:
        """budgets × the evidence's: what interpolates each from the grid."""
        points = np.arange(len(self.grid))
        place = np.interp(budgets, self.grid, points)
        return np.maximum(0, 1 - np.abs(place[..., None] - points)).reshape(len(budgets), -1)

    def outcomes(self, plans: Plans) -> Array:
        weights = self.weights(plans.scale)
        variance = ((weights @ self.found.loadings) ** 2).sum(axis=1)
        return (weights @ self.found.gain - self.found.aversion * variance)[:, None]
