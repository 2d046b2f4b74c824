"""Dates as people write them, with one order of day and month a column; and whether any period is missing."""

import re
from contextlib import suppress
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa

from adworlds.data.tables.cells import Mask, SourceColumn, filled, quoted, spellings
from adworlds.data.timeline import Spacing
from adworlds.errors import InputError, within

ORDERS = {"dmy": "day first", "mdy": "month first"}
# English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more may stand for one.
_MONTHS = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTH_OF = {
    name[:length]: month
    for month, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_TIME = re.compile(
    r"(?:t|\s)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\.?)?\s*[a-z]{0,4}\s*(?:[-+][\d:]+)?"
)
_FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|de|of|w/[ce]"
    r"|week (?:of|ending|starting|beginning|commencing))\b|(?<=\d)(?:st|nd|rd|th|er)\b|[年月日년월일]"
)
SERIALS, _EXCEL_EPOCH = range(20_000, 80_000), date(1899, 12, 30)
_YEARS = range(1700, 2250)
_LONGEST_STEP = 92


def is_date(cells: pd.Series) -> Mask:
    """Which cells are dates or are laid out as dates, be they possible ones or not."""
    if cells.dtype.kind == "M":
        return filled(cells)
    codes, distinct = spellings(cells)
    return np.array([_fields(cell) is not None for cell in distinct], bool)[codes]


def read_dates(column: SourceColumn, order: str | None, are_periods: bool = True) -> pd.Series:
    """Calendar days, as written: a time or a zone is left off. Every cell must pass `is_date`.

    If they `are_periods` of one table, even spacing may settle the order of day and month.
    """
    if (cells := column.cells).dtype.kind == "M":
        if isinstance(cells.dtype, pd.ArrowDtype):
            # Some versions of pandas turn an Arrow time to UTC when its zone is left off.
            cells = pa.array(cells).to_pandas(date_as_object=False).set_axis(cells.index)
        column.refuse(~cells.dt.year.isin(_YEARS).to_numpy(), "is not a date")
        return cells.dt.tz_localize(None).dt.normalize().astype("datetime64[ns]")
    codes, distinct = spellings(cells)
    fields = [_fields(cell) or () for cell in distinct]
    readings = {
        way: np.array([_day(parts, way) for parts in fields], "datetime64[D]")[codes]
        for way in ([order] if order else [*ORDERS, "ymd"])
    }
    possible = {way: days for way, days in readings.items() if not np.isnat(days).any()}
    if not possible:
        way = min(readings, key=lambda way: (way == "ymd", np.isnat(readings[way]).sum()))
        is_open = any(len(parts) == 3 and len(parts[0]) < 4 for parts in fields)
        how = f" when read {ORDERS[way]}, as {'--date-order says' if order else 'the others are'}"
        column.refuse(np.isnat(readings[way]), f"is not a date{how if is_open else ''}")
    even = [days for days in possible.values() if are_periods and _is_even(pd.Series(np.unique(days)))]
    first, *others = even or [possible[way] for way in ORDERS if way in possible] or [possible["ymd"]]
    for days in others:
        at = (days != first).argmax()
        column.refuse(days != first, f"may be {first[at]} or {days[at]}; give --date-order dmy or mdy")
    return pd.Series(first.astype("datetime64[ns]"), cells.index)


def _is_even(dates: pd.Series) -> bool:
    """Whether sorted, distinct dates are a step apart. Steps of a year come from a day read as a year."""
    spacing = Spacing.of(dates)
    return spacing.step <= _LONGEST_STEP and bool((np.diff(spacing.ticks(dates)) == spacing.step).all())


def check_periods(dates: pd.Series, groups: pd.Series | None) -> list[str]:
    """Refuse the first repeated or missing period, in rows sorted by group and then date.

    Returns the note that some groups start late or end early, if any do.
    """
    spacing, place = Spacing.of(dates), f"column {dates.name!r}"
    if groups is None:
        with within(place):
            spacing.check(dates)
        return []
    # A misspelt label at either end of a group leaves no gap, only a group of one row.
    if len(lone := groups.drop_duplicates(keep=False)):
        raise InputError(
            f"{groups.name} {quoted(lone.iloc[0])} has only one row, that of "
            f"{dates[lone.index[0]]:%Y-%m-%d}; check its spelling, or delete the row"
        )
    faults = (np.diff(spacing.ticks(dates)) != spacing.step) & (np.diff(pd.factorize(groups)[0]) == 0)
    if faults.any():
        label = groups.iloc[faults.argmax()]
        with within(f"{place}, {groups.name} {quoted(label)}"):
            spacing.check(dates[groups == label])
    spans = dates.groupby(groups).agg(["min", "max"])
    spans = spans[(spans["min"] > dates.min()) | (spans["max"] < dates.max())]
    others = f"; {len(spans) - 1:,} more also lack the first or last periods" if len(spans) > 1 else ""
    return [
        f"{groups.name} {quoted(label)} runs only from {first:%Y-%m-%d} to {last:%Y-%m-%d}{others}"
        for label, first, last in spans.head(1).itertuples()
    ]


def _fields(cell: str) -> tuple[str, ...] | None:
    """A date's three numbers, with the year in front if their order is certain; or "W", year, week, day."""
    if len(cell) > 60:
        return None
    text = _FILLER.sub(" ", _TIME.sub(" ", cell.casefold())).strip(" ,'")
    if week := re.fullmatch(r"(?P<y>\d{4})[-/ ]?(?:[ck]?w|week) ?(?P<w>\d\d?)(?:-?(?P<d>[1-7]))?", text):
        return "W", week["y"], week["w"], week["d"] or "1"
    if week := re.fullmatch(r"(?:[ck]?w|week) ?(\d\d?)[-/, ]+(\d{4})", text):
        return "W", week[2], week[1], "1"
    if packed := re.fullmatch(r"((?:19|20)\d\d)m?(\d\d)(\d\d)?(?:\.0|t\d{6}z?)?", text):
        return packed[1], packed[2], packed[3] or "1"
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text) and int(text[:5]) in SERIALS:
        return tuple(str(_EXCEL_EPOCH + timedelta(int(text[:5]))).split("-"))
    tokens = re.findall(r"\d+|[^\d\s.,/'’\-–]+", text)
    numbers = [token for token in tokens if token.isdecimal()]
    months = [_MONTH_OF.get(token) for token in tokens if not token.isdecimal()]
    match [len(number) > 2 for number in numbers], months:
        case _ if any(len(number) not in (1, 2, 4) for number in numbers):
            return None
        case [_, False, False] | [False, False, _], []:
            return tuple(numbers)
        case [True, False] | [False, True], []:
            return max(numbers, key=len), min(numbers, key=len), "1"
        case [True, False], [int(month)]:
            return numbers[0], str(month), numbers[1]
        case [False, _], [int(month)]:
            return _year(numbers[1]), str(month), numbers[0]
        case [is_long], [int(month)] if is_long or tokens[-1].isdecimal():
            return _year(numbers[0]), str(month), "1"
    return None


def _year(digits: str) -> str:
    """Two digits stand for 1969 to 2068, as in POSIX. One digit is no year."""
    return digits.zfill(4) if len(digits) != 2 else ("19" if int(digits) > 68 else "20") + digits


def _day(fields: tuple[str, ...], order: str) -> date | None:
    with suppress(ValueError):
        if fields[0] == "W":
            day = date.fromisocalendar(*map(int, fields[1:]))
        else:
            parts = dict(zip("ymd" if len(fields[0]) == 4 else order, fields, strict=True))
            day = date(int(_year(parts["y"])), int(parts["m"]), int(parts["d"]))
        return day if day.year in _YEARS else None
    return None
