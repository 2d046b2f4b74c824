"""The numbers that a model computes on: a table's columns, their history, and terms made from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from adworlds import transforms
from adworlds.arrays import Array
from adworlds.errors import InputError, unknown
from adworlds.graph.causal import Timing

# A graph says that a control carries over, not how fast. Together these span the usual speeds.
HISTORY_DECAYS = (0.3, 0.6, 0.85)


@dataclass(frozen=True)
class Column:
    """One input: the mean of a node over lags 0, 1, 2, ..., with `weights` that sum to 1.

    No plan moves a date or a label, so such a node may instead give any `term` of its days or its codes.
    """

    name: str
    node: str
    weights: tuple[float, ...] = (1.0,)
    term: Callable[[Array], Array] | None = None

    @classmethod
    def carried(cls, node: str, decay: float, wait: int = 0, delay: float = 0) -> Column:
        name = f"{node} (adstock {decay:.2g})" + f" (lag {wait})" * bool(wait)
        return cls(name, node, (*[0.0] * wait, *transforms.adstock_weights(decay, None, delay).tolist()))


def columns_of(node: str, timing: Timing) -> list[Column]:
    """A node at each lag at which it acts, and never sooner: a late cause may be the effect itself."""
    lags = [Column(node + f" (lag {k})" * bool(k), node, (*[0.0] * k, 1.0)) for k in sorted(timing.lags)]
    return lags + [
        Column.carried(node, decay, min(timing.lags)) for decay in HISTORY_DECAYS if timing.carries
    ]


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


def matrix_of(
    table: pd.DataFrame, columns: Sequence[Column], series: Sequence[slice] = (slice(None),)
) -> Array:
    """rows × columns, from a table in time order. History before the first row of a series is its mean."""
    matrix, read = np.empty((len(table), len(columns))), {}
    for place, column in enumerate(columns):
        if column.node not in read:
            is_date = column.term and pd.api.types.is_datetime64_any_dtype(table.get(column.node))
            read[column.node] = days(table[column.node]) if is_date else numbers(table, column.node)
        x = read[column.node]
        if len(column.weights) > 1:
            x = transforms.weighted_history(x, column.weights, series)
        matrix[:, place] = column.term(x) if column.term else x
    return matrix
