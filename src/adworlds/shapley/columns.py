"""A model's columns: how a user's table becomes a matrix of them, and which of them make one player."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from adworlds.arrays import Array, Indices
from adworlds.errors import InputError, unknown
from adworlds.files.settings import names_in


@dataclass(frozen=True, eq=False)
class Encoding:
    """The model's columns. Those that hold labels are kept as codes, with `labels[name]` to decode them.

    `index` is that of the one table that a model of series is given.
    """

    names: tuple[str, ...]
    labels: dict[str, Any] = field(default_factory=dict)
    index: Any = None

    @classmethod
    def of(cls, names: Sequence[str], tables: Sequence[Any]) -> "Encoding":
        given = (table for table in tables if isinstance(table, pd.DataFrame))
        labels, frames = {}, [table.rename(columns=str).infer_objects() for table in given]
        for name in names:
            # A column that is missing or repeated is reported when its table is read.
            parts = [frame[name] for frame in frames if isinstance(frame.get(name), pd.Series)]
            if not all(pd.api.types.is_numeric_dtype(part) for part in parts):
                labels[name] = pd.concat(parts).drop_duplicates().array
        return cls(tuple(names), labels)

    def indexed_as(self, table: Any) -> "Encoding":
        return replace(self, index=table.index if isinstance(table, pd.DataFrame) else None)

    def matrix(self, table: Any) -> Array:
        """rows × columns. A DataFrame is read by name, and an array by position."""
        if not isinstance(table, pd.DataFrame):
            return array_of(table, len(self.names))
        table = selected(table, self.names)
        codes = {name: pd.Index(known).get_indexer(table[name]) for name, known in self.labels.items()}
        return table.assign(**codes).to_numpy(dtype=float, na_value=np.nan)

    def frame(self, matrix: Array) -> pd.DataFrame:
        frame = pd.DataFrame(matrix, self.index, list(self.names), copy=False)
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


Grouping = Mapping[str, Sequence[str]] | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Players:
    """`of_column[j]` is the player that column j belongs to. `shown[i]` is the column that stands for i."""

    names: tuple[str, ...]
    of_column: Indices
    shown: Indices

    @classmethod
    def of(cls, columns: Sequence[str], nodes: Sequence[str], grouping: Grouping) -> "Players":
        """One player for each node, but for the groups given. "columns" makes each column its own."""
        owners = list(columns) if grouping == "columns" else _owners(columns, nodes, grouping)
        names = tuple(dict.fromkeys(owners))
        shown = [
            next((j for j, column in enumerate(columns) if column == owners[j] == name), owners.index(name))
            for name in names
        ]
        return cls(names, np.array([names.index(owner) for owner in owners]), np.array(shown))

    def __len__(self) -> int:
        return len(self.names)


def _owners(columns: Sequence[str], nodes: Sequence[str], grouping: Grouping) -> list[str]:
    if grouping is None:
        return list(nodes)
    if not isinstance(grouping, Mapping):
        raise InputError("`players` must be 'columns', or a mapping such as {'tv': ['tv', 'tv_lag1']}")
    claimed: dict[int, str] = {}
    for player, members in grouping.items():
        for member in names_in(members):
            found = [j for j, names in enumerate(zip(columns, nodes, strict=True)) if member in names]
            if not found:
                raise InputError(f"players: {unknown('column', member, [*nodes, *columns])}")
            if any(claimed.setdefault(j, player) != player for j in found):
                raise InputError(f"players: column {member!r} is in two groups; keep it in one")
    return [claimed.get(j, node) for j, node in enumerate(nodes)]
