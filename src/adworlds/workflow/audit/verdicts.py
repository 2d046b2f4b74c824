"""Whether to trust a SHAP plot: each channel's slope, and each budget that it leads to, against the workflow's fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from adworlds import workflow
from adworlds.arrays import Array
from adworlds.readings.view import view_of
from adworlds.response.budgets import Problem
from adworlds.response.estimands import contrasts
from adworlds.response.optimiser import best_budget
from adworlds.response.plans import Uncertain
from adworlds.workflow.audit.faults import feature_faults, missing_history, named
from adworlds.workflow.audit.plot import Plot
from adworlds.workflow.estimates import estimates
from adworlds.workflow.promises import Promise
from adworlds.workflow.spending import Today

BY_IMPORTANCE, BY_SLOPE = "shap_importance", {"fixed": "shap_slope", "free": "shap_slope_free"}
# A slope within this share of the estimate is near enough, however narrow the interval.
NEAR = 0.25
# A budget passes from this chance of a gain. It is under a half since prices are shrunk towards equal returns, and it
# made both kinds of mistake about equally rare on the random worlds of seeds 9000 and 9001.
LEAST_CHANCE = 0.45


@dataclass(frozen=True, eq=False)
class Audit:
    """`table` has a row a channel. `budgets` are those that the plot leads to, and `promises` their prices."""

    plot: Plot
    table: pd.DataFrame
    budgets: dict[str, tuple[Problem, Array]]
    promises: dict[str, Promise]


def audit(plot: Plot, today: Today, fit: Uncertain, problems: Sequence[Problem]) -> Audit:
    """`fit` is the workflow's. The first of the `problems` has the total fixed."""
    data, response = today.data, today.response(fit)
    budgets = {BY_IMPORTANCE: (problems[0], _plotted(plot, problems[0]).shared(plot.importance))}
    budgets |= {BY_SLOPE[each.name]: (each, slope_budget(plot, today, each)) for each in problems}
    promises = {name: workflow.promise(data, response, *each) for name, each in budgets.items()}

    wanted = contrasts(dict.fromkeys(data.channels, 0.0), ["marginal_roi"])
    table = estimates(today, fit, wanted)[["channel", "estimate", "low", "high"]]
    table.loc[table["channel"].isin(workflow.held_channels(data)), ["estimate", "low", "high"]] = np.nan
    slopes = estimates(replace(today, data=plot.data), plot, wanted)["estimate"]
    table.insert(1, "shap_slope", slopes.mask(plot.lacks))
    rows = zip(table.itertuples(), view_of(fit, data).carry_over.weights, strict=True)
    verdicts = [_verdict(plot, today, row, np.asarray(carry_over)) for row, carry_over in rows]
    return Audit(plot, table.join(pd.DataFrame(verdicts, columns=["trusted", "reason"])), budgets, promises)


def passes(promise: Promise) -> bool:
    """The verdict on a budget of the plot's. One that cannot be priced does not pass."""
    return promise.chance >= LEAST_CHANCE


def slope_budget(plot: Plot, today: Today, problem: Problem) -> Array:
    """The best budget if the dependence plots were the response."""
    if problem.name == "fixed":
        # No margin changes how a fixed total is best shared. This one suits the optimiser's tolerances.
        problem = replace(problem, margin=problem.total / float(plot.data.y.std()) or 1.0)
    return best_budget(replace(today, data=plot.data).response(plot), _plotted(plot, problem))


def _plotted(plot: Plot, problem: Problem) -> Problem:
    """A channel that the plot lacks stays as it is."""
    return problem.holding(plot.lacks)


def _verdict(plot: Plot, today: Today, row: Any, carry_over: Array) -> tuple[bool, str]:
    """Whether one row of the table is trusted, and the gravest reason."""
    data = today.data
    channel, outcome = named(data, [row.channel]), named(data, [data.graph.outcome])
    if not plot.features_of(row.channel):
        hint = " If one is made from it, list it under `derived` in the graph file." * bool(plot.untraced)
        return (
            False,
            f"The model has no feature for {channel}, so its plot says nothing about that spend.{hint}",
        )
    if plot.fit < 0:
        return (
            False,
            f"The model predicts {outcome} worse than a constant does, so it may be of something else.",
        )
    if fault := next(feature_faults(plot, row.channel), None):
        return False, fault
    if why := workflow.held_channels(data).get(row.channel):
        return False, f"Nothing in this table can vouch for the plot of {channel}: {why.reason}."

    is_inside = row.low <= row.shap_slope <= row.high
    agrees = is_inside or abs(row.shap_slope - row.estimate) <= NEAR * abs(row.estimate)
    # The carry-over of a channel that may do nothing is itself a guess.
    is_short = row.shap_slope < (1 - NEAR) * row.estimate and row.estimate > 0 and (row.low > 0 or not agrees)
    if is_short and (fault := missing_history(plot, row.channel, carry_over)):
        return False, fault
    slope, span = _rough(row.shap_slope), f"{_rough(row.low)} to {_rough(row.high)}"
    says = f"The plot's slope for {channel} is {slope} in {outcome} for each unit spent"
    if not agrees:
        return False, f"{says}, which the evidence contradicts: it puts the return at {span}."
    if row.low < 0 < row.high:
        return True, f"{says}, which the evidence allows, though it is too weak to confirm it ({span})."
    return (
        True,
        f"{says}, {'within' if is_inside else 'close to'} the range that the evidence gives ({span}).",
    )


def _rough(value: float) -> str:
    return np.format_float_positional(value + 0.0, 3, fractional=False, trim="-").replace("-", "−")
