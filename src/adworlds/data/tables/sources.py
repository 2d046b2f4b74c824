"""From a file or a DataFrame to a grid of cells."""

import csv
import io
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from charset_normalizer import from_bytes

from adworlds.data.tables.cells import TEXT, Grid, folded
from adworlds.data.tables.limits import LIMITS, check_size
from adworlds.data.tables.rows import HEAD_ROWS, names_found
from adworlds.errors import InputError, unknown

_SEPARATORS = "\t;,| "
_HEAD_CHARACTERS, _BATCH_ROWS = 100_000, 100
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_EXCEL_COLUMNS = 16_384


def read_file(path: Path, names: Sequence[str], date: str | None, sheet: str | None) -> Grid:
    """The first bytes tell the format: endings lie."""
    try:
        check_size(size=path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(LIMITS["bytes"] + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    check_size(size=len(content))
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("is an old or password-protected workbook; save it as plain XLSX or CSV")
    is_workbook = content.startswith(b"PK\x03\x04")
    if sheet is not None and not is_workbook:
        raise InputError("is not a workbook, so --sheet does not apply")
    if not is_workbook and not content.startswith(b"PAR1"):
        return _read_delimited(content, names)
    try:
        if is_workbook:
            return _read_workbook(content, names, sheet)
        frame, unread = _read_parquet(content)
        return replace(read_frame(frame, date), unread=unread)
    except InputError:
        raise
    except Exception as error:
        # A damaged file makes these libraries raise errors of almost every type.
        form = "an XLSX workbook" if is_workbook else "Parquet"
        raise InputError(f"cannot be read as {form}; save it again, or as CSV") from error


def read_frame(frame: pd.DataFrame, date: str | None) -> Grid:
    """The columns, and after them each level of the index that has a name or can stand for the date."""
    columns, levels = {folded(name) for name in frame.columns}, []
    lacks_date = date is not None and folded(date) not in {*columns, *map(folded, frame.index.names)}
    for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
        is_dated = level.inferred_type in ("datetime64", "datetime", "date", "period")
        name = date if level.name is None and is_dated and lacks_date else level.name
        if name is not None and folded(name) not in columns:
            levels.append(pd.Series(level, name=name))
    cells = pd.concat([frame.reset_index(drop=True), *levels], axis=1)
    check_size(rows=len(cells), columns=cells.shape[1])
    return Grid(cells.set_axis(range(cells.shape[1]), axis=1), list(cells.columns))


def _read_parquet(content: bytes) -> tuple[pd.DataFrame, list[str]]:
    """The columns with one value a row, measured before they are unpacked; and the names of the others.

    Rows do not bound a list's size.
    """
    file = pq.ParquetFile(pa.BufferReader(content))
    groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
    rows = max(file.metadata.num_rows, sum(group.num_rows for group in groups))
    unpacked = sum(group.total_byte_size for group in groups)
    check_size(size=unpacked, rows=rows, columns=file.metadata.num_columns)
    flat = set(file.schema_arrow.names)
    columns = [column for column in file.schema if column.path in flat and not column.max_repetition_level]
    text = rows * sum(column.length for column in columns if column.physical_type == "FIXED_LEN_BYTE_ARRAY")
    check_size(text=text)
    for column in columns:
        if column.physical_type == "BYTE_ARRAY":
            for size in _text_sizes(content, file.metadata, column.path, unpacked):
                check_size(text=(text := text + size))
    names = list(dict.fromkeys(column.path for column in columns))
    frame = file.read(names, use_threads=False).to_pandas(use_threads=False, date_as_object=False)
    return frame, sorted(flat.difference(names))


def _text_sizes(content: bytes, about: pq.FileMetaData, name: str, unpacked: int) -> Iterator[int]:
    """The bytes in a column, batch by batch. A long text that is stored once may stand in every row."""
    coded = pq.ParquetFile(pa.BufferReader(content), metadata=about, read_dictionary=[name])
    try:
        for cells in coded.read([name], use_threads=False).column(0).chunks:
            yield pc.sum(pc.binary_length(cells.dictionary).take(cells.indices), min_count=0).as_py()
    except OSError, AttributeError:
        # Arrow cannot read every column as a dictionary. No cell is longer than the unpacked file.
        plain = pq.ParquetFile(pa.BufferReader(content), metadata=about)
        rows = max(1, LIMITS["bytes of text"] // unpacked)
        yield from (batch.nbytes for batch in plain.iter_batches(rows, columns=[name], use_threads=False))


def _read_delimited(content: bytes, names: Sequence[str]) -> Grid:
    check_size(rows=max(content.count(b"\n"), content.count(b"\r")))
    # Digits and signs score as garbled prose, so the sample that is scored is kept to one character.
    decoded = from_bytes(content, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_ENCODINGS).best()
    text = str(decoded).lstrip("\ufeff")
    # Damaged UTF-16, or UTF-16 without its mark, passes for another encoding with a NUL in every other place.
    if decoded is None or text.count("\0", 0, 100) > 20:
        raise InputError("is not XLSX, Parquet or text in a known encoding; save it as CSV UTF-8")
    if declared := re.match(r'(?i)"?sep=([^\r\n"])"?[,;\t ]*(?:\r\n?|\n)', text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = max(_SEPARATORS, key=lambda mark: _merit(text[:_HEAD_CHARACTERS], mark, names))
    if text.count(separator) > LIMITS["cells"]:
        check_size(cells=_separators(text, separator))
    return _packed(_records(text, separator))


def _packed(records: Iterator[list[str]]) -> Grid:
    """Rows count from 1. They go to Arrow in batches, since Python's strings take ten times the room."""
    line, batches = pa.list_(pa.string()), iter(lambda: list(islice(records, _BATCH_ROWS)), [])
    lines = pa.chunked_array((pa.array(batch, line) for batch in batches), line).combine_chunks()
    starts, widths = lines.offsets.to_numpy()[:-1], lines.value_lengths().to_numpy()
    check_size(rows=len(lines), columns=int(widths.max()))
    columns = (lines.values.take(pa.array(starts + at, mask=widths <= at)) for at in range(widths.max()))
    rows = pd.RangeIndex(1, len(lines) + 1)
    return Grid(pd.DataFrame(dict(enumerate(columns)), rows, dtype=TEXT), widths=pd.Series(widths, rows))


def _separators(text: str, separator: str) -> int:
    """How many stand outside quotes. The CSV reader would split a line whole before it could be measured."""
    text = re.sub(r'"[^"]*"', "_", text)
    while separator == " " and "  " in text:
        text = text.replace("  ", " ")
    return text.count(separator)


def _merit(head: str, separator: str, names: Sequence[str]) -> tuple[int, int]:
    """The right separator lays bare the column names; failing that, it gives rows of one width."""
    rows: list[list[str]] = []
    with suppress(InputError):
        rows.extend(islice(_records(head, separator), HEAD_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    found = max(names_found(rows, names), default=0)
    return found, 0 if found else max(widths.values(), default=0)


def _records(text: str, separator: str) -> Iterator[list[str]]:
    """An open quote swallows the rest of the file, which shows when a last, empty line does not arrive."""
    lines = chain(io.StringIO(text, newline=""), ["\n"])
    number, row = 0, ["nothing yet"]
    with suppress(csv.Error):
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            number += 1
            yield row
        if not row:
            return
        number -= 1
    raise InputError(f"row {number + 1} opens a quote that is never closed, or has a cell that is too long")


def _read_workbook(content: bytes, names: Sequence[str], sheet: str | None) -> Grid:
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
    return Grid(cells.set_axis(cells.index + 1), sheet=title if len(sheets) > 1 else None)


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
    """The sheet asked for; or the one with all the names; or the nearest, whose missing column is then named."""
    if sheet is not None:
        for title in sheets:
            if folded(title) == folded(sheet):
                return title
        raise unknown("sheet", sheet, sheets)
    found = {title: names_found(islice(_rows(page), HEAD_ROWS), names) for title, page in sheets.items()}
    whole = [title for title in sheets if len(set(map(folded, names))) in found[title]]
    if len(whole) > 1:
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
