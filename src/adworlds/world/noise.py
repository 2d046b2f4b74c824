"""Keyed noise: each term of each equation has its own stream, so no draw depends on any other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from threading import get_ident
from typing import Any

import numpy as np

from adworlds.arrays import Array
from adworlds.world.clock import Clock


def hashed(*key: object) -> bytes:
    """32 bytes that depend on the key alone, on any machine and in any process."""
    return blake2b("\x1f".join(map(str, key)).encode(), digest_size=32).digest()


@lru_cache(maxsize=64)
def _generator(thread: int) -> tuple[np.random.Generator, Any]:
    """One a thread, with its first state: setting a state takes a tenth of the time of seeding a generator."""
    generator = np.random.Generator(np.random.SFC64(0))
    return generator, generator.bit_generator.state


@dataclass(frozen=True)
class Noise:
    """The draws of some replicates. `purpose` keeps samples, fresh test rows and the truth apart."""

    seed: int
    replicates: Sequence[int]
    purpose: str = "sample"

    def draw(self, node: str, place: int, method: str, clock: Clock) -> Array:
        """series × time, by replicate and then group, from the generator's `method`.

        The warm-up has a stream of its own, counted backward from the first row, so a longer warm-up
        changes no draw.
        """
        groups = () if node in clock.shared else clock.groups
        keys: list[tuple[object, ...]] = [(replicate,) for replicate in self.replicates]
        if groups:
            keys = [(*key, "group", group) for key in keys for group in groups]
        draws, stream = np.empty((len(keys), clock.length)), self._streams(node, place, method)
        for key, row in zip(keys, draws, strict=True):
            stream(*key)(out=row[clock.warmup :])
            if clock.warmup:
                row[: clock.warmup] = stream(*key, "warm-up")(clock.warmup)[::-1]
        return draws.repeat(clock.series, axis=0) if node in clock.shared else draws

    def _streams(self, node: str, place: int, method: str) -> Callable[..., Any]:
        """A function from the rest of a key to the generator's `method`, at the start of that stream."""
        generator, state = _generator(get_ident())
        bits, fill = generator.bit_generator, getattr(generator, method)

        def stream(*key: object) -> Any:
            state["state"]["state"] = np.frombuffer(hashed(self.purpose, self.seed, node, place, *key), "<u8")
            bits.state = state
            return fill

        return stream


class Mirrored(Noise):
    """An even number of replicates, for taking means. Each odd one has the opposite draws of the one
    before, so noise that acts linearly cancels. The batch shares one stream a term."""

    def draw(self, node: str, place: int, method: str, clock: Clock) -> Array:
        fill = self._streams(node, place, method)("batch", self.replicates[0])
        draws = np.empty((len(self.replicates), 1 if node in clock.shared else clock.series, clock.length))
        draws[::2] = fill(draws[::2].shape)
        np.subtract(0 if method == "standard_normal" else 1, draws[::2], out=draws[1::2])
        return (draws.repeat(clock.series, axis=1) if node in clock.shared else draws).reshape(
            -1, clock.length
        )
