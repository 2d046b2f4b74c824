"""Reduce points to patterns, leaf by leaf, and add up what the leaf's tables give for them.

A pattern p has a bit for each of the leaf's k players, set where the row passes that player's sides. The game
is v(S) = worth[S] if S ⊆ p, and 0 if not, where worth[S] is the leaf's value times the chance that the
players outside S pass. A weighted sum of v over coalitions is thus a sum over the subsets of p,

    Z(n, r)[p] = Σ over S ⊆ p of w(n, |S| − r) × worth[S],    w(n, s) = s! (n − s − 1)! / n!,

and k × 2^k additions give it for every p at once. With Zᵣ = Z(k, r), player i's Shapley value is

    Z₁[p] − (Z₁ + Z₀)[p − i],

and with Zᵣ = Z(k − 1, r), the interaction index of i and j is

    Z₂[p] − (Z₂ + Z₁)[p − i] − (Z₂ + Z₁)[p − j] + (Z₂ + 2 Z₁ + Z₀)[p − i − j].

Rows and values are laid out with the row as their last axis, so that every inner loop runs along memory.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adworlds.arrays import Array, Flags, Indices
from adworlds.trees.bins import MAX_AXES, MAX_BINS, Bins, Codes, next_grid, set_bins, set_points
from adworlds.trees.compiling import entry, inner
from adworlds.trees.forest import Leaves, Singles

# A leaf's table has a line for each subset of its players. With few rows, tables pay only up to the first number.
FEW_PLAYERS, MAX_PLAYERS = 12, 18
# A line costs as much as this many pairs of rows do in `long_paths`, where the cover costs as a background of 64.
_PAIRS_PER_LINE, _COVER_ROWS = 4, 64


def _weights(k: int) -> Array:
    """By size of coalition: the two sums of a Shapley value, then the three of half an interaction index."""

    def w(n: int, r: int) -> Array:
        # A size that no coalition has gets 0; its terms cancel in any case.
        return np.array(
            [1 / (n * comb(n - 1, s - r)) if 0 <= s - r < n else 0 for s in range(MAX_PLAYERS + 1)]
        )

    z2, z1, z0 = (w(k - 1, r) / 2 for r in (2, 1, 0))
    return np.array([w(k, 1), w(k, 1) + w(k, 0), z2, z2 + z1, z2 + 2 * z1 + z0])


_WEIGHTS = np.array([_weights(k) for k in range(MAX_PLAYERS + 1)])
_SIZES = np.bitwise_count(np.arange(1 << MAX_PLAYERS))


class _Room(NamedTuple):
    """The arrays that the kernel works in."""

    points: Singles  # [feature, bin]
    codes: Codes  # the rows' bins, the background's bins, and patterns
    counts: Array  # of the background, by point
    sums: Array  # [line, bin], where each line is bound for one line of the output
    lines: Indices  # the line of `sums` for each of the output, or -1; and the other way round
    small: Indices  # a leaf's players, its sides' bits, and a count of cuts
    tables: Array  # five sums over subsets, the worth, and the table that is being looked up
    is_long: Flags  # by leaf
    weights: Array  # [players, sum, size of coalition]
    sizes: NDArray[np.uint8]  # by coalition


def add_values(
    leaves: Leaves, players: Indices, rows: Singles, background: Singles, has_missing: Flags, out: Array
) -> tuple[float, Indices]:
    """Add Shapley values to out[i, 0]. An empty background stands for the cover.

    If `out` has more than one column, the Shapley values go to out[i, i] and half of each pair's interaction
    index to out[i, j], for j < i. Gives the base value, and the leaves that have too many players and were left out.
    """
    grid, n_rows = Bins.room_for(leaves, has_missing), max(rows.shape[1], background.shape[1])
    n_lines, n_bins = out.shape[0] * out.shape[1], min(n_rows, MAX_BINS)
    n_pairs = rows.shape[1] * (background.shape[1] or _COVER_ROWS)
    most = min(max((n_pairs // _PAIRS_PER_LINE).bit_length() - 1, FEW_PLAYERS), MAX_PLAYERS)
    room = _Room(
        np.empty((len(rows), n_bins), np.float32),
        np.empty((3, n_rows), np.uint32),
        np.empty(background.shape[1]),
        np.empty((min(n_lines, MAX_AXES**2), n_bins)),
        np.full((2, n_lines), -1),
        np.empty((3, len(grid.features)), np.intp),
        np.empty((7, 1 << most)),
        np.zeros(len(leaves.value), bool),
        _WEIGHTS[: most + 1],
        _SIZES,
    )
    lines = out.reshape(n_lines, out.shape[2])
    base = _add_values(leaves, players, rows, background, background is rows, grid, room, lines, out.shape[1])
    return base, np.flatnonzero(room.is_long)


@entry
def _add_values(
    leaves: Leaves,
    players: Indices,
    rows: Singles,
    background: Singles,
    is_same: bool,
    grid: Bins,
    room: _Room,
    out: Array,
    width: int,
) -> float:
    points, codes, counts, sums, lines, small, tables, is_long, weights, sizes = room
    bin_of, background_bin, patterns = codes[0], codes[np.intp(not is_same)], codes[2]
    own, bits, worth, table = small[0], small[1], tables[5], tables[6]
    n_rows, n_background, pairs = rows.shape[1], background.shape[1], width > 1
    base, first = 0.0, 0
    while first < len(leaves.value):
        last, n_axes, n_bins = next_grid(leaves, first, len(patterns), grid, small[2])
        by_bin, background_by_bin, n_lines = n_bins < n_rows, n_bins < n_background, 0
        seen, n_seen = (points, n_bins) if by_bin else (rows, n_rows)
        absent, n_absent = (points, n_bins) if background_by_bin else (background, n_background)
        if by_bin | background_by_bin:
            set_points(grid, n_axes, n_bins, points)
        if by_bin:
            set_bins(grid, n_axes, rows, bin_of)
        _fill(counts, n_absent, 1.0 - background_by_bin)
        if background_by_bin:
            if not is_same:
                set_bins(grid, n_axes, background, background_bin)
            for row in range(n_background):
                counts[background_bin[row]] += 1

        for leaf in range(first, last):
            k = _set_players(leaves, leaf, players, own, bits)
            if k >= len(weights):
                is_long[leaf] = True
                continue
            if n_background:
                _set_patterns(leaves, leaf, bits, k, absent, n_absent, patterns)
                _set_worth_in_background(
                    worth, k, leaves.value[leaf] / n_background, patterns, counts, n_absent
                )
            else:
                _set_worth_by_cover(worth, k, leaves, leaf, bits)
            base += worth[0]
            if not (is_same | (by_bin & background_by_bin)):
                _set_patterns(leaves, leaf, bits, k, seen, n_seen, patterns)
            _set_subset_sums(tables, k, 2 + 3 * pairs, weights, sizes)
            for i in range(k):
                for j in range(i * (not pairs), i + 1):
                    line = own[i] * width + own[j] * pairs if own[j] <= own[i] else own[j] * width + own[i]
                    if by_bin & (lines[0, line] < 0):
                        lines[0, line], lines[1, n_lines] = n_lines, line
                        _fill(sums[n_lines], n_bins, 0.0 * n_bins)
                        n_lines += 1
                    _set_table(tables, k, i, j)
                    _add_looked_up(sums[lines[0, line]] if by_bin else out[line], table, patterns, n_seen)

        for place in range(n_lines):
            _add_looked_up(out[lines[1, place]], sums[place], bin_of, n_rows)
            lines[0, lines[1, place]] = -1
        first = last
    return base


@inner
def _set_players(leaves: Leaves, leaf: int, players: Indices, own: Indices, bits: Indices) -> int:
    """List the leaf's players in `own`, and the bit that each side has in a pattern. Gives their number."""
    k, first = 0, leaves.start[leaf]
    for side in range(first, leaves.start[leaf + 1]):
        player, place = players[leaves.feature[side]], 0
        while place < k and own[place] != player:
            place += 1
        own[place], bits[side - first] = player, 1 << (place & 31)
        k += place == k
    return k


@inner
def _set_patterns(
    leaves: Leaves, leaf: int, bits: Indices, k: int, points: Singles, n_points: int, patterns: Codes
) -> None:
    """For each point, the players whose sides it passes."""
    for point in range(n_points):
        patterns[np.uintp(point)] = (1 << k) - 1
    for side in range(leaves.start[leaf], leaves.start[leaf + 1]):
        column, bit = points[leaves.feature[side]], np.uint32(bits[side - leaves.start[leaf]])
        low, high, refuses_missing = leaves.low[side], leaves.high[side], not leaves.takes_missing[side]
        for point in range(np.uintp(n_points)):
            x = column[point]
            patterns[point] &= ~(bit * ((x < low) | (x >= high) | (refuses_missing & (x != x))))


@inner
def _set_worth_in_background(
    worth: Array, k: int, each: float, patterns: Codes, counts: Array, n_points: int
) -> None:
    """worth[S] = `each` × the number of background rows that fail no player outside S."""
    _fill(worth, 1 << k, 0.0 * k)
    for point in range(np.uintp(n_points)):
        worth[np.uintp((1 << k) - 1 - patterns[point])] += each * counts[point]
    _sum_subsets(worth, k)


@inner
def _set_worth_by_cover(worth: Array, k: int, leaves: Leaves, leaf: int, bits: Indices) -> None:
    """worth[S] = value × the product of the shares of cover on the sides of the players outside S."""
    _fill(worth, 1 << k, leaves.value[leaf])
    for side in range(leaves.start[leaf], leaves.start[leaf + 1]):
        share, bit = leaves.share[side], bits[side - leaves.start[leaf]]
        for coalition in range(1 << k):
            worth[np.uintp(coalition)] *= 1.0 if coalition & bit else share


@inner
def _set_subset_sums(tables: Array, k: int, count: int, weights: Array, sizes: NDArray[np.uint8]) -> None:
    for which in range(count):
        sums, coalition = tables[which], 0
        while coalition < 1 << k:
            sums[coalition] = tables[5, coalition] * weights[k, which, sizes[coalition]]
            coalition += 1
        _sum_subsets(sums, k)


@inner
def _sum_subsets(values: Array, k: int) -> None:
    """Replace values[p] by the sum of values[S] over all S ⊆ p."""
    for player in range(k):
        bit = p = 1 << player
        while p < 1 << k:
            values[np.uintp(p)] += values[np.uintp(p - bit)]
            p = (p + 1) | bit


@inner
def _set_table(tables: Array, k: int, i: int, j: int) -> None:
    """For each pattern: i's Shapley value if j is i, or else half of their interaction index."""
    not_i, not_j, bit = ~np.uintp(1 << i), ~np.uintp(1 << j), np.uintp(1)
    p = np.uintp(0)
    while p < np.uintp(1 << k):
        if i == j:
            tables[6, p] = tables[0, p] - tables[1, p & not_i]
        else:
            less_one = tables[3, p & not_i] + tables[3, p & not_j]
            tables[6, p] = tables[2, p] - less_one + tables[4, p & not_i & not_j]
        p += bit


@inner
def _fill(values: Array, count: int, value: float) -> None:
    for place in range(np.uintp(count)):
        values[place] = value


@inner
def _add_looked_up(sums: Array, table: Array, codes: Codes, count: int) -> None:
    for place in range(np.uintp(count)):
        sums[place] += table[codes[place]]
