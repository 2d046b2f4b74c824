"""Which row is the header, and which rows under it are not data: blank ones, notes and totals."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.data.tables.cells import TEXT, Grid, Mask, SourceColumn, filled, folded, matches, quoted
from adworlds.data.tables.numbers import is_number, is_switch, is_unit
from adworlds.errors import InputError, unknown

HEAD_ROWS = 100
_SUMS = (
    "(?:grand |sub-? ?)?totals?|totale|totaal|totalt|total général|sum|suma|somme|(?:gesamt|zwischen)?summe"
    "|gesamt(?:ergebnis)?|insgesamt|razem|итого|всего|合計|合计|总计|합계"
)
_MEANS = "average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio"
_TOTAL = rf"[^\pL\d]*(?:{_SUMS})(?:[^\pL\d]*| ?[:(].*)"
_SUMMARY = rf"(?:.*\PL)?(?:{_SUMS}|{_MEANS}|overall)(?:\PL.*)?"
# A total may have been summed before its terms were rounded.
_TOLERANCE = 1e-3


def names_found(rows: Iterable[Sequence[object]], names: Sequence[str]) -> list[int]:
    """How many of the names each row holds."""
    wanted = {folded(name) for name in names}
    return [len(wanted & {folded(str(cell)[:300]) for cell in row if cell is not None}) for row in rows]


def find_header(grid: Grid, names: Sequence[str]) -> tuple[int, list[str], list[int]]:
    """The number and cells of the row with most of the names, and the filled rows above it.

    Of equals, it is the first of the fullest. A DataFrame's own names win outright if none is missing.
    """
    is_named = names_found([grid.names], names) == names_found([names], names)
    head = grid.lines(-1, -1 if is_named else HEAD_ROWS)
    rows = {number: row for number, row in head.items() if any(row)}
    if not rows:
        raise InputError("is empty")
    counts = [sum(map(bool, row)) for row in rows.values()]
    scores = dict(zip(rows, zip(names_found(rows.values(), names), counts, strict=True), strict=True))
    found, fullest = max(scores.values())
    # An unnamed index column leaves the header one short of the rows under it.
    header = next(number for number, score in scores.items() if score >= (found, fullest - (not found)))
    return header, rows[header], [number for number in rows if number < header]


def find_columns(header: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    """Each name's place in the header. Names that differ only in case must each be asked for exactly."""
    keys, places = [folded(cell) for cell in header], {}
    for name in names:
        key = folded(name)
        found = [at for at, other in enumerate(keys) if other == key]
        if not found:
            error = unknown("column", name, filter(None, map(_printable, header)))
            raise InputError(textwrap.shorten(str(error), 400, placeholder=" ..."))
        spellings = [header[at] for at in found]
        asked = [other for other in names if folded(other) == key]
        if len(found) == len(asked) == 1:
            places[name] = found[0]
        elif sorted(spellings) == sorted(asked):
            places[name] = found[spellings.index(name)]
        elif len(found) < len(asked):
            raise InputError(f"column {spellings[0]!r} is asked for twice, as {asked[0]!r} and {asked[1]!r}")
        else:
            first, second = (f"{header[at]!r} (column {at + 1})" for at in found[:2])
            raise InputError(f"{name!r} could be {first} or {second}; rename one")
    return places


def _printable(cell: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in cell[:60]).split())


def body_of(cells: pd.DataFrame, needed: int) -> pd.DataFrame:
    """The rows without the blank ones at the end, which are not worth a note. Data fills column `needed`."""
    end = np.flatnonzero(filled(SourceColumn.of(cells[needed]).cells)).max(initial=-1) + 1
    end += np.flatnonzero(_filled_cells(cells.iloc[end:]).any(axis=1)).max(initial=-1) + 1
    if not end:
        raise InputError("has no rows under its header")
    return cells.iloc[:end]


def skipped(what: str, rows: Sequence[int], grid: Grid) -> list[str]:
    """The note that these rows were left out, if there are any."""
    if not len(rows):
        return []
    listed = ", ".join(map(str, rows[:5])) + (f" and {len(rows) - 5:,} more" if len(rows) > 5 else "")
    lead = next(filter(None, grid.lines(rows[0], rows[0])[rows[0]]), "")
    return [f"skipped {what} row{'s' * (len(rows) > 1)} {listed}" + (f" ({quoted(lead)})" if lead else "")]


def check_widths(grid: Grid, header: int, names: Sequence[str], rows: pd.Index) -> None:
    """Refuse a line with a cell too many or too few: its values stand under the wrong names."""
    if grid.widths is None:
        return
    named = max(at for at, name in enumerate(names, 1) if name)
    widths, cells = grid.widths[rows].to_numpy(), _filled_cells(grid.cells.loc[rows, named - 1 :])
    long, short = (widths > grid.widths[header]) & cells[:, 1:].any(axis=1), widths < named
    # Some programs end a line at its last filled cell; that cannot be why, if the column is all but full.
    is_full = cells[~short, 0].all() and 2 * short.sum() < len(rows)
    if (odd := long | (short & is_full)).any():
        at = odd.argmax()
        advice = "put quotes around any value that holds the separator" if long[at] else "add the missing one"
        raise InputError(
            f"row {rows[at]} has {widths[at]} cells, and the header {grid.widths[header]}; {advice}"
        )


def other_rows(
    cells: pd.DataFrame, numbers: dict[str, pd.Series], group: pd.Series | None, dated: Mask
) -> dict[str, Mask]:
    """The rows that their words or their shape show not to be data, by kind. The rest must pass as data.

    `numbers` are the columns of numbers, by their headings. Only the rows that lack a date (or, in a table
    without dates, a number) are read across all columns.
    """
    repeated = np.all([matches(column, f"(?-i){re.escape(name)}") for name, column in numbers.items()], 0)
    numeric = np.sum([filled(own) if is_switch(own) else is_number(own) for own in numbers.values()], 0)
    likely = dated if dated.any() else numeric > 0
    rest = cells[~likely]
    present = _filled_cells(rest)
    blank, total, note = np.zeros((3, len(cells)), bool)
    blank[~likely] = ~present.any(axis=1)
    used = {at: SourceColumn.of(rest[at]).cells for at in np.flatnonzero(present.any(axis=0)).tolist()}
    if dated.any():
        total[~dated] = _is_new(cells, dated, {at: matches(used[at], _SUMMARY) for at in used})
        note[~dated] = (present.sum(axis=1) <= 2) & matches(_leads(rest), r"\D*")
        note = (note & _outside(dated) & (numeric < len(numbers))) | (~dated & (numeric == 0))
    else:
        lead, last = _leads(cells), SourceColumn.of(cells.tail(1).astype(object).iloc[0]).cells
        total, mean = _rare(matches(lead, _TOTAL)), _labelled(lead, _MEANS)
        for at in last.index[matches(last, _TOTAL)]:
            total[-1] |= _labelled(SourceColumn.of(cells[at]).cells, _TOTAL)[-1]
        total |= mean & _outside(likely & ~total & ~mean)
        # Without a date to miss, only units or a short line of words outside the table are safely a note.
        words = {at: (present.argmax(axis=1) == at) & ~is_number(used[at]) for at in used}
        note[~likely] = (present.sum(axis=1) <= cells.shape[1] // 2) & _is_new(cells, likely, words)
        note |= ~likely & np.any([is_unit(column) for column in numbers.values()], 0)
        note &= _outside(likely) | matches(lead, "#.*")
    if group is not None:
        total |= _rare(matches(group, _TOTAL))
    total &= ~repeated
    note &= ~(blank | repeated | total)
    return {"blank": blank, "repeated header": repeated, "total": total, "note": note}


def labelled_totals(cells: pd.DataFrame) -> Mask:
    """The rows that say "Total" in a column where others do not, as a platform's sum of each date does."""
    found = np.zeros(len(cells), bool)
    for at in cells:
        if (column := SourceColumn.of(cells[at]).cells).dtype == TEXT:
            codes, words = pd.factorize(column)
            marked = matches(pd.Series(words), _TOTAL)
            found |= marked[codes] & ~marked.all()
    return found


def unmarked_totals(values: pd.DataFrame, cells: pd.DataFrame, doubtful: Mask) -> Mask:
    """Those of the `doubtful` rows that are the sum of the others, or of the block that they close."""
    table, found = values.to_numpy(), np.zeros(len(values), bool)
    if not doubtful.any() or values.empty:
        return found
    labelled = doubtful & _labelled(_leads(cells), _SUMMARY)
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
            fits, fails = values.columns[[summed.argmax(), agrees.argmin()]]
            problem = f"is the sum of the other rows in column {fits!r} but not in {fails!r}"
            raise InputError(f"row {values.index[row]} {problem}; delete it if it is a total")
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


def _filled_cells(cells: pd.DataFrame) -> Mask:
    """Which cells are filled, by row and column."""
    if cells.empty:
        return np.zeros(cells.shape, bool)
    return np.column_stack([filled(SourceColumn.of(cells[at]).cells) for at in cells])


def _leads(cells: pd.DataFrame) -> pd.Series:
    """Each row's first filled cell. A typed one is no label whatever its value, so "0" stands for it."""
    lead = pd.Series("", cells.index, TEXT)
    for at in cells:
        if (found := filled(lead)).all():
            break
        column = SourceColumn.of(cells[at][~found]).cells
        lead[~found] = (column if column.dtype == TEXT else lead[~found].mask(filled(column), "0")).array
    return lead


def _is_new(cells: pd.DataFrame, likely: Mask, marks: dict[int, Mask]) -> Mask:
    """Which of the other rows have a marked cell that no `likely` row has in its column."""
    found = np.zeros((~likely).sum(), bool)
    for at, marked in marks.items():
        if marked.any():
            codes = pd.factorize(SourceColumn.of(cells[at]).cells)[0]
            found |= marked & ~np.isin(codes[~likely], codes[likely])
    return found


def _labelled(cells: pd.Series, pattern: str) -> Mask:
    """A label that comes twice is a category, such as an "Average" rating."""
    return matches(cells, pattern) & ~cells.duplicated(keep=False).to_numpy()


def _rare(rows: Mask) -> Mask:
    """A word that stands on most rows names a segment, not a total."""
    return rows & (2 * rows.sum() <= len(rows))


def _outside(rows: Mask) -> Mask:
    """Before the first of these rows, or after the last."""
    return ~(np.logical_or.accumulate(rows) & np.logical_or.accumulate(rows[::-1])[::-1])
