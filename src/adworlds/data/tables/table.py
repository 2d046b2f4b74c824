"""The steps from a source to a clean table."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from adworlds.data.tables.cells import Grid, TextColumn, filled
from adworlds.data.tables.dates import ORDERS, is_date, read_dates
from adworlds.data.tables.header import find_columns, find_header
from adworlds.data.tables.labels import read_labels
from adworlds.data.tables.numbers import MARKS, holds_numbers, read_numbers, shared_mark
from adworlds.data.tables.periods import check_periods, shorter_groups
from adworlds.data.tables.rows import check_widths, other_rows, skipped, unmarked_totals
from adworlds.data.tables.sources import read_file, read_frame
from adworlds.errors import InputError, within


@dataclass(frozen=True)
class Table:
    """The columns that were asked for, sorted by group and then date; and what was skipped to get them."""

    frame: pd.DataFrame
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Request:
    numbers: Sequence[str]
    controls: Sequence[str]
    date: str | None
    group: str | None
    decimal: str | None
    date_order: str | None

    def __post_init__(self) -> None:
        if self.decimal not in (None, *MARKS):
            raise InputError(f"--decimal should be '.' or ',', not {self.decimal!r}")
        if self.date_order not in (None, *ORDERS):
            raise InputError(f"--date-order should be dmy or mdy, not {self.date_order!r}")
        if not self.numbers:
            raise InputError("name at least one column of numbers")
        for name in self.keys:
            if [*self.keys, *self.numbers].count(name) > 1:
                raise InputError(f"column {name!r} can be only one of the date, the group and a number")

    @property
    def keys(self) -> list[str]:
        return [name for name in (self.group, self.date) if name]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.keys, *self.numbers, *self.controls]))


def read_table(
    source: str | Path | pd.DataFrame,
    *,
    numbers: Sequence[str],
    controls: Sequence[str] = (),
    date: str | None = None,
    group: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> Table:
    """Read the named columns of a CSV, TSV, XLSX or Parquet file, or of a DataFrame, which is not changed.

    `numbers` come back as floats, `controls` as floats or categories, `date` as days and `group` as text.
    `decimal` ("." or ",") and `date_order` ("dmy" or "mdy") settle what the cells leave in doubt.
    """
    request = _Request(numbers, controls, date, group, decimal, date_order)
    if isinstance(source, pd.DataFrame):
        with within("the table"):
            return _cleaned(read_frame(source, date), request)
    with within(source):
        grid, title = read_file(Path(source), request.names, date, sheet)
        with within(f"sheet {title!r}") if title else nullcontext():
            table = _cleaned(grid, request)
    return Table(table.frame, (f"read sheet {title!r}", *table.notes)) if title and not sheet else table


def _cleaned(grid: Grid, request: _Request) -> Table:
    header = find_header(grid, request.names)
    places = find_columns(grid.text.loc[header].tolist(), request.names)
    text, notes = _body(grid, header, places, request)
    check_widths(grid, header, text.index)
    frame, totals = _values(text, grid, places, request)
    notes += skipped("total", text.loc[totals])
    frame = frame.sort_values(request.keys, kind="stable").reset_index(drop=True)
    if request.date:
        check_periods(frame[request.date], frame[request.group] if request.group else None)
        notes += shorter_groups(frame[request.date], frame[request.group]) if request.group else []
    return Table(frame, tuple(notes))


def _body(
    grid: Grid, header: int, places: dict[str, int], request: _Request
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that may be data, and notes on the others."""
    title, text = grid.text.loc[: header - 1], grid.text.loc[header + 1 :]
    notes = skipped("title", title[filled(title).any(axis=1)])
    # Blank rows at the end are not worth a note.
    text = text.iloc[: np.flatnonzero(filled(text).any(axis=1)).max(initial=-1) + 1]
    if text.empty:
        raise InputError("has no rows under its header")
    dated = is_date(text[places[request.date]]) if request.date else None
    if request.date and dated is not None and not dated.any():
        column = TextColumn(request.date, text[places[request.date]], dated)
        column.refuse(~dated, "is not a date, such as 2024-01-31")
    numbers, group = [places[name] for name in request.numbers], places.get(request.group or "")
    others = other_rows(text, grid.text.loc[header], numbers, group, dated)
    for kind, rows in others.items():
        notes += skipped(kind, text[rows])
    return text[~np.logical_or.reduce(list(others.values()))], notes


def _values(
    text: pd.DataFrame, grid: Grid, places: dict[str, int], request: _Request
) -> tuple[pd.DataFrame, pd.Index]:
    """The columns in their types, without the rows that prove to be totals; and those rows."""
    if text.empty:
        raise InputError(f"has no rows with numbers in column {request.numbers[0]!r}")
    stored, dates, undated = grid.stored.loc[text.index], None, np.ones(len(text), bool)

    def column(name: str) -> TextColumn:
        return TextColumn(name, text[places[name]], stored[places[name]].to_numpy(), dates)

    @cache
    def elsewhere() -> str | None:
        others = (at for at in text if at not in [places[key] for key in request.keys])
        return shared_mark(TextColumn("", text[at], stored[at].to_numpy()) for at in others)

    if request.date:
        undated = ~is_date(text[places[request.date]])
        dates = read_dates(column(request.date).only(~undated), request.date_order)
    numbers = {name: read_numbers(column(name), request.decimal, elsewhere) for name in request.numbers}
    values = pd.DataFrame(numbers, text.index)
    is_data = ~unmarked_totals(values, text, undated)
    frame = {}
    for name in request.names:
        cells = column(name).only(is_data)
        cells.refuse(
            ~filled(cells.text), f"is blank; fill it in{', with 0 if it means none' * (name in numbers)}"
        )
        if name == request.date:
            cells.refuse(undated[is_data], "is not a date")
            frame[name] = dates
        elif name == request.group:
            frame[name] = read_labels(cells)
        elif name in numbers:
            frame[name] = values[name][is_data]
        elif places[name] not in grid.coded and holds_numbers(cells.text):
            frame[name] = read_numbers(cells, request.decimal, elsewhere)
        else:
            frame[name] = read_labels(cells).astype("category")
    return pd.DataFrame(frame, text.index[is_data]), text.index[~is_data]
