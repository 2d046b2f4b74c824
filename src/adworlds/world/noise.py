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
        """replicates × time, from the generator's `method`.

        The warm-up has a stream of its own, counted backward from the first row, so a longer warm-up
        changes no draw.
        """
        draws = np.empty((len(self.replicates), clock.length))
        stream = self._streams(node, place, method)
        for replicate, row in zip(self.replicates, draws, strict=True):
            stream(replicate)(out=row[clock.warmup :])
            if clock.warmup:
                row[: clock.warmup] = stream(replicate, "warm-up")(clock.warmup)[::-1]
        return draws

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
        draws = np.empty((len(self.replicates), clock.length))
        draws[::2] = fill(draws[::2].shape)
        np.subtract(0 if method == "standard_normal" else 1, draws[::2], out=draws[1::2])
        return draws
