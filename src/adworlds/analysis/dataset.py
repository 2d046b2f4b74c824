"""A user's table and graph, in the form that the models take."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from adworlds.analysis.rows import arranged
from adworlds.arrays import Array, Indices
from adworlds.data.timeline import Spacing
from adworlds.errors import InputError
from adworlds.graph.causal import CausalGraph
from adworlds.graph.file import GraphFile, GraphSettings
from adworlds.models.inputs import Column, days, matrix_of, numbers
from adworlds.models.media_mix.calendar import YEAR, date_blocks
from adworlds.response.estimands import DEFAULT_STEP

MAX_ROWS = 100_000
MAX_CHANNELS = 30
MAX_LEVELS = 50
# Rows × (columns + groups), which is what memory grows with.
MAX_CELLS = 30_000_000
SPARE_ROWS = 10
_PERIOD_NAMES = {Spacing("D", 1): "day", Spacing("D", 7): "week", Spacing("M", 1): "month"}


@dataclass(frozen=True, eq=False)
class Dataset:
    """`table` is in order of group, then date. Its text columns, the group among them, hold codes from 0,
    and `levels` gives their words. `graph` leaves out the date and the group, which every model is given.

    `periods` numbers each row's date from 0, or else the place that it had among its group's rows.
    `empty_groups` are left out: they have neither spend nor outcome, and so no size.
    """

    table: pd.DataFrame
    levels: dict[str, list[str]]
    settings: GraphSettings
    graph: CausalGraph
    periods: Indices
    empty_groups: list[str]

    @classmethod
    def of(cls, frame: pd.DataFrame, source: GraphFile) -> "Dataset":
        levels, settings = {}, source.settings
        table, periods, empty_groups = arranged(frame, settings)
        for name in table:
            if name == settings.group or isinstance(table[name].dtype, pd.CategoricalDtype):
                table[name], words = pd.factorize(table[name])
                levels[name] = [str(word) for word in words]
        arrows = source.graph.arrows.copy()
        arrows.remove_nodes_from([settings.date, settings.group])
        # A column is shown under its own name, unless the file gives it another.
        labels = {node: node for node in [*table, *source.graph.arrows]} | settings.labels
        settings = settings.model_copy(update={"labels": labels})
        data = cls(table, levels, settings, replace(source.graph, arrows=arrows), periods, empty_groups)
        data.check()
        return data

    def check(self) -> None:
        rows, graph = len(self.table), self.graph
        for name in self.levels.keys() & graph.observed:
            if len(self.levels[name]) > MAX_LEVELS:
                raise InputError(
                    f"column {name!r} holds {len(self.levels[name]):,} different words, and a control may "
                    f"have {MAX_LEVELS}; merge them, or name the column as the `date` or the `group`"
                )
        width = len(self.columns(graph.observed)) + self.groups.max()
        for what, count, limit in (
            ("rows", rows, MAX_ROWS),
            ("channels", len(graph.channels), MAX_CHANNELS),
            ("rows × (columns + groups)", rows * width, MAX_CELLS),
        ):
            if count > limit:
                raise InputError(f"the table has {count:,} {what}, and the limit is {limit:,}; sum some up")
        if rows < width + SPARE_ROWS:
            raise InputError(f"{rows} rows are too few for this graph, which needs {width + SPARE_ROWS}")
        if not self.varies(graph.outcome):
            raise InputError(f"the outcome {graph.outcome!r} never varies, so there is nothing to explain")
        for channel in graph.channels:
            if self.values(channel).sum() <= 0 and self.values(channel).any():
                raise InputError(f"the spend in {channel!r} adds up to 0 or less; give costs as positive")

    def values(self, node: str) -> Array:
        return numbers(self.table, node)

    def varies(self, node: str) -> bool:
        """Whether it changes from period to period, in any group."""
        values = self.values(node)
        return bool(np.abs(self.within_groups(values)).max() > 1e-9 * np.abs(values).max())

    def by_group(self, values: Array) -> list[Array]:
        return np.split(values, np.flatnonzero(np.diff(self.groups)) + 1)

    def within_groups(self, values: Array) -> Array:
        """Each row less its group's mean."""
        return np.concatenate([each - each.mean(axis=0) for each in self.by_group(values)])

    def columns(self, nodes: Iterable[str]) -> list[Column]:
        """A column for a number, and for text an indicator of each level but the first."""
        columns = []
        for node in nodes:
            codes = range(1, len(self.levels.get(node, ())))
            indicators = [Column(f"{node} ({code})", node, partial(np.equal, code)) for code in codes]
            columns += indicators or [Column(node, node)]
        return columns

    def matrix(self, nodes: Iterable[str]) -> Array:
        columns = self.columns(nodes)
        return matrix_of(self.table, columns).astype(float) if columns else np.empty((len(self.table), 0))

    @cached_property
    def calendar(self) -> Array:
        """The trend and season columns that these dates can show."""
        date = self.settings.date
        blocks = date_blocks(date, days(self.table[date])) if date else []
        columns = [column for block in blocks for column in block]
        return matrix_of(self.table, columns) if columns else self.matrix([])

    @cached_property
    def groups(self) -> Indices:
        """Each row's group, from 0."""
        group = self.settings.group
        return self.table[group].to_numpy() if group else np.zeros(len(self.table), int)

    @cached_property
    def times(self) -> pd.Index:
        """Each period's date, or else its number from 1."""
        if self.settings.date:
            return pd.Index(self.table[self.settings.date]).unique().sort_values()
        return pd.RangeIndex(1, self.periods.max() + 2)

    @property
    def rows_a_period(self) -> float:
        """What turns a mean over rows into a period's sum over groups."""
        return len(self.table) / len(self.times)

    @cached_property
    def period(self) -> str:
        """What a period is called."""
        if not self.settings.date:
            return "period"
        return _PERIOD_NAMES.get(Spacing.of(self.times.to_series()), "period")

    @property
    def periods_a_year(self) -> float | None:
        if not self.settings.date:
            return None
        mean_days = (self.times[-1] - self.times[0]).days / (len(self.times) - 1)
        return 12 if self.period == "month" else YEAR / mean_days

    def step(self, channel: str) -> float:
        """The ATE's extra spend in each row."""
        return self.settings.step_of(channel) or DEFAULT_STEP * float(self.values(channel).mean())
