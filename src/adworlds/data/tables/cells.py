"""Cells as the source holds them. A column that has a type keeps it; any other is read as trimmed text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from unicodedata import category, normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adworlds.arrays import Indices
from adworlds.errors import InputError

Mask = NDArray[np.bool_]
TEXT = pd.ArrowDtype(pa.string())
_PADDING = " \t\r\n\x1a\xa0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
# A number or a date as East Asian keyboards type it.
_FULL_WIDTH = r"[\pP\pS\pZ\d年月日円]*[０-９][\pP\pS\pZ\d０-９年月日円]*"
_NUMERIC = (int, float, Decimal, np.number)


class BadCells(InputError):
    """Cells of one column that share a fault, in these `rows`."""

    rows: pd.Index


@dataclass(frozen=True)
class Grid:
    """Untouched cells, by their column's place and the row number that the user sees.

    `names` are a DataFrame's column names, which stand as row -1. `widths` counts the cells on each line of
    a text file, where a stray separator would shift them. `sheet` is named if a workbook has several.
    `unread` names the columns of lists or records in a Parquet file. A text file `is_western` if it was read
    as Windows-1252.
    """

    cells: pd.DataFrame
    names: Sequence[object] = ()
    widths: pd.Series | None = None
    sheet: str | None = None
    unread: Sequence[str] = ()
    is_western: bool = False

    def lines(self, first: int, last: int) -> dict[int, list[str]]:
        """A few rows as text, by number."""
        part = self.cells.loc[first:last]
        rows = [(-1, self.names)] * bool(first < 0) + list(
            zip(part.index, part.to_numpy(object), strict=True)
        )
        return {number: [_spelled(value) for value in row] for number, row in rows}


@dataclass(frozen=True)
class SourceColumn:
    """The cells under one name, which can say where a fault lies.

    `cells` are numbers, booleans or dates, or else trimmed text in which a blank is the empty string.
    `stored` marks the cells of text that the source holds as numbers, whose point is beyond doubt. `is_coded`
    says that the source declares its numbers to be categories.
    """

    name: str
    cells: pd.Series
    stored: Mask
    is_coded: bool
    dates: pd.Series | None = None

    @classmethod
    def of(cls, cells: pd.Series, name: str = "") -> SourceColumn:
        stored, is_category = np.zeros(len(cells), bool), isinstance(cells.dtype, pd.CategoricalDtype)
        if is_category:
            values = cells.cat.categories.array.take(cells.cat.codes.to_numpy(), allow_fill=True)
            cells = pd.Series(values, cells.index)
        if isinstance(cells.dtype, pd.PeriodDtype):
            cells = cells.dt.start_time
        elif cells.dtype.kind == "f":
            # Arrow tells NaN from a missing value; here both are blank.
            cells = pd.Series(cells.to_numpy(float, na_value=np.nan), cells.index)
        elif cells.dtype == TEXT:
            cells = cells.fillna("").str.strip(_PADDING)
        elif pd.api.types.infer_dtype(cells) in ("string", "interval"):
            codes, distinct = spellings(cells)
            cells = pd.Series(distinct, dtype=TEXT).take(codes).set_axis(cells.index)
        elif cells.dtype.kind not in "biuM":
            values = cells.tolist()
            cells = pd.Series([_spelled(value) for value in values], cells.index, TEXT)
            is_numeric = np.array([isinstance(value, _NUMERIC) for value in values], bool)
            stored = is_numeric & matches(cells, r".*\d")
        if cells.dtype == TEXT and not pc.all(pc.string_is_ascii(pa.array(cells))).as_py():
            cells = cells.mask(matches(cells, _FULL_WIDTH), cells.str.normalize("NFKC"))
        return cls(name, cells, stored, is_category and (cells.dtype.kind in "iuf" or bool(stored.any())))

    def only(self, rows: Mask) -> SourceColumn:
        return replace(self, cells=self.cells[rows], stored=self.stored[rows])

    def as_text(self) -> SourceColumn:
        return replace(self, cells=pd.Series(map(_spelled, self.cells.tolist()), self.cells.index, TEXT))

    def cell(self, where: Mask) -> str:
        """The first of these cells, and its row."""
        return f"{quoted(self.cells.iloc[where.argmax()])} in row {self.cells.index[where.argmax()]}"

    def refuse(self, where: Mask, problem: str) -> None:
        """Raise an error about the first of these cells, if there is one."""
        if not where.any():
            return
        row, cell = self.cells.index[where.argmax()], _spelled(self.cells.iloc[where.argmax()])
        day = None if self.dates is None else self.dates.get(row)
        place = f"row {row}" if pd.isna(day) else f"row {row} ({day:%Y-%m-%d})"
        others = f" (and {where.sum() - 1:,} more)" if where.sum() > 1 else ""
        error = BadCells(
            f"column {self.name!r}, {place}{others}: {quoted(cell) if cell else 'the cell'} {problem}"
        )
        error.rows = self.cells.index[where]
        raise error


def matches(cells: pd.Series, pattern: str) -> Mask:
    """Which cells are text that matches as a whole, in any case. Arrow's engine takes linear time."""
    if cells.empty or cells.dtype != TEXT:
        return np.zeros(len(cells), bool)
    return np.array(pc.match_substring_regex(pa.array(cells), f"(?is)^(?:{pattern})$"), bool)


def filled(cells: pd.Series) -> Mask:
    return np.array(cells != "" if cells.dtype == TEXT else cells.notna(), bool)


def spellings(cells: pd.Series) -> tuple[Indices, list[str]]:
    """Each cell's place among the distinct values, and those values as text."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return codes, [_spelled(value) for value in distinct.tolist()]


def read_labels(cells: pd.Series) -> pd.Series:
    """The labels. Those that differ only in case, spaces or a last point take their commonest spelling."""
    codes, labels = spellings(cells)
    keys, commonest = [folded(label).removesuffix(".") for label in labels], dict[str, str]()
    for _, label, key in sorted(zip((-np.bincount(codes)).tolist(), labels, keys, strict=True)):
        commonest.setdefault(key, normalize("NFC", label))
    return pd.Series([commonest[key] for key in keys], dtype=str).take(codes).set_axis(cells.index)


def folded(name: object) -> str:
    """A name without its case, its spare spaces and the marks that do not show."""
    shown = (c for c in normalize("NFKC", str(name)) if category(c) != "Cf")
    return " ".join("".join(shown).casefold().split())


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}…")


def _spelled(value: object) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode().strip(_PADDING)
    if pd.isna(value) is True:
        return ""
    return str(value.start_time if isinstance(value, pd.Period) else value).removesuffix(".0")
