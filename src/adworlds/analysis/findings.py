"""The whole analysis of one table, as tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from adworlds import workflow
from adworlds.analysis.checks import (
    benchmark_table,
    holdout_errors,
    holdout_table,
    independence_table,
    sensitivity_table,
)
from adworlds.analysis.effects import baseline_share, contribution_table, curve_table, effect_table, gains
from adworlds.analysis.intake import parse_plan
from adworlds.analysis.predictive import Predictive, predictive
from adworlds.analysis.twin import twin_text
from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.errors import InputError
from adworlds.files.settings import DEFAULT_BOUNDS
from adworlds.graph.causal import downstream
from adworlds.response.budgets import PROBLEMS, Problem, at_total
from adworlds.response.estimands import NUDGE
from adworlds.workflow.caution import evidence
from adworlds.workflow.identification import Held, Strategy, strategy_for
from adworlds.workflow.promises import priced


@dataclass(frozen=True, eq=False)
class Findings:
    """`plans` is each channel's spend a period under every plan that `gains` prices: the recommended
    `fixed` and `free`, XGBoost's two, and each of `what_ifs`. `twin` is a world file's text, or ""."""

    data: Dataset
    strategy: Strategy
    held: dict[str, Held]
    effects: pd.DataFrame
    plans: pd.DataFrame
    gains: pd.DataFrame
    what_ifs: list[str]
    curves: pd.DataFrame
    contributions: pd.DataFrame
    baseline_share: tuple[float, ...]
    holdout: pd.DataFrame
    holdout_errors: dict[str, float]
    independence: pd.DataFrame
    predictive: Predictive
    sensitivity: pd.DataFrame
    benchmarks: pd.DataFrame
    twin: str
    notes: list[str]

    @property
    def budget(self) -> pd.DataFrame:
        """problem, channel, current, recommended: mean spend a period, summed over groups."""
        ours = self.plans[self.plans["plan"].isin(PROBLEMS)]
        return ours.rename(columns={"plan": "problem", "planned": "recommended"})

    def estimated(self, estimand: str) -> pd.DataFrame:
        """The rows of `effects` for one estimand, of the channels that have an estimate."""
        return self.effects[(self.effects["estimand"] == estimand) & self.effects["estimate"].notna()]


def find(data: Dataset, total: float | None, what_ifs: Sequence[str], notes: Sequence[str]) -> Findings:
    """`total` replaces today's in the `fixed` budget, and `notes` are those from reading the table."""
    if data.graph.outcome not in downstream(data.graph.levered, data.channels):
        raise InputError(
            f"no arrow leads from a channel to {data.graph.outcome!r}; list the channels among its parents"
        )
    asked = {text: parse_plan(text, data) for text in what_ifs}
    strategy, held, response = strategy_for(data), workflow.held_channels(data), workflow.recommended(data)
    outcome_fit, is_held = response.nodes[data.graph.outcome], [channel in held for channel in data.channels]

    free = Problem.of("free", response, data.settings.bounds, data.settings.margin or 1).holding(is_held)
    fixed = at_total(replace(free, name="fixed"), total, data.rows_a_period)
    trees, budgets, promises = predictive(data, held, fixed), {}, {}
    for problem in [fixed, free] if data.settings.margin else [fixed]:
        advised = workflow.advise(data, response, problem)
        budgets[problem.name] = problem.start * advised
        promises[problem.name] = workflow.promise(data, response, problem, advised)
    moves = {("budget", name): found for name, found in promises.items()}
    for name, budget in trees.budgets.items():
        budgets[name], promises[name] = budget, workflow.promise(data, response, fixed, budget / fixed.start)
    for text, plan in asked.items():
        if held.keys().isdisjoint(plan):
            budgets[text] = np.array([plan.get(channel, 1.0) for channel in data.graph.channels])
            promises[text] = priced(data, response, free.plans(budgets[text]), free.margin)
    for channel, own in zip(response.channels, np.eye(len(is_held)), strict=True):
        if channel not in held:
            moves["channel", channel] = priced(data, response, free.plans(1 + NUDGE * own), free.margin)
    independence = independence_table(data, strategy.inputs)
    holdout = holdout_table(data, outcome_fit, trees.fit)

    unpriced = [text for text in asked if text not in promises]
    notes = [*notes, *_warnings(data, held, independence)]
    notes += [f"the plan {text!r} is not priced: it moves a channel with no estimate" for text in unpriced]
    twin = ""
    if len(held) < len(is_held):
        try:
            everywhere = Problem.of("fixed", response, DEFAULT_BOUNDS, 1).holding(is_held)
            twin = twin_text(
                data, strategy, response.nodes, held, evidence(response, everywhere, free.today).margin
            )
        except InputError as error:
            notes.append(f"there is no twin world: {error}")
    return Findings(
        data=data,
        strategy=strategy,
        held=held,
        effects=effect_table(data, response, held),
        plans=_plan_table(data, budgets),
        gains=gains(data, promises, budgets),
        what_ifs=[text for text in asked if text in promises],
        curves=curve_table(data, response, held),
        contributions=contribution_table(data, response, held),
        baseline_share=baseline_share(data, response, held),
        holdout=holdout,
        holdout_errors=holdout_errors(holdout),
        independence=independence,
        predictive=trees,
        sensitivity=sensitivity_table(data, moves),
        benchmarks=benchmark_table(data, held),
        twin=twin,
        notes=notes,
    )


def _plan_table(data: Dataset, budgets: Mapping[str, Array]) -> pd.DataFrame:
    channels = data.graph.channels
    current = data.matrix(channels).mean(axis=0) * data.rows_a_period
    return pd.concat(
        pd.DataFrame({"plan": name, "channel": channels, "current": current, "planned": current * budget})
        for name, budget in budgets.items()
    ).reset_index(drop=True)


def _warnings(data: Dataset, held: Mapping[str, Held], independence: pd.DataFrame) -> Iterator[str]:
    for channel, why in held.items():
        verb = why.status if why.status.startswith("cannot") else f"is {why.status}"
        yield f"{channel} {verb}: {why.reason}. Its budget is left as it is. {why.remedy}"
    for channel in data.graph.channels:
        if count := (data.values(channel) < 0).sum():
            yield f"{channel} is below zero in {count} of the rows; if those are refunds, move them to when the ads ran"
    for row in independence[independence["contradicted"] & independence["matters"]].itertuples():
        yield (
            f"the data contradict the graph: {row.first} and {row.second} move together, and nothing in it "
            "explains that. Look for a missing arrow or common cause, which could change the advice"
        )
    if not data.in_time:
        yield (
            "with no `date`, the rows count as unrelated: nothing carries over, and no trend or season is "
            "allowed for. If they are periods of time, name the column of dates, or the effects may be far off"
        )
