"""Cells as text: the one form that every source is brought to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adworlds.data.tables.limits import check_size
from adworlds.errors import InputError

Mask = NDArray[np.bool_]
TEXT = pd.ArrowDtype(pa.string())
_PADDING = " \t\r\n\x1a\xa0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
_NUMERIC = (int, float, Decimal, np.number)
_BATCH_CELLS = 200_000


def matches(text: pd.Series, pattern: str) -> Mask:
    """Which cells match as a whole, in any case. Arrow's engine takes linear time on any cell."""
    found = pc.match_substring_regex(pa.array(text), f"(?is)^(?:{pattern})$")
    return found.to_numpy(zero_copy_only=False)


def filled(text: pd.Series | pd.DataFrame) -> Mask:
    return (text != "").to_numpy(bool)


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}…")


@dataclass(frozen=True)
class Grid:
    """Trimmed cells, indexed by the row numbers that the user sees; a blank is the empty string.

    `stored` marks cells that the source holds as numbers, whose point is beyond doubt. `widths` counts
    the cells on each line of a text file, where a stray separator would shift them. `coded` are the
    columns whose numbers the source declares to be categories.
    """

    text: pd.DataFrame
    stored: pd.DataFrame
    widths: pd.Series | None = None
    coded: tuple[int, ...] = ()

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> "Grid":
        """Rows count from 0, under a row of the column names."""
        check_size(rows=len(frame), columns=frame.shape[1])
        text, stored = {}, {}
        for place, (name, values) in enumerate(frame.items()):
            cells, is_stored = _of_series(values)
            text[place] = _trimmed(pa.concat_arrays([pa.array([_spelled(name)]), cells]))
            stored[place] = np.r_[False, is_stored]
        rows = pd.RangeIndex(-1, len(frame))
        coded = tuple(at for at, kind in enumerate(frame.dtypes) if kind == "category" and stored[at].any())
        return cls(pd.DataFrame(text, rows), pd.DataFrame(stored, rows), coded=coded)

    @classmethod
    def of_rows(cls, rows: Iterable[Sequence[Any]], *, is_text: bool) -> "Grid":
        """Rows count from 1. They are packed in batches, since Python's strings take ten times the room."""
        texts, marks, widest = [], [], 0
        widths: list[int] = []
        batch: list[Sequence[Any]] = []

        def pack() -> None:
            columns = [
                (pa.array(cells, pa.string()), False) if is_text else _of_objects(cells)
                for cells in zip_longest(*batch, fillvalue="")
            ]
            index = pd.RangeIndex(len(widths) - len(batch), len(widths)) + 1
            texts.append(pd.DataFrame({at: _trimmed(cells) for at, (cells, _) in enumerate(columns)}, index))
            marks.append(pd.DataFrame({at: mark for at, (_, mark) in enumerate(columns)}, index))
            batch.clear()

        for row in rows:
            batch.append(row)
            widths.append(len(row))
            if len(row) > widest or len(batch) * max(widest, 1) >= _BATCH_CELLS:
                widest = max(widest, len(row))
                check_size(rows=len(widths), columns=widest)
                pack()
        check_size(rows=len(widths), columns=widest)
        pack()
        text = pd.concat(texts).astype(TEXT).fillna("")
        stored = pd.concat([mark.reindex(columns=text.columns, fill_value=False) for mark in marks])
        return cls(text, stored.astype(bool), pd.Series(widths, text.index) if is_text else None)


@dataclass(frozen=True)
class TextColumn:
    """The cells under one name, which can say where a fault lies."""

    name: str
    text: pd.Series
    stored: Mask
    dates: pd.Series | None = None

    def only(self, rows: Mask) -> "TextColumn":
        return replace(self, text=self.text[rows], stored=self.stored[rows])

    def cell(self, where: Mask) -> str:
        """The first of these cells, and its row."""
        return f"{quoted(self.text.iloc[where.argmax()])} in row {self.text.index[where.argmax()]}"

    def refuse(self, where: Mask, problem: str) -> None:
        """Raise an error about the first of these cells, if there is one."""
        if not where.any():
            return
        row, cell = self.text.index[where.argmax()], self.text.iloc[where.argmax()]
        day = None if self.dates is None else self.dates.get(row)
        place = f"row {row}" if pd.isna(day) else f"row {row} ({day:%Y-%m-%d})"
        others = f" (and {where.sum() - 1:,} more)" if where.sum() > 1 else ""
        raise InputError(
            f"column {self.name!r}, {place}{others}: {quoted(cell) if cell else 'the cell'} {problem}"
        )


def _trimmed(cells: pa.Array) -> pd.arrays.ArrowExtensionArray:
    return pd.arrays.ArrowExtensionArray(pc.utf8_trim(cells.fill_null(""), _PADDING))


def _of_series(values: pd.Series) -> tuple[pa.Array, Mask]:
    if values.dtype.kind in "iuf":
        numbers = values.to_numpy(float, na_value=np.nan)
        # Long codes do not survive a float.
        exact = values.to_numpy() if values.dtype.kind != "f" and not values.hasnans else numbers
        return pa.array(exact, from_pandas=True).cast(pa.string()), np.isfinite(numbers)
    if pd.api.types.infer_dtype(values) in ("string", "datetime64", "categorical", "period"):
        codes, distinct = pd.factorize(values)
        cells, stored = _of_objects([*distinct, None])
        return cells.take(codes % len(cells)), stored[codes]
    return _of_objects(values.tolist())


def _of_objects(values: Sequence[Any]) -> tuple[pa.Array, Mask]:
    cells = [_spelled(value) for value in values]
    stored = [
        isinstance(value, _NUMERIC) and cell[-1:].isdigit() for value, cell in zip(values, cells, strict=True)
    ]
    return pa.array(cells, pa.string()), np.array(stored, bool)


def _spelled(value: object) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if pd.isna(value) is True:
        return ""
    if isinstance(value, pd.Period):
        return str(value.start_time)
    return str(value).removesuffix(".0")
