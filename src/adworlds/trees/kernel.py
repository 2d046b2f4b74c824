"""Reduce points to patterns, leaf by leaf, and add up what the leaf's tables give for them.

A pattern p has a bit for each of the leaf's k players, set where the row passes that player's sides. The game
is v(S) = worth[S] if S ⊆ p, and 0 if not, where worth[S] is the leaf's value times the chance that the
players outside S pass. A weighted sum of v over coalitions is thus a sum over the subsets of p,

    Z(n, r)[p] = Σ over S ⊆ p of w(n, |S| − r) × worth[S],    w(n, s) = s! (n − s − 1)! / n!,

and k × 2^k additions give it for every p at once.

Rows and values are laid out with the row as their last axis, so that every inner loop runs along memory.
"""

from math import comb

import numpy as np
from numba import njit

from adworlds.arrays import Array, Flags, Indices
from adworlds.trees.bins import Codes, Points, next_grid, points_for, shares
from adworlds.trees.forest import MAX_PATH_FEATURES, Leaves, Singles


@njit(cache=True)
def add_values(
    leaves: Leaves, players: Indices, rows: Singles, background: Singles, has_missing: Flags, out: Array
) -> float:
    """Add Shapley values to out[i, 0], and give the base value. An empty background stands for the cover.

    If `out` has more than one column, the Shapley values go to out[i, i] and half of each pair's interaction
    index to out[i, j], for j < i.
    """
    pairs, n_rows = out.shape[1] > 1, max(rows.shape[1], background.shape[1])
    base, first, slot_of = 0.0, 0, np.empty(len(out), np.intp)
    while first < len(leaves.value):
        grid = next_grid(leaves, first, n_rows, has_missing)
        points, absent = points_for(grid, rows), points_for(grid, background)
        weights, present = shares(absent), _players_of(grid.features, players)
        by_bin, n_present = len(points.bin_of) > 0, len(present)
        sums = np.zeros((n_present, n_present if pairs else 1, grid.n_bins)) if by_bin else out
        for slot, player in enumerate(present):
            slot_of[player] = slot if by_bin else player

        for leaf in range(grid.first, grid.last):
            features = leaves.feature[leaves.start[leaf] : leaves.start[leaf + 1]]
            own = _players_of(features, players)
            k, bits = len(own), _bits(features, players, own)
            if len(weights):
                worth = _worth_in_background(leaves, leaf, bits, k, absent, weights)
            else:
                worth = _worth_by_cover(leaves, leaf, bits, k)
            base += worth[0]
            patterns, table = _patterns(leaves, leaf, bits, k, points), shapley_table(worth, k)
            for i in range(k):
                _add_looked_up(sums[slot_of[own[i]], slot_of[own[i]] * pairs], table[i], patterns)
            if pairs and k > 1:
                halves = pair_table(worth, k)
                for i in range(k):
                    for j in range(i):
                        _add_looked_up(sums[slot_of[own[i]], slot_of[own[j]]], halves[i, j], patterns)

        if by_bin:
            for i in range(n_present):
                for j in range(i + 1 if pairs else 1):
                    if sums[i, j].any():
                        _add_looked_up(out[present[i], present[j] * pairs], sums[i, j], points.bin_of)
        first = grid.last
    return base


@njit(cache=True)
def split_pairs(out: Array) -> None:
    """After `add_values`, give each pair's other half to out[j, i], and take both out of the diagonal."""
    for i in range(len(out)):
        for j in range(i):
            half, other_half, own_i, own_j = out[i, j], out[j, i], out[i, i], out[j, j]
            # Zeros that are never written take no memory, and many pairs share no path.
            if half.any():
                for row in range(len(half)):
                    other_half[row] = half[row]
                    own_i[row] -= half[row]
                    own_j[row] -= half[row]


@njit(cache=True)
def dependence(leaves: Leaves, rows: Singles, has_missing: Flags, feature: int, values: Singles) -> Array:
    """Σ over leaves of value × [the feature's value passes] × the share of rows that pass the other sides."""
    curve, first = np.zeros(values.shape[1]), 0
    moved = Points(values, np.zeros(len(rows), np.intp), np.empty(0, np.uint32))
    while first < len(leaves.value):
        grid = next_grid(leaves, first, rows.shape[1], has_missing)
        points = points_for(grid, rows)
        weights = shares(points)
        for leaf in range(grid.first, grid.last):
            # A game of two players: bit 1 is the feature and bit 2 is all the others.
            bits = np.where(leaves.feature[leaves.start[leaf] : leaves.start[leaf + 1]] == feature, 1, 2)
            alone = _worth_in_background(leaves, leaf, bits, 2, points, weights)[1]
            for place, pattern in enumerate(_patterns(leaves, leaf, bits, 2, moved)):
                curve[place] += alone * (pattern & 1)
        first = grid.last
    return curve


@njit(cache=True)
def _players_of(features: Indices, players: Indices) -> Indices:
    """The distinct players of these features, in order. For so few, np.unique is several times slower."""
    found, n_found = np.empty(len(features), np.intp), 0
    for feature in features:
        player, place = players[feature], 0
        while place < n_found and found[place] < player:
            place += 1
        if place == n_found or found[place] != player:
            for later in range(n_found, place, -1):
                found[later] = found[later - 1]
            found[place] = player
            n_found += 1
    return found[:n_found]


@njit(cache=True)
def _bits(features: Indices, players: Indices, own: Indices) -> Indices:
    """The bit that each feature's player has in a pattern."""
    bits = np.ones(len(features), np.intp)
    for place, feature in enumerate(features):
        for player in own:
            bits[place] <<= player < players[feature]
    return bits


@njit(cache=True)
def _patterns(leaves: Leaves, leaf: int, bits: Indices, k: int, points: Points) -> Codes:
    """For each point, the players whose sides it passes."""
    patterns = np.full(points.columns.shape[1], (1 << k) - 1, np.uint32)
    for place, bit in enumerate(bits):
        side = leaves.start[leaf] + place
        column = points.columns[points.column_of[leaves.feature[side]]]
        low, high, refuses_missing = leaves.low[side], leaves.high[side], not leaves.takes_missing[side]
        for point in range(len(patterns)):
            x = column[point]
            fails = (x < low) | (x >= high) | (refuses_missing & np.isnan(x))
            patterns[point] &= ~(bit * fails)
    return patterns


@njit(cache=True)
def _worth_in_background(
    leaves: Leaves, leaf: int, bits: Indices, k: int, absent: Points, weights: Array
) -> Array:
    """worth[S] = value × the share of the background that fails no player outside S."""
    worth, everyone, value = np.zeros(1 << k), (1 << k) - 1, leaves.value[leaf]
    for point, pattern in enumerate(_patterns(leaves, leaf, bits, k, absent)):
        worth[np.uintp(everyone - pattern)] += value * weights[point]
    sum_subsets(worth)
    return worth


@njit(cache=True)
def _worth_by_cover(leaves: Leaves, leaf: int, bits: Indices, k: int) -> Array:
    """worth[S] = value × the product of the shares of cover on the sides of the players outside S."""
    worth = np.full(1 << k, leaves.value[leaf])
    for place, bit in enumerate(bits):
        share = leaves.share[leaves.start[leaf] + place]
        for coalition in range(len(worth)):
            worth[coalition] *= 1.0 if coalition & bit else share
    return worth


@njit(cache=True)
def _add_looked_up(sums: Array, table: Array, codes: Codes) -> None:
    for place in range(len(codes)):
        sums[place] += table[codes[place]]


_SIZES = np.array([coalition.bit_count() for coalition in range(1 << MAX_PATH_FEATURES)], np.uint8)
# [n, r, s] holds w(n, s − r). A size that no coalition has gets 0; its terms cancel in any case.
_WEIGHTS = np.array(
    [
        [
            [1 / (n * comb(n - 1, s - r)) if 0 <= s - r < n else 0.0 for s in range(MAX_PATH_FEATURES + 1)]
            for r in range(3)
        ]
        for n in range(MAX_PATH_FEATURES + 1)
    ]
)


@njit(cache=True)
def sum_subsets(values: Array) -> None:
    """Replace values[p] by the sum of values[S] over all S ⊆ p."""
    bit = 1
    while bit < len(values):
        for pair in range(len(values) // 2):
            without = pair + (pair & -bit)
            values[np.uintp(without + bit)] += values[np.uintp(without)]
        bit *= 2


@njit(cache=True)
def _z(worth: Array, weights: Array) -> Array:
    sums = np.empty(len(worth))
    for coalition in range(len(worth)):
        sums[coalition] = worth[coalition] * weights[_SIZES[coalition]]
    sum_subsets(sums)
    return sums


@njit(cache=True)
def shapley_table(worth: Array, k: int) -> Array:
    """[i, p] holds player i's Shapley value, Z₁[p] − (Z₁ + Z₀)[p − i], where Zᵣ = Z(k, r)."""
    z1 = _z(worth, _WEIGHTS[k, 1])
    less_one = z1 + _z(worth, _WEIGHTS[k, 0])
    table = np.empty((k, len(worth)))
    for i in range(k):
        for p in range(len(worth)):
            table[i, p] = z1[p] - less_one[np.uintp(p & ~(1 << i))]
    return table


@njit(cache=True)
def pair_table(worth: Array, k: int) -> Array:
    """[i, j, p] holds, for j < i, half the Shapley interaction index. With Zᵣ = Z(k − 1, r), the index is

    Z₂[p] − (Z₂ + Z₁)[p − i] − (Z₂ + Z₁)[p − j] + (Z₂ + 2 Z₁ + Z₀)[p − i − j].
    """
    z2, z1 = _z(worth, _WEIGHTS[k - 1, 2]), _z(worth, _WEIGHTS[k - 1, 1])
    less_one, less_two = z2 + z1, z2 + 2 * z1 + _z(worth, _WEIGHTS[k - 1, 0])
    table, with_j, without_j = np.empty((k, k, len(worth))), np.empty(len(worth)), np.empty(len(worth))
    for i in range(1, k):
        for p in range(len(worth)):
            rest = np.uintp(p & ~(1 << i))
            with_j[p], without_j[p] = (z2[p] - less_one[rest]) / 2, (less_one[p] - less_two[rest]) / 2
        for j in range(i):
            for p in range(len(worth)):
                table[i, j, p] = with_j[p] - without_j[np.uintp(p & ~(1 << j))]
    return table
