"""How a plan moves carried-over spend, within its window and after it; and a sum of curves of such spend."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from adworlds import transforms
from adworlds.arrays import Array, Indices
from adworlds.response.plans import Plans, Window


@dataclass(frozen=True, eq=False)
class Split:
    """Under a plan, a column is rest + scale × moved + shift × unit. Each is columns × rows.

    The table's rows come first. Then each series goes on until its carry-over dies out: `origin` gives the
    table's row that each row counts in, which for those later ones is the last of their series.
    """

    rest: Array
    moved: Array
    unit: Array
    origin: Indices
    table_rows: int

    @property
    def has_tail(self) -> bool:
        return len(self.origin) > self.table_rows

    @cached_property
    def rising(self) -> Split:
        """The same values, for sums alone: each column in order, since a curve is read quickest from left to right."""
        order = np.argsort(self.rest + self.moved, axis=1)
        rest, moved, unit = (
            np.take_along_axis(each, order, axis=1) for each in (self.rest, self.moved, self.unit)
        )
        return replace(self, rest=rest, moved=moved, unit=unit)

    def under(self, column: int, scale: Array, shift: Array | None) -> Array:
        """moves × rows, for a scale and a shift of moves × 1."""
        planned = scale * self.moved[column] + self.rest[column]
        return planned if shift is None else planned + shift * self.unit[column]

    def folded(self, outcomes: Array, today: Array) -> Array:
        """Outcomes (plans × rows) on the table's rows alone, with each later change from `today` added in."""
        table, later = slice(self.table_rows), slice(self.table_rows, None)
        if self.has_tail:
            ends, firsts = np.unique(self.origin[later], return_index=True)
            outcomes[:, ends] += np.add.reduceat(outcomes[:, later] - today[later], firsts, axis=1)
        return outcomes[:, table]


@dataclass(frozen=True, eq=False)
class CarryOver:
    """`values` (rows × columns) are linear in `spend`: one more unit adds weights[j][k] to column j, k periods
    later, within each of `series`.

    After the table, spend goes on at its series' mean, unless the window says otherwise.
    """

    values: Array
    spend: Array
    weights: Sequence[Sequence[float] | Array]
    series: Sequence[slice]
    _splits: dict[Window | None, Split] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, spend: Array, weights: Sequence[Array], series: Sequence[slice]) -> CarryOver:
        """Spend before each series was at its mean, too."""
        values = [
            transforms.weighted_history(x, each, series) for x, each in zip(spend.T, weights, strict=True)
        ]
        return cls(np.column_stack(values), spend, weights, series)

    def split(self, window: Window | None) -> Split:
        if window not in self._splits:
            self._splits[window] = self._split(window)
        return self._splits[window]

    def _split(self, window: Window | None) -> Split:
        count, totals = len(self.values), np.round([np.sum(each) for each in self.weights], 6)
        if window is None:
            moved = np.ascontiguousarray(self.values.T)
            rest, unit = (np.broadcast_to(each[:, None], moved.shape) for each in (0 * totals, totals))
            return Split(rest, moved, unit, np.arange(count), count)
        means = np.array([self.spend[rows].mean(axis=0) for rows in self.series])
        levels, ahead = (
            (window.onward.levels(self.spend), window.onward.periods) if window.onward else (means, 0)
        )
        tail, inside = ahead + max(map(transforms.fading, self.weights), default=0), window.inside(count)
        origin = np.append(np.arange(count), np.repeat([rows.stop - 1 for rows in self.series], tail))
        earlier = window.onward and window.onward.earlier
        scaled = np.where(earlier(self.spend), 0, self.spend) if earlier else self.spend
        today, moved, unit = np.zeros((3, len(totals), len(origin)))
        for place, rows in enumerate(self.series):
            longer = np.r_[rows, count + place * tail : count + (place + 1) * tail]
            pulse = np.append(inside[rows], np.arange(tail) < ahead).astype(float)
            for column, weights in enumerate(self.weights):
                level = means[place, column]
                spend = np.append(self.spend[rows, column], np.full(tail, levels[place, column]))
                today[column, longer] = level * totals[column] + transforms.filtered(spend - level, weights)
                spend[: rows.stop - rows.start] = scaled[rows, column]
                moved[column, longer] = transforms.filtered(spend * pulse, weights)
                unit[column, longer] = transforms.filtered(pulse, weights)
        today[:, :count] = self.values.T
        rest = today - moved
        # Where all that is carried was spent in the window, a curve with a steep start would magnify the rounding.
        rest[np.abs(rest) < 1e-8 * np.abs(self.spend).mean(axis=0)[:, None]] = 0
        return Split(rest, moved, unit, origin, count)


@dataclass(frozen=True, eq=False)
class Additive:
    """outcome = Σ over channels of size × curve(carried spend / its size).

    `sizes` has those of each row's outcome and then of its spend on each channel. By default all are 1.
    """

    channels: tuple[str, ...]
    carry_over: CarryOver
    curves: Sequence[Callable[[Array], Array]]
    sizes: Array | None = None
    _todays: dict[Split, Array] = field(default_factory=dict, init=False)

    @property
    def spend(self) -> Array:
        return self.carry_over.spend

    def outcomes(self, plans: Plans) -> Array:
        split = self.carry_over.split(plans.window)
        total = np.zeros((len(plans), len(split.origin)))
        for values, of_plan in self._terms(plans, split):
            total += values[of_plan]
        return split.folded(total, self._today(split))

    def means(self, plans: Plans) -> Array:
        split = self.carry_over.split(plans.window)
        total = np.full(len(plans), -self._today(split)[split.table_rows :].sum())
        for values, of_plan in self._terms(plans, split.rising if self.sizes is None else split):
            total += values.sum(axis=1)[of_plan]
        return total / split.table_rows

    def _today(self, split: Split) -> Array:
        if split not in self._todays:
            terms = self._terms(Plans.scaling(np.ones(len(self.curves))), split)
            self._todays[split] = sum((values[0] for values, _ in terms), np.zeros(len(split.origin)))
        return self._todays[split]

    def _terms(self, plans: Plans, split: Split) -> Iterator[tuple[Array, Indices]]:
        """For each channel: its curve on each row under its distinct moves, and which one each plan makes."""
        size = None if self.sizes is None else self.sizes[split.origin]
        for channel, (scale, shift, of_plan) in enumerate(plans.distinct()):
            curve = self.curves[channel]
            carried = split.under(channel, scale, shift)
            yield (
                curve(carried) if size is None else size[:, 0] * curve(carried / size[:, channel + 1]),
                of_plan,
            )
