"""Refusing an export that is read as a plain table, with the command that reads it rightly."""

import shlex
from collections.abc import Sequence

import pandas as pd

from adworlds.data.tables.cells import SourceColumn, quoted, read_labels
from adworlds.data.tables.exports import PERIODS, has_several_rows, period_name, repeats, spacing_of
from adworlds.data.tables.limits import MAX_CHANNELS
from adworlds.data.tables.numbers import holds_numbers
from adworlds.data.tables.request import Request
from adworlds.data.tables.table import Table
from adworlds.errors import InputError

# Two regions with few sales may tie on some dates, but hardly on this share of them.
_NEARLY_ALL = 0.9


def check_one_row_a_date(table: Table, request: Request, command: Sequence[str]) -> None:
    """`command` is what the user ran, to which the missing options are added."""
    frame, date = table.frame, str(request.date)
    keys = [name for name in (request.group, date) if name and name in frame]
    outcome, spends = request.numbers[0], [name for name in request.numbers[1:] if name in frame]
    if not (
        has_several_rows(frame, keys) or (outcome not in frame and spends and frame.duplicated(keys).any())
    ):
        return
    period = period_name(spacing_of(frame[date]))
    options = ["--every", period if period in PERIODS and period != "day" else "week"]
    labels, meaning = _label_columns(table, request), "To sum the rows of each date"
    is_shared = outcome not in frame or repeats(frame, keys, outcome).all()
    regions = [name for name, own in labels.items() if not frame[keys].assign(_=own).duplicated().any()]
    if regions and not is_shared and spends and not request.group:
        options, meaning = ["--group", regions[0]], f"If {regions[0]!r} names the region"
    elif (
        len(spends) == 1
        and not request.by
        and labels
        and next(iter(labels.values())).nunique() <= MAX_CHANNELS
    ):
        options, meaning = ["--by", name := next(iter(labels)), *options], f"If {name!r} names the channel"
    listed = ", ".join(map(quoted, list(labels)[:4]))
    other = f"Give --by the column of channels and --group that of regions, if any, from {listed}"
    other *= len(labels) > 1 or (options[0] == "--group" and len(spends) == 1)
    first = frame.loc[frame.duplicated(keys), date].min()
    raise InputError(
        f"{table.place}: column {date!r}: date {first:%Y-%m-%d} appears more than once. "
        f"{other}{'. ' * bool(other)}{meaning}, run:\n  {shlex.join([*command, *options])}"
    )


def check_groups(table: Table, request: Request) -> None:
    """Refuse a group that is the column of channels: each of its labels would be given the whole outcome."""
    frame, group, outcome = table.frame, request.group, request.numbers[0]
    if not group or not request.date:
        return
    instead = f"If {group!r} names the channel, give --by {shlex.quote(group)} in place of --group"
    if group not in frame and (amounts := [name for name in request.numbers if name in frame]):
        raise InputError(
            f"{table.place}: has no column {group!r}, so {amounts[0]!r} is no one group's. {instead}"
        )
    if group not in frame or outcome not in frame:
        return
    once = frame.drop_duplicates([group, request.date])
    if repeats(once, [request.date], outcome).mean() > _NEARLY_ALL and frame[outcome].nunique() > 2:
        raise InputError(
            f"{table.place}: {outcome!r} is the same for every {group} of a date, so it would be counted "
            f"{frame[group].nunique()} times. {instead}"
        )


def _label_columns(table: Table, request: Request) -> dict[str, pd.Series]:
    """The unread columns of words that differ within dates, any called "channel" first, then by fewest words."""
    found, read = {}, {name.casefold() for name in request.names}
    for at, heading in enumerate(table.headings):
        if 0 < len(heading) <= 60 and heading.isprintable() and heading.casefold() not in read:
            cells = SourceColumn.of(table.cells[at]).cells
            if cells.dtype.kind != "M" and not holds_numbers(cells):
                found[heading] = read_labels(cells)
    dates = table.frame[request.date]
    varying = {name: own for name, own in found.items() if (own.groupby(dates).nunique() > 1).any()}
    return dict(
        sorted(varying.items(), key=lambda each: ("channel" not in each[0].casefold(), each[1].nunique()))
    )
