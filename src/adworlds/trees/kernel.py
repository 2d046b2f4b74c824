"""Reduce points to patterns, leaf by leaf, and add up what the leaf's tables give for them.

Rows and values are laid out with the row as their last axis, so that every inner loop runs along memory.
"""

import numpy as np
from numba import njit

from adworlds.arrays import Array, Indices
from adworlds.trees.bins import Codes, Points, next_grid, points_for, shares
from adworlds.trees.forest import Flags, Leaves, Singles
from adworlds.trees.tables import pair_table, shapley_table, sum_subsets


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
