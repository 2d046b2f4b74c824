"""Excel workbooks."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from adworlds.data.tables.cells import Grid
from adworlds.data.tables.header import HEAD_ROWS, folded, names_found
from adworlds.data.tables.limits import check_size
from adworlds.errors import InputError, unknown

_EXCEL_COLUMNS = 16_384


def read_workbook(content: bytes, names: Sequence[str], sheet: str | None) -> tuple[Grid, str | None]:
    """The cells, with formulas as their saved values; and the sheet's name, if there are several."""
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    _check_parts(content)
    # openpyxl warns of the styles and extensions that it leaves out.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book,
    ):
        sheets = {page.title: page for page in book.worksheets}
        title = _holding(sheets, names) if sheet is None else _named(sheets, sheet)
        return Grid.of_rows(_rows(sheets[title]), is_text=False), title if len(sheets) > 1 else None


def _check_parts(content: bytes) -> None:
    """Counting tags takes a hundredth of the time of parsing them."""
    with ZipFile(io.BytesIO(content)) as archive:
        check_size(size=sum(part.file_size for part in archive.infolist()))
        for part in archive.infolist():
            # Other methods unpack without bound, whatever size the archive declares.
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise BadZipFile(part.filename)
            with archive.open(part) as file:
                markup = file.read(part.file_size)
            if part.filename.endswith((".xml", ".rels")) and b"<!ENTITY" in markup:
                raise InputError(
                    "defines XML entities, which can unpack without limit; save it again, or as CSV"
                )
            if part.filename.startswith("xl/worksheets/"):
                _check_sheet(markup)


def _check_sheet(markup: bytes) -> None:
    check_size(rows=_count("row", markup))
    # Blank cells count here, so only a row that no spreadsheet could hold is refused.
    if (widest := _count("c", max(markup.split(b"</row>"), key=len))) > _EXCEL_COLUMNS:
        check_size(columns=widest)


def _count(tag: str, markup: bytes) -> int:
    return sum(markup.count(f"<{tag}{end}".encode()) for end in " />")


def _named(sheets: dict[str, Any], name: str) -> str:
    for title in sheets:
        if folded(title) == folded(name):
            return title
    raise unknown("sheet", name, sheets)


def _holding(sheets: dict[str, Any], names: Sequence[str]) -> str:
    """The one sheet with all the names; or else the nearest, whose missing column is then named."""
    found = {
        title: max(names_found(islice(_rows(page), HEAD_ROWS), names), default=-1)
        for title, page in sheets.items()
    }
    whole = [title for title, count in found.items() if count == len(set(map(folded, names)))]
    if len(whole) > 1:
        raise InputError(
            f"sheets {whole[0]!r} and {whole[1]!r} both have the columns; choose one with --sheet"
        )
    return max(found, key=found.__getitem__)


def _rows(page: Any) -> Iterator[Sequence[object]]:
    # Some programs declare a wrong extent, which would cut rows off.
    page.reset_dimensions()
    text = 0
    for row in page.iter_rows(values_only=True):
        if row:
            check_size(text=(text := text + sum(len(value) for value in row if isinstance(value, str))))
            row = row[: max((at + 1 for at, value in enumerate(row) if value is not None), default=0)]
        yield row
