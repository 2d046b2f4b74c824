"""Each estimand is Δ outcome / Δ spend between two plans that move one channel within a window.

The outcome is followed until the carry-over dies out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy.special import stdtrit

from adworlds.arrays import Array
from adworlds.response.plans import WHOLE_TABLE, HasErrors, Plans, Response, Window

# The marginal return is that from this share less spend to this share more.
NUDGE = 0.05
# The ATE's step, as a share of mean spend, where none is given.
DEFAULT_STEP = 0.1
# From and to, each as (multiple of today's spend, steps added).
ESTIMANDS = {
    "ate": ((1.0, 0), (1.0, 1)),
    "marginal_roi": ((1 - NUDGE, 0), (1 + NUDGE, 0)),
    "roi": ((0.0, 0), (1.0, 0)),
}
LEVEL = 0.95


@dataclass(frozen=True)
class Contrast:
    """One estimand of one channel. Only the ATE has a step."""

    channel: str
    estimand: str
    step: float | None = None


@dataclass(frozen=True)
class Effects:
    """Outcome per unit spent, one entry a contrast, with its standard error and 95% interval.

    `outside` is the share of rows that either plan pushes outside the spend that was seen.
    """

    estimate: Array
    se: Array
    low: Array
    high: Array
    outside: Array


def contrasts(steps: Mapping[str, float], estimands: Sequence[str] = tuple(ESTIMANDS)) -> list[Contrast]:
    """The estimands of each channel, given its step."""
    return [
        Contrast(channel, estimand, step if estimand == "ate" else None)
        for channel, step in steps.items()
        for estimand in estimands
    ]


def plan_pairs(channels: Sequence[str], wanted: Sequence[Contrast], window: Window = WHOLE_TABLE) -> Plans:
    """Each contrast's "from" plan, followed by its "to" plan."""
    scale, shift = np.ones((2 * len(wanted), len(channels))), np.zeros((2 * len(wanted), len(channels)))
    for row, (contrast, end) in enumerate(product(wanted, (0, 1))):
        place, (multiple, steps) = (row, channels.index(contrast.channel)), ESTIMANDS[contrast.estimand][end]
        scale[place], shift[place] = multiple, steps * (contrast.step or 0)
    return Plans(scale, shift, window)


def change(values: Array) -> Array:
    """The second of each pair less the first, along a first axis that follows `plan_pairs`."""
    return values[1::2] - values[::2]


def effects(response: Response, wanted: Sequence[Contrast], window: Window = WHOLE_TABLE) -> Effects:
    """What a response says of each contrast. NaN where the two plans spend the same."""
    pairs = plan_pairs(response.channels, wanted, window)
    spent = change(pairs.extra(response.spend)).sum(axis=1)
    spent[spent == 0] = np.nan
    estimate = change(response.outcomes(pairs)).mean(axis=1) / spent
    se = reach = np.full(len(wanted), np.nan)
    if isinstance(response, HasErrors):
        errors = response.errors(pairs)
        se = np.linalg.norm(change(errors.loadings), axis=1) / np.abs(spent)
        reach = se * critical_t(errors.dof)
    return Effects(estimate, se, estimate - reach, estimate + reach, share_outside(response.spend, pairs))


def critical_t(dof: Any) -> Any:
    """How many standard errors an interval reaches on each side."""
    return stdtrit(dof, (1 + LEVEL) / 2)


def share_outside(spend: Array, pairs: Plans, ends: tuple[Array, Array] | None = None) -> Array:
    """The share of the window's rows that either plan of each pair takes outside the spend that was seen.

    `ends` are the least and the most that was seen, for each row and channel, where those are not of `spend` itself.
    """
    beyond = np.zeros((len(pairs) // 2, len(spend)), bool)
    lows, highs = ends or (spend.min(axis=0), spend.max(axis=0))
    for seen, low, high, scale, shift in zip(
        spend.T, lows.T, highs.T, pairs.scale.T, pairs.shift.T, strict=True
    ):
        for plan in np.flatnonzero((scale != 1) | (shift != 0)):
            planned = scale[plan] * seen + shift[plan]
            beyond[plan // 2] |= (planned < low) | (planned > high)
    if pairs.window and pairs.window.rows is not None:
        beyond = beyond[:, pairs.window.inside(len(spend)) > 0]
    return np.array([np.count_nonzero(rows) for rows in beyond]) / max(beyond.shape[1], 1)
