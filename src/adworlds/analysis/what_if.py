"""A user's own plans, such as "TV=+20%, Radio=-500"."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from adworlds.data.dataset import Dataset
from adworlds.errors import InputError, unknown, within
from adworlds.response.plans import Plans
from adworlds.workflow.spending import Today

# The name runs up to the first `=` that a whole amount follows, so it may itself hold commas and `=`.
_CHANGE = re.compile(r"(.+?)=\s*([+-]?)\s*(\d+\.?\d*|\.\d+)\s*(%?)\s*(?:[,;](?!\d{3}\b)|$)")
_FORMS = "write TV=+20% or TV=-500 for a change, or TV=12000 for the spend a period, with no thousands marks"


def parse_plan(text: str, today: Today) -> dict[str, float]:
    """The spend a period of each channel that the plan names: NaN for a percentage of nothing."""
    data = today.data
    with within(f"what-if {text!r}"):
        typed, plan = text.replace("−", "-").strip(), {}
        changes = list(_CHANGE.finditer(typed))
        if not changes or changes[-1].end() < len(typed):
            raise InputError(_FORMS)
        for name, sign, amount, percent in (each.groups() for each in changes):
            channel = _channel(name.strip(), data)
            if percent and not sign:
                raise InputError(f"{amount}% needs a sign; {_FORMS}")
            if channel in plan:
                raise InputError(f"{channel!r} is named twice")
            now = today.spend[data.channels.index(channel)]
            change = float(sign + amount) * ((now or np.nan) / 100 if percent else 1)
            plan[channel] = bool(sign) * now + change
            if plan[channel] < 0:
                raise InputError(f"that takes {channel!r} below zero; it spends {now:,.8g} today")
    return plan


def why_unpriced(planned: Mapping[str, float], today: Today, held: Collection[str]) -> str:
    """Blank if the plan can be priced."""
    for channel, now in zip(today.data.channels, today.spend, strict=True):
        if channel in planned and channel in held:
            return "it moves a channel with no estimate"
        if not now and planned.get(channel) and today.data.groups.any():
            return f"{channel} spends nothing today, so it has no split among the groups; try --today all"
        if np.isnan(planned.get(channel, 0)):
            return f"{channel} spends nothing today; give an amount, as in {channel}=1000"
    return ""


def plan_of(planned: Mapping[str, float], today: Today) -> Plans:
    """Today's pattern is scaled. A channel that spends nothing today has none, and spends steadily."""
    now, data = today.spend, today.data
    spend = np.array([[planned.get(channel, each) for channel, each in zip(data.channels, now, strict=True)]])
    scale = np.divide(spend, now, out=np.ones_like(spend), where=now > 0)
    return Plans(scale, np.where(now > 0, 0, spend / data.rows_a_period))


def _channel(name: str, data: Dataset) -> str:
    """By its column's name, or else by its name or label in any case."""
    channels = data.graph.channels
    for channel in sorted(channels, key=lambda each: each != name):
        if name.casefold() in (channel.casefold(), data.settings.labels[channel].casefold()):
            return channel
    raise InputError(_FORMS) if "=" in name else unknown("channel", name, channels)
