"""An output folder: one run publishes at a time, and only files that we wrote are ever replaced or removed."""

import json
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from adworlds.errors import InputError
from adworlds.files.output import check_folder, files_under, hash_of, move_files, staged

PRIVATE = ".adworlds"
_LEDGER = "written.json"
# For each part of the results, its files and their hashes.
Ledger = dict[str, dict[str, str]]
# The first word of a part's name tells its command. All other parts are those of `reproduce`.
_COMMANDS = {"analyze": "analyze", "starter": "analyze", "compare": "compare"}
# The hashes of a part's new files stand under this ending while they move in, in case the run is killed.
_MOVING = " (moving)"


@dataclass(frozen=True)
class Ownership:
    """A command's right to files in `out`: those that it wrote, and that no one has changed.

    `vouched` gives the names that the folder's own contents show to be the command's, since the ledger may not have
    been copied with them.
    """

    out: Path
    command: str
    vouched: Callable[[], Collection[str]] = frozenset

    def check(self, names: Iterable[str]) -> None:
        """Refuse to write these names over any other file."""
        check_folder(self.out)
        ledger, vouched = _read_ledger(self.out), self.vouched()
        for name in names:
            if not (file := self.out / name).is_file() or name in vouched:
                continue
            now = hash_of(file)
            writers = {_command_of(part) for part, files in ledger.items() if files.get(name) == now}
            if self.command in writers:
                continue
            if writers:
                why = f"holds a result of `adworlds {writers.pop()}`"
            elif any(name in files for files in ledger.values()):
                why = "has been edited"
            else:
                why = f"was not written by `adworlds {self.command}`"
            raise InputError(f"{file}: {why}, so it is not replaced. Move it, or choose another --out")


def is_unrecorded_report(out: Path, command: str, page: str, title: str) -> bool:
    """Whether the folder holds this command's `page`, known by how its title ends, and no ledger of it."""
    is_recorded = command in map(_command_of, _read_ledger(out))
    return (
        not is_recorded
        and (out / page).is_file()
        and f"{title}</title>".encode() in (out / page).read_bytes()
    )


def private_folder(out: Path) -> Path:
    """The folder under `out` that holds finished work and records, and that git ignores."""
    check_folder(private := out / PRIVATE)
    if not (private / ".gitignore").exists():
        with staged(private) as folder:
            (folder / ".gitignore").write_text("*\n")
    return private


@contextmanager
def publishing(ownership: Ownership) -> Iterator[Callable[[str], Path]]:
    """Gives a function from the name of a part of the results to a scratch folder for its files.

    If the block ends without an error, they all move into the folder. A file that the same part had last time,
    and does not have now, is then removed, unless someone has changed it.
    """
    out = ownership.out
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
            _publish(parts, ownership)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _publish(parts: dict[str, Path], ownership: Ownership) -> None:
    out, files = ownership.out, {part: files_under(folder) for part, folder in parts.items()}
    moving = {name: file for each in files.values() for name, file in each.items()}
    ownership.check(moving)
    before = _read_ledger(out)
    new = {part: {name: hash_of(file) for name, file in files[part].items()} for part in parts}
    _write_ledger(out, before | {part + _MOVING: own for part, own in new.items()})
    move_files(moving, out)
    after = {part: own for part, own in before.items() if part.removesuffix(_MOVING) not in new} | new
    current = {name for each in after.values() for name in each}
    for name, written in (pair for each in before.values() for pair in each.items()):
        if name not in current and _is_as_written(out, name, written):
            (out / name).unlink()
    _write_ledger(out, after)


def _is_as_written(out: Path, name: str, written: str) -> bool:
    file = out / name
    return file.resolve().is_relative_to(out.resolve()) and file.is_file() and hash_of(file) == written


def _command_of(part: str) -> str:
    return _COMMANDS.get(part.partition(" ")[0], "reproduce")


def _read_ledger(out: Path) -> Ledger:
    """With no sound record, nothing counts as ours."""
    try:
        return {
            part: dict(files) for part, files in json.loads((out / PRIVATE / _LEDGER).read_bytes()).items()
        }
    except OSError, ValueError, TypeError, AttributeError:
        return {}


def _write_ledger(out: Path, ledger: Ledger) -> None:
    with staged(out / PRIVATE) as private:
        (private / _LEDGER).write_text(json.dumps(ledger, indent=1, sort_keys=True))
