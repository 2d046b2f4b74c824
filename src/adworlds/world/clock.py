"""The periods of a simulation, their dates, and the groups that go through them."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from adworlds.arrays import Array, Flags

Frequency = Literal["daily", "weekly", "monthly"]
_DAY, _MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")
_DAYS = {"daily": 1, "weekly": 7}


@dataclass(frozen=True)
class Clock:
    """`warmup` periods that are dropped, then `periods` rows from t = 0, then a `tail` for carry-over to die out in.

    In a panel, each replicate has one series for each of `groups`. The nodes in `shared` draw one noise for them all.
    """

    periods: int
    warmup: int
    start: datetime.date | None
    frequency: Frequency
    tail: int = 0
    groups: tuple[str, ...] = ()
    shared: frozenset[str] = frozenset()

    @property
    def series(self) -> int:
        """In one replicate."""
        return len(self.groups) or 1

    @property
    def table_rows(self) -> int:
        return self.series * self.periods

    @property
    def length(self) -> int:
        return self.warmup + self.periods + self.tail

    @property
    def rows(self) -> slice:
        return slice(self.warmup, self.warmup + self.periods)

    @property
    def times(self) -> Array:
        return np.arange(-self.warmup, self.periods + self.tail, dtype=float)

    def dates(self, first: int, stop: int) -> Any:
        """The dates of t = first, ..., stop − 1. A monthly start on the 31st means each month's last day."""
        assert self.start
        if self.frequency in _DAYS:
            step = np.timedelta64(_DAYS[self.frequency] * 86_400, "s")
            start = np.datetime64(self.start, "s")
            return np.arange(start + first * step, start + stop * step, step)
        months = np.datetime64(self.start, "M") + np.arange(first, stop + 1) * _MONTH
        firsts = months.astype("datetime64[D]")
        return np.minimum(firsts[:-1] + (self.start.day - 1) * _DAY, firsts[1:] - _DAY).astype(
            "datetime64[s]"
        )

    @property
    def _edges(self) -> Any:
        """The first day of each period, and the day after the last. A monthly period is a calendar month."""
        dates = self.dates(-self.warmup, self.periods + self.tail + 1)
        return (dates if self.frequency in _DAYS else dates.astype("datetime64[M]")).astype("datetime64[D]")

    @property
    def days(self) -> Any:
        """Every day of every period, warm-up and tail included."""
        first, stop = self._edges[[0, -1]]
        return np.arange(first, stop, _DAY)

    def share(self, chosen: Flags) -> Array:
        """The share of each period's days that are chosen, given a flag for each of `days`."""
        edges = self._edges.astype(int)
        return np.add.reduceat(chosen.astype(float), edges[:-1] - edges[0]) / np.diff(edges)

    def in_months(self, wanted: Sequence[float]) -> Array:
        """1 in each period, warm-up and tail included, whose date falls in one of these months."""
        first, last = (self.dates(t, t + 1)[0] for t in (-self.warmup, self.periods + self.tail - 1))
        months = np.arange(first.astype("datetime64[M]"), last.astype("datetime64[M]") + _MONTH, _MONTH)
        flags = np.isin(months.astype(int) % 12 + 1, wanted).astype(float)
        if self.frequency not in _DAYS:
            return flags
        # Counting the periods in each month is far quicker than finding the month of each period.
        days = (months[1:].astype("datetime64[D]") - first.astype("datetime64[D]")).astype(int)
        starts = -(-days // _DAYS[self.frequency])
        return np.repeat(flags, np.diff(starts, prepend=0, append=self.length))
