"""Writing results so that a failure leaves nothing half written, and a user's edits can be told from ours."""

import io
import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import pandas as pd

from adworlds.errors import InputError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def check_folder(folder: Path) -> Path:
    """The nearest existing folder at or above `folder`, which must be writable."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.exists():
        raise InputError(f"{existing}: is a link that leads nowhere")
    if not existing.is_dir():
        raise InputError(f"{existing}: is a file, but a folder is needed there")
    if not os.access(existing, os.W_OK):
        raise InputError(f"{existing}: cannot be written to")
    return existing


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only if the block ends without an error."""
    with tempfile.TemporaryDirectory(prefix=".adworlds-", dir=check_folder(folder)) as name:
        yield Path(name)
        move_files(files_under(Path(name)), folder)


def files_under(folder: Path) -> dict[str, Path]:
    return {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()}


def hash_of(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()


def move_files(files: dict[str, Path], folder: Path) -> None:
    """Give each file its name under `folder`. All that could go wrong is met before the first one moves."""
    targets = {file: folder / name for name, file in files.items()}
    for target in targets.values():
        check_folder(target.parent)
        if target.is_dir():
            raise InputError(f"{target}: is a folder, but a file is needed there")
    for target in targets.values():
        target.parent.mkdir(parents=True, exist_ok=True)
    for file, target in targets.items():
        file.replace(target)


def write_sample(table: pd.DataFrame, path: Path) -> None:
    """A simulated data set as CSV or Parquet, to every digit."""
    import pyarrow as pa
    from pyarrow import csv, parquet

    columns = pa.Table.from_pandas(table, preserve_index=False)
    if path.suffix.lower() == ".parquet":
        parquet.write_table(columns, path)
        return
    if "date" in table:
        columns = columns.set_column(0, "date", columns["date"].cast(pa.date32()))
    with path.open("wb") as file:
        # Arrow would quote the names, which are identifiers and need none.
        file.write(",".join(table.columns).encode() + b"\n")
        csv.write_csv(columns, file, csv.WriteOptions(include_header=False))


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def table_text(table: pd.DataFrame, digits: int = 8) -> str:
    """A table as CSV, with text that no spreadsheet takes for a formula."""
    safe = table.copy()
    for name, column in table.items():
        if not pd.api.types.is_numeric_dtype(column):
            safe[name] = column.map(_as_text)
    return safe.rename(columns=_as_text).to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n")


def write_table(table: pd.DataFrame, path: Path, digits: int = 8) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(table_text(table, digits).encode())


def read_written(file: Path | io.StringIO) -> pd.DataFrame:
    """A table that `write_table` wrote. Only a blank is missing: `none` is a name."""
    with suppress(ValueError, FileNotFoundError):
        table = pd.read_csv(file, keep_default_na=False, na_values=[""])
        # A spreadsheet that saves with semicolons leaves one column.
        if table.shape[1] > 1:
            return table
    raise InputError(
        f"{file}: is missing, or is not as adworlds wrote it; restore it, or run its study again"
    )


def signed(text: str, kind: str) -> str:
    """YAML for users to edit. Its last line holds a checksum, which tells whether anyone has."""
    checksum = zlib.crc32(text.encode())
    return f"{text}# {kind} {checksum:08x}: while the file is as written, a new run may replace it\n"


def was_edited(path: Path, kind: str) -> bool:
    """Whether a file is there, and is anything but what `signed` gave."""
    if not path.is_file():
        return False
    text = path.read_text(encoding="utf-8", errors="replace")
    return text != signed(text.rpartition(f"# {kind} ")[0], kind)
