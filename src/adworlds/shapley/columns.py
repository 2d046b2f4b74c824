"""A user's table as a matrix of the model's columns, and back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.errors import InputError, unknown


@dataclass(frozen=True, eq=False)
class Encoding:
    """The model's columns. Those that hold labels are kept as codes, with `labels[name]` to decode them."""

    names: tuple[str, ...]
    labels: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, names: Sequence[str], tables: Sequence[Any]) -> "Encoding":
        labels = {}
        frames = [
            table.rename(columns=str).infer_objects() for table in tables if isinstance(table, pd.DataFrame)
        ]
        for name in names:
            # A column that is missing or repeated is reported when its table is read.
            parts = [frame[name] for frame in frames if isinstance(frame.get(name), pd.Series)]
            if not all(pd.api.types.is_numeric_dtype(part) for part in parts):
                labels[name] = pd.concat(parts).drop_duplicates().array
        return cls(tuple(names), labels)

    def matrix(self, table: Any) -> Array:
        """rows × columns. A DataFrame is read by name, and an array by position."""
        if not isinstance(table, pd.DataFrame):
            return array_of(table, len(self.names))
        table = selected(table, self.names)
        codes = {name: pd.Index(known).get_indexer(table[name]) for name, known in self.labels.items()}
        return table.assign(**codes).to_numpy(dtype=float, na_value=np.nan)

    def frame(self, matrix: Array) -> pd.DataFrame:
        frame = pd.DataFrame(matrix, columns=list(self.names), copy=False)
        for name, known in self.labels.items():
            frame[name] = known.take(frame[name].to_numpy(dtype=int))
        return frame

    def refuse_labels(self, reason: str) -> None:
        for name, known in self.labels.items():
            raise InputError(f"column {name!r} holds text, such as {str(known[0])[:40]!r}; {reason}")


def selected(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    found = [str(name) for name in table.columns]
    for name in names:
        if name not in found:
            raise InputError(f"lacks one of the model's columns: {unknown('column', name, found)}")
        if found.count(name) > 1:
            raise InputError(f"column {name!r} appears more than once")
    return table.iloc[:, [found.index(name) for name in names]].set_axis(list(names), axis=1)


def array_of(table: Any, width: int) -> Array:
    try:
        matrix = np.asarray(table, dtype=float)
    except (TypeError, ValueError):
        raise InputError("pass a DataFrame, or a dense array of numbers") from None
    if matrix.ndim != 2 or matrix.shape[1] != width:
        raise InputError(f"pass rows of the model's {width} columns, not an array of shape {matrix.shape}")
    return matrix


def is_lumpy(column: Array) -> bool:
    """Whether it has blanks, or a value that over a twentieth of rows share, as a flag or a pause does."""
    most = np.unique(column, return_counts=True)[1].max()
    return bool(not np.isfinite(column).all() or most > max(1, len(column) / 20))
