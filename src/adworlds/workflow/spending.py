"""What "today's spend" is: that of the last periods, with a channel that began or stopped counted as it now runs."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import overload

import numpy as np

from adworlds.arrays import Array, Flags, Indices
from adworlds.data.calendar import YEAR
from adworlds.data.dataset import Dataset
from adworlds.errors import InputError
from adworlds.response.plans import (
    WHOLE_TABLE,
    Errors,
    HasErrors,
    Onward,
    Plans,
    Response,
    Uncertain,
    Window,
    mean_outcomes,
)

# A period with under this share of a channel's usual spend is a gap: such amounts are late invoices and rounding.
TRICKLE = 0.01
# A gap is a break only if it is over this many times as long as any other, and lasts this many days and periods.
LONGER, LEAST_DAYS, LEAST_PERIODS = 2, 21, 2
# A horizon may be this many times as long as the table.
FURTHEST = 5


def running_since(spend: Array, least: int) -> int:
    """The period from which a channel has run as it now does: its launch or restart, or past the end if it stopped.

    Gaps like those between a flighted or seasonal channel's earlier bursts are part of how it runs.
    """
    if not (spend > 0).any():
        return len(spend)
    active = np.flatnonzero(spend > TRICKLE * np.median(spend[spend > 0]))
    gaps, trailing = np.diff(active) - 1, len(spend) - 1 - active[-1]
    shortest_break = max(least, LONGER * gaps.max(initial=0) + 1)
    if trailing >= shortest_break:
        return len(spend)
    if np.count_nonzero(gaps) == 1 and least <= gaps.max() < len(active) / LONGER:
        return int(active[gaps.argmax() + 1])
    return int(active[0]) if active[0] >= shortest_break else 0


def _untested(data: Dataset, stop: int) -> Indices:
    """The periods before `stop`, without those in which the table holds a test, unless that is most of them."""
    tested = [period for each in data.experiments if each.in_table for period in each.moved]
    usual = np.setdiff1d(np.arange(stop), tested)
    return usual if 2 * len(usual) >= len(data.times) else np.arange(stop)


@dataclass(frozen=True, eq=False)
class Today:
    """Today is the periods from `first` up to `stop`, but for those of a test. Unless it `follows_breaks`, each channel
    counts by its plain mean. With a `horizon`, plans are for a steady spend in that many periods after the table."""

    data: Dataset
    first: int
    stop: int
    follows_breaks: bool
    horizon: int | None = None

    @classmethod
    def of(cls, data: Dataset, horizon: int | None = None, last_is_odd: bool = False) -> Today:
        """By the setting `today`: by default the last year if there are dates, and else all rows."""
        count, year, asked = len(data.times), data.periods_a_year, data.settings.today
        if horizon is not None and horizon > FURTHEST * count:
            raise InputError(f"horizon: {horizon:,} is too far for a table of {count:,} {data.period}s")
        if asked == "all" or not (periods := asked or (year and max(round(year), 1))):
            return cls(data, 0, count, False, horizon)
        if asked and asked > count:
            raise InputError(f"today: the table has only {count:,} {data.period}s; give fewer, or all")
        stop = count - last_is_odd
        return cls(data, int(_untested(data, stop)[-periods:][0]), stop, True, horizon)

    @cached_property
    def periods(self) -> Indices:
        usual = self._usual if self.follows_breaks else np.arange(self.stop)
        return usual[usual >= self.first]

    def since(self, spend: Array) -> list[int]:
        """For each column of spend, the first of today's periods in which it counts; `stop` if it has stopped."""
        if not self.follows_breaks:
            return [self.first] * spend.shape[1]
        least = max(LEAST_PERIODS, ceil(LEAST_DAYS / YEAR * (self.data.periods_a_year or 0) - 1e-6))
        usual = np.append(self._usual, self.stop)
        totals = (np.bincount(self.data.periods, column).astype(float)[usual[:-1]] for column in spend.T)
        return [max(int(usual[running_since(each, least)]), self.first) for each in totals]

    @cached_property
    def _usual(self) -> Indices:
        return _untested(self.data, self.stop)

    def running(self, spend: Array) -> Indices:
        """For each column of spend, the number of today's periods in which it counts."""
        return len(self.periods) - np.searchsorted(self.periods, self.since(spend))

    def counted(self, spend: Array) -> Flags:
        """rows × columns: whether that spend is part of today's."""
        return (np.array(self.since(spend), int) <= self.data.periods[:, None]) & self.rows[:, None]

    def earlier(self, spend: Array) -> Flags:
        """rows × columns: whether that spend came before a channel that now runs last began."""
        since = np.array(self.since(spend), int)
        return (self.data.periods[:, None] < since) & (since < self.stop)

    def levels(self, spend: Array) -> Array:
        """series × columns: today's spend a period."""
        starts = [rows.start for rows in self.data.series]
        periods = np.maximum(self.running(spend), 1)
        return np.add.reduceat(spend * self.counted(spend), starts) / periods

    @cached_property
    def spend(self) -> Array:
        """Each channel's spend a period, summed over groups."""
        return np.maximum(self.levels(self.data.spend).sum(axis=0), 0)

    @cached_property
    def rows(self) -> Flags:
        return np.isin(self.data.periods, self.periods)

    @property
    def length(self) -> int:
        """How many periods a plan lasts."""
        return self.horizon or len(self.periods)

    @cached_property
    def window(self) -> Window:
        """Where a plan moves the model's spend."""
        if not (self.follows_breaks or self.horizon):
            return WHOLE_TABLE
        rows = self.rows & (not self.horizon)
        return Window(rows, Onward(self.levels, self.horizon or 0, len(self.data.series), self.earlier))

    @overload
    def response(self, response: Uncertain) -> Uncertain: ...
    @overload
    def response(self, response: Response) -> Response: ...
    def response(self, response: Response) -> Response:
        """The response, of a model whose channels add up, to plans that start from today's spend."""
        return (_WithErrors if isinstance(response, HasErrors) else FromToday)(self, response)


@dataclass(frozen=True, eq=False)
class FromToday:
    """A response with one row, which stands for a period of today's spend in the units of a mean over the table's rows.

    A plan's own window is ignored. Channels that have run for different times are moved by separate plans of the
    model, and each one's effect is divided by its own number of periods.
    """

    today: Today
    model: Response

    @property
    def channels(self) -> tuple[str, ...]:
        return self.model.channels

    @property
    def spend(self) -> Array:
        return self.today.spend[None] / self.today.data.rows_a_period

    def outcomes(self, plans: Plans) -> Array:
        parts, weights = self._parts(plans)
        return (weights @ mean_outcomes(self.model, parts).reshape(len(weights), -1))[:, None]

    def _parts(self, plans: Plans) -> tuple[Plans, Array]:
        """The model's plans, one batch after another, and the weight of each batch."""
        window, periods = self.today.window, self._periods
        scale = np.where(self.today.spend > 0, plans.scale, 0)
        # The window holds all of today's periods, of which a new channel counts only some.
        shift = plans.shift * periods / self.today.length
        lengths = np.unique(periods)
        batches = [
            Plans(np.where(periods == each, scale, 1), shift * (periods == each), window) for each in lengths
        ]
        return Plans.joined(batches), len(self.today.data.times) / lengths

    @cached_property
    def _periods(self) -> Array:
        """How many periods of each channel's spend a plan moves."""
        today = self.today
        return np.where(today.spend > 0, today.horizon or today.running(today.data.spend), today.length)


class _WithErrors(FromToday):
    model: Uncertain

    def errors(self, plans: Plans) -> Errors:
        parts, weights = self._parts(plans)
        errors = self.model.errors(parts)
        loadings = errors.loadings.reshape(len(weights), len(plans), -1)
        return Errors(np.tensordot(weights, loadings, 1), errors.dof)
