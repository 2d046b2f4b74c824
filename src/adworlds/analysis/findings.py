"""The whole analysis of one table, as tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from adworlds.analysis.budgets import (
    Rebased,
    at_total,
    common_return,
    luck,
    problem_for,
    recommended_budget,
)
from adworlds.analysis.dataset import Dataset
from adworlds.analysis.effects import baseline_share, contribution_table, curve_table, effect_table, gains
from adworlds.analysis.estimability import too_little_variation
from adworlds.analysis.holdout import holdout_errors, holdout_table
from adworlds.analysis.identification import Held, Strategy, strategy_for
from adworlds.analysis.independence import independence_table
from adworlds.analysis.model import fitted
from adworlds.analysis.predictive import Predictive, predictive
from adworlds.analysis.sensitivity import benchmark_table, sensitivity_table
from adworlds.analysis.twin import twin_text
from adworlds.analysis.what_if import budget_of, parse_plan
from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.response.budgets import PROBLEMS
from adworlds.response.estimands import NUDGE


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


def find(
    data: Dataset, total: float | None = None, what_ifs: Sequence[str] = (), notes: Sequence[str] = ()
) -> Findings:
    """`total` replaces today's in the `fixed` budget, and `notes` are those from reading the table."""
    asked = {text: parse_plan(text, data) for text in what_ifs}
    strategy = strategy_for(data)
    held = too_little_variation(data, strategy) | strategy.held
    model = fitted(data, strategy)
    response, outcome_fit = model.response, model.fits[data.graph.outcome]

    free = problem_for("free", data, response, held)
    start, fixed = at_total(problem_for("fixed", data, response, held), total, data.rows_a_period)
    rebased, trees = Rebased(response, start), predictive(data, held, start, fixed)
    ours = {"fixed": start * recommended_budget(rebased, fixed)}
    shared = {name: budget / start for name, budget in (ours | trees.budgets).items()}
    lucky = dict(zip(shared, data.rows_a_period * luck(rebased, fixed, [*shared.values()]), strict=True))
    if data.settings.margin:
        ours["free"] = recommended_budget(response, free)
        lucky["free"] = data.rows_a_period * luck(response, free, [ours["free"]])[0]
    priced = {text: budget_of(plan, data) for text, plan in asked.items() if held.keys().isdisjoint(plan)}
    budgets = ours | trees.budgets | priced

    moves = {
        ("budget", name): (start if name == "fixed" else free.today, each, lucky[name])
        for name, each in ours.items()
    }
    for channel, own in zip(response.channels, np.eye(len(start)), strict=True):
        if channel not in held:
            moves["channel", channel] = (1 - NUDGE * own, 1 + NUDGE * own, 0)
    independence = independence_table(data, strategy.inputs)
    holdout = holdout_table(data, outcome_fit, trees.fit)

    notes = [*notes, *_warnings(data, held, independence)]
    notes += [
        f"the plan {each!r} is not priced: it moves a channel with no estimate"
        for each in asked
        if each not in priced
    ]
    twin = ""
    if len(held) < len(start):
        try:
            twin = twin_text(
                data,
                strategy,
                model,
                held,
                1 / common_return(response, np.isin(response.channels, [*held], invert=True))[0],
            )
        except InputError as error:
            notes.append(f"there is no twin world: {error}")
    return Findings(
        data=data,
        strategy=strategy,
        held=held,
        effects=effect_table(data, response, held),
        plans=_plan_table(data, budgets),
        gains=gains(data, response, budgets, lucky),
        what_ifs=list(priced),
        curves=curve_table(data, response, held),
        contributions=contribution_table(data, response, held),
        baseline_share=baseline_share(data, response, held),
        holdout=holdout,
        holdout_errors=holdout_errors(holdout),
        independence=independence,
        predictive=trees,
        sensitivity=sensitivity_table(data, response, outcome_fit, moves),
        benchmarks=benchmark_table(data, outcome_fit, held),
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
    if data.empty_groups:
        yield f"left out {', '.join(map(repr, data.empty_groups))}: a group needs some spend or outcome"
    if not data.settings.date:
        yield (
            "with no `date`, the rows count as unrelated: nothing carries over, and no trend or season is "
            "allowed for. If they are periods of time, name the column of dates, or the effects may be far off"
        )
