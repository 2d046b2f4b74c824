"""A forest as a sum of leaves, each of them a box in feature space."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adworlds.arrays import Array, Flags, Indices
from adworlds.trees.compiling import entry

Link = Literal["identity", "log", "logit"]
Singles = NDArray[np.float32]
Reader = Callable[[Array], NDArray[Any]]


class Nodes(NamedTuple):
    """The nodes of all trees, end to end. A value x goes left if x < split, and NaN if `default_left`."""

    root: Indices
    left: Indices  # counted from the tree's root; -1 at a leaf
    right: Indices
    feature: Indices
    split: Singles
    default_left: Flags
    cover: Array
    value: Array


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

    def part(self, first: int, last: int) -> Leaves:
        start = self.start[first : last + 1]
        sides = (each[start[0] : start[-1]] for each in self[2:])
        return Leaves(self.value[first:last], start - start[0], *sides)  # type: ignore[arg-type]


class CategorySet(NamedTuple):
    """A 0/1 feature: whether the category of `feature`, as its reader numbers it, is among the `members`."""

    feature: int
    members: Flags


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
    feature_names: tuple[str, ...] | None = None
    missing: float = np.nan  # stands for a missing value, as NaN always does
    # What the leaves see of a feature, where that is not just its value in float32.
    readers: Mapping[int, Reader] = field(default_factory=dict)
    sets: Sequence[CategorySet] = ()  # the leaves' features from n_features up

    def after(self, width: int) -> Forest:
        """The same forest, for rows that begin with `width` other columns."""
        return replace(
            self,
            leaves=self.leaves._replace(feature=self.leaves.feature + width),
            n_features=self.n_features + width,
            feature_names=None,
            readers={feature + width: reader for feature, reader in self.readers.items()},
            sets=[CategorySet(feature + width, members) for feature, members in self.sets],
        )


def leaves_of(nodes: Nodes) -> Leaves:
    """Each tree's leaves from left to right, but for those whose value is 0."""
    kinds = (np.intp, np.intp, np.intp, np.intp, np.float32, bool, float, float)
    nodes = Nodes(*(np.require(each, kind, ("C", "W")) for each, kind in zip(nodes, kinds, strict=True)))
    parent, depth, ends, path = np.zeros((4, len(nodes.left) + 1), np.intp)
    ends = ends[: _walk(nodes.root, nodes.left, nodes.right, parent, depth, ends, path)]
    ends = ends[nodes.value[ends] != 0]
    room = depth[ends].sum()
    low, high = np.full((2, room), np.nan, np.float32)
    start, feature = np.zeros(len(ends) + 1, np.intp), np.empty(room, np.intp)
    leaves = Leaves(nodes.value[ends], start, feature, low, high, np.ones(room, bool), np.ones(room))
    _fill_sides(nodes, parent, depth, ends, path, leaves)
    return leaves.part(0, len(ends))


@entry
def _walk(
    roots: Indices,
    left: Indices,
    right: Indices,
    parent: Indices,
    depth: Indices,
    ends: Indices,
    stack: Indices,
) -> int:
    """Note each node's parent and depth, list the leaves in `ends`, and count them."""
    count = 0
    for root in roots:
        stack[0], size = root, 1
        while size:
            node = stack[size - 1]
            if left[node] < 0:
                ends[count] = node
                count, size = count + 1, size - 1
            else:
                first, second = root + left[node], root + right[node]
                stack[size - 1], stack[size] = second, first
                parent[first] = parent[second] = node
                depth[first] = depth[second] = depth[node] + 1
                size += 1
    return count


@entry
def _fill_sides(
    nodes: Nodes, parent: Indices, depth: Indices, ends: Indices, path: Indices, leaves: Leaves
) -> None:
    _, start, feature, low, high, takes_missing, share = leaves
    for leaf in range(len(ends)):
        step = length = depth[ends[leaf]]
        path[step], last = ends[leaf], start[leaf]
        while step:
            path[step - 1] = parent[path[step]]
            step -= 1
        for step in range(length):
            node, child, side = path[step], path[step + 1], start[leaf]
            while side < last and feature[side] != nodes.feature[node]:
                side += 1
            feature[side], split = nodes.feature[node], nodes.split[node]
            last += side == last
            goes_left = child == path[0] + nodes.left[node]
            # Written so that an open end, which is NaN, gives way.
            if goes_left and not high[side] < split:
                high[side] = split
            if not goes_left and not low[side] > split:
                low[side] = split
            takes_missing[side] &= goes_left == nodes.default_left[node]
            share[side] *= nodes.cover[child] / nodes.cover[node] if nodes.cover[node] else 0.5
        start[leaf + 1] = last
