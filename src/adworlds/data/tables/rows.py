"""Which rows under the header are not data: blank ones, notes and totals."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.data.tables.cells import Grid, Mask, filled, matches, quoted
from adworlds.data.tables.numbers import is_number, is_switch, is_unit
from adworlds.errors import InputError

_SUMS = (
    "(?:grand |sub-? ?)?totals?|totale|totaal|totalt|total général|sum|suma|somme|(?:gesamt|zwischen)?summe"
    "|gesamt(?:ergebnis)?|insgesamt|razem|итого|всего|合計|合计|总计|합계"
)
_MEANS = "average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio"
_TOTAL = rf"[^\pL\d]*(?:{_SUMS})(?:[^\pL\d]*| ?[:(].*)"
_SUMMARY = rf"(?:.*\PL)?(?:{_SUMS}|{_MEANS}|overall)(?:\PL.*)?"
# A total may have been summed before its terms were rounded.
_TOLERANCE = 1e-3


def leads(text: pd.DataFrame) -> pd.Series:
    """Each row's first filled cell."""
    lead = text.iloc[:, 0]
    for _, cells in text.iloc[:, 1:].items():
        if filled(lead).all():
            break
        lead = lead.where(filled(lead), cells)
    return lead


def skipped(what: str, text: pd.DataFrame) -> list[str]:
    """The note that these rows were left out, if there are any."""
    if text.empty:
        return []
    rows = ", ".join(map(str, text.index[:5])) + (f" and {len(text) - 5:,} more" if len(text) > 5 else "")
    lead = leads(text.iloc[:1]).iloc[0]
    return [f"skipped {what} row{'s' * (len(text) > 1)} {rows}" + (f" ({quoted(lead)})" if lead else "")]


def check_widths(grid: Grid, header: int, rows: pd.Index) -> None:
    """Refuse a line with a cell too many or too few: its values stand under the wrong names."""
    if grid.widths is None:
        return
    named = np.flatnonzero(filled(grid.text.loc[header]))[-1] + 1
    widths, cells = grid.widths[rows].to_numpy(), filled(grid.text.loc[rows])
    long, short = (widths > grid.widths[header]) & cells[:, named:].any(axis=1), widths < named
    # Some programs end a line at its last filled cell; that cannot be why, if the column is all but full.
    is_full = cells[~short, named - 1].all() and 2 * short.sum() < len(rows)
    if (odd := long | (short & is_full)).any():
        at = odd.argmax()
        advice = "put quotes around any value that holds the separator" if long[at] else "add the missing one"
        raise InputError(
            f"row {rows[at]} has {widths[at]} cells, and the header {grid.widths[header]}; {advice}"
        )


def other_rows(
    text: pd.DataFrame, header: pd.Series, numbers: Sequence[int], group: int | None, dated: Mask | None
) -> dict[str, Mask]:
    """The rows that their words or their shape show not to be data, by kind. The rest must pass as data."""
    lead, cells = leads(text), filled(text).sum(axis=1)
    blank = cells == 0
    repeated = np.logical_and.reduce([(text[at] == header[at]).to_numpy(bool) for at in numbers])
    numeric = np.sum([filled(text[at]) if is_switch(text[at]) else is_number(text[at]) for at in numbers], 0)
    if dated is None:
        total = _rare(matches(lead, _TOTAL))
        last = text.iloc[-1]
        total[-1] |= any(_labelled(text[at], _TOTAL)[-1] for at in last.index[matches(last, _TOTAL)])
        mean = _labelled(lead, _MEANS)
        total |= mean & _outside((numeric > 0) & ~total & ~mean)
        # Without a date to miss, only units or a short line of words outside the table are safely a note.
        is_short = (cells <= len(header) // 2) & ~is_number(lead) & ~_among(lead, numeric > 0)
        has_unit = np.logical_or.reduce([is_unit(text[at]) for at in numbers])
        note = (numeric == 0) & (is_short | has_unit) & (_outside(numeric > 0) | matches(lead, "#.*"))
    else:
        total, note = np.zeros(len(text), bool), ~dated & (numeric == 0)
        for at, column in text[~dated].items():
            if (labelled := matches(column, _SUMMARY)).any():
                total[~dated] |= labelled & ~_among(text[at], dated)[~dated]
        note |= _outside(dated) & (numeric < len(numbers)) & (cells <= 2) & matches(lead, r"\D*")
    if group is not None:
        total |= _rare(matches(text[group], _TOTAL))
    total &= ~repeated
    return {
        "blank": blank,
        "repeated header": repeated,
        "total": total,
        "note": note & ~(blank | repeated | total),
    }


def unmarked_totals(values: pd.DataFrame, text: pd.DataFrame, doubtful: Mask) -> Mask:
    """Those of the `doubtful` rows that are the sum of the others, or of the block that they close."""
    table, found = values.to_numpy(), np.zeros(len(values), bool)
    labelled = doubtful & _labelled(leads(text), _SUMMARY)
    for before, row in pairwise([-1, *np.flatnonzero(labelled)]):
        found[row] = _agrees(table[row], table[before + 1 : row], is_labelled=True).all()
    ends = np.r_[np.flatnonzero(~found)[:-3:-1], 0]
    # An unlabelled total goes first, or it would spoil the test of a labelled row beside it.
    for row in sorted(set(ends[doubtful[ends]]), key=lambda row: labelled[row]):
        others = ~found & ~labelled & (np.arange(len(table)) != row)
        agrees = _agrees(table[row], table[others], labelled[row])
        found[row] |= agrees.all()
        summed = _is_sum(table[row], table[others])
        if not found[row] and (summed & ((table[others] > 0).sum(axis=0) >= 10)).any():
            raise InputError(
                f"row {values.index[row]} is the sum of the other rows in column {values.columns[summed.argmax()]!r} "
                f"but not in {values.columns[agrees.argmin()]!r}; delete it if it is a total"
            )
    return found


def _is_sum(row: Array, others: Array) -> Mask:
    """By column. With few terms, or terms of both signs, a match could be chance."""
    is_telling = ((others > 0).sum(axis=0) >= 3) & ~(others < 0).any(axis=0)
    return is_telling & np.isclose(row, np.nansum(others, axis=0), rtol=_TOLERANCE, atol=0)


def _agrees(row: Array, others: Array, is_labelled: bool) -> Mask:
    """By column, whether the row is a sum, a mean or blank; nowhere, unless a label or a sum vouches for it."""
    if len(others) < 2 or not (is_labelled or _is_sum(row, others).any()):
        return np.zeros(len(row), bool)
    sums = np.nansum(others, axis=0)
    is_close = np.isclose(row, [sums, sums / len(others)], rtol=_TOLERANCE, atol=0).any(axis=0)
    return is_close | (np.isnan(row) & is_close.any())


def _labelled(cells: pd.Series, pattern: str) -> Mask:
    """A label that comes twice is a category, such as an "Average" rating."""
    return matches(cells, pattern) & ~cells.duplicated(keep=False).to_numpy()


def _rare(rows: Mask) -> Mask:
    """A word that stands on most rows names a segment, not a total."""
    return rows & (2 * rows.sum() <= len(rows))


def _among(cells: pd.Series, rows: Mask) -> Mask:
    """Which cells have a text that also stands in one of these rows."""
    codes = pd.factorize(cells)[0]
    return np.isin(codes, codes[rows])


def _outside(rows: Mask) -> Mask:
    """Before the first of these rows, or after the last."""
    return ~(np.logical_or.accumulate(rows) & np.logical_or.accumulate(rows[::-1])[::-1])
