"""Numbers as people write them, with one format a column."""

import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from adworlds.arrays import Array
from adworlds.data.tables.cells import TEXT, Mask, SourceColumn, filled, matches

MARKS = {".": "point", ",": "comma"}
_GAPS = " '’ʼ\xa0\u2007\u2009\u202f"
_MINUSES = r"\-−–—‐‑－"
_CURRENCY = (
    r"[a-z]{0,3}\p{Sc}(?:us|ca)?|(?:kr|zł|kč|ft|rs|rp|rm|s?fr|lei|tl|руб|грн|euros?)\.?|円|元|원|"
    "aed|ars|aud|bdt|bgn|brl|cad|chf|clp|cny|cop|czk|dkk|egp|eur|gbp|hkd|huf|idr|ils|inr|isk|jpy|kes|krw|"
    "mxn|myr|ngn|nok|nzd|pen|php|pkr|pln|qar|rmb|ron|rub|sar|sek|sgd|thb|try|twd|uah|usd|vnd|zar"
)
_EXPONENT = r"(?:e[-+]?\d{1,3})?"
_DIGITS = rf"[.,]?\d(?:[\d.,{_GAPS}]*\d)?{_EXPONENT}"
_SIGN = rf"[{_MINUSES}+({_GAPS}]*"
_BEFORE = rf"{_SIGN}(?:(?:{_CURRENCY}|%){_SIGN})?"
_AFTER = rf"(?:[.,][{_MINUSES}]*)?[){_GAPS}]*(?:{_CURRENCY}|%)?[{_MINUSES}){_GAPS}]*"
# The accounting format's zero. Without its currency, a dash may as well mean "not known".
_ZERO = rf"(?:{_CURRENCY})[{_GAPS}]*[{_MINUSES}]|[{_MINUSES}][{_GAPS}]*(?:{_CURRENCY})"
# Sums and squares must stay finite.
_LARGEST = 1e100
_TRUE, _FALSE = "true|yes|y|wahr|ja|vrai|oui", "false|no|n|falsch|nein|faux|non"
_Elsewhere = Callable[[], str | None]


def is_number(cells: pd.Series) -> Mask:
    if cells.dtype.kind in "biuf":
        return np.isfinite(_floats(cells))
    return matches(cells, f"{_BEFORE}{_DIGITS}{_AFTER}|{_ZERO}")


def is_unit(cells: pd.Series) -> Mask:
    return matches(cells, rf"[(\[]?(?:in )?(?:{_CURRENCY}|%)[)\]]?")


def is_switch(cells: pd.Series) -> bool:
    """Whether the cells say only yes or no."""
    return bool(matches(cells, f"{_TRUE}|{_FALSE}|0|1|").all())


def read_switch(column: SourceColumn) -> Mask:
    """Which cells say yes. A blank says no."""
    cells = column.as_text().cells
    column.refuse(~matches(cells, f"{_TRUE}|{_FALSE}|[tf01]|[01][.,]0+|"), "is neither true nor false")
    return matches(cells, f"{_TRUE}|t|1.*")


def holds_numbers(cells: pd.Series) -> bool:
    """Whether a column is meant as numbers: most cells are, or all that are not stand for a missing one."""
    numeric = is_number(cells)
    words = ~numeric & ~matches(cells, rf"[{_MINUSES}.?]*|#.*[!?]|#?n/?a|nan|null|none")
    return cells.dtype.kind in "biuf" or is_switch(cells) or bool(numeric.sum() > words.sum())


def shared_mark(columns: Iterable[SourceColumn]) -> str | None:
    """The decimal mark on which all those columns agree whose own cells settle it."""
    marks = set()
    for column in columns:
        written = column.cells[filled(column.cells) & ~column.stored]
        if written.dtype == TEXT and is_number(written).all():
            fitting = [mark for mark, fits in _fits(_parts(written)[0]).items() if fits.all()]
            marks.update(fitting if len(fitting) == 1 else [])
    return marks.pop() if len(marks) == 1 else None


def read_numbers(column: SourceColumn, decimal: str | None, elsewhere: _Elsewhere) -> Array:
    """The column's values, NaN where blank. `elsewhere` gives the rest of the table's decimal mark."""
    values, present = np.full(len(column.cells), np.nan), filled(column.cells)
    if is_switch(column.cells):
        return np.where(present, matches(column.cells, f"{_TRUE}|1"), values)
    stored = is_number(column.cells) if column.cells.dtype != TEXT else column.stored
    if stored.any():
        values[stored] = _floats(column.cells[stored])
    if (written := present & ~stored).any():
        values[written] = _read_written(column.only(written), decimal, elsewhere)
    column.refuse(np.abs(values) > _LARGEST, "is too large a number")
    return values


def _parts(text: pd.Series) -> tuple[pd.Series, Array, np.ndarray]:
    """Each cell's digits and marks; its sign (NaN if that makes no sense); its currency or percent sign."""
    digits = text.str.lstrip("-")
    signs, units = np.where(matches(text, "-.*"), -1.0, 1.0), np.full(len(text), "", object)
    dressed = ~matches(text, f"-?{_DIGITS}")
    if dressed.any():
        # The point of "Rs.100" belongs to the letters.
        pattern = rf"(?is)^(?P<before>(?:[a-z]\.|\D)*?)(?P<digits>{_DIGITS}|$)(?P<after>\D*)$"
        found = text[dressed].str.extract(pattern)
        digits[dressed] = found["digits"].mask(found["digits"] == "", "0").array
        codes, frames = pd.factorize(found["before"] + "0" + found["after"])
        sign, unit = zip(*map(_meaning, frames), strict=True)
        signs[dressed], units[dressed] = np.array(sign)[codes], np.array(unit, object)[codes]
    return digits, signs, units


def _fits(digits: pd.Series) -> dict[str, Mask]:
    """For each decimal mark, the cells that are well formed under it."""
    fits = {}
    for mark, other in zip(MARKS, reversed(MARKS), strict=True):
        gap = f"[{other}{_GAPS}]"
        # In threes, or the Indian way.
        whole = rf"\d*|[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"
        fits[mark] = matches(digits, rf"(?:{whole})(?:[{mark}]\d+)?{_EXPONENT}")
    return fits


def _meaning(frame: str) -> tuple[float, str]:
    """The sign and the unit in what stands around the digits, as in "($0)" or "0,- €"."""
    plain = unicodedata.normalize("NFKC", re.sub(f"[{_GAPS}]", "", re.sub(f"[{_MINUSES}]", "-", frame)))
    plain = re.sub(r"0[.,]-*", "0", plain)
    signs = {"0": 1.0, "+0": 1.0, "-0": -1.0, "0-": -1.0, "(0)": -1.0}
    return signs.get(re.sub(r"[^-+()0]", "", plain), np.nan), re.sub(r"[-+()0.]", "", plain).upper()


def _read_written(column: SourceColumn, decimal: str | None, elsewhere: _Elsewhere) -> Array:
    column.refuse(matches(column.cells, f"[{_MINUSES}]+"), "may mean zero or not known; write the number")
    column.refuse(~is_number(column.cells), "is not a number")
    digits, signs, units = _parts(column.cells)
    column.refuse(np.isnan(signs), "is not a number")
    mark = _decimal_mark(column, digits, decimal, elsewhere)
    bare = digits.str.replace(rf"[^\deE+{mark}-]", "", regex=True).str.replace(mark, ".", regex=False)
    values = signs * _floats(bare)
    _check_units(column, units, values)
    return np.where(units == "%", values / 100, values) + 0.0


def _decimal_mark(column: SourceColumn, digits: pd.Series, decimal: str | None, elsewhere: _Elsewhere) -> str:
    fits = _fits(digits)
    column.refuse(~fits["."] & ~fits[","], "is not a number")
    if decimal:
        column.refuse(~fits[decimal], f"is not a number with a decimal {MARKS[decimal]}, as --decimal says")
        return decimal
    usual, other = sorted(MARKS, key=lambda mark: -fits[mark].sum())
    if not fits[other].all():
        column.refuse(
            ~fits[usual], f"has a decimal {MARKS[other]}, unlike {column.cell(~fits[other])}; use one format"
        )
        return usual
    doubtful = matches(digits, ".*[.,].*")
    # Where these signs lead the amount, a comma is never the decimal mark.
    if not doubtful.any() or matches(column.cells[doubtful], r"[-(]?[$£¥₹]-?\d+,\d+\)?").all():
        return "."
    mark = elsewhere()
    advice = "give the decimal mark with --decimal . or --decimal ,"
    column.refuse(doubtful & (mark is None), f"may have a decimal mark or a thousands mark; {advice}")
    return mark or "."


def _check_units(column: SourceColumn, units: np.ndarray, values: Array) -> None:
    """One unit a column. A currency sign may be left off, but 5 beside 5% could mean either."""
    marked = units != ""
    if marked.any():
        unit = pd.Series(units[marked]).mode()[0]
        odd = (units != unit) & (marked | (unit == "%")) & (values != 0)
        column.refuse(odd, f"is not in the same unit as {column.cell(units == unit)}")


def _floats(cells: pd.Series) -> Array:
    numbers = cells.astype(pd.ArrowDtype(pa.float64())) if cells.dtype == TEXT else cells
    return numbers.to_numpy(float, na_value=np.nan)
