"""Dated events: the share of each period's days that fall in a window. In an equation's tree, a date is the number
YYYYMMDD, a day of every year is MMDD, and a feast is its place in `MOVING`."""

import datetime
import re
from typing import Any

import numpy as np

from adworlds.arrays import Array, Flags
from adworlds.data.feasts import MOVING
from adworlds.errors import InputError, unknown
from adworlds.world.clock import Clock

_YEAR = 10_000
_LEAP_YEAR = "2000-"


def date_number(text: str) -> int:
    """Of "2024-03-15", or of "03-15" for that day in every year."""
    is_yearly = len(text) == len("03-15")
    try:
        date = datetime.date.fromisoformat(_LEAP_YEAR * is_yearly + text)
    except ValueError:
        date = None
    if not date or not re.fullmatch(r"(\d{4}-)?\d\d-\d\d", text):
        raise InputError(
            f'{text[:40]!r} is no date; write "2024-03-15", or "03-15" for that day in every year'
        )
    return (0 if is_yearly else date.year) * _YEAR + date.month * 100 + date.day


def feast_number(text: str) -> int:
    if text not in MOVING:
        raise unknown("feast", text, MOVING)
    return list(MOVING).index(text)


def check_window(first: Any, last: Any) -> None:
    """Refuse ends that `during` cannot join."""
    if last is None:
        if first < _YEAR:
            raise InputError("during() needs a last day for a window that comes every year")
    elif (first < _YEAR) != (last < _YEAR):
        raise InputError("during() needs a year in both of its dates, or in neither")
    elif first > last >= _YEAR:
        raise InputError("during() needs its first date to be no later than its last")


def during(clock: Clock, first: float, last: float | None = None) -> Array:
    """From `first` to `last`, both included, or else for ever. A yearly window may span New Year."""
    numbers = _numbers(clock.days)
    if first < _YEAR:
        numbers %= _YEAR
    return clock.share(_within(numbers, first, np.inf if last is None else last))


def month_days(clock: Clock, first: float, last: float) -> Array:
    """These days of every month. From 28 to 3 spans the month's end."""
    return clock.share(_within(_numbers(clock.days) % 100, first, last))


def around(clock: Clock, feast: float, first: float = 0, last: float = 0) -> Array:
    """From `first` to `last` days after a moving feast, where days before it are negative."""
    days, date_in = clock.days, list(MOVING.values())[int(feast)]
    earliest, latest = _numbers(days[[0, -1]]) // _YEAR
    years = range(max(earliest - 1, datetime.MINYEAR), min(latest + 1, datetime.MAXYEAR) + 1)
    feasts = np.array([date_in(year) for year in years], "datetime64[D]").astype(int)
    return clock.share(np.isin(days.astype(int), feasts[:, None] + np.arange(int(first), int(last) + 1)))


def _numbers(days: Any) -> Any:
    months = days.astype("datetime64[M]")
    year, month = np.divmod(months.astype(int), 12)
    return (year + 1970) * _YEAR + (month + 1) * 100 + (days - months).astype(int) + 1


def _within(numbers: Any, first: float, last: float) -> Flags:
    join = np.logical_and if first <= last else np.logical_or
    return join(numbers >= first, numbers <= last)
