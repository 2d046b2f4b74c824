"""How large a table may be."""

from adworlds.errors import InputError

MAX_CHANNELS = 30
# The rows are those of a spreadsheet. Text is counted in every cell where it stands, even if it is stored once.
LIMITS = {
    "bytes": 100_000_000,
    "rows": 1_048_576,
    "columns": 2_000,
    "cells": 20_000_000,
    "bytes of text": 500_000_000,
}


def check_size(*, size: int = 0, rows: int = 0, columns: int = 0, cells: int = 0, text: int = 0) -> None:
    counts = size, rows, columns, max(cells, rows * columns), text
    for (unit, limit), count in zip(LIMITS.items(), counts, strict=True):
        if count > limit:
            raise InputError(
                f"is larger than the limit of {limit:,} {unit}; keep only the part that is needed"
            )
