"""The columns of a table in their types, or else one error about all of their bad cells."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import pandas as pd

from adworlds.data.tables import rows
from adworlds.data.tables.cells import BadCells, Mask, SourceColumn, filled, read_labels
from adworlds.data.tables.dates import read_dates
from adworlds.data.tables.numbers import holds_numbers, read_numbers, shared_mark
from adworlds.data.tables.request import Request
from adworlds.errors import InputError


class _Faults:
    """Sets bad cells aside and reads on, so that one run finds them all."""

    def __init__(self) -> None:
        self.messages: list[str] = []
        self.counts = Counter[str]()

    def read(self, column: SourceColumn, reader: Callable[[SourceColumn], object]) -> pd.Series:
        """The values of the good cells."""
        while len(column.cells):
            try:
                return pd.Series(reader(column), column.cells.index)
            except BadCells as error:
                self.messages.append(str(error))
                self.counts[column.name] += len(error.rows)
                column = column.only(~column.cells.index.isin(error.rows))
        return pd.Series(index=column.cells.index, dtype=float)

    def check(self) -> None:
        if self.counts.total() > 1:
            each = ", ".join(f"{count:,} in {name!r}" for name, count in self.counts.items())
            self.messages[-1] += f". In all, {self.counts.total():,} cells are bad: {each}"
        if self.messages:
            raise InputError("\n".join(self.messages))


def read_values(
    cells: pd.DataFrame, places: dict[str, int], dated: Mask, may_be_total: Mask, request: Request
) -> pd.DataFrame:
    """The columns at these places, without the rows that prove to be totals."""

    @cache
    def elsewhere() -> str | None:
        keys = [places[key] for key in request.keys]
        return shared_mark(SourceColumn.of(cells[at]) for at in cells if at not in keys)

    def as_numbers(column: SourceColumn) -> object:
        return read_numbers(column, request.decimal, elsewhere)

    def check_filled(column: SourceColumn) -> None:
        advice = ", with 0 if it means none" if column.name in request.numbers else ""
        column.refuse(~filled(column.cells), f"is blank; fill it in{advice}")
        if column.name == request.date:
            column.refuse(column.cells.index.isin(cells.index[~dated]), "is not a date")

    faults, frame = _Faults(), dict[str, pd.Series]()
    columns = {name: SourceColumn.of(cells[at], name) for name, at in places.items()}
    if request.date:
        dates = faults.read(
            columns[request.date].only(dated), lambda own: read_dates(own, request.date_order)
        )
        columns = {name: replace(column, dates=dates) for name, column in columns.items()}
    numbers = pd.DataFrame(
        {name: faults.read(columns[name], as_numbers) for name in request.numbers}, cells.index
    )
    is_data = ~rows.unmarked_totals(numbers, cells, may_be_total)
    for name in request.names:
        faults.read(column := columns[name].only(is_data), check_filled)
        if name == request.date:
            frame[name] = dates
        elif name in request.keys:
            frame[name] = read_labels(column.cells)
        elif name in numbers:
            frame[name] = numbers[name]
        elif not column.is_coded and holds_numbers(column.cells[filled(column.cells)]):
            frame[name] = faults.read(column, as_numbers)
        else:
            frame[name] = read_labels(column.cells).astype("category")
    faults.check()
    return pd.DataFrame(frame, cells.index[is_data])
