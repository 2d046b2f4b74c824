"""An output folder: one run publishes at a time, and only files that we wrote are ever removed."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from adworlds.files.output import check_folder, files_under, move_files, staged

PRIVATE = ".adworlds"
_LEDGER = "written.json"
# For each part of the results, its files and their hashes.
Ledger = dict[str, dict[str, str]]


def private_folder(out: Path) -> Path:
    """The folder under `out` that holds finished work and records, and that git ignores."""
    check_folder(private := out / PRIVATE)
    if not (private / ".gitignore").exists():
        with staged(private) as folder:
            (folder / ".gitignore").write_text("*\n")
    return private


@contextmanager
def publishing(out: Path) -> Iterator[Callable[[str], Path]]:
    """Gives a function from the name of a part of the results to a scratch folder for its files.

    If the block ends without an error, they all move into `out`. A file that the same part had last time,
    and does not have now, is then removed, unless someone has changed it.
    """
    lock = FileLock(private_folder(out) / "lock")
    # Not under the private folder, which may be a link to another disk.
    scratch, parts = out.resolve() / f"{PRIVATE}-scratch", dict[str, Path]()

    def folder_for(part: str) -> Path:
        parts.setdefault(part, scratch / str(len(parts))).mkdir(parents=True, exist_ok=True)
        return parts[part]

    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another run to finish writing to {out}", file=sys.stderr)
        held = lock.acquire()
    with held:
        # A run that was killed leaves its scratch folder behind.
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            yield folder_for
            _publish(parts, out)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _publish(parts: dict[str, Path], out: Path) -> None:
    before = _read_ledger(out / PRIVATE / _LEDGER)
    files = {part: files_under(folder) for part, folder in parts.items()}
    after = before | {part: {name: _hash(file) for name, file in files[part].items()} for part in parts}
    with staged(out / PRIVATE) as private:
        (private / _LEDGER).write_text(json.dumps(after, indent=1, sort_keys=True))
        move_files({name: file for each in files.values() for name, file in each.items()}, out)
        current = {name for each in after.values() for name in each}
        for name, written in (pair for each in before.values() for pair in each.items()):
            if name not in current and _is_as_written(out, name, written):
                (out / name).unlink()


def _is_as_written(out: Path, name: str, written: str) -> bool:
    file = out / name
    return file.resolve().is_relative_to(out.resolve()) and file.is_file() and _hash(file) == written


def _read_ledger(path: Path) -> Ledger:
    """With no sound record, nothing counts as ours."""
    try:
        return {part: dict(files) for part, files in json.loads(path.read_bytes()).items()}
    except OSError, ValueError, TypeError, AttributeError:
        return {}


def _hash(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()
