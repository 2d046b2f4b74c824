"""The whole analysis of one table, as tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from adworlds import workflow
from adworlds.analysis.baseline import baseline_notes
from adworlds.analysis.checks import (
    benchmark_table,
    holdout_errors,
    holdout_table,
    independence_table,
    sensitivity_table,
)
from adworlds.analysis.effects import baseline_share, contribution_table, curve_table, effect_table, gains
from adworlds.analysis.experiments import agreement_table, proposal_table, weakly_tested
from adworlds.analysis.own_model import plot_notes
from adworlds.analysis.restating import check_controls
from adworlds.analysis.twin import twin_text
from adworlds.analysis.what_if import parse_plan, plan_of, why_unpriced
from adworlds.data.dataset import Dataset
from adworlds.errors import InputError
from adworlds.files.settings import DEFAULT_BOUNDS
from adworlds.graph.causal import downstream
from adworlds.response.budgets import PROBLEMS, Problem, at_total
from adworlds.response.estimands import contrasts, plan_pairs
from adworlds.response.plans import Plans
from adworlds.workflow.audit.plot import Plot, default_trees, plot_of
from adworlds.workflow.audit.verdicts import Audit, audit
from adworlds.workflow.caution import evidence
from adworlds.workflow.identification import Held, Strategy, strategy_for
from adworlds.workflow.promises import Promise, priced
from adworlds.workflow.spending import Today

# Groups that open or close within today's periods get a note if they move its total by this share.
MUCH_CHANGED = 0.05


@dataclass(frozen=True, eq=False)
class Findings:
    """`plans` is each channel's spend a period under every plan that `gains` prices: the recommended
    `fixed` and `free`, those that the SHAP plot leads to, and each of `what_ifs`. That plot is of the user's model if
    `has_own_model`, and else of default XGBoost. `twin` is a world file's text, or ""."""

    data: Dataset
    today: Today
    strategy: Strategy
    held: dict[str, Held]
    effects: pd.DataFrame
    plans: pd.DataFrame
    gains: pd.DataFrame
    promises: dict[str, Promise]
    what_ifs: list[str]
    curves: pd.DataFrame
    contributions: pd.DataFrame
    baseline: pd.DataFrame
    baseline_share: tuple[float, ...]
    holdout: pd.DataFrame
    holdout_errors: dict[str, float]
    independence: pd.DataFrame
    audited: Audit
    has_own_model: bool
    sensitivity: pd.DataFrame
    benchmarks: pd.DataFrame
    agreement: pd.DataFrame
    next_test: pd.DataFrame
    twin: str
    notes: list[str]

    @property
    def budget(self) -> pd.DataFrame:
        """problem, channel, current, recommended: spend a period, summed over groups."""
        ours = self.plans[self.plans["plan"].isin(PROBLEMS)]
        return ours.rename(columns={"plan": "problem", "planned": "recommended"})

    @property
    def audit(self) -> pd.DataFrame:
        """channel, shap_slope, estimate, low, high, trusted, reason: the verdict on each channel's SHAP plot."""
        return self.audited.table

    def estimated(self, estimand: str) -> pd.DataFrame:
        """The rows of `effects` for one estimand, of the channels that have an estimate."""
        return self.effects[(self.effects["estimand"] == estimand) & self.effects["estimate"].notna()]


def find(
    data: Dataset,
    total: float | None,
    horizon: int | None,
    what_ifs: Sequence[str],
    notes: Sequence[str],
    test_noise: float | None = None,
    plot: Plot | None = None,
) -> Findings:
    """`total` replaces today's in the `fixed` budget, `notes` are those from reading the table, and `plot` is that of
    the user's own model."""
    if data.graph.outcome not in downstream(data.graph.levered, data.channels):
        raise InputError(
            f"no arrow leads from a channel to {data.graph.outcome!r}; list the channels among its parents"
        )
    strategy, held = strategy_for(data), workflow.held_channels(data)
    checked, fit = check_controls(data, strategy, held), workflow.recommended(data)
    if weak := weakly_tested(data, fit):
        data = replace(data, experiments=tuple(each for each in data.experiments if each.channel not in weak))
        aside = [
            f"the lift tests of {each} are too noisy to show any likely effect, and are left out"
            for each in weak
        ]
        return find(data, total, horizon, what_ifs, [*notes, *aside], test_noise, plot)
    notes = [*notes, *checked]
    today, outcome_fit = workflow.today(data, fit, horizon), fit.nodes[data.graph.outcome]
    asked = {text: parse_plan(text, today) for text in what_ifs}
    response, is_held = today.response(fit), [channel in held for channel in data.channels]

    free = Problem.of("free", response, data.settings.bounds, data.settings.margin or 1).holding(is_held)
    fixed = at_total(replace(free, name="fixed"), total, data.rows_a_period)
    problems = [fixed, free] if data.settings.margin else [fixed]
    trees = default_trees(data)
    audited = audit(
        plot or plot_of(trees, trees.inputs.frame(), data), today, fit, problems if plot else [fixed]
    )
    chosen = {each.name: (each, workflow.advise(data, response, each)) for each in problems}
    plans = {name: problem.plans(budget) for name, (problem, budget) in (chosen | audited.budgets).items()}
    promises = {name: workflow.promise(data, response, *each) for name, each in chosen.items()}
    promises |= audited.promises

    independence = independence_table(data, strategy.inputs)
    notes += [*_warnings(data, held, independence), *baseline_notes(outcome_fit.found, today)]
    notes += [*_changed_groups(today), *plot_notes(audited.plot)]
    for text, planned in asked.items():
        if why := why_unpriced(planned, today, held):
            notes.append(f"the plan {text!r} is not priced: {why}")
        else:
            plans[text] = plan_of(planned, today)
            promises[text] = priced(data, response, plans[text].after_today(), free.margin)

    # A hidden cause can reverse only what rests on the history.
    untested = [each for each in data.channels if each not in (*held, *data.tested)]
    moves = {
        ("budget", each.name): promises[each.name]
        for each in problems
        if not np.allclose(plans[each.name].scale[0, np.isin(data.channels, untested)], 1, 0, 1e-6)
    }
    for nudge in contrasts(dict.fromkeys(untested, 0), ["marginal_roi"]):
        moves["channel", nudge.channel] = priced(
            data, response, plan_pairs(data.channels, [nudge]), free.margin
        )

    twin, everywhere = "", Problem.of("fixed", response, DEFAULT_BOUNDS, 1).holding(is_held)
    if any(map(data.varies, compress(data.channels, everywhere.high > everywhere.low))):
        try:
            twin = twin_text(
                today, strategy, fit.nodes, held, evidence(response, everywhere, free.today).margin
            )
        except InputError as error:
            notes.append(f"there is no twin world: {error}")
    holdout = holdout_table(data, outcome_fit, trees)
    return Findings(
        data=data,
        today=today,
        strategy=strategy,
        held=held,
        effects=effect_table(today, fit, held),
        plans=_plan_table(today, plans),
        gains=gains(today, promises, plans),
        promises=promises,
        what_ifs=[text for text in asked if text in plans],
        curves=curve_table(today, fit, held),
        contributions=contribution_table(data, fit, held),
        baseline=outcome_fit.found,
        baseline_share=baseline_share(data, fit, held),
        holdout=holdout,
        holdout_errors=holdout_errors(holdout),
        independence=independence,
        audited=audited,
        has_own_model=plot is not None,
        sensitivity=sensitivity_table(data, moves),
        benchmarks=benchmark_table(data, {*data.channels}.difference(untested)),
        agreement=agreement_table(data, fit),
        next_test=proposal_table(today, fit, test_noise),
        twin=twin,
        notes=notes,
    )


def _plan_table(today: Today, plans: Mapping[str, Plans]) -> pd.DataFrame:
    table = pd.DataFrame({"channel": today.data.channels, "current": today.spend})
    return pd.concat(
        table.assign(
            plan=name, planned=today.spend * plan.scale[0] + plan.shift[0] * today.data.rows_a_period
        )
        for name, plan in plans.items()
    ).reset_index(drop=True)[["plan", *table, "planned"]]


def _changed_groups(today: Today) -> Iterator[str]:
    """A group counts as spending nothing in those of today's periods that it lacks, whether it closed or opened."""
    data = today.data
    if not (today.follows_breaks and data.groups.any()):
        return
    rows = pd.DataFrame({"period": data.periods, "spend": data.spend.sum(axis=1)})
    groups = rows[today.rows].groupby(data.groups[today.rows])
    starts, stops = groups["period"].min(), groups["period"].max() + 1
    is_open = stops > today.periods[-1]
    mean = groups["spend"].sum().sum() / len(today.periods)
    now = groups["spend"].mean()[is_open].sum()
    if abs(now - mean) > MUCH_CHANGED * mean:
        since = np.max([*starts, *stops[~is_open]])
        yield (
            f"groups opened or closed within today's {data.period}s. Those that are now open spend "
            f"{abs(now / mean - 1):.0%} {'more' if now > mean else 'less'} than the mean that the budgets start "
            f"from; --today {today.stop - since} counts only the time since the last such change"
        )


def _warnings(data: Dataset, held: Mapping[str, Held], independence: pd.DataFrame) -> Iterator[str]:
    for channel, why in held.items():
        verb = why.status if why.status.startswith("cannot") else f"is {why.status}"
        test = " Give the result of a lift test with --experiments." * (channel in strategy_for(data).inputs)
        yield f"{channel} {verb}: {why.reason}. Its budget is left as it is. {why.remedy}{test}"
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
