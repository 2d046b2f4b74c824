"""The cells of a table of lift tests. `data/placement.py` then sets its rows against a dataset."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from adworlds.data.tables import rows
from adworlds.data.tables.cells import Grid, SourceColumn, filled, folded, matches, quoted, read_labels
from adworlds.data.tables.dates import is_date, read_dates
from adworlds.data.tables.numbers import read_numbers, read_switch, shared_mark
from adworlds.data.tables.sources import read_file, read_frame
from adworlds.errors import InputError, unknown, within
from adworlds.graph.file import GraphSettings

AMOUNTS, TIMES = ("spend_change", "lift", "se"), ("start", "end", "measured_until")
REQUIRED, OPTIONAL = ("channel", "start", "end", *AMOUNTS), ("measured_until", "groups", "test", "in_table")
MOST_READINGS = 1_000


@dataclass(frozen=True)
class ExperimentsTable:
    """`frame` has every column, and the row numbers that the user sees. `place` names the source in an error.

    A blank `test` is "". `groups` is a cell's text, or a tuple of names where the cell held a list.
    """

    frame: pd.DataFrame
    place: str
    notes: tuple[str, ...]


def read_experiments(
    source: str | Path | pd.DataFrame,
    settings: GraphSettings,
    decimal: str | None = None,
    date_order: str | None = None,
) -> ExperimentsTable:
    """Read a file, or a DataFrame, which is not changed. Times are days if `settings` has a date, and else numbers."""
    if not isinstance(source, str | Path | pd.DataFrame):
        raise InputError(f"experiments: should be a file or a DataFrame, not {type(source).__name__}")
    is_frame = isinstance(source, pd.DataFrame)
    place = "the experiments" if is_frame else str(source)
    with within(place):
        if isinstance(source, pd.DataFrame):
            grid = read_frame(source, None)
        else:
            grid = read_file(Path(source), REQUIRED, TIMES, None)
        with within(f"sheet {grid.sheet!r}") if grid.sheet else nullcontext():
            cells, places, notes = _body(grid, settings)
            frame = _values(cells, places, settings, decimal, date_order)
    place += f": sheet {grid.sheet!r}" if grid.sheet else ""
    return ExperimentsTable(frame, place, tuple(f"{place}: {note}" for note in notes))


def _body(grid: Grid, settings: GraphSettings) -> tuple[pd.DataFrame, dict[str, int], list[str]]:
    """The rows of data, the place of each known column, and notes on what was left out."""
    header, headings, titles = rows.find_header(grid, REQUIRED)
    if "groups" in map(folded, grid.unread):
        raise InputError("column 'groups' holds lists, which are not read from Parquet; write north; south")
    keys = [re.sub("[ -]", "_", folded(heading)) for heading in headings]
    known = [key if key in (*REQUIRED, *OPTIONAL) else own for key, own in zip(keys, headings, strict=True)]
    places = rows.find_columns(known, [*REQUIRED, *(name for name in OPTIONAL if name in keys)])
    notes = _near_misses([each for each in known if each not in places], places, settings.group)
    cells = rows.body_of(grid.cells.loc[header + 1 :], places["lift"])
    if len(cells) > MOST_READINGS:
        raise InputError(
            f"has {len(cells):,} rows, and the limit is {MOST_READINGS:,}; sum each test over longer periods"
        )
    amounts = {headings[places[name]]: SourceColumn.of(cells[places[name]]).cells for name in AMOUNTS}
    dated = is_date(SourceColumn.of(cells[places["start"]]).cells)
    others = rows.other_rows(cells, amounts, None, dated)
    kept = ~np.logical_or.reduce(list(others.values()))
    if not kept.any():
        raise InputError("has no rows with numbers in column 'lift'")
    rows.check_widths(grid, header, headings, cells.index[kept])
    notes += rows.skipped("title", titles, grid)
    for kind, found in others.items():
        notes += rows.skipped(kind, cells.index[found], grid)
    return cells[kept], places, notes


def _near_misses(others: Sequence[str], places: dict[str, int], group: str | None) -> list[str]:
    """Refuse what looks like an absent optional column misspelt, and note what only shares a word with one."""
    absent, notes = [name for name in OPTIONAL if name not in places], []
    for heading in others:
        key = folded(heading)
        if group and key == folded(group) and "groups" in absent:
            key = "groups"
        if near := get_close_matches(key, absent, 1, 0.8):
            raise InputError(
                f"column {quoted(heading)} looks like {near[0]!r}; give it that name, or delete it if it is not"
            )
        words = {word.removesuffix("s") for word in re.findall("[a-z]+", key)}
        for name in absent:
            if words & {word.removesuffix("s") for word in name.split("_")} - {"in"}:
                notes.append(f"column {quoted(heading)} is not read; if it stands for {name!r}, rename it")
    return notes


def _values(
    cells: pd.DataFrame,
    places: dict[str, int],
    settings: GraphSettings,
    decimal: str | None,
    date_order: str | None,
) -> pd.DataFrame:
    @cache
    def elsewhere() -> str | None:
        return shared_mark(columns[name] for name in AMOUNTS)

    given = {name: cells.get(places.get(name), pd.Series("", cells.index)) for name in (*REQUIRED, *OPTIONAL)}
    columns = {name: SourceColumn.of(each, name) for name, each in given.items()}
    for name in REQUIRED:
        columns[name].refuse(~filled(columns[name].cells), "is blank; fill it in")
    frame = pd.DataFrame({"channel": _channels(columns["channel"].as_text(), settings)}, cells.index)
    for name in AMOUNTS:
        column = columns[name]
        column.refuse(matches(column.cells, ".*%.*"), "is a percentage; give the amount, in total")
        column.refuse(matches(column.as_text().cells, r"\pL+"), "is not a number")
        frame[name] = read_numbers(column, decimal, elsewhere)
    columns["se"].refuse(frame["se"].to_numpy() <= 0, "is not positive, as a standard error must be")
    times = [columns[name].as_text().only(filled(columns[name].cells)) for name in TIMES]
    frame = frame.join(_days(times, date_order) if settings.date else _period_numbers(times))
    frame["measured_until"] = frame["measured_until"].fillna(frame["end"])
    frame["groups"] = [
        tuple(SourceColumn.of(pd.Series(list(cell), dtype=object)).as_text().cells)
        if pd.api.types.is_list_like(cell)
        else text
        for cell, text in zip(given["groups"], columns["groups"].as_text().cells, strict=True)
    ]
    frame["test"], frame["in_table"] = read_labels(columns["test"].cells), read_switch(columns["in_table"])
    return frame


def _channels(column: SourceColumn, settings: GraphSettings) -> list[str]:
    """By a channel's name, or else by its name or label in any case."""
    known = {folded(settings.labels.get(each, each)): each for each in settings.channels}
    known |= {folded(each): each for each in settings.channels}
    found = []
    for row, name in column.cells.items():
        if name not in settings.channels and folded(name) not in known:
            raise InputError(f"row {row}: {unknown('channel', name, settings.channels)}")
        found.append(name if name in settings.channels else known[folded(name)])
    return found


def _days(columns: Sequence[SourceColumn], order: str | None) -> pd.DataFrame:
    """The columns are read as one, so that a date in any of them settles the order of day and month."""
    for column in columns:
        column.refuse(~is_date(column.cells), "is not a date, such as 2024-01-31")
    cells = pd.concat({column.name: column.cells for column in columns})
    name = "/".join(column.name for column in columns if len(column.cells))
    days = read_dates(SourceColumn.of(cells.droplevel(0), name), order, are_periods=False)
    return days.set_axis(cells.index).unstack(0).reindex(columns=TIMES).astype(days.dtype)


def _period_numbers(columns: Sequence[SourceColumn]) -> pd.DataFrame:
    for column in columns:
        problem = "is not a period's number, from 1; the table has no column that is named as its date"
        column.refuse(~matches(column.cells, r"\d{1,9}(?:[.,]0{1,2})?"), problem)
    return pd.DataFrame(
        {column.name: column.cells.astype(object).str.replace(",", ".").astype(float) for column in columns}
    )
