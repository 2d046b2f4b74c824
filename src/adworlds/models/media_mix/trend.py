"""The fitted baseline: its value on any dates, and the events, steps and odd rows in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import exprel

from adworlds.arrays import Array, Flags, Indices
from adworlds.models.media_mix.calendar import Calendar
from adworlds.models.media_mix.kalman import LEVEL, WHITE
from adworlds.models.media_mix.search import Shocks
from adworlds.models.media_mix.solver import Linearised


@dataclass(frozen=True, eq=False)
class Trend:
    """The fitted baseline, in the units of the posterior, on any dates. Beyond the table, the last slope goes on."""

    calendar: Calendar
    solution: Linearised

    @cached_property
    def _levels(self) -> list[tuple[Array, Array]]:
        each = zip(self.solution.baseline.noises, self.solution.scores, strict=True)
        return [noise.trend(score) for noise, (score, _) in each]

    def _level(self, part: int, series: Indices | int, places: Array) -> Array:
        levels, slopes = self._levels[part]
        last = levels.shape[1] - 1
        return levels[series, np.clip(places.round(), 0, last).astype(np.intp)] + slopes[series] * np.maximum(
            places - last, 0
        )

    def shared(self, dates: Array) -> Array:
        """What all groups share on these days since 1970."""
        timeline, baseline, calendar = self.calendar.timeline, self.solution.baseline, self.calendar
        assert timeline
        distinct, inverse = np.unique(dates, return_inverse=True)
        places = timeline.places(distinct)
        starts, ends = timeline.days(places), timeline.days(places + 1)
        waves, coefficients = calendar.waves(starts), self.solution.step[: self.solution.dated]
        seasons, national, events = np.split(
            coefficients, [waves.shape[1], len(coefficients) - len(baseline.events)]
        )
        value = waves @ seasons + self._level(0, 0, places)
        value += sum(
            size * each.column(starts, ends) for each, size in zip(baseline.events, events, strict=True)
        )
        inside = baseline.calendar[:, len(seasons) :][:, : len(national)] @ national
        return (value + np.interp(places, np.arange(len(inside)), inside, left=0, right=0))[inverse]

    def own(self, groups: Indices, places: Array) -> Array:
        """What each group has beyond that, in these periods."""
        return self._means[groups] + (self._level(1, groups, places) if self.calendar.layout.share else 0)

    @cached_property
    def _means(self) -> Array:
        """Each group's mean of what the rest leaves, in which odd rows do not count."""
        calendar, layout = self.calendar, self.calendar.layout
        left, weight = self.solution.left_by(self.solution.point), layout.learnt.astype(float)
        if calendar.timeline:
            left = left - self.shared(calendar.edges[layout.periods])
        if layout.share:
            left = left - self._level(1, layout.groups, layout.periods.astype(float))
        for noise in self.solution.baseline.noises:
            weight *= np.where(
                noise.shocks[layout.groups % len(noise.shocks), layout.periods, WHITE] > 0, 1e-9, 1
            )
        total, count = (np.bincount(layout.groups, each, layout.shape[0]) for each in (weight * left, weight))
        return np.where(count > 0, total / np.maximum(count, 1e-300), total.sum() / count.sum())

    def _months(self, column: Array) -> str:
        """Those that an event fills each year, if rows are months. They cannot show on which of its days it falls."""
        edges = self.calendar.edges
        if np.diff(edges).mean() < 29:
            return ""
        months = pd.to_datetime((edges[:-1] + 1).round(), unit="D").month_name()
        own = months[column >= column.max() / 2].unique()
        return " and ".join(own) if len(own) <= 2 and (column[months.isin(own)] > 0).all() else ""

    def found(self, unit: float, sizes: Array) -> pd.DataFrame:
        """The events, steps and odd rows, largest first, where 1 is `unit` times the size of a group."""
        solution, layout, data = self.solution, self.calendar.layout, self.calendar.data
        baseline, columns, rows = solution.baseline, solution.baseline.event_columns, []

        def add(kind: str, when: str, group: str, size: float, se: float, where: Flags) -> None:
            # Where parts multiply, a term's size in the outcome is that at the baseline of its own rows.
            scale = (
                unit
                * np.sum(sizes[layout.groups[where]] / solution.weights[where])
                / len({*layout.periods[where]})
            )
            if baseline.link and kind != "odd row":
                scale *= exprel(-size / baseline.link.level)
            rows.append((kind, when, group, size * scale, se * scale))

        each = zip(
            baseline.events,
            baseline.calendar.T[columns],
            solution.step[columns],
            solution.root[columns],
            strict=True,
        )
        for event, column, size, root in each:
            share = column[layout.periods]
            add(
                "event",
                self._months(column) or str(event),
                "",
                size,
                float(np.linalg.norm(root)),
                share == share.max(),
            )
        labels = data.levels.get(data.settings.group or "", [""])
        for group, period, state, size, se in self._shocks():
            where = (layout.periods == period) & ((layout.groups == group) | (group is None))
            time = data.times[data.periods[where][0]]
            when = f"{time:%Y-%m-%d}" if data.settings.date else f"row {time}"
            add(
                "step" if state == LEVEL else "odd row",
                when,
                "" if group is None else str(labels[group]),
                size,
                se,
                where,
            )
        table = pd.DataFrame(rows, columns=["kind", "when", "group", "size", "se"]).astype(
            {"size": float, "se": float}
        )
        return table.sort_values("size", key=abs, ascending=False, ignore_index=True)

    def _shocks(self) -> Iterator[tuple[int | None, int, int, float, float]]:
        """The group, period, state, size and SE of each shock. The nation's has no group.

        Where the nation and every group have one at once, they are summed, and only groups that did move are left.
        """
        each = zip(self.solution.baseline.noises, self.solution.scores, strict=True)
        *nation, own = (Shocks(noise, *scores, (WHITE, LEVEL)) for noise, scores in each)
        size, se, has = own.size.copy(), own.se.copy(), own.noise.shocks > 0
        for shared in nation:
            for period, state in np.argwhere(shared.noise.shocks[0]):
                at = np.s_[:, period, state]
                if not has[at][own.noise.seen[:, period]].all():
                    yield None, period, state, shared.size[at].item(), shared.se[at].item()
                    continue
                size[at], se[at] = size[at] + shared.size[at], np.hypot(se[at], shared.se[at])
                has[at] &= np.abs(size[at]) > 3 * se[at]
        for group, period, state in np.argwhere(has):
            yield group, period, state, size[group, period, state], se[group, period, state]
