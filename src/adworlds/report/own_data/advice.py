"""What to do and how sure that is, in plain words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from adworlds.analysis.findings import Findings
from adworlds.graph.causal import roles
from adworlds.report import names
from adworlds.report.own_data.audit import audit_answer
from adworlds.report.own_data.experiments import lift_test_answers
from adworlds.report.own_data.words import Words
from adworlds.workflow.promises import PROBABLY, VERY_LIKELY, Promise
from adworlds.workflow.spending import TRICKLE, Today

# A move of less than this share of total spend is not worth a sentence.
LEAST_MOVE = 0.001
MUCH_OUTSIDE = 0.25


def answers(found: Findings) -> list[str]:
    """Paragraphs on each budget, the channels' returns, lift tests, each of the user's plans, and their model."""
    words, channels = Words(found.data), found.data.graph.channels
    audited = [audit_answer(found, words)] if found.has_own_model else []
    if len(found.held) == len(channels):
        keep = "Keep the budget: this table and graph give no estimate for any channel."
        return [keep, *lift_test_answers(found, words), *audited]
    can_share = len(_running(found)) > 1 or _gain(found, "fixed").extra_spend
    said = [_fixed(found, words)] if can_share else []
    if found.data.settings.margin and len(_running(found)):
        said.append(_free(found, words))
    said += [_returns(found, words), *lift_test_answers(found, words)]
    said[0] += f" {_today(found.today, words)}"
    said += [f"Your plan is {each}. {_worth(found, words, each)}" for each in found.what_ifs]
    if found.held:
        said.append(f"There is no estimate for {words.listing([*found.held])}, so leave that spend as it is.")
    return said + audited


def _gain(found: Findings, plan: str) -> Any:
    return found.gains.set_index("plan").loc[plan]


def _running(found: Findings) -> pd.DataFrame:
    """The marginal returns of the channels that have an estimate and spend something today, best first.

    `pays` is 1 or −1 where the interval lies wholly above or below break-even, which is zero if there is no margin.
    """
    rows = found.estimated("marginal_roi").query("over == 'today'").set_index("channel")
    even = 1 / (found.data.settings.margin or np.inf)
    pays = (rows["low"] > even).astype(int) - (rows["high"] < even)
    return rows.assign(pays=pays).sort_values("estimate", ascending=False)


def _today(today: Today, words: Words) -> str:
    """The periods that are meant by today, and the channels that are counted otherwise."""
    data = today.data
    first, last, periods = (
        words.when(today.first),
        words.when(today.periods[-1]),
        words.periods(len(today.periods)),
    )
    has_gap = len(today.periods) < today.stop - today.first
    said = (
        f"Today's spend is the mean of the {periods} from {first} to {last}{' that had no test' * has_gap}."
    )
    if first == last:
        said = f"Today's spend is that of {last}."
    elif not (data.settings.date or today.follows_breaks):
        said = "Today's spend is the table's mean."
    for channel, since, now in zip(data.channels, today.since(data.spend), today.spend, strict=True):
        spend = np.bincount(data.periods, data.values(channel))
        if not now and (spend > 0).any():
            ran = np.flatnonzero(spend > TRICKLE * np.median(spend[spend > 0]))
            said += f" It is 0 for {words.name(channel)}, which last ran on {words.when(ran[-1])}."
        elif now and since > today.first:
            said += f" For {words.name(channel)} it is {words.money(now)}, "
            said += f"the mean since it last began, on {words.when(since)}."
    if today.horizon:
        said += (
            f" Plans are for a steady spend in the {words.periods(today.horizon)} after "
            f"{words.when(-1)}, and gains count what carries over beyond that."
        )
    return said


def _fixed(found: Findings, words: Words) -> str:
    total = words.money(found.plans.loc[found.plans["plan"] == "fixed", "planned"].sum())
    has_better = "free" in found.promises and not found.promises["free"].keep
    keep = "Keep the budget if its total is fixed" if has_better else "Keep the budget"
    if not (moves := _moves(found, words, "fixed")):
        return f"{keep}: no other split of {total} {words.each} within the bounds is clearly better."
    if _gain(found, "fixed").extra_spend:
        opening = f"With a total of {total} {words.each}, {moves}."
    elif found.promises["fixed"].keep:
        opening = f"{keep}: no other split of {total} {words.each} is clearly better."
        opening += f" The best guess is to {moves}."
    else:
        opening = f"With the same total of {total} {words.each}, {moves}."
    return " ".join([opening, _worth(found, words, "fixed"), *_against_verdicts(found, words)])


def _against_verdicts(found: Findings, words: Words) -> Iterator[str]:
    """Why a fixed total cuts a channel that pays, or raises one that does not."""
    moves, verdicts = _changes(found, "fixed"), _running(found)["pays"]
    moves = moves[moves.index.isin(verdicts.index)]
    raised, cut = moves.index[moves > 0], moves.index[moves < 0]
    extra, has_margin = _gain(found, "fixed").extra_spend, bool(found.data.settings.margin)
    if paying := [each for each in cut if verdicts[each] > 0]:
        does = "pays" if has_margin else f"raises {words.outcome}"
        why = "is less than today's" if extra < 0 else "is fixed, and the money earns more elsewhere"
        yield f"Spend on {words.listing(paying)} {does}, and is cut only because the total {why}."
    if losing := [each for each in raised if verdicts[each] < 0]:
        does = "does not pay" if has_margin else f"lowers {words.outcome}"
        why = "is more than today's" if extra > 0 else "must be spent, and the money has no better place"
        yield f"More spend on {words.listing(losing)} {does}, and it is raised only because the total {why}."


def _free(found: Findings, words: Words) -> str:
    keep = "Keep the budget at today's total: no plan with another total is clearly more profitable."
    said, verdicts = keep, _running(found)["pays"]
    if moves := _moves(found, words, "free"):
        opening = (
            f"{keep} The best guess is to" if found.promises["free"].keep else "If the total may change,"
        )
        said = f"{opening} {moves}. {_worth(found, words, 'free')}"
    if still := verdicts.index[verdicts != 0].difference(_changes(found, "free").index).tolist():
        said += f" For {words.listing(still)}, no move within the bounds gains enough to outweigh the risk."
    return said


def _changes(found: Findings, plan: str) -> pd.Series:
    """By channel, the changes in spend that are worth a word, largest first."""
    rows = found.plans[found.plans["plan"] == plan]
    moves = (rows["planned"] - rows["current"]).set_axis(rows["channel"])
    return moves[moves.abs() > LEAST_MOVE * rows["current"].sum()].sort_values(key=abs, ascending=False)


def _moves(found: Findings, words: Words, plan: str) -> str:
    moves = _changes(found, plan)
    parts = [
        f"{verb} "
        + names.listing([f"{words.name(name)} by {words.rough(abs(by), True)}" for name, by in part.items()])
        for verb, part in (("raise", moves[moves > 0]), ("cut", moves[moves < 0]))
        if len(part)
    ]
    return ", and ".join(parts)


def gain_columns(in_profit: bool) -> list[str]:
    """The columns of `Findings.gains` that hold a gain and the ends of its interval."""
    return ["profit", "profit_low", "profit_high"] if in_profit else ["gain", "low", "high"]


def _worth(found: Findings, words: Words, plan: str) -> str:
    """The gain with its interval, and how sure it is."""
    row, year = _gain(found, plan), found.data.periods_a_year
    if not row.se > 0:
        return "That changes nothing."
    in_profit = pd.notna(row.profit)
    gain, low, high = row[gain_columns(in_profit)]
    periods, span = (horizon, "in all") if (horizon := found.today.horizon) else (year, "a year")
    yearly = f", or {words.rough(abs(gain) * periods, in_profit)} {span}" if periods and periods != 1 else ""
    said = (
        f"Expect {'profit' if in_profit else words.outcome} to {'rise' if gain >= 0 else 'fall'} by about "
        f"{words.rough(abs(gain), in_profit)} {words.each}{yearly}; the plausible range of the change is "
        f"{words.span(low, high, in_profit)} {words.each}."
    )
    if in_profit or not row.extra_spend:
        said += f" {_sureness(found.promises[plan], words)}."
    else:
        side = "more" if row.extra_spend > 0 else "less"
        said += f" It costs {words.rough(abs(row.extra_spend), True)} {words.each} {side}."
    if row.outside > MUCH_OUTSIDE:
        said += " It goes well beyond the spend that was seen, so move in steps."
    return said


def _sureness(promise: Promise, words: Words) -> str:
    side, other = ("better", "loss") if promise.chance > 0.5 else ("worse", "gain")
    chance = max(promise.chance, 1 - promise.chance)
    if chance < PROBABLY:
        return "The data cannot tell whether this is better than today's budget"
    if promise.reversed_by:
        cause = f"a hidden cause as strong as {words.name(promise.reversed_by)}"
        return f"It looks {side} than today's budget, but {cause} would reverse that"
    if chance >= VERY_LIKELY:
        return f"Very likely {side} than today's budget"
    return f"Probably {side} than today's budget, but the data cannot rule out a {other}"


def _returns(found: Findings, words: Words) -> str:
    """The one measure of return that a budget follows, and each channel's verdict by it."""
    rows, margin = _running(found), found.data.settings.margin
    if rows.empty:
        return "Keep the budget: no channel that has an estimate spends anything today."
    parts = [
        f"{words.rough(row['estimate'])} ({words.span(row['low'], row['high'])}) on {words.name(str(channel))}"
        for channel, row in rows.iterrows()
    ]
    said = f"In {words.outcome}, the next {words.one} spent brings about {names.listing(parts)}."
    if margin:
        said += f" It must bring {words.rough(1 / margin)} to break even."
        verdicts = {1: "More spend on {} pays.", -1: "More spend on {} does not pay."}
        verdicts[0] = "For {}, the data cannot tell."
    else:
        said += " Whether more spend pays depends on your margin, which was not given."
        verdicts = {
            -1: "More spend on {} does harm.",
            0: "The data do not show that more on {} brings anything.",
        }
    for pays, verdict in verdicts.items():
        if channels := rows.index[rows["pays"] == pays].tolist():
            said += f" {verdict.format(words.listing(channels))}"
    clear = found.sensitivity.query("kind == 'channel' and clear and reversed_by != ''")
    for control, each in clear[clear["name"].isin(rows.index)].groupby("reversed_by"):
        said += (
            f" A hidden cause as strong as {words.name(str(control))} would reverse the finding on "
            f"{words.listing(each['name'].tolist())}."
        )
    return said


def column_uses(found: Findings) -> Iterator[tuple[str, str, str]]:
    """Each column's name, whether the model uses it, and why."""
    words, graph, settings = Words(found.data), found.data.graph, found.data.settings
    for node, role in roles(graph).items():
        if node in graph.hidden:
            use = "Not measured", "The graph says that the table lacks it."
        elif node in found.held:
            use = "No estimate", f"A channel, but {found.held[node].reason}."
        elif node in found.data.tested:
            use = (
                "Used",
                "A channel, with lift tests. Its estimate rests on them, and on what its history can add.",
            )
        elif not found.data.varies(node):
            use = "Left out", "It does not change from period to period."
        elif node in found.strategy.equations and node != graph.outcome:
            use = "Modelled", "Spend acts through it, so it has an equation of its own."
        elif node in (*found.strategy.inputs, graph.outcome, *graph.channels):
            use = "Used", _USED.get(role, "Holding it still keeps other causes apart from spend.")
        else:
            use = "Left out", _LEFT_OUT.get(role, "The estimate does not need it, given the other columns.")
        yield words.name(node), *use
    if settings.date:
        yield (
            settings.date,
            "Used",
            "It gives carry-over, the trend and, if there is enough history, seasons and events.",
        )
    if settings.group:
        yield settings.group, "Used", "Each group has its own size, baseline and carry-over."


_USED = {
    "channel": "A channel.",
    "outcome": "The outcome.",
    "confounder": "It drives both spend and the outcome. Without it, spend would take its credit.",
    "precision": "It moves the outcome, so allowing for it narrows the intervals.",
}
_LEFT_OUT = {
    "mediator": "Spend acts through it. Holding it still would hide that part of the effect.",
    "instrument": "It moves only spend. Holding it still would throw away useful variation.",
    "collider": "It is an effect of both sides. Holding it still would invent a link between them.",
    "consequence": "It follows from spend or the outcome, and would take their credit.",
    "bystander": "It has no bearing on the effect of spend.",
}
