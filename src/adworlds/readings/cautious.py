"""`cautious`: move the budget only as far as the model's uncertainty warrants.

Two things hold it back. Today's budget was probably not chosen at random, so noisy marginal returns are
shrunk toward break-even, by as much as the data leave in doubt. Then each budget's gain is docked in
proportion to its variance. The constants were chosen on development worlds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from adworlds.arrays import Array
from adworlds.errors import FitError
from adworlds.graph.adjustment import is_identified
from adworlds.readings.reading import Reading
from adworlds.readings.view import View
from adworlds.response.budgets import Problem
from adworlds.response.estimands import NUDGE
from adworlds.response.optimiser import best_budget
from adworlds.response.plans import Plans, Response

# How far marginal returns may lie from break-even, as SDs that are equally likely beforehand.
SPREADS = np.geomspace(0.06, 1.5, 9)
# A gain whose SE is 10% of total spend is docked by AVERSION × 1% of total spend.
AVERSION = 5.0
_POINTS = 13


@dataclass(frozen=True, eq=False)
class _Tabulated:
    """Each channel's change in mean outcome (channels × points) on a grid of multipliers, with its error
    loadings (channels × points × k). As a response, it is their sum less `aversion` × its variance."""

    channels: tuple[str, ...]
    spend: Array
    grid: Array
    lifts: Array
    loadings: Array
    aversion: float

    def outcomes(self, plans: Plans) -> Array:
        place = np.interp(plans.scale, self.grid, np.arange(len(self.grid)))
        weights = np.maximum(0, 1 - np.abs(place[..., None] - np.arange(len(self.grid)))).reshape(
            len(plans), -1
        )
        variance = ((weights @ self.loadings.reshape(weights.shape[1], -1)) ** 2).sum(axis=1)
        return (weights @ self.lifts.ravel() - self.aversion * variance)[:, None]

    def errors(self, plans: Plans) -> None:
        return None


def _changes(response: Response, multipliers: Array) -> tuple[Array, Array]:
    """The change in mean outcome, and its loadings, when each channel alone is scaled by each multiplier."""
    count = len(response.channels)
    plans = Plans.joined(
        [Plans.moving(channel, count, np.append(1, multipliers)) for channel in range(count)]
    )
    errors = response.errors(plans)
    if errors is None:
        raise FitError("a cautious budget needs standard errors; give this model a bootstrap")
    means = response.outcomes(plans).mean(axis=1).reshape(count, -1)
    loadings = errors.loadings.reshape(*means.shape, -1)
    return means[:, 1:] - means[:, :1], loadings[:, 1:] - loadings[:, :1]


def shrinkage(excess: Array, loadings: Array, spreads: Array = SPREADS) -> Array:
    """The posterior mean of the standard normal errors e, where excess = true excess + loadings @ e.

    True excess returns are N(0, spread² (I + 11ᵀ) / 2): half shared by all channels, half their own.
    Each spread counts by its marginal likelihood.
    """
    likelihoods, solutions = [], []
    for spread in spreads:
        covariance = loadings @ loadings.T + spread**2 * (np.eye(len(excess)) + 1) / 2
        solutions.append(np.linalg.solve(covariance, excess))
        likelihoods.append(-(excess @ solutions[-1] + np.linalg.slogdet(covariance)[1]) / 2)
    return softmax(likelihoods) @ np.array(solutions) @ loadings


def cautious_budget(
    response: Response, problem: Problem, spreads: Array = SPREADS, aversion: float = AVERSION
) -> Array:
    """The best budget of a response whose channels add up, after shrinking and docking."""
    movable = problem.high > problem.low
    if not movable.any():
        return problem.today
    grid = np.union1d(np.linspace(problem.low[movable], problem.high[movable], _POINTS).round(9), 1)
    lifts, loadings = _changes(response, np.append(grid, [1 - NUDGE, 1 + NUDGE]))
    rises, rise_loadings = (each[movable, -1] - each[movable, -2] for each in (lifts, loadings))
    lifts, loadings = lifts[:, :-2], loadings[:, :-2]
    per_unit = problem.margin / (2 * NUDGE * problem.spend[movable])
    errors = shrinkage(per_unit * rises - 1, per_unit[:, None] * rise_loadings, spreads)
    shrunk = lifts - loadings @ errors
    docking = aversion * problem.margin / problem.total
    return best_budget(
        _Tabulated(response.channels, problem.spend[None], grid, shrunk, loadings, docking), problem
    )


def _if_identified(view: View, kind: str | None, problem: Problem) -> Array:
    return cautious_budget(view.response, problem) if is_identified(view.graph) else problem.today


cautious = Reading(rule=_if_identified)
