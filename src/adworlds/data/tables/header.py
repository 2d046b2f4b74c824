"""Which row holds the column names, and which column each name means."""

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from adworlds.data.tables.cells import Grid, filled
from adworlds.errors import InputError, unknown

HEAD_ROWS = 100


def folded(name: object) -> str:
    """A name without its case, its spare spaces and the marks that do not show."""
    shown = (c for c in unicodedata.normalize("NFKC", str(name)) if unicodedata.category(c) != "Cf")
    return " ".join("".join(shown).casefold().split())


def names_found(rows: Iterable[Sequence[object]], names: Sequence[str]) -> list[int]:
    """How many of the names each row holds."""
    wanted = {folded(name) for name in names}
    return [len(wanted & {folded(str(cell)[:300]) for cell in row if cell is not None}) for row in rows]


def find_header(grid: Grid, names: Sequence[str]) -> int:
    """The number of the row with most of the names. Of equals, the first of the fullest."""
    head = grid.text.iloc[:HEAD_ROWS]
    if not head.size or not filled(head).any():
        raise InputError("is empty")
    scores = list(zip(names_found(head.to_numpy(), names), filled(head).sum(axis=1), strict=True))
    found, fullest = max(scores)
    # An unnamed index column leaves the header one short of the rows under it.
    near = (at for at, score in enumerate(scores) if score >= (found, max(fullest - (not found), 1)))
    return int(head.index[next(near)])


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
