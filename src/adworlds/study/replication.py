"""Running replicates in chunks, and only those that the output folder does not hold already.

A chunk is a file named KEY.FIRST-LAST.json.gz. It is JSON, not a pickle, so a folder from someone else cannot run
code. A chunk is only ever added, so runs can share a folder without a lock.
"""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

from adworlds.files.folder import PRIVATE, private_folder
from adworlds.files.output import staged
from adworlds.source import SOURCE
from adworlds.study.keys import key_of
from adworlds.study.workers import Workers

_SUBFOLDER = "chunks"
_NAME = re.compile(r"(\w+)\.(\d+)-(\d+)\.json\.gz")


@dataclass(frozen=True)
class Chunk:
    """The results of some replicates in a row. Fresh and stored ones alike are read from `packed`."""

    key: str
    indices: range
    packed: bytes


def stored_chunks(out: Path, keys: Collection[str]) -> Iterator[Chunk]:
    """The chunks with these keys in an output folder. One that fails its checksum is left out."""
    for path in sorted((out / PRIVATE / _SUBFOLDER).glob("*.json.gz")):
        if (name := _NAME.fullmatch(path.name)) and name[1] in keys:
            try:
                whole = gzip.decompress(packed := path.read_bytes())
            except OSError, EOFError, zlib.error:
                continue
            if whole:
                yield Chunk(name[1], range(int(name[2]), int(name[3]) + 1), packed)


def store_chunk(out: Path, chunk: Chunk) -> None:
    with staged(private_folder(out) / _SUBFOLDER) as folder:
        (folder / f"{chunk.key}.{chunk.indices[0]}-{chunk.indices[-1]}.json.gz").write_bytes(chunk.packed)


# Chunks are small, so that an interruption loses little and the workers finish together.
FEWEST_CHUNKS, LARGEST_CHUNK = 100, 20


@dataclass(frozen=True)
class Series:
    """Replicates that differ only in their index."""

    arguments: tuple[Any, ...]
    indices: range


def run_series(
    workers: Workers, function: Callable[..., Any], wanted: Sequence[Series], label: str
) -> list[Iterator[Any]]:
    """For each series, function(*arguments, index) for each of its indices, unpacked as it is read.

    The result must depend on those arguments alone, and be made of what JSON can hold.
    """
    keys = [key_of(function, series.arguments) for series in wanted]
    held: dict[str, dict[int, Chunk]] = {key: {} for key in keys}

    def hold(chunk: Chunk) -> None:
        held[chunk.key].update(dict.fromkeys(chunk.indices, chunk))

    @cache
    def warn_once() -> None:
        workers.say(f"{label}: adworlds' code has changed since it was loaded, so no more work is kept")

    def keep(_place: int, chunk: Chunk) -> None:
        hold(chunk)
        if workers.out and SOURCE.was_edited():
            warn_once()
        elif workers.out:
            store_chunk(workers.out, chunk)

    for chunk in stored_chunks(workers.out, held) if workers.out else ():
        hold(chunk)
    total = sum(len(series.indices) for series in wanted)
    size = min(max(total // FEWEST_CHUNKS, 1), LARGEST_CHUNK)
    missing = [
        (key, series.arguments, indices)
        for key, series in zip(keys, wanted, strict=True)
        for indices in _gaps(series.indices, held[key], size)
    ]
    if reused := total - sum(len(indices) for *_, indices in missing):
        workers.say(f"{label}: Reused {reused:,} of {total:,} replicates, finished earlier in {workers.out}")
    workers.finished([partial(_chunk, function, *each) for each in missing], label, keep)
    return [_unpacked(series.indices, held[key]) for key, series in zip(keys, wanted, strict=True)]


def _gaps(indices: range, held: dict[int, Chunk], size: int) -> Iterator[range]:
    """The indices that are not held, in runs that stop at each multiple of `size`."""
    for (_, is_held), group in groupby(indices, lambda index: (index // size, index in held)):
        if not is_held:
            run = list(group)
            yield range(run[0], run[-1] + 1)


def _chunk(function: Callable[..., Any], key: str, arguments: tuple[Any, ...], indices: range) -> Chunk:
    results = [function(*arguments, index) for index in indices]
    text = json.dumps(results, separators=(",", ":"), default=lambda number: number.item())
    return Chunk(key, indices, gzip.compress(text.encode(), compresslevel=1, mtime=0))


def _unpacked(indices: range, held: dict[int, Chunk]) -> Iterator[Any]:
    for chunk, group in groupby(indices, held.__getitem__):
        results = dict(zip(chunk.indices, json.loads(gzip.decompress(chunk.packed)), strict=True))
        yield from (results[index] for index in group)
