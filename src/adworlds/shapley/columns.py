"""A model's columns: how a user's table becomes a matrix of them, and which of them make one player."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from adworlds.arrays import Array, Indices
from adworlds.errors import InputError, unknown
from adworlds.files.settings import names_in


@dataclass(frozen=True, eq=False)
class Encoding:
    """The model's columns. Those that hold labels are kept as codes, with `labels[name]` to decode them.

    `types` has the caller's type of each other column that is not float64, since a model may tell 1 from 1.0.
    `index` is that of the one table that a model of series is given.
    """

    names: tuple[str, ...]
    labels: dict[str, Any] = field(default_factory=dict)
    index: Any = None
    types: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, names: Sequence[str], tables: Sequence[Any], as_labels: Sequence[str] = ()) -> Encoding:
        """The columns `as_labels` hold labels even if they are numbers."""
        given = {id(table): table for table in tables if isinstance(table, pd.DataFrame)}.values()
        labels, types = {}, {}
        # A column that is missing or repeated is reported when its table is read.
        kinds = [dict(zip(map(str, table.columns), enumerate(table.dtypes), strict=True)) for table in given]
        for name in names:
            found = [(table, *own[name]) for table, own in zip(given, kinds, strict=True) if name in own]
            if name not in as_labels and all(kind == np.float64 for _, _, kind in found):
                continue
            parts = [table.iloc[:, place].infer_objects() for table, place, _ in found]
            if parts and (
                name in as_labels or not all(pd.api.types.is_numeric_dtype(part) for part in parts)
            ):
                labels[name] = _labels_in(parts)
            elif parts:
                types[name] = parts[0].dtype
        if tables and isinstance(tables[0], np.ndarray) and tables[0].dtype == np.float32:
            types = dict.fromkeys(names, np.float32)
        return cls(tuple(names), labels, types=types)

    def indexed_as(self, table: Any) -> Encoding:
        return replace(self, index=table.index if isinstance(table, pd.DataFrame) else None)

    def matrix(self, table: Any) -> Array:
        """rows × columns. A DataFrame is read by name, and an array by position."""
        if not isinstance(table, pd.DataFrame):
            if self.labels:
                raise InputError(f"pass a DataFrame, since column {next(iter(self.labels))!r} holds labels")
            return array_of(table, len(self.names))
        table = selected(table, self.names)
        codes = {name: _codes(table[name], known) for name, known in self.labels.items()}
        return (table.assign(**codes) if codes else table).to_numpy(dtype=float, na_value=np.nan)

    def frame(self, matrix: Array) -> pd.DataFrame:
        frame = pd.DataFrame(matrix, self.index, list(self.names), copy=False)
        for name, known in self.labels.items():
            frame[name] = known.take(frame[name].to_numpy(dtype=int))
        for name, kind in self.types.items():
            # A causal game may move a whole number to a fraction.
            with suppress(TypeError, ValueError):
                typed = frame[name].astype(kind)
                if typed.dtype.kind == "f" or (typed == frame[name]).all():
                    frame[name] = typed
        return frame

    def given(self, matrix: Array, named: bool) -> Any:
        """Rows as a model takes them: a DataFrame if it needs names or labels, and else an array."""
        if named or self.labels:
            return self.frame(matrix)
        is_single = [self.types.get(name) for name in self.names] == [np.float32] * len(self.names)
        return matrix.astype(np.float32) if is_single else matrix

    def shown(self, matrix: Array, places: Indices) -> NDArray[np.object_] | None:
        """These columns with labels in place of their codes, for plots; None if none has labels."""
        labelled = {
            at: self.labels[self.names[j]] for at, j in enumerate(places) if self.names[j] in self.labels
        }
        if not labelled:
            return None
        shown = matrix[:, places].astype(object)
        for at, known in labelled.items():
            shown[:, at] = np.array(list(map(str, known)), object)[matrix[:, places[at]].astype(int)]
        return shown

    def refuse_labels(self, reason: str) -> None:
        for name, known in self.labels.items():
            what = "text" if isinstance(known[0], str) else "labels"
            raise InputError(f"column {name!r} holds {what}, such as {str(known[0])[:40]!r}; {reason}")


def _labels_in(parts: Sequence[pd.Series]) -> Any:
    """The distinct labels. If some part is categorical, so are they, with the first such part's categories first."""
    distinct = [part.drop_duplicates() for part in parts]
    kinds = [part.dtype for part in parts if isinstance(part.dtype, pd.CategoricalDtype)]
    if not kinds or all(part.dtype == kinds[0] for part in parts):
        return pd.concat(distinct).drop_duplicates().array
    seen = pd.concat([part.astype(object) for part in distinct]).drop_duplicates()
    categories = dict.fromkeys([*kinds[0].categories, *seen.dropna()])
    return pd.Categorical(seen, pd.Index(list(categories)), kinds[0].ordered)


def _codes(column: pd.Series, known: Any) -> Indices:
    own, distinct = pd.factorize(column)
    places = pd.Index(list(known), dtype=object).get_indexer(pd.Index(list(distinct), dtype=object))
    # A blank has the code −1.
    return np.append(places, np.argmax(pd.isna(known)))[own]


def selected(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    found = [str(name) for name in table.columns]
    if list(table.columns) == list(names) and table.columns.is_unique:
        return table
    for name in names:
        if name not in found:
            raise InputError(f"lacks one of the model's columns: {unknown('column', name, found)}")
        if found.count(name) > 1:
            raise InputError(f"column {name!r} appears more than once")
    return table.iloc[:, [found.index(name) for name in names]].set_axis(list(names), axis=1)


def array_of(table: Any, width: int) -> Array:
    try:
        matrix = np.asarray(table, dtype=float)
    except TypeError, ValueError:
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
    def of(cls, columns: Sequence[str], nodes: Sequence[str], grouping: Grouping) -> Players:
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
