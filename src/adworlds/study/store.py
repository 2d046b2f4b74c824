"""Finished work on disk: one file for each chunk of replicates, named KEY.FIRST-LAST.json.gz.

Chunks are JSON, not pickles, so a folder from someone else cannot run code. A chunk is only ever added, so
runs can share a folder without a lock.
"""

import gzip
import json
import re
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adworlds.files.folder import PRIVATE, private_folder
from adworlds.files.output import staged

_SUBFOLDER = "chunks"
_NAME = re.compile(r"(\w+)\.(\d+)-(\d+)\.json\.gz")


@dataclass(frozen=True)
class Chunk:
    """The results of some replicates in a row. Fresh and stored ones alike are read from `packed`."""

    key: str
    indices: range
    packed: bytes

    @staticmethod
    def of(key: str, indices: range, results: list[Any]) -> "Chunk":
        text = json.dumps(results, separators=(",", ":"), default=lambda number: number.item())
        return Chunk(key, indices, gzip.compress(text.encode(), compresslevel=1, mtime=0))

    def results(self) -> dict[int, Any]:
        return dict(zip(self.indices, json.loads(gzip.decompress(self.packed)), strict=True))


def stored_chunks(out: Path, keys: Collection[str]) -> Iterator[Chunk]:
    """The chunks with these keys in an output folder. One that fails its checksum is left out."""
    for path in sorted((out / PRIVATE / _SUBFOLDER).glob("*.json.gz")):
        if (name := _NAME.fullmatch(path.name)) and name[1] in keys:
            try:
                whole = gzip.decompress(packed := path.read_bytes())
            except (OSError, EOFError, zlib.error):
                continue
            if whole:
                yield Chunk(name[1], range(int(name[2]), int(name[3]) + 1), packed)


def store_chunk(out: Path, chunk: Chunk) -> None:
    with staged(private_folder(out) / _SUBFOLDER) as folder:
        (folder / f"{chunk.key}.{chunk.indices[0]}-{chunk.indices[-1]}.json.gz").write_bytes(chunk.packed)
