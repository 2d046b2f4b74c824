"""What a reading is, and the readings of a fitted model that people use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from adworlds.arrays import Array
from adworlds.readings.calibration import calibrated
from adworlds.readings.lime import mean_lime
from adworlds.readings.smoothing import line, smooth
from adworlds.readings.threshold import flattening, seen_range, zero_crossing
from adworlds.readings.view import View
from adworlds.response.budgets import PROBLEMS, Problem
from adworlds.response.optimiser import best_budget
from adworlds.response.plans import Response

ANY_KIND = "any"


@dataclass(frozen=True)
class Reading:
    """A way to turn a fitted model into effects or a budget. Give it either a `response` or a `rule`.

    Parameters
    ----------
    response : callable (view, kind) -> response, optional
        It gives effects, and is optimised for a budget. `view.summed(curves)` makes one from a curve a channel.
    rule : callable (view, kind, problem) -> multipliers, optional
        It gives a budget: one multiplier a channel.
    problems : tuple of str
        The budget problems that it can answer, of "fixed" and "free".
    kind : str, optional
        The kind of Shapley value that it reads, or "any" for whichever the study names.

    Examples
    --------
    >>> halve = adworlds.Reading(rule=lambda view, kind, problem: problem.today / 2, problems=("free",))
    >>> found = adworlds.compare("edtech", 2, models=["linear"], readings={"halve": halve}, jobs=1)
    >>> "halve" in set(found.regret["reading"])
    True
    """

    response: Callable[[View, str | None], Response] | None = None
    rule: Callable[[View, str | None, Problem], ArrayLike] | None = None
    problems: tuple[str, ...] = PROBLEMS
    kind: str | None = None

    def kinds(self, chosen: Sequence[str]) -> Sequence[str | None]:
        return chosen if self.kind == ANY_KIND else [self.kind]

    def budget(self, view: View, kind: str | None, problem: Problem) -> Array:
        """The multiplier of each channel that this reading advises."""
        if self.response:
            return best_budget(view.read(self.response, kind), problem)
        assert self.rule
        return np.asarray(self.rule(view, kind, problem), dtype=float).reshape(problem.today.shape)


def _traced(view: View, curve: str) -> Response:
    """The curve is read off at each row's exposure, so it is smoothed just as a dependence plot is."""
    smoothed = []
    for traced in view.curves:
        inside = traced.spend[(traced.grid[0] <= traced.spend) & (traced.spend <= traced.grid[-1])]
        smoothed.append(smooth(inside, np.interp(inside, traced.grid, getattr(traced, curve))))
    return view.summed(smoothed)


def _mean_over_spend(view: View, kind: str | None) -> Response:
    """A channel's mean Shapley value, over its mean spend, is taken as a constant return."""
    spend = view.response.spend.mean(axis=0)
    returns = view.shap(kind).mean(axis=0) / np.where(spend == 0, np.inf, spend)
    return view.summed([line(each) for each in returns])


def _by_importance(view: View, kind: str | None, problem: Problem) -> Array:
    """Share the budget in proportion to mean absolute Shapley value."""
    return problem.shared(np.abs(view.shap(kind)).mean(axis=0))


def _up_to_flat(view: View, kind: str | None, problem: Problem) -> Array:
    """Spend past the zero crossing, up to where the dependence plot flattens."""
    multipliers = np.zeros(len(problem.spend))
    for index, (curve, exposure) in enumerate(zip(view.dependence(kind), view.exposure.T, strict=True)):
        x = seen_range(exposure)
        crossing = zero_crossing(curve, x)
        # By this rule, a channel whose values never rise through zero never pays.
        if not np.isnan(crossing) and (exposure > 0).any():
            multipliers[index] = flattening(curve, x, crossing) / exposure[exposure > 0].mean()
    return problem.nearest(multipliers)


READINGS = {
    "marginal_effect": Reading(lambda view, kind: view.response),
    "pdp": Reading(lambda view, kind: _traced(view, "pdp")),
    "ale": Reading(lambda view, kind: _traced(view, "ale")),
    "shap_slope": Reading(lambda view, kind: view.summed(view.dependence(kind)), kind=ANY_KIND),
    "shap_calibrated": Reading(calibrated, kind=ANY_KIND),
    "shap_zero_spend": Reading(_mean_over_spend, kind="zero_spend"),
    # It gives each channel a level of its own, and no way to trade one against another in `fixed`.
    "shap_threshold": Reading(rule=_up_to_flat, problems=("free",), kind=ANY_KIND),
    # Shares say nothing of the total, so there is no answer to `free`.
    "shap_importance": Reading(rule=_by_importance, problems=("fixed",), kind=ANY_KIND),
    # A misreading: values that are measured from the mean prediction centre on zero, whatever the return.
    "shap_mean": Reading(_mean_over_spend, kind=ANY_KIND),
    "lime_slope": Reading(lambda view, kind: mean_lime(view, binned=False)),
    # A misreading: a bin's weight is measured from the other bins, so the weights too centre on zero.
    "lime_binned": Reading(lambda view, kind: mean_lime(view, binned=True)),
}
