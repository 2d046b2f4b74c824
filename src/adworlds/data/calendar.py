"""Trend and seasonality, as columns made from the dates."""

from functools import partial

import numpy as np

from adworlds.arrays import Array
from adworlds.data.columns import Column

YEAR = 365.25
# A season cannot be told from a trend until a good part of it has come round again.
CYCLES_NEEDED = 1.5
# But its slowest wave must be allowed for sooner, or spend that follows it would take its credit.
CYCLES_FOR_ONE_WAVE = 0.75
ROWS_A_WAVE = 12
MOST_BENDS = 40
YEARLY_HARMONICS = ((1,), (2, 3), (4, 5, 6, 7, 8))
WEEKLY_HARMONICS = ((1, 2, 3),)


def date_columns(node: str, days: Array) -> list[Column]:
    """A straight trend, its bends, and the seasons that these dates can show."""
    days = np.unique(days)
    if len(days) < ROWS_A_WAVE:
        return []
    first, span = days[0], days[-1] - days[0]
    bends = range(1, 1 + min(len(days) // ROWS_A_WAVE, max(8, round(2 * span / YEAR)), MOST_BENDS))
    return [
        Column(f"{node} (trend)", node, term=partial(_line, first=first, span=span)),
        *(
            Column(f"{node} (bend {k})", node, term=partial(_bend, first=first, span=span, k=k))
            for k in bends
        ),
        *(column for block in season_blocks(node, days) for column in block),
    ]


def season_blocks(node: str, days: Array) -> list[list[Column]]:
    """The yearly and weekly waves that these distinct days can show, in blocks of about one speed."""
    span, step = days[-1] - days[0], np.median(np.diff(days))
    blocks = [
        [
            Column(f"{node} ({name} {wave.__name__} {k})", node, term=partial(_wave, wave, period / k))
            for k in harmonics
            if period / k > 2 * step
            for wave in (np.cos, np.sin)
        ]
        for name, period, groups in (("year", YEAR, YEARLY_HARMONICS), ("week", 7, WEEKLY_HARMONICS))
        for harmonics in groups
        if span >= (CYCLES_FOR_ONE_WAVE if harmonics == (1,) else CYCLES_NEEDED) * period
    ]
    return [block for block in blocks if block]


def _line(days: Array, first: float, span: float) -> Array:
    return 2 * (days - first) / span - 1


def _bend(days: Array, first: float, span: float, k: int) -> Array:
    return np.cos(np.pi * k * (days - first) / span)


def _wave(wave: np.ufunc, period: float, days: Array) -> Array:
    return wave(2 * np.pi * days / period)
