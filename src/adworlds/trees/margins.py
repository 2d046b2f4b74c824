"""A forest's margin for millions of rows, from tables of bits in place of a walk down each tree.

Each leaf is one bit. For each feature and each gap between its thresholds, a table holds the leaves that such a
value rules out, so a row rules out the union of one entry a feature. A machine word holds leaves of which no row
can reach two, so its lowest clear bit is the leaf that was reached.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from adworlds.arrays import Array, Indices
from adworlds.trees.bins import Codes
from adworlds.trees.compiling import entry
from adworlds.trees.forest import Forest, Leaves, Singles
from adworlds.trees.means import Words, levels_of
from adworlds.trees.threads import allowed_threads
from adworlds.trees.values import columns_of

# Its signature is the one that the compiler sees, and not the one that compiled code calls.
trailing_zeros: Any = numbers.trailing_zeros

_BITS = 64
# A table has this many words across, and meets this many rows at a time, to stay in the processor's cache.
_WORDS, _ROWS = 128, 256
# A word's leaves have at most 64 thresholds or so, and this keeps the tables under some 150 MB.
_MOST_WORDS = 2048
# Walking down one tree takes about as long as joining this many words.
_WORDS_PER_WALK = 40
# The rows × words, about 1 ms of work, that make a thread worth starting.
_THREAD_WORK = 200_000


class BitTable(NamedTuple):
    """Some words' leaves. `cuts` and `first` are those of their `Levels`."""

    features: Indices  # those that these leaves read
    cuts: Singles
    first: Indices
    ruled_out: Words  # [level, word]
    values: Array  # [word, bit], and 0 past a word's last leaf


def tabulated(forest: Forest) -> Callable[[Array], Array] | None:
    """The margin as a function of rows. None if the trees split on categories, or are quicker to walk."""
    leaves = forest.leaves
    if forest.sets or not len(leaves.feature):
        return None
    # Each tree's leaves share out a cover of 1.
    trees = np.multiply.reduceat(np.append(leaves.share, 1), leaves.start[:-1]).sum()
    most_words = min(_MOST_WORDS, _WORDS_PER_WALK * trees / len(np.unique(leaves.feature)))
    if len(leaves.value) > _BITS * most_words:
        return None
    bit = np.zeros(len(leaves.value), np.intp)
    _assign_bits(leaves, bit)
    starts = np.flatnonzero(bit == 0)
    if len(starts) > most_words:
        return None
    edges = pairwise([*starts[::_WORDS], len(bit)])
    tables = [_table(leaves.part(first, last), bit[first:last], forest.n_features) for first, last in edges]
    allowed = allowed_threads()

    def of_part(rows: Array) -> Array:
        columns, sums = columns_of(forest, rows, "rows"), np.full(len(rows), forest.intercept, float)
        levels, union = np.empty((forest.n_features, _ROWS), np.uint32), np.empty(_WORDS, np.uint64)
        for table in tables:
            _add_leaves(table, columns, levels, union, sums)
        return sums

    def margin(rows: Array) -> Array:
        threads = min(allowed, len(rows) * len(starts) // _THREAD_WORK)
        if threads < 2:
            return of_part(rows)
        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate(list(pool.map(of_part, np.array_split(rows, threads))))

    return margin


@entry
def _assign_bits(leaves: Leaves, bit: Indices) -> None:
    """A leaf takes the next bit, or bit 0 of a new word if a row could reach both it and a leaf of this one."""
    _, start, feature, low, high, takes_missing, _ = leaves
    for leaf in range(1, len(bit)):
        bit[leaf] = (bit[leaf - 1] + 1) % _BITS
        for other in range(leaf - bit[leaf], leaf):
            apart = False
            for a in range(start[leaf], start[leaf + 1]):
                for b in range(start[other], start[other + 1]):
                    if feature[a] == feature[b] and not (takes_missing[a] and takes_missing[b]):
                        apart |= high[a] <= low[b] or high[b] <= low[a]
            if not apart:
                bit[leaf] = 0
                break


def _table(leaves: Leaves, bit: Indices, n_features: int) -> BitTable:
    levels, word = levels_of(leaves, n_features), np.cumsum(bit == 0) - 1
    # Empty words fill the table out to whole vectors of the processor.
    values = np.zeros(((word[-1] // 16 + 1) * 16, _BITS + 1))
    values[word, bit] = leaves.value
    sides = np.diff(leaves.start)
    word, mask = word.repeat(sides), np.uint64(1) << bit.repeat(sides).astype(np.uint64)
    bottom, missing = levels.first[leaves.feature], levels.first[leaves.feature + 1] - 1
    # Going up a feature's levels, a side rules its leaf out from the bottom to `low`, and from `high` to the top.
    flips = np.zeros((len(levels.cuts), len(values)), np.uint64)
    for level in (bottom, levels.low, np.maximum(levels.low, levels.high), missing - 1):
        np.bitwise_xor.at(flips, (level, word), mask)
    ruled_out = np.bitwise_xor.accumulate(flips, out=flips)
    np.bitwise_or.at(ruled_out, (missing, word), mask * ~leaves.takes_missing)
    return BitTable(np.unique(leaves.feature), levels.cuts, levels.first, ruled_out, values)


@entry
def _add_leaves(table: BitTable, columns: Singles, levels: Codes, union: Words, sums: Array) -> None:
    features, cuts, first, ruled_out, values = table
    last = len(features) - 1
    for start in range(0, len(sums), _ROWS):
        count = min(_ROWS, len(sums) - start)
        for feature in features:
            x, level, missing = columns[feature, start:], levels[feature], first[feature + 1] - 1
            # All rows take each step of the binary search together, so that none waits for its last look-up.
            for row in range(count):
                level[row] = first[feature]
            left = missing - 1 - first[feature]
            while left > 1:
                half = np.uint32(left // 2)
                for row in range(count):
                    level[row] += half * (cuts[level[row] + half] <= x[row])
                left -= left // 2
            for row in range(count):
                if x[row] != x[row]:
                    level[row] = missing
        for row in range(count):
            for word in range(len(values)):
                union[word] = 0
            for k in range(0, len(features), 4):
                # Four features a pass, to save stores. Joining the last one again changes nothing.
                a = ruled_out[levels[features[k], row]]
                b = ruled_out[levels[features[min(k + 1, last)], row]]
                c = ruled_out[levels[features[min(k + 2, last)], row]]
                d = ruled_out[levels[features[min(k + 3, last)], row]]
                for word in range(len(a)):
                    union[word] |= a[word] | b[word] | c[word] | d[word]
            # Two sums, since each addition must wait for the one before it.
            even = odd = 0.0
            for pair in range(len(values) // 2):
                even += values[2 * pair, trailing_zeros(~union[2 * pair])]
                odd += values[2 * pair + 1, trailing_zeros(~union[2 * pair + 1])]
            sums[start + row] += even + odd
