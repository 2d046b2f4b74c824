"""What the fitted model says: each plan's gain, and each channel's effects, curve and part in each period."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from adworlds.data.dataset import Dataset
from adworlds.response.estimands import (
    DEFAULT_STEP,
    contrasts,
    critical_t,
)
from adworlds.response.plans import Plans, Uncertain, mean_outcomes
from adworlds.workflow.estimates import estimates, outside_seen
from adworlds.workflow.identification import Held
from adworlds.workflow.promises import AMOUNTS, Promise
from adworlds.workflow.spending import Today


def _against_first(data: Dataset, response: Uncertain, plans: Plans) -> pd.DataFrame:
    """The outcome a period under each later plan, less that under the first: gain, low and high."""
    parts = []
    for batch in plans[1:].batches(len(data.table)):
        both = Plans.joined([plans[:1], batch])
        means, errors = mean_outcomes(response, both), response.errors(both)
        gain = data.rows_a_period * (means[1:] - means[0])
        se = data.rows_a_period * np.linalg.norm(errors.loadings[1:] - errors.loadings[0], axis=1)
        reach = se * critical_t(errors.dof)
        parts.append(pd.DataFrame({"gain": gain, "low": gain - reach, "high": gain + reach}))
    return pd.concat(parts, ignore_index=True)


def gains(today: Today, promises: Mapping[str, Promise], plans: Mapping[str, Plans]) -> pd.DataFrame:
    """Each plan's promise, a period. Without a margin, profit is NaN."""
    table = pd.DataFrame([each.times(today.data.rows_a_period) for each in promises.values()])
    if not today.data.settings.margin:
        table[["profit", "profit_low", "profit_high"]] = np.nan
    table["plan"], table["reversed_by"] = list(promises), table["reversed_by"].fillna("")
    table["outside"] = [_most_outside(today, plans[name]) for name in promises]
    return table[["plan", *AMOUNTS, "chance", "outside", "reversed_by"]].rename(
        columns={"winners_curse": "luck"}
    )


def _most_outside(today: Today, plan: Plans) -> float:
    """Of the channel that the plan takes furthest."""
    moves = enumerate(zip(plan.scale[0], plan.shift[0], strict=True))
    pairs = [Plans.moving(index, len(today.spend), [1, scale], [0, shift]) for index, (scale, shift) in moves]
    return float(outside_seen(today, Plans.joined(pairs)).max())


ESTIMATED = "estimated"
# An estimate is an extrapolation if it takes more than this share of rows outside the spend that was seen.
MOST_OUTSIDE = 0.5
CURVE_POINTS = 25


def effect_table(today: Today, response: Uncertain, held: Mapping[str, Held]) -> pd.DataFrame:
    """A row for each channel and estimand, with no numbers for a channel that is held."""
    data, step_of = today.data, today.data.settings.step_of
    wanted = contrasts({c: step_of(c) or DEFAULT_STEP * data.values(c).mean() for c in response.channels})
    table = estimates(today, response, wanted)
    table.loc[table["channel"].isin(held), ["estimate", "se", "low", "high", "outside"]] = np.nan
    table["extrapolation"] = table["outside"] > MOST_OUTSIDE
    table["break_even_margin"] = 1 / table["estimate"].where(table["estimate"] > 0)
    table["status"] = [held[each].status if each in held else ESTIMATED for each in table["channel"]]
    table["note"] = [held[each].reason if each in held else "" for each in table["channel"]]
    first = ["channel", "estimand", "estimate", "low", "high"]
    return table[[*first, *table.columns.drop([*first, "over"]), "over"]]


def curve_table(today: Today, response: Uncertain, held: Mapping[str, Held]) -> pd.DataFrame:
    """The outcome a period at steady levels of spend, less that at today's level.

    No one level of spend suits groups of every size, so a panel's own spend is scaled instead.
    """
    data, curves = today.data, []
    for index, channel in enumerate(response.channels):
        if channel in held:
            continue
        seen, now = np.bincount(data.periods, response.spend[:, index]), today.spend[index]
        grid = np.linspace(0, max(1.1 * seen.max(), 1.6 * now), CURVE_POINTS)
        levels = np.append(now, np.union1d(grid, now))
        scale, shift = (
            (levels / (now or seen.mean()), 0 * levels) if data.groups.any() else (0 * levels, levels)
        )
        plans = Plans.moving(index, len(response.channels), scale, shift)
        moved = today.response(response) if now and data.groups.any() else response
        lifts = _against_first(data, moved, plans).rename(columns={"gain": "lift"})
        seen_range = {"least_seen": seen.min(), "most_seen": seen.max()}
        curves.append(lifts.assign(channel=channel, spend=levels[1:], **seen_range))
    columns = ["channel", "spend", "lift", "low", "high", "least_seen", "most_seen"]
    return pd.concat(curves, ignore_index=True)[columns] if curves else pd.DataFrame(columns=columns)


def contribution_table(data: Dataset, response: Uncertain, held: Mapping[str, Held]) -> pd.DataFrame:
    """By period, what each channel adds against never spending on it. The baseline, whose `channel` is
    blank, is the rest of the fitted outcome, and so includes the channels that are held."""
    shown = [channel for channel in response.channels if channel not in held]
    budgets = [[each != channel for each in response.channels] for channel in ["", *shown]]
    today, *without = (np.bincount(data.periods, each) for each in response.outcomes(Plans.scaling(budgets)))
    parts = {channel: today - each for channel, each in zip(shown, without, strict=True)}
    actual = np.bincount(data.periods, data.values(data.graph.outcome))
    return pd.concat(
        pd.DataFrame({"period": data.times, "channel": name, "contribution": part, "actual": actual})
        for name, part in ({"": today - sum(parts.values())} | parts).items()
    ).reset_index(drop=True)


def baseline_share(data: Dataset, response: Uncertain, held: Mapping[str, Held]) -> tuple[float, ...]:
    """The share of the outcome that would be left if no estimated channel had spent, and its interval."""
    plans = Plans.scaling([np.ones(len(response.channels)), np.isin(response.channels, [*held])])
    lost = _against_first(data, response, plans).iloc[0]
    return tuple(1 + lost / (data.values(data.graph.outcome).mean() * data.rows_a_period))
