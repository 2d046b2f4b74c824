"""Bin rows by the forest's thresholds; rows in one bin share their values.

Neighbouring leaves share most of their thresholds. These cut feature space into a grid of bins, whose rows take
the same way at every split, so the leaves need to see only one point of each bin.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adworlds.arrays import Flags, Indices
from adworlds.trees.compiling import inner
from adworlds.trees.forest import Leaves, Singles

# Unsigned, so that numba does not check every look-up for a negative index.
Codes = NDArray[np.uint32]

# Past this, a grid's values no longer stay in the processor's cache.
MAX_AXES = 14
MAX_BINS = 1 << MAX_AXES
_MAX_LEAVES = 256
# Each leaf of a run visits every bin, and the run visits each row once. This ratio of the two is quickest.
_VISITS_PER_ROW = 0.5


class Bins(NamedTuple):
    """The bins of a run of leaves. An axis has a level below its cuts, one at each, and perhaps NaN."""

    features: Indices  # by axis
    cuts: Singles  # [axis, cut], in no order
    n_cuts: Indices
    has_missing: Flags  # by feature

    @classmethod
    def room_for(cls, leaves: Leaves, has_missing: Flags) -> Bins:
        axes = MAX_AXES + int(np.diff(leaves.start).max(initial=0))
        features, n_cuts = np.zeros((2, axes), np.intp)
        return cls(features, np.empty((axes, 2 * _MAX_LEAVES), np.float32), n_cuts, has_missing)


@inner
def next_grid(leaves: Leaves, first: int, n_rows: int, grid: Bins, trial: Indices) -> tuple[int, int, int]:
    """Set the grid for as many leaves, from `first` on, as it pays to take together for this many rows.

    Gives the leaf after them, and the numbers of axes and bins. `trial` counts the cuts with one more leaf.
    """
    features, cuts, n_cuts, has_missing = grid
    last, n_axes, n_bins = first, 0, 1.0
    while last < len(leaves.value) and last < first + _MAX_LEAVES:
        axes, bins = n_axes, 1.0
        for end in range(2 * leaves.start[last], 2 * leaves.start[last + 1]):
            side, axis, place = end >> 1, 0, 0
            cut = leaves.high[side] if end & 1 else leaves.low[side]
            if cut != cut:
                continue
            while axis < axes and features[axis] != leaves.feature[side]:
                axis += 1
            if axis == axes:
                features[axis], trial[axis], axes = leaves.feature[side], 0, axes + 1
            while place < trial[axis] and cuts[axis, place] != cut:
                place += 1
            cuts[axis, place] = cut
            trial[axis] += place == trial[axis]
        axis = 0
        while axis < axes:
            bins *= 1 + trial[axis] + has_missing[features[axis]]
            axis += 1
        too_fine = (bins > MAX_BINS) | (bins * (last + 1 - first) > _VISITS_PER_ROW * n_rows)
        if too_fine & (last > first) & ((bins > n_bins) | (bins > MAX_BINS)):
            break
        last, n_axes, n_bins = last + 1, axes, bins
        while axis:
            axis -= 1
            n_cuts[axis] = trial[axis]
    return last, n_axes, int(n_bins) if n_bins <= MAX_BINS else n_rows


@inner
def set_points(grid: Bins, n_axes: int, n_bins: int, points: Singles) -> None:
    """Give each bin one point, as points[feature, bin]."""
    stride = 1
    for axis in range(n_axes):
        cuts, n_cuts, column = grid.cuts[axis], grid.n_cuts[axis], points[grid.features[axis]]
        levels = 1 + n_cuts + grid.has_missing[grid.features[axis]]
        for place in range(levels):
            x = np.float32(cuts[place] if place < n_cuts else -np.inf if place == n_cuts else np.nan)
            level, other = 0 if x == x else n_cuts + 1, 0
            while other < n_cuts:
                level += cuts[other] <= x
                other += 1
            for point in range(level * stride, (level + 1) * stride):
                column[np.uintp(point)] = x
        stride *= levels
        for point in range(stride, n_bins):
            column[np.uintp(point)] = column[np.uintp(point - stride)]


@inner
def set_bins(grid: Bins, n_axes: int, rows: Singles, bin_of: Codes) -> None:
    for row in range(rows.shape[1]):
        bin_of[row] = 0
    stride = 1
    for axis in range(n_axes):
        values, n_cuts, step = rows[grid.features[axis]], grid.n_cuts[axis], np.uint32(stride)
        for place in range(n_cuts):
            cut = grid.cuts[axis, place]
            for row in range(len(values)):
                bin_of[row] += step * (values[row] >= cut)
        if grid.has_missing[grid.features[axis]]:
            step = np.uint32(stride * (1 + n_cuts))
            for row in range(len(values)):
                bin_of[row] += step * (values[row] != values[row])
        stride *= 1 + n_cuts + grid.has_missing[grid.features[axis]]
