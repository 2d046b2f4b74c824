"""Dates as people write them, with one order of day and month a column."""

import re
from contextlib import suppress
from datetime import date, timedelta

import numpy as np
import pandas as pd

from adworlds.data.tables.cells import Mask, TextColumn
from adworlds.data.tables.periods import is_even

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
_SERIALS, _EXCEL_EPOCH = range(20_000, 80_000), date(1899, 12, 30)
_YEARS = range(1700, 2250)


def is_date(text: pd.Series) -> Mask:
    """Which cells are laid out as dates, be they possible ones or not."""
    codes, distinct = pd.factorize(text)
    return np.array([_fields(cell) is not None for cell in distinct.tolist()], bool)[codes]


def read_dates(column: TextColumn, order: str | None) -> pd.Series:
    """Calendar days, as written: a time or a zone is left off. Every cell must pass `is_date`."""
    codes, distinct = pd.factorize(column.text)
    fields = [_fields(cell) or () for cell in distinct.tolist()]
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
    even = [days for days in possible.values() if is_even(pd.Series(np.unique(days)))]
    first, *others = even or [possible[way] for way in ORDERS if way in possible] or [possible["ymd"]]
    for days in others:
        at = (days != first).argmax()
        column.refuse(days != first, f"may be {first[at]} or {days[at]}; give --date-order dmy or mdy")
    return pd.Series(first.astype("datetime64[ns]"), column.text.index)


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
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text) and int(text[:5]) in _SERIALS:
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
