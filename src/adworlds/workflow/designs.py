"""The tests that are worth weighing: how large and long, in which groups, and how noisy their reading would be."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adworlds.arrays import Array, Indices
from adworlds.data.calendar import YEAR
from adworlds.data.dataset import Dataset
from adworlds.response.plans import Plans, Response

# Each as a share of today's spend; and in weeks, or in periods if there are no dates.
CHANGES, WEEKS = (-1.0, -0.5, 0.5, 1.0), (2, 4, 8, 13)
# The SD of the gap between treatment and control in one period, as a share of the mean outcome a period.
DEFAULT_NOISE = 0.02
# A panel's own noise is used if it has this many groups.
LEAST_GROUPS = 4
# Measuring goes on until this share of the carry-over has come in.
COME_IN = 0.9


def year_of(data: Dataset) -> float:
    """In periods. Without dates, they are taken to be weeks."""
    return data.periods_a_year or YEAR / 7


def lengths(data: Dataset) -> list[int]:
    return sorted({max(1, round(weeks * 7 / YEAR * year_of(data))) for weeks in WEEKS})


def cool_down(data: Dataset, weights: Array) -> int:
    """For a carry-over with these weights; at most a quarter."""
    return min(int(np.searchsorted(np.cumsum(weights) / np.sum(weights), COME_IN)), int(year_of(data) / 4))


@dataclass(frozen=True)
class Market:
    """Where a test is run: in `groups`, or else everywhere. `shares` is their part of each channel's spend.

    `sd` is the noise of one period's reading. With `gaps` (periods × groups), a panel's own noise is used instead.
    """

    source: str
    shares: Array
    sd: float = 0.0
    groups: tuple[int, ...] = ()
    gaps: Array | None = None

    def se(self, periods: int) -> float:
        """That of a total over so many periods.

        In a panel it is by placebo: the SD of such a total, less the one before it, at all times in the table.
        """
        if self.gaps is None:
            return self.sd * np.sqrt(periods)
        span = min(periods, len(self.gaps) // 3)
        totals = pd.DataFrame(self.gaps).rolling(span).sum().diff(span)
        return float(np.sqrt((totals**2).mean().sum() * periods / span))


def market_of(data: Dataset, fit: Response, levels: Array, noise: float | None) -> Market:
    """By the `noise` that was given, else by the panel, else by the earlier tests, else by the default.

    `levels` is today's spend, as series × channels. In a panel, every second group by size is treated.
    """
    groups, shares = np.zeros(0, np.intp), np.ones(len(data.channels))
    sizes = np.bincount(data.groups, np.abs(data.y)).astype(float)
    of_series = data.groups[[rows.start for rows in data.series]]
    if len(running := np.unique(of_series[levels.any(axis=1)])) >= LEAST_GROUPS:
        groups = np.sort(running[np.argsort(-sizes[running], kind="stable")][1::2])
        shares = levels[np.isin(of_series, groups)].sum(axis=0) / np.maximum(levels.sum(axis=0), 1e-300)
    treated, outcome = tuple(groups.tolist()), sizes.sum() / len(data.times)
    if noise is not None:
        return Market("given", shares, noise * outcome, treated)
    if treated:
        return Market("panel", shares, groups=treated, gaps=_gaps(data, fit, sizes, running, groups))
    if data.experiments:
        sds = [each.se / np.sqrt(each.measured_until - each.start + 1) for each in data.experiments]
        return Market("earlier tests", shares, float(np.median([np.median(each) for each in sds])))
    return Market("default", shares, DEFAULT_NOISE * outcome)


def _gaps(data: Dataset, fit: Response, sizes: Array, running: Indices, treated: Indices) -> Array:
    """Each group's part in the noise of the treated groups' outcome, less the others' scaled to their size.

    That is what the channels leave of its outcome, less its share of what they leave of all groups'.
    """
    today, without = fit.outcomes(Plans.scaling(np.outer([1, 0], np.ones(len(data.channels)))))
    left = np.full((len(data.times), len(sizes)), np.nan)
    left[data.periods, data.groups] = data.within_groups(data.y - today + without)
    left, size = left[:, running], (sizes / np.bincount(data.groups))[running]
    common = np.nansum(left, axis=1) / np.maximum(np.isfinite(left) @ size, 1e-300)
    is_treated = np.isin(running, treated)
    weights = np.where(is_treated, 1, size[is_treated].sum() / size[~is_treated].sum())
    # The common part was estimated from the same groups, which takes one degree of freedom.
    return (left - np.outer(common, size)) * weights * np.sqrt(len(running) / (len(running) - 1))
