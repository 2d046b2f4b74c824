"""A forest's mean over fixed rows, when each column is scaled and shifted.

A set of rows is a string of bits. Each threshold has the set of rows at or above it, so the rows that reach a
leaf are an intersection over its sides, and one machine word answers for 64 of them.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from adworlds.arrays import Array, Indices
from adworlds.trees.compiling import compiled
from adworlds.trees.forest import Forest, Leaves, Singles

Words = NDArray[np.uint64]

# Rows and moves are taken this many words at a time, which keeps their sets in the processor's cache.
_WORDS = 128


class Levels(NamedTuple):
    """Feature j has the sets first[j]:first[j + 1]: its rows at or above each of `cuts`, of which the first
    is −∞, then an empty set, then its missing rows. A side passes (low − high) ∪ missing."""

    cuts: Singles
    first: Indices
    low: Indices  # by side, as are the next two
    high: Indices
    missing: Indices


class Means:
    """The mean margin over `rows`, for any number of moves. Any `rest` is added to the rows once they are moved."""

    def __init__(self, forest: Forest, rows: Array, rest: Array | None = None) -> None:
        parts = [rows.T] if rest is None else [rows.T, rest.T]
        self.forest, self.columns = forest, np.ascontiguousarray(parts, dtype=float)

    @cached_property
    def levels(self) -> Levels:
        return levels_of(self.forest.leaves, self.forest.n_features)

    def __call__(self, scale: Array, shift: Array) -> Array:
        """Move m turns x into scale[m] × x + shift[m], column by column."""
        forest, n_rows = self.forest, self.columns.shape[2]
        scale, shift = (np.ascontiguousarray(each, dtype=float) for each in (scale, shift))
        totals = _totals(forest.leaves, self.levels, self.columns, scale, shift, np.float32(forest.missing))
        return forest.intercept + totals / n_rows


def levels_of(leaves: Leaves, n_features: int) -> Levels:
    cuts, first = [], np.zeros(n_features + 1, np.intp)
    low, high, missing = np.empty((3, len(leaves.feature)), np.intp)
    for feature in range(n_features):
        own = np.flatnonzero(leaves.feature == feature)
        lows = np.fmax(leaves.low[own], -np.inf)
        # NaN, which is an open upper end, sorts last, and so stands for the empty set.
        ends = np.concatenate([lows, leaves.high[own], [-np.inf, np.nan]], dtype=np.float32)
        distinct, places = np.unique(ends, return_inverse=True)
        low[own], high[own] = first[feature] + places[:-2].reshape(2, -1)
        missing[own] = first[feature] + len(distinct) - 1 + leaves.takes_missing[own]
        cuts.append(np.append(distinct, np.float32(np.nan)))
        first[feature + 1] = first[feature] + len(cuts[-1])
    return Levels(np.concatenate(cuts), first, low, high, missing)


@compiled
def _totals(
    leaves: Leaves, levels: Levels, columns: Array, scale: Array, shift: Array, missing: np.float32
) -> Array:
    """Σ over leaves of value × the number of rows that reach it, for each move."""
    totals = np.zeros(len(scale))
    for row in range(0, columns.shape[2], 64 * _WORDS):
        block = columns[:, :, row : row + 64 * _WORDS]
        width = (block.shape[2] + 63) // 64
        for move in range(0, len(scale), _WORDS // width):
            last = min(move + _WORDS // width, len(scale))
            sets = _sets(levels, block, scale[move:last], shift[move:last], missing)
            # Each word keeps a sum of its own, so that two moves with the same rows get the very same total.
            reached, sums = np.empty(sets.shape[1], np.uint64), np.zeros(sets.shape[1])
            everyone = sets[0] | sets[levels.first[1] - 1]
            for leaf in range(len(leaves.value)):
                for word in range(len(reached)):
                    reached[word] = everyone[word]
                for side in range(leaves.start[leaf], leaves.start[leaf + 1]):
                    low, high, absent = (
                        sets[levels.low[side]],
                        sets[levels.high[side]],
                        sets[levels.missing[side]],
                    )
                    for word in range(len(reached)):
                        reached[word] &= (low[word] & ~high[word]) | absent[word]
                value = leaves.value[leaf]
                for word in range(len(reached)):
                    sums[word] += value * _count_bits(reached[word])  # type: ignore[call-arg]
            for word in range(len(sums)):
                totals[move + word // width] += sums[word]
    return totals


@compiled
def _sets(levels: Levels, columns: Array, scale: Array, shift: Array, missing: np.float32) -> Words:
    """[level, word]: the words of one move's rows, then those of the next."""
    width = (columns.shape[2] + 63) // 64
    sets = np.zeros((len(levels.cuts), len(scale) * width), np.uint64)
    level_of = np.empty(columns.shape[2], np.intp)
    for feature in range(columns.shape[1]):
        first, last = levels.first[feature], levels.first[feature + 1] - 1
        for move in range(len(scale)):
            times, plus = scale[move, feature], shift[move, feature]
            # A search moves one column at a time, so most moves agree on this one.
            if not move or times != scale[move - 1, feature] or plus != shift[move - 1, feature]:
                for row in range(len(level_of)):
                    rest = columns[1, feature, row] if len(columns) > 1 else 0.0
                    x = np.float32(times * columns[0, feature, row] + plus + rest)
                    level, left = first, last - 1 - first
                    while left > 1:
                        level += left // 2 * (levels.cuts[level + left // 2] <= x)
                        left -= left // 2
                    level_of[row] = last if np.isnan(x) or x == missing else level
            for row in range(len(level_of)):
                sets[level_of[row], move * width + row // 64] |= np.uint64(1) << np.uint64(row % 64)
        for level in range(last - 3, first - 1, -1):
            own, above = sets[level], sets[level + 1]
            for word in range(len(own)):
                own[word] |= above[word]
    return sets


@intrinsic
def _count_bits(_: Any, word: Any) -> Any:
    """The processor's own count, as an int32, which it can turn into floats several at a time."""

    def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        return builder.trunc(builder.ctpop(words[0]), context.get_value_type(types.int32))

    return types.int32(types.uint64), generate
