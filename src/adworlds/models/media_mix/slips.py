"""Spend that was typed ten or a hundred times too large, told from a true burst by whether the outcome answered."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.data.experiments import Experiment

# Up to this many periods of a channel are suspect, if each spent this many times as much as any of the rest.
MOST_SLIPS, LEAST_GAP = 3, 1.8
# With fewer periods of spend, nothing says what is usual.
LEAST_PERIODS = 12
# At this gap a slip and a true burst are equally likely beforehand, and the odds go as this power of the gap.
EVEN_GAP, ODDS_POWER = 3.0, 3.0


def mended(data: Dataset, criterion: Callable[[Dataset], float]) -> tuple[Dataset, list[str]]:
    """The dataset with each likely slip put right, and a note on each suspect. `criterion` is a fit's BIC."""
    notes, best, tests, data = [], None, data.experiments, replace(data, experiments=())
    for channel in data.channels:
        if suspect := _suspect(data, channel, [each for each in tests if each.channel == channel]):
            spend, gap = suspect
            other, typed = replace(data, table=data.table.assign(**{channel: spend})), data.values(channel)
            best, new = criterion(data) if best is None else best, criterion(other)
            row = np.argmax(typed - spend)
            time = data.times[data.periods[row]]
            where = f"on {time:%Y-%m-%d}" if data.settings.date else f"in row {time}"
            said = f"{channel} is {typed[row]:,.10g} {where}, {gap:.1f} times its most in any usual {data.period}"
            if new - 2 * ODDS_POWER * np.log(gap / EVEN_GAP) < best:
                data, best = other, new
                notes.append(
                    f"{said}. That looks like a slip, so it is read as {spend[row]:,.10g}; please check it"
                )
            else:
                notes.append(
                    f"{said}. It is kept, since the outcome does not show it to be a slip; please check it"
                )
    return replace(data, experiments=tests), notes


def _suspect(data: Dataset, channel: str, tests: list[Experiment]) -> tuple[Array, float] | None:
    """The channel's spend with its suspect periods divided by powers of ten, and how far they stood above the rest."""
    spend = data.values(channel)
    usual = pd.Series(np.where(spend > 0, spend, np.nan)).groupby(data.groups).transform("median").to_numpy()
    is_meant = np.isin(data.periods, [period for each in tests if each.in_table for period in each.moved])
    relative = np.nan_to_num(spend / usual) * ~is_meant
    peaks = np.sort(pd.Series(relative).groupby(data.periods).max().to_numpy())[::-1]
    if np.count_nonzero(peaks > 0) < LEAST_PERIODS:
        return None
    gaps = peaks[:MOST_SLIPS] / peaks[1 : MOST_SLIPS + 1]
    if not (gaps >= LEAST_GAP).any():
        return None
    rest = peaks[np.flatnonzero(gaps >= LEAST_GAP)[-1] + 1]
    powers = np.maximum(np.log10(np.maximum(relative, 1)).round(), 1)
    return np.where(relative >= LEAST_GAP * rest, spend / 10**powers, spend), peaks[0] / rest
