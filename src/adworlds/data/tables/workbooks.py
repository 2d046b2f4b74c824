"""From an XLSX workbook to a grid of cells."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import pandas as pd

from adworlds.data.tables.cells import Grid, folded
from adworlds.data.tables.dates import SERIALS
from adworlds.data.tables.limits import check_size
from adworlds.data.tables.rows import HEAD_ROWS, names_found
from adworlds.errors import InputError, unknown

_EXCEL_COLUMNS, _DAYS_TO_1904 = 16_384, 1_462


def read_workbook(content: bytes, names: Sequence[str], dates: Sequence[str], sheet: str | None) -> Grid:
    """The cells, with formulas as their saved values."""
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    _check_parts(content)
    # openpyxl warns of the styles and extensions that it leaves out.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book,
    ):
        sheets = {page.title: page for page in book.worksheets}
        title = _chosen(sheets, names, sheet)
        cells = pd.DataFrame(_rows(sheets[title]), dtype=object)
    if book.epoch.year == 1904:
        for at in cells:
            if any(names_found([cells[at].head(HEAD_ROWS)], dates)):
                cells[at] = cells[at].map(_from_1904).astype(object)
    return Grid(cells.set_axis(cells.index + 1), sheet=title if len(sheets) > 1 else None)


def _from_1904(cell: object) -> object:
    """A date's serial number as other workbooks count it."""
    return cell + _DAYS_TO_1904 if isinstance(cell, int | float) and int(cell) in SERIALS else cell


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
                check_size(rows=_count("row", markup))
                # Blank cells count here, so only a row that no spreadsheet could hold is refused.
                if (widest := _count("c", max(markup.split(b"</row>"), key=len))) > _EXCEL_COLUMNS:
                    check_size(columns=widest)


def _count(tag: str, markup: bytes) -> int:
    return sum(markup.count(f"<{tag}{end}".encode()) for end in " />")


def _chosen(sheets: dict[str, Any], names: Sequence[str], sheet: str | None) -> str:
    """The sheet asked for; or the one with all the names, visible before hidden; or else the nearest."""
    if sheet is not None:
        for title in sheets:
            if folded(title) == folded(sheet):
                return title
        raise unknown("sheet", sheet, sheets)
    found = {title: names_found(islice(_rows(page), HEAD_ROWS), names) for title, page in sheets.items()}
    whole = [title for title in sheets if len(set(map(folded, names))) in found[title]]
    whole = [title for title in whole if sheets[title].sheet_state == "visible"] or whole
    if len(whole) == 1:
        return whole[0]
    if whole:
        raise InputError(
            f"sheets {whole[0]!r} and {whole[1]!r} both have the columns; "
            "choose one with --sheet, or in a file of experiments keep only one"
        )
    return max(sheets, key=lambda title: max(found[title], default=-1))


def _rows(page: Any) -> Iterator[Sequence[object]]:
    # Some programs declare a wrong extent, which would cut rows off.
    page.reset_dimensions()
    text = widest = 0
    for number, row in enumerate(page.iter_rows(values_only=True), 1):
        row = row[: max((at + 1 for at, value in enumerate(row) if value is not None), default=0)]
        text += sum(len(value) for value in row if isinstance(value, str))
        widest = max(widest, len(row))
        check_size(rows=number, columns=widest, text=text)
        yield row
