"""A user's tables as one, with a row for each group and period."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from adworlds.data.tables.cells import folded, read_labels
from adworlds.data.tables.exports import by_date
from adworlds.data.tables.joining import joined
from adworlds.data.tables.repeats import check_groups, check_one_row_a_date
from adworlds.data.tables.request import Request
from adworlds.data.tables.table import Source, Table, in_order, read_rows
from adworlds.errors import InputError, unknown, within

MAX_TABLES = 30


@dataclass(frozen=True)
class Reshaping:
    """`spend` names the columns that the request's `by` parts into channels. `every` is the period to sum to."""

    spend: Sequence[str] = ()
    every: str | None = None


def read_table(source: Source, command: Sequence[str] = (), **asked: Any) -> Table:
    """A table that has a row for each group and period already. `asked` holds the fields of a `Request`."""
    request = Request(**asked)
    table = read_rows(source, request, "the table" if isinstance(source, pd.DataFrame) else str(source))
    check_groups(table, request)
    if request.date:
        check_one_row_a_date(table, request, command)
    return in_order(table, request)


def read_exports(
    sources: Sequence[Source], request: Request, reshaping: Reshaping, command: Sequence[str] = ()
) -> tuple[Table, dict[str, list[str]]]:
    """The tables joined on the date, and the channels into which each column of spend was parted.

    The outcome is the first of the `numbers`.
    """
    if not request.date:
        raise InputError("several tables, --by and --every need the column of dates; name it with --date")
    tables = _with_shared_labels(_read_each(sources, request), request.group)
    held = {name for table in tables for name in table.frame}
    # A table that has a column for each channel already, as the one that was analysed does, needs no parting.
    channels = set(request.numbers[1:]).difference(reshaping.spend)
    parting = () if channels and channels <= held else (request.by, *reshaping.spend)
    for name in (request.numbers[0], request.group, *parting):
        if name and name not in held:
            raise _absent(name, tables, [])
    groups = sorted(
        {label for table in tables for label in table.frame.get(request.group, pd.Series()).unique()}
    )
    dated, notes = [], []
    for table in tables:
        check_groups(table, request)
    for table in tables:
        if not reshaping.every and request.by not in table.frame:
            check_one_row_a_date(table, request, command)
        with within(table.place):
            dated.append(by_date(table, request, reshaping.spend, groups, fills=bool(reshaping.every)))
        notes += [f"{table.place}: {note}" for note in (*table.notes, *dated[-1].notes)]
    frame, more = joined(dated, request.date, request.group, reshaping.every)

    # A label is the channel that the graph names, whatever its case.
    asked = {folded(name): name for name in request.values}
    frame = frame.rename(
        columns=lambda name: name if name in request.names else asked.get(folded(name), name)
    )
    for name in request.values:
        if name not in frame and name not in reshaping.spend:
            raise _absent(name, tables, list(frame))
    cells = frame.set_axis(range(frame.shape[1]), axis=1)
    whole = in_order(
        Table(frame, (*notes, *more), cells, list(frame), "the tables"), replace(request, by=None)
    )
    labels = {cost: list[str]() for table in dated for cost in table.labels}
    for cost, own in (pair for table in dated for pair in table.labels.items()):
        labels[cost] += [asked.get(folded(label), label) for label in own]
    return whole, labels


def _read_each(sources: Sequence[Source], request: Request) -> list[Table]:
    """The faults of all the tables make one error."""
    if not 0 < len(sources) <= MAX_TABLES:
        raise InputError(f"give from 1 to {MAX_TABLES} tables, not {len(sources):,}")
    tables, faults = [], []
    for number, source in enumerate(sources, 1):
        is_frame = isinstance(source, pd.DataFrame)
        place = f"table {number}" if is_frame else str(source)
        # Among several tables, the sheet is that of the workbooks.
        is_workbook = not is_frame and Path(place).suffix.lower() in (".xlsx", ".xlsm")
        own = request if is_workbook or len(sources) == 1 else replace(request, sheet=None)
        try:
            tables.append(read_rows(source, own, place, is_export=True))
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    return tables


def _with_shared_labels(tables: list[Table], group: str | None) -> list[Table]:
    """Each group spelt one way in all the tables."""
    own = [table.frame[group].drop_duplicates() for table in tables if group in table.frame]
    if len(own) < 2:
        return tables
    spelt = pd.concat(own, ignore_index=True)
    shared = dict(zip(spelt, read_labels(spelt), strict=True))
    frames = [
        table.frame.assign(**{str(group): table.frame[group].map(shared)})
        if group in table.frame
        else table.frame
        for table in tables
    ]
    return [replace(table, frame=frame) for table, frame in zip(tables, frames, strict=True)]


def _absent(name: str, tables: list[Table], channels: list[str]) -> InputError:
    known = [*channels, *(heading for table in tables for heading in table.headings if heading)]
    places = ", ".join(table.place for table in tables)
    return InputError(f"{places}: {unknown('column', name, [each[:60] for each in known])}")
