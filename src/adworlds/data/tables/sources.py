"""From a file or a DataFrame to a grid of cells."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from adworlds.data.tables.cells import Grid
from adworlds.data.tables.delimited import read_delimited
from adworlds.data.tables.header import folded
from adworlds.data.tables.limits import LIMITS, check_size
from adworlds.data.tables.parquet import read_parquet
from adworlds.data.tables.workbook import read_workbook
from adworlds.errors import InputError


def read_file(
    path: Path, names: Sequence[str], date: str | None, sheet: str | None
) -> tuple[Grid, str | None]:
    """The cells, and which of several sheets they are from. The first bytes tell the format: endings lie."""
    try:
        check_size(size=path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(LIMITS["bytes"] + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    check_size(size=len(content))
    if content.startswith(b"PK\x03\x04"):
        with _decoding("an XLSX workbook"):
            return read_workbook(content, names, sheet)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("is an old or password-protected workbook; save it as plain XLSX or CSV")
    if sheet is not None:
        raise InputError("is not a workbook, so --sheet does not apply")
    if content.startswith(b"PAR1"):
        with _decoding("Parquet"):
            return read_frame(read_parquet(content), date), None
    return read_delimited(content, names), None


def read_frame(frame: pd.DataFrame, date: str | None) -> Grid:
    """The columns, and after them each level of the index that has a name or can stand for the date."""
    taken = {folded(name) for name in [*frame.columns, *frame.index.names]}
    columns, levels = {folded(name) for name in frame.columns}, []
    for depth, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(depth)
        is_dated = level.inferred_type in ("datetime64", "datetime", "date", "period")
        if is_dated and date is not None and folded(date) not in taken and name is None:
            name = date
        if name is not None and folded(name) not in columns:
            levels.append(pd.Series(level, name=name))
    return Grid.of_frame(pd.concat([frame.reset_index(drop=True), *levels], axis=1))


@contextmanager
def _decoding(form: str) -> Iterator[None]:
    """A damaged file makes these libraries raise errors of almost every type."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot be read as {form}; save it again, or as CSV") from error
