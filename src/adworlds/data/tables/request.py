"""What is asked of a user's tables."""

from collections.abc import Sequence
from dataclasses import dataclass

from adworlds.data.tables.dates import ORDERS
from adworlds.data.tables.numbers import MARKS
from adworlds.errors import InputError


@dataclass(frozen=True)
class Request:
    """The columns to read. `by` is the one that names the channel in a long table, and is read as labels."""

    numbers: Sequence[str]
    controls: Sequence[str] = ()
    date: str | None = None
    group: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    by: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, *MARKS):
            raise InputError(f"--decimal should be '.' or ',', not {self.decimal!r}")
        if self.date_order not in (None, *ORDERS):
            raise InputError(f"--date-order should be dmy or mdy, not {self.date_order!r}")
        if not self.values:
            raise InputError("name at least one column of numbers")
        if self.by and self.by in (self.group, self.date, *self.values):
            raise InputError(f"column {self.by!r} cannot name the channels and have another job too")
        for name in self.keys:
            if [*self.keys, *self.numbers].count(name) > 1:
                raise InputError(f"column {name!r} can be only one of the date, the group and a number")

    @property
    def keys(self) -> list[str]:
        return [name for name in (self.group, self.date, self.by) if name]

    @property
    def values(self) -> list[str]:
        return [*self.numbers, *self.controls]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.keys, *self.values]))
