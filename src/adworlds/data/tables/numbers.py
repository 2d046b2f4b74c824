"""Numbers as people write them, with one format a column."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from adworlds.arrays import Array
from adworlds.data.tables.cells import Mask, TextColumn, filled, matches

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


def is_number(text: pd.Series) -> Mask:
    return matches(text, f"{_BEFORE}{_DIGITS}{_AFTER}|{_ZERO}")


def is_unit(text: pd.Series) -> Mask:
    return matches(text, rf"[(\[]?(?:in )?(?:{_CURRENCY}|%)[)\]]?")


def is_switch(text: pd.Series) -> bool:
    """Whether the cells say only yes or no."""
    return bool(matches(text, f"{_TRUE}|{_FALSE}|0|1|").all())


def holds_numbers(text: pd.Series) -> bool:
    """Whether a column is meant as numbers: most cells are, or all that are not stand for a missing one."""
    numeric = is_number(text)
    words = ~numeric & ~matches(text, rf"[{_MINUSES}.?]*|#.*[!?]|#?n/?a|nan|null|none")
    return is_switch(text) or bool(numeric.sum() > words.sum())


def shared_mark(columns: Iterable[TextColumn]) -> str | None:
    """The decimal mark on which all those columns agree whose own cells settle it."""
    marks = set()
    for column in columns:
        written = column.text[filled(column.text) & ~column.stored]
        if is_number(written).all():
            fitting = [mark for mark, fits in _Parts.of(written).fits().items() if fits.all()]
            marks.update(fitting if len(fitting) == 1 else [])
    return marks.pop() if len(marks) == 1 else None


def read_numbers(column: TextColumn, decimal: str | None, elsewhere: Callable[[], str | None]) -> Array:
    """The column's values, NaN where blank. `elsewhere` gives the rest of the table's decimal mark."""
    values, present = np.full(len(column.text), np.nan), filled(column.text)
    if is_switch(column.text):
        return np.where(present, matches(column.text, f"{_TRUE}|1"), values)
    values[column.stored] = _floats(column.text[column.stored])
    written = present & ~column.stored
    if written.any():
        values[written] = _read_written(column.only(written), decimal, elsewhere)
    column.refuse(np.abs(values) > _LARGEST, "is too large a number")
    return values


@dataclass(frozen=True)
class _Parts:
    """Each cell's digits and marks; its sign (NaN if that makes no sense); its currency or percent sign."""

    digits: pd.Series
    signs: Array
    units: np.ndarray

    @classmethod
    def of(cls, text: pd.Series) -> "_Parts":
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
        return cls(digits, signs, units)

    def fits(self) -> dict[str, Mask]:
        """For each decimal mark, the cells that are well formed under it."""
        fits = {}
        for mark, other in zip(MARKS, reversed(MARKS), strict=True):
            gap = f"[{other}{_GAPS}]"
            # In threes, or the Indian way.
            whole = rf"\d*|[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"
            fits[mark] = matches(self.digits, rf"(?:{whole})(?:[{mark}]\d+)?{_EXPONENT}")
        return fits


def _meaning(frame: str) -> tuple[float, str]:
    """The sign and the unit in what stands around the digits, as in "($0)" or "0,- €"."""
    plain = unicodedata.normalize("NFKC", re.sub(f"[{_GAPS}]", "", re.sub(f"[{_MINUSES}]", "-", frame)))
    plain = re.sub(r"0[.,]-*", "0", plain)
    signs = {"0": 1.0, "+0": 1.0, "-0": -1.0, "0-": -1.0, "(0)": -1.0}
    return signs.get(re.sub(r"[^-+()0]", "", plain), np.nan), re.sub(r"[-+()0.]", "", plain).upper()


def _read_written(column: TextColumn, decimal: str | None, elsewhere: Callable[[], str | None]) -> Array:
    column.refuse(matches(column.text, f"[{_MINUSES}]+"), "may mean zero or not known; write the number")
    column.refuse(~is_number(column.text), "is not a number")
    parts = _Parts.of(column.text)
    column.refuse(np.isnan(parts.signs), "is not a number")
    mark = _decimal_mark(column, parts, decimal, elsewhere)
    bare = parts.digits.str.replace(rf"[^\deE+{mark}-]", "", regex=True).str.replace(mark, ".", regex=False)
    values = parts.signs * _floats(bare)
    _check_units(column, parts.units, values)
    return np.where(parts.units == "%", values / 100, values) + 0.0


def _decimal_mark(
    column: TextColumn, parts: _Parts, decimal: str | None, elsewhere: Callable[[], str | None]
) -> str:
    fits = parts.fits()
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
    doubtful = matches(parts.digits, ".*[.,].*")
    # Where these signs lead the amount, a comma is never the decimal mark.
    if not doubtful.any() or matches(column.text[doubtful], r"[-(]?[$£¥₹]-?\d+,\d+\)?").all():
        return "."
    mark = elsewhere()
    column.refuse(
        doubtful & (mark is None),
        "may have a decimal mark or a thousands mark; give the decimal mark with --decimal . or --decimal ,",
    )
    return mark or "."


def _check_units(column: TextColumn, units: np.ndarray, values: Array) -> None:
    """One unit a column. A currency sign may be left off, but 5 beside 5% could mean either."""
    marked = units != ""
    if marked.any():
        unit = pd.Series(units[marked]).mode()[0]
        odd = (units != unit) & (marked | (unit == "%")) & (values != 0)
        column.refuse(odd, f"is not in the same unit as {column.cell(units == unit)}")


def _floats(text: pd.Series) -> Array:
    return pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False)
