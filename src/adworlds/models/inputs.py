"""The numbers that a model computes on, and how a plan moves them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from adworlds import transforms
from adworlds.arrays import Array
from adworlds.errors import InputError, unknown
from adworlds.graph.causal import Timing
from adworlds.graph.features import Features
from adworlds.response.plans import Plans

# A graph says that a control carries over, not how fast. Together these span the usual speeds.
HISTORY_DECAYS = (0.3, 0.6, 0.85)


@dataclass(frozen=True)
class Column:
    """One input: a node's value, or a summary of its history.

    `history` must be a weighted mean over periods, so that a plan moves it just as it moves the node.
    No plan moves a column of dates, so its `history` may be any function of their `days`.
    """

    name: str
    node: str
    history: Callable[[Array], Array] | None = None

    @classmethod
    def lagged(cls, node: str, k: int) -> "Column":
        return cls(f"{node} (lag {k})", node, partial(transforms.lag, k=k))

    @classmethod
    def carried(cls, node: str, decay: float) -> "Column":
        return cls(f"{node} (adstock {decay:.2g})", node, partial(transforms.adstock, decay=decay))


def columns_of(node: str, timing: Timing) -> list[Column]:
    """A node's value, with the history through which it acts."""
    columns = [Column(node, node), *(Column.lagged(node, k) for k in sorted(timing.lags - {0}))]
    return columns + [Column.carried(node, decay) for decay in HISTORY_DECAYS if timing.carries]


def feature_columns(features: Features) -> list[Column]:
    """This period's spend on each channel, then each control with its history."""
    history = dict(features.history)
    return [column for node in features.names for column in columns_of(node, history.get(node, Timing()))]


def numbers(table: pd.DataFrame, name: str) -> Array:
    """A column, chosen by name, as finite numbers. No row is ever dropped, and no text is coded."""
    if name not in table.columns:
        raise unknown("column", name, table.columns)
    column = table[name]
    if isinstance(column, pd.DataFrame):
        raise InputError(f"column {name!r} appears more than once")
    if not pd.api.types.is_numeric_dtype(column):
        words = column[pd.to_numeric(column, errors="coerce").isna()]
        example = f", such as {words.iloc[0]!r} in row {words.index[0]}" if len(words) else ""
        raise InputError(f"column {name!r} holds text{example}; it must hold numbers")
    values = column.to_numpy(dtype=float, na_value=np.nan)
    if not np.isfinite(values).all():
        row = table.index[np.isfinite(values).argmin()]
        raise InputError(f"column {name!r} is blank or not finite in row {row}")
    return values


def days(dates: pd.Series) -> Array:
    """Days since 1970."""
    return dates.to_numpy("datetime64[D]").astype(float)


def matrix_of(table: pd.DataFrame, columns: Sequence[Column]) -> Array:
    """rows × columns, from a table in time order. History before the first row is the node's mean."""

    @cache
    def read(node: str, has_history: bool) -> Array:
        is_date = has_history and pd.api.types.is_datetime64_any_dtype(table.get(node))
        return days(table[node]) if is_date else numbers(table, node)

    values = [(column.history, read(column.node, bool(column.history))) for column in columns]
    return np.column_stack([history(x) if history else x for history, x in values])


@dataclass(frozen=True, eq=False)
class Inputs:
    """A model's inputs on its training rows: `matrix` is rows × columns, `spend` is rows × channels."""

    columns: tuple[Column, ...]
    matrix: Array
    channels: tuple[str, ...]
    spend: Array

    @classmethod
    def of(cls, table: pd.DataFrame, channels: Sequence[str], columns: Sequence[Column]) -> "Inputs":
        spend = np.column_stack([numbers(table, channel) for channel in channels])
        return cls(tuple(columns), matrix_of(table, columns), tuple(channels), spend)

    @cached_property
    def membership(self) -> Array:
        """channels × columns: 1 where the column is that channel's spend or history."""
        return np.array([[column.node == name for column in self.columns] for name in self.channels], float)

    def moves(self, plans: Plans) -> Plans:
        """What each plan does to each column."""
        scale = np.where(self.membership.any(axis=0), plans.scale @ self.membership, 1)
        return Plans(scale, plans.shift @ self.membership)

    def under(self, plans: Plans) -> Array:
        """The inputs under each plan: plans × rows × columns."""
        return self.moves(plans).applied(self.matrix)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.matrix, columns=[column.name for column in self.columns])
