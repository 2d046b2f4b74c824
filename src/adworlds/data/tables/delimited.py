"""CSV, TSV and other text with a separator."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from charset_normalizer import from_bytes

from adworlds.data.tables.cells import Grid
from adworlds.data.tables.header import HEAD_ROWS, names_found
from adworlds.data.tables.limits import LIMITS, check_size
from adworlds.errors import InputError

_SEPARATORS = "\t;,| "
_HEAD_CHARACTERS = 100_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_delimited(content: bytes, names: Sequence[str]) -> Grid:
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
    return Grid.of_rows(_records(text, separator), is_text=True)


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
