"""A lone output file, such as a simulated table. It replaces only a file that adworlds wrote.

A CSV file has no room for a mark, so the hash of each file is kept in the user's cache folder.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from adworlds.errors import InputError
from adworlds.files.output import hash_of, staged


@contextmanager
def single_file(path: Path, mark: bytes | None = None) -> Iterator[Path]:
    """A scratch file, which takes the place of `path` if the block ends without an error.

    A file that holds the `mark` is ours, wherever it was written.
    """
    written = user_cache_path("adworlds", appauthor=False) / "written"
    with staged(path.parent) as folder:
        yield (new := folder / path.name)
        digest = hash_of(new)
        old = hash_of(path) if path.is_file() else digest
        if not (old == digest or (written / old).is_file() or (mark and mark in path.read_bytes())):
            raise InputError(
                f"{path}: already exists, and is not as adworlds wrote it; move it, or choose another name"
            )
        with suppress(OSError):
            written.mkdir(parents=True, exist_ok=True)
            (written / digest).touch()
