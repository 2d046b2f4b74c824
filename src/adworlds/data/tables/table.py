"""The steps from one source to its rows of data."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from adworlds.data.tables import rows
from adworlds.data.tables.cells import Grid, SourceColumn, folded, matches, quoted
from adworlds.data.tables.dates import check_periods, is_date
from adworlds.data.tables.request import Request
from adworlds.data.tables.sources import read_file, read_frame
from adworlds.data.tables.values import read_values
from adworlds.data.timeline import QUARTERS
from adworlds.errors import InputError, within

type Source = str | Path | pd.DataFrame
_QUARTER = r"(?:(?:fy)?\d+\W?)?q[1-4](?:\W*(?:fy)?\d+)?"
# Nothing in a file tells one Windows code page from another.
_WESTERN = "read in the Western European encoding, Windows-1252; if names look garbled, save it as CSV UTF-8"


@dataclass(frozen=True)
class Table:
    """The columns that were asked for, and notes on what was skipped to get them.

    `cells` holds the same rows untouched, with a column for each of the source's `headings`. `place` names the
    source in an error.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...]
    cells: pd.DataFrame
    headings: list[str]
    place: str


def read_rows(source: Source, request: Request, place: str, is_export: bool = False) -> Table:
    """Read a CSV, TSV, XLSX or Parquet file, or a DataFrame, which is not changed. Rows keep their numbers.

    `numbers` come back as floats, `controls` as floats or categories, `date` as days and other keys as text.
    An export need have only the date and one other of the columns, and its totals may be dated.
    """
    with within(place):
        if isinstance(source, pd.DataFrame):
            grid = read_frame(source, request.date)
        else:
            grid = read_file(
                Path(source), request.names, [request.date] if request.date else [], request.sheet
            )
    place += f": sheet {grid.sheet!r}" if grid.sheet else ""
    try:
        table = _cleaned(grid, request, place, is_export)
    except InputError as error:
        doubt = f"\nThe file was {_WESTERN}" if grid.is_western and not str(error).isascii() else ""
        raise InputError(f"{place}: {error}{doubt}") from None
    notes = [f"read sheet {grid.sheet!r}"] if grid.sheet and not request.sheet else []
    labels = table.frame.select_dtypes(exclude=["number", "datetime"])
    if grid.is_western and not all(label.isascii() for name in labels for label in labels[name].unique()):
        notes.append(f"its labels were {_WESTERN}")
    return replace(table, notes=(*notes, *table.notes))


def in_order(table: Table, request: Request) -> Table:
    """Sorted by group and then date, provided that no period is missing or repeated."""
    frame = table.frame.sort_values(request.keys, kind="stable")
    cells, frame = table.cells.loc[frame.index], frame.reset_index(drop=True)
    with within(table.place):
        notes = check_periods(frame[request.date], frame.get(request.group)) if request.date else []
    return replace(table, frame=frame, notes=(*table.notes, *notes), cells=cells)


def _cleaned(grid: Grid, request: Request, place: str, is_export: bool) -> Table:
    header, headings, titles = rows.find_header(grid, request.names)
    if is_export:
        request = _narrowed(request, headings)
    places, measures = rows.find_columns(headings, request.names), request.numbers or request.controls
    cells = rows.body_of(grid.cells.loc[header + 1 :], places[measures[0]])
    columns = {name: SourceColumn.of(cells[at], name) for name, at in places.items()}
    dated = is_date(columns[request.date].cells) if request.date else np.zeros(len(cells), bool)
    if request.date and not dated.any():
        columns[request.date].refuse(
            matches(columns[request.date].cells, _QUARTER), f"is a quarter. {QUARTERS}"
        )
        columns[request.date].refuse(~dated, "is not a date, such as 2024-01-31")
    numbers = {headings[places[name]]: columns[name].cells for name in measures}
    others = rows.other_rows(cells, numbers, columns[request.group].cells if request.group else None, dated)
    if is_export:
        others["total"] |= dated & rows.labelled_totals(cells)
    kept = ~np.logical_or.reduce(list(others.values()))
    if not kept.any():
        raise InputError(f"has no rows with numbers in column {measures[0]!r}")
    rows.check_widths(grid, header, headings, cells.index[kept])
    may_be_total = ~dated[kept]
    may_be_total[[0, -1]] |= is_export
    frame = read_values(cells[kept], places, dated[kept], may_be_total, request)
    notes = rows.skipped("title", titles, grid)
    for kind, found in [*others.items(), ("total", kept & ~cells.index.isin(frame.index))]:
        notes += rows.skipped(kind, cells.index[found], grid)
    return Table(frame, tuple(notes), cells.loc[frame.index], headings, place)


def _narrowed(request: Request, headings: list[str]) -> Request:
    """The part of a request that a table with these headings can meet."""
    held = {folded(heading) for heading in headings}
    numbers, controls = (
        [name for name in own if folded(name) in held] for own in (request.numbers, request.controls)
    )
    if not numbers and not controls:
        wanted, found = (
            ", ".join(map(quoted, list(filter(None, own))[:12])) for own in (request.values, headings)
        )
        hint = "; with a graph file, name the column of spend as its `spend`" if request.by else ""
        raise InputError(f"has none of the columns {wanted}. It has {found}{hint}")
    group, by = (name if name and folded(name) in held else None for name in (request.group, request.by))
    return replace(request, numbers=numbers, controls=controls, group=group, by=by)
