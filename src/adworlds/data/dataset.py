"""The one form in which models get data, from a world or from a user."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from adworlds.arrays import Array, Flags, Indices
from adworlds.data.calendar import YEAR, date_columns
from adworlds.data.columns import Column, columns_of, days, matrix_of, numbers
from adworlds.data.experiments import Experiment
from adworlds.data.timeline import Spacing
from adworlds.errors import InputError, unknown
from adworlds.graph.causal import CausalGraph, Timing
from adworlds.graph.features import Features
from adworlds.graph.file import GraphFile, GraphSettings

_PERIOD_NAMES = {Spacing("D", 1): "day", Spacing("D", 7): "week", Spacing("M", 1): "month"}


@dataclass(frozen=True, eq=False)
class Dataset:
    """All that a model may know: a table with its graph, dates and groups. It holds no equation or hidden node.

    Attributes
    ----------
    X : DataFrame
        The chosen features as numbers, channels first, in time order. Any dates are its index.
    y : ndarray
        The outcome.
    channels : tuple of str
    spend : ndarray
        rows × channels.
    table : DataFrame
        Every observed column, by group and then time. Text is coded from 0, and `levels` has its words.
    graph : CausalGraph
        Who causes whom, as the networkx graph `graph.arrows`.
    settings : GraphSettings
        The `date` and `group` columns, the `margin` and the `bounds`.
    features : Features
        The columns that the model is asked to use, as `features.names`.
    seed : int
        For whatever the model draws at random.
    experiments : tuple of Experiment
        Any lift tests, each with its `channel`, `spend_change`, `lift` and `se`.

    Examples
    --------
    A model is a function of a dataset. The simplest kind returns a function from a table like `X` to predictions.

    >>> import numpy as np
    >>> def least_squares(data):
    ...     slopes = np.linalg.lstsq(data.X.assign(one=1), data.y)[0]
    ...     return lambda X: X.assign(one=1) @ slopes
    >>> found = adworlds.compare("edtech", 2, models={"mine": least_squares}, readings=[], jobs=1)
    >>> int(found.summary["failed"].sum())
    0
    """

    table: pd.DataFrame
    graph: CausalGraph
    settings: GraphSettings
    features: Features
    seed: int = 0
    levels: dict[str, list[Any]] = field(default_factory=dict)
    experiments: tuple[Experiment, ...] = ()

    @classmethod
    def of(cls, table: pd.DataFrame, source: GraphFile) -> Dataset:
        """From rows in order of group, then time. Every observed node but the outcome is a feature."""
        settings, graph, levels = source.settings, source.graph, {}
        for name, kind in table.dtypes.items():
            if name == settings.group or isinstance(kind, pd.CategoricalDtype):
                codes, words = pd.factorize(table[name])
                table, levels[name] = table.assign(**{name: codes}), list(words)
        if given := {settings.date, settings.group}.intersection(graph.arrows):
            graph = replace(graph, arrows=graph.arrows.copy())
            graph.arrows.remove_nodes_from(given)
        others = tuple(node for node in graph.observed if node not in (*graph.channels, graph.outcome))
        return cls(table, graph, settings, Features(graph.channels, others), levels=levels)

    @property
    def channels(self) -> tuple[str, ...]:
        return self.graph.channels

    @property
    def tested(self) -> set[str]:
        """The channels that have a lift test."""
        return {each.channel for each in self.experiments}

    @property
    def X(self) -> pd.DataFrame:
        return self.frame(self.table)

    @cached_property
    def y(self) -> Array:
        return self.values(self.graph.outcome)

    @cached_property
    def spend(self) -> Array:
        return self.matrix(self.channels)

    def frame(self, table: pd.DataFrame) -> pd.DataFrame:
        """What `X` would be for another table."""
        columns, date = self.feature_columns, self.settings.date
        matrix = matrix_of(table, columns, self.series_of(table))
        return pd.DataFrame(matrix, pd.Index(table[date]) if date else None, [each.name for each in columns])

    @cached_property
    def feature_columns(self) -> list[Column]:
        """This period's spend on each channel, then each control with its history."""
        return self.columns(self.features.names, dict(self.features.history))

    def values(self, node: str) -> Array:
        return numbers(self.table, node)

    def columns(self, nodes: Iterable[str], timings: Mapping[str, Timing] | None = None) -> list[Column]:
        """For a number, a column at each lag of its timing; for text, an indicator of each level but the first."""
        columns = []
        for node in nodes:
            codes = range(1, len(self.levels.get(node, ())))
            indicators = [Column(f"{node} ({code})", node, term=partial(np.equal, code)) for code in codes]
            columns += indicators or columns_of(node, (timings or {}).get(node, Timing()))
        return columns

    def matrix(self, nodes: Iterable[str]) -> Array:
        return matrix_of(self.table, self.columns(nodes))

    def varies(self, node: str) -> bool:
        """Whether it changes from period to period, in any group."""
        values = self.values(node)
        return bool(np.abs(self.within_groups(values)).max() > 1e-9 * np.abs(values).max())

    @cached_property
    def groups(self) -> Indices:
        """Each row's group, from 0."""
        return self.groups_of(self.table)

    def groups_of(self, table: pd.DataFrame) -> Indices:
        return table[self.settings.group].to_numpy() if self.settings.group else np.zeros(len(table), np.intp)

    def by_group(self, values: Array) -> list[Array]:
        return np.split(values, np.flatnonzero(np.diff(self.groups)) + 1)

    def within_groups(self, values: Array) -> Array:
        """Each row less its group's mean."""
        return np.concatenate([each - each.mean(axis=0) for each in self.by_group(values)])

    @cached_property
    def series(self) -> list[slice]:
        return self.series_of(self.table)

    def series_of(self, table: pd.DataFrame) -> list[slice]:
        """The runs of rows that follow one another in time, within a group. Nothing carries between runs."""
        ends = np.diff(self.groups_of(table)) != 0
        if self.settings.date and self.settings.date in table and not ends.all():
            steps = np.diff(days(table[self.settings.date]))
            ends |= steps > 1.5 * np.median(steps[~ends])
        return [slice(*pair) for pair in pairwise([0, *(np.flatnonzero(ends) + 1).tolist(), len(table)])]

    @property
    def in_time(self) -> bool:
        """Whether the order of rows means anything: they have dates, or the graph has a lag or a carry-over."""
        return bool(self.settings.date) or self.graph.has_memory

    @cached_property
    def periods(self) -> Indices:
        """Each row's period, from 0: by its date, or else by the order of its group's index."""
        if self.settings.date:
            return pd.factorize(self.table[self.settings.date], sort=True)[0]
        return pd.Series(self.table.index).groupby(self.groups).rank(method="first").to_numpy(np.intp) - 1

    @cached_property
    def times(self) -> pd.Index:
        """Each period's date, or else its number from 1."""
        if self.settings.date:
            return pd.Index(self.table[self.settings.date]).unique().sort_values()
        return pd.RangeIndex(1, self.periods.max() + 2)

    def rows_in(
        self, start: Any = None, end: Any = None, groups: Collection[Any] | None = None
    ) -> Flags | None:
        """The rows of these groups from the time `start` to the time `end`, for the window of a plan; None for all."""
        if start is None and end is None and groups is None:
            return None
        try:
            chosen = np.isin(self.periods, np.arange(len(self.times))[self.times.slice_indexer(start, end)])
        except TypeError, ValueError:
            raise InputError(
                f"start and end should be like {self.times[0]}, not {start!r} and {end!r}"
            ) from None
        if groups is not None:
            groups = [groups] if isinstance(groups, str) else groups
            known = self.levels.get(self.settings.group or "", [])
            for group in set(groups).difference(known):
                raise unknown("group", group, known)
            chosen &= np.isin(self.groups, [known.index(group) for group in groups])
        if not chosen.any():
            raise InputError(
                f"no row lies in that window; the table runs from {self.times[0]} to {self.times[-1]}"
            )
        return chosen

    @cached_property
    def calendar_matrix(self) -> Array:
        """The columns of trend and season that these dates can show."""
        date = self.settings.date
        return matrix_of(self.table, date_columns(date, days(self.table[date])) if date else [])

    @cached_property
    def spacing(self) -> Spacing:
        return Spacing.of(self.times.to_series())

    @property
    def rows_a_period(self) -> float:
        """What turns a mean over rows into a period's sum over groups."""
        return len(self.table) / len(self.times)

    @property
    def period(self) -> str:
        """What a period is called."""
        return _PERIOD_NAMES.get(self.spacing, "period") if self.settings.date else "period"

    @property
    def periods_a_year(self) -> float | None:
        if not self.settings.date:
            return None
        mean_days = (self.times[-1] - self.times[0]).days / (len(self.times) - 1)
        return 12 if self.period == "month" else YEAR / mean_days
