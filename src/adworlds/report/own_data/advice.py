"""What to do and how sure that is, in plain words, with names and amounts as the report says them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from adworlds.analysis.findings import Findings
from adworlds.data.dataset import Dataset
from adworlds.graph.causal import roles
from adworlds.report import names

PLANS = {
    "fixed": "Recommended, total fixed",
    "free": "Recommended, total free",
    "shap_importance": "XGBoost, by SHAP importance",
    "shap_slope": "XGBoost, by SHAP slope",
}


# A move of less than this share of total spend is not worth a sentence.
LEAST_MOVE = 0.001
MUCH_OUTSIDE = 0.25
_SURENESS = (
    (0.975, "Very likely better than today's budget"),
    (0.8, "Probably better than today's budget, but the data cannot rule out a loss"),
    (0.2, "The data cannot tell whether this is better than today's budget"),
    (0.025, "Probably worse than today's budget, but the data cannot rule out a gain"),
    (0, "Very likely worse than today's budget"),
)


@dataclass(frozen=True)
class Words:
    data: Dataset

    def name(self, node: str) -> str:
        return self.data.settings.labels[node]

    def listing(self, nodes: list[str]) -> str:
        return names.listing([self.name(node) for node in nodes])

    def plan(self, plan: str) -> str:
        return PLANS.get(plan, f"Your plan: {plan}")

    @property
    def outcome(self) -> str:
        return self.name(self.data.graph.outcome)

    @property
    def each(self) -> str:
        return f"a {self.data.period}"

    @property
    def one(self) -> str:
        """One unit of money."""
        return self.money(1, "1") if self.data.settings.currency else "unit"

    @property
    def returns(self) -> str:
        """The unit of a return on spend."""
        return f"{self.outcome} per {self.one} spent"

    def money(self, value: float, digits: str = "") -> str:
        digits = digits or names.number(abs(value))
        return names.money(self.data.settings, value, digits) if pd.notna(value) else "–"

    def rough(self, value: float, is_money: bool = False) -> str:
        """An estimate, to three digits."""
        rounded = float(f"{abs(value):.3g}")
        digits = f"{rounded:,.0f}" if rounded >= 10 else names.number(rounded)
        if 0 < rounded < 0.01:
            digits = np.format_float_positional(rounded)
        return self.money(value, digits) if is_money else "−" * bool(value < 0) + digits

    def span(self, low: float, high: float, is_money: bool = False) -> str:
        return f"{self.rough(low, is_money)} to {self.rough(high, is_money)}"

    def change(self, current: float, planned: float) -> str:
        share = round(100 * (planned / current - 1)) if current else 0
        return f"{share:+}%".replace("-", "−") if share else "0%"


def answers(found: Findings) -> list[str]:
    """A paragraph for each budget and each of the user's plans."""
    words, channels = Words(found.data), found.data.graph.channels
    if len(found.held) == len(channels):
        return ["Keep today's budget: this table and graph give no estimate for any channel."]
    can_share = len(channels) - len(found.held) > 1 or _gain(found, "fixed").extra_spend
    said = [_fixed(found, words)] if can_share else []
    if not found.data.settings.margin:
        said.append(_break_even(found, words))
    elif moves := _moves(found, words, "free"):
        said.append(f"If the total may change, {moves}. {_worth(found, words, 'free')}")
    else:
        said.append(
            "If the total may change, still keep today's spend: no change is clearly more profitable."
        )
    said += [f"Your plan is {each}. {_worth(found, words, each)}" for each in found.what_ifs]
    if found.held:
        said.append(f"There is no estimate for {words.listing([*found.held])}, so leave that spend as it is.")
    return said


def _gain(found: Findings, plan: str) -> Any:
    return found.gains.set_index("plan").loc[plan]


def _fixed(found: Findings, words: Words) -> str:
    total = words.money(found.plans.loc[found.plans["plan"] == "fixed", "planned"].sum())
    if not (moves := _moves(found, words, "fixed")):
        return f"Keep today's split of {total} {words.each}: no other within the bounds is clearly better."
    which = "a total" if _gain(found, "fixed").extra_spend else "the same total"
    return f"With {which} of {total} {words.each}, {moves}. {_worth(found, words, 'fixed')}"


def _moves(found: Findings, words: Words, plan: str) -> str:
    rows = found.plans[found.plans["plan"] == plan]
    moves = (rows["planned"] - rows["current"]).set_axis(rows["channel"])
    moves = moves[moves.abs() > LEAST_MOVE * rows["current"].sum()].sort_values(key=abs, ascending=False)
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
    yearly = f", or {words.rough(abs(gain) * year, in_profit)} a year" if year else ""
    said = (
        f"Expect {'profit' if in_profit else words.outcome} to {'rise' if gain >= 0 else 'fall'} by about "
        f"{words.rough(abs(gain), in_profit)} {words.each}{yearly}; the plausible range of the change is "
        f"{words.span(low, high, in_profit)} {words.each}."
    )
    if in_profit or not row.extra_spend:
        said += f" {next(text for least, text in _SURENESS if row.chance >= least)}."
    else:
        side = "more" if row.extra_spend > 0 else "less"
        said += f" It costs {words.rough(abs(row.extra_spend), True)} {words.each} {side}."
    if row.outside > MUCH_OUTSIDE:
        said += " It goes well beyond the spend that was seen, so move in steps."
    return said


def _break_even(found: Findings, words: Words) -> str:
    rows = found.estimated("marginal_roi")
    parts = [
        f"{words.money(row.break_even_margin)} for {words.name(row.channel)}"
        for row in rows.itertuples()
        if row.low > 0
    ]
    said = "Whether to spend more in all depends on your margin, which was not given."
    if parts:
        said += f" More spend pays if each unit of {words.outcome} earns you over {names.listing(parts)}."
    if unclear := rows.loc[rows["low"] <= 0, "channel"].tolist():
        said += f" The data do not show that more on {words.listing(unclear)} pays at any margin."
    return said


def column_uses(found: Findings) -> Iterator[tuple[str, str, str]]:
    """Each column's name, whether the model uses it, and why."""
    words, graph, settings = Words(found.data), found.data.graph, found.data.settings
    for node, role in roles(graph).items():
        if node in graph.hidden:
            use = "Not measured", "The graph says that the table lacks it."
        elif node in found.held:
            use = "No estimate", f"A channel, but {found.held[node].reason}."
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
            "It gives carry-over, the trend and, if there is enough history, seasons.",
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


def why_trees_differ(found: Findings) -> Iterator[str]:
    """The reasons that apply to this table."""
    listing, graph, role = Words(found.data).listing, found.data.graph, roles(found.data.graph)
    yield (
        "A SHAP bar shows how much a column's ups and downs move the prediction. A large or erratic channel "
        "gets a long bar even if its next unit of spend earns little, and so does one that does harm."
    )
    if through := [node for node in graph.observed if node in graph.mediators]:
        yield f"XGBoost holds {listing(through)} still, and so misses what spend does by that route."
    if after := [node for node in graph.observed if role[node] in ("collider", "consequence")]:
        yield f"It predicts from {listing(after)}, which the graph shows to be an effect, not a cause."
    if shared := [node for node in graph.observed if role[node] == "confounder"]:
        yield f"Spend moves with {listing(shared)}, and trees share credit among columns that move together."
    if found.data.settings.date:
        yield f"It sees one {found.data.period} at a time, with no carry-over, trend or season."
