"""The steps from a source to a clean table."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from adworlds.data.tables import rows
from adworlds.data.tables.cells import Grid, Mask, SourceColumn, filled, read_labels
from adworlds.data.tables.dates import ORDERS, check_periods, is_date, read_dates
from adworlds.data.tables.numbers import MARKS, holds_numbers, read_numbers, shared_mark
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
        grid = read_file(Path(source), request.names, date, sheet)
        with within(f"sheet {grid.sheet!r}") if grid.sheet else nullcontext():
            table = _cleaned(grid, request)
    chosen = [f"read sheet {grid.sheet!r}"] if grid.sheet and not sheet else []
    return Table(table.frame, (*chosen, *table.notes))


def _cleaned(grid: Grid, request: _Request) -> Table:
    header, headings, titles = rows.find_header(grid, request.names)
    places = rows.find_columns(headings, request.names)
    cells = rows.body_of(grid.cells.loc[header + 1 :], places[request.numbers[0]])
    columns = {name: SourceColumn.of(cells[at], name) for name, at in places.items()}
    dated = is_date(columns[request.date].cells) if request.date else np.zeros(len(cells), bool)
    if request.date and not dated.any():
        columns[request.date].refuse(~dated, "is not a date, such as 2024-01-31")
    numbers = {headings[places[name]]: columns[name].cells for name in request.numbers}
    others = rows.other_rows(cells, numbers, columns[request.group].cells if request.group else None, dated)
    kept = ~np.logical_or.reduce(list(others.values()))
    if not kept.any():
        raise InputError(f"has no rows with numbers in column {request.numbers[0]!r}")
    rows.check_widths(grid, header, headings, cells.index[kept])
    columns = {name: column.only(kept) for name, column in columns.items()}
    frame = _values(cells[kept], columns, places, dated[kept], request)
    notes = rows.skipped("title", titles, grid)
    for kind, found in [*others.items(), ("total", kept & ~cells.index.isin(frame.index))]:
        notes += rows.skipped(kind, cells.index[found], grid)
    frame = frame.sort_values(request.keys, kind="stable").reset_index(drop=True)
    if request.date:
        notes += check_periods(frame[request.date], frame.get(request.group))
    return Table(frame, tuple(notes))


def _values(
    cells: pd.DataFrame,
    columns: dict[str, SourceColumn],
    places: dict[str, int],
    dated: Mask,
    request: _Request,
) -> pd.DataFrame:
    """The columns in their types, without the rows that prove to be totals."""

    @cache
    def elsewhere() -> str | None:
        keys = [places[key] for key in request.keys]
        return shared_mark(SourceColumn.of(cells[at]) for at in cells if at not in keys)

    dates = read_dates(columns[request.date].only(dated), request.date_order) if request.date else None
    columns = {name: replace(column, dates=dates) for name, column in columns.items()}
    numbers = {name: read_numbers(columns[name], request.decimal, elsewhere) for name in request.numbers}
    is_data = ~rows.unmarked_totals(pd.DataFrame(numbers, cells.index), cells, ~dated)
    frame = {}
    for name in request.names:
        column = columns[name].only(is_data)
        advice = ", with 0 if it means none" if name in numbers else ""
        column.refuse(~filled(column.cells), f"is blank; fill it in{advice}")
        if name == request.date:
            column.refuse(~dated[is_data], "is not a date")
            frame[name] = dates
        elif name == request.group:
            frame[name] = read_labels(column.cells)
        elif name in numbers:
            frame[name] = numbers[name][is_data]
        elif not column.is_coded and holds_numbers(column.cells):
            frame[name] = read_numbers(column, request.decimal, elsewhere)
        else:
            frame[name] = read_labels(column.cells).astype("category")
    return pd.DataFrame(frame, cells.index[is_data])
