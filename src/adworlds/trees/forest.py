"""A forest as a sum of leaves, each of them a box in feature space."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from adworlds.arrays import Array, Flags, Indices

Link = Literal["identity", "log", "logit"]
Singles = NDArray[np.float32]

# A leaf's table has a line for each subset of the features on its path.
MAX_PATH_FEATURES = 12


class Nodes(NamedTuple):
    """The nodes of all trees, end to end. Children are counted from their own tree's root."""

    root: Indices
    left: NDArray[np.int32]  # -1 at a leaf
    right: NDArray[np.int32]
    feature: NDArray[np.int32]
    split: Singles  # the threshold, or a leaf's value
    default_left: Flags
    cover: Singles


class Leaves(NamedTuple):
    """Leaf i has the sides start[i]:start[i + 1], one for each distinct feature on its path.

    A value x passes a side unless x < low or x ≥ high. An open end is NaN, so that infinities pass it.
    """

    value: Array
    start: Indices
    feature: Indices
    low: Singles
    high: Singles
    takes_missing: Flags
    share: Array  # the product of child cover / parent cover over the feature's splits


@dataclass(frozen=True)
class Forest:
    """link(prediction) = margin(x) = intercept + Σ over leaves of value × [x passes every side].

    Attributes
    ----------
    link : {"identity", "log", "logit"}
    intercept : float
    n_features : int

    Examples
    --------
    >>> from xgboost import XGBRegressor
    >>> from adworlds import trees
    >>> rows = [[0.0, 1.0], [1.0, 0.0], [2.0, 1.0], [3.0, 0.0]]
    >>> forest = trees.parse(XGBRegressor().fit(rows, [0, 0, 4, 4]))
    >>> forest.n_features
    2
    """

    leaves: Leaves
    intercept: float
    link: Link
    n_features: int
    feature_names: tuple[str, ...] | None
    missing: float  # stands for a missing value, as NaN always does


@njit(cache=True)
def leaves_of(nodes: Nodes, weights: Array) -> Leaves:
    """Each tree's leaves from left to right, their values scaled by its weight."""
    room = len(nodes.left)
    value, start = np.empty(room), np.zeros(room + 1, np.intp)
    depth, parent, waiting = np.zeros(room, np.intp), np.empty(room, np.intp), np.empty(room, np.intp)
    ends, n_leaves = np.empty(room, np.intp), 0
    for tree, weight in enumerate(weights):
        root = nodes.root[tree]
        waiting[0], n_waiting = root, 1
        while n_waiting:
            n_waiting -= 1
            node = waiting[n_waiting]
            if nodes.left[node] < 0:
                ends[n_leaves], value[n_leaves] = node, weight * nodes.split[node]
                n_leaves += 1
                continue
            for child in (root + nodes.right[node], root + nodes.left[node]):
                waiting[n_waiting], parent[child], depth[child] = child, node, depth[node] + 1
                n_waiting += 1

    room = depth[ends[:n_leaves]].sum()
    feature, share, takes_missing = np.empty(room, np.intp), np.ones(room), np.ones(room, np.bool_)
    low, high = np.full(room, np.nan, np.float32), np.full(room, np.nan, np.float32)
    path, n_sides = waiting, 0
    for leaf in range(n_leaves):
        length = depth[ends[leaf]]
        path[length] = ends[leaf]
        for step in range(length, 0, -1):
            path[step - 1] = parent[path[step]]
        for step in range(length):
            node, child = path[step], path[step + 1]
            side = start[leaf]
            while side < n_sides and feature[side] != nodes.feature[node]:
                side += 1
            feature[side], n_sides = nodes.feature[node], max(n_sides, side + 1)
            goes_left = child == path[0] + nodes.left[node]
            if goes_left:
                high[side] = np.fmin(high[side], nodes.split[node])
            else:
                low[side] = np.fmax(low[side], nodes.split[node])
            takes_missing[side] &= goes_left == nodes.default_left[node]
            share[side] *= nodes.cover[child] / np.float64(nodes.cover[node]) if nodes.cover[node] else 0.5
        start[leaf + 1] = n_sides
    return Leaves(
        value[:n_leaves],
        start[: n_leaves + 1],
        feature[:n_sides],
        low[:n_sides],
        high[:n_sides],
        takes_missing[:n_sides],
        share[:n_sides],
    )
