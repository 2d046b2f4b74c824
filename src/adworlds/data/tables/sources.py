"""From a file or a DataFrame to a grid of cells."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from charset_normalizer import from_bytes

from adworlds.data.tables.cells import TEXT, Grid, folded
from adworlds.data.tables.limits import LIMITS, check_size
from adworlds.data.tables.rows import HEAD_ROWS, names_found
from adworlds.data.tables.workbooks import read_workbook
from adworlds.errors import InputError

_SEPARATORS = "\t;,| "
_HEAD_CHARACTERS, _BATCH_ROWS = 100_000, 100
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_file(path: Path, names: Sequence[str], dates: Sequence[str], sheet: str | None) -> Grid:
    """The first bytes tell the format: endings lie. `dates` names the columns of dates."""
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
            return read_workbook(content, names, dates, sheet)
        frame, unread = _read_parquet(content)
        return replace(read_frame(frame, dates[0] if len(dates) == 1 else None), unread=unread)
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
    table = file.read(names, use_threads=False)
    # Python's times of day cannot hold nanoseconds.
    fields = [
        field.with_type(pa.string()) if pa.types.is_time(field.type) else field for field in table.schema
    ]
    frame = table.cast(pa.schema(fields, table.schema.metadata)).to_pandas(
        use_threads=False, date_as_object=False
    )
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
    return replace(_packed(_records(text, separator)), is_western=decoded.encoding == "cp1252")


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
