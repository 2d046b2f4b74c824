"""Bin rows by the forest's thresholds; rows in one bin share their values.

Neighbouring leaves share most of their thresholds. These cut feature space into a grid of bins, whose rows take
the same way at every split, so the leaves need to see only one point of each bin.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from adworlds.arrays import Array, Flags, Indices
from adworlds.trees.forest import Leaves, Singles

# Unsigned, so that numba does not check every look-up for a negative index.
Codes = NDArray[np.uint32]

# Past this, a grid's values no longer stay in the processor's cache.
_MAX_AXES = 14
_MAX_BINS = 1 << _MAX_AXES
_MAX_LEAVES = 256
# Each leaf of a run visits every bin, and the run visits each row once. This ratio of the two is quickest.
_VISITS_PER_ROW = 0.5


class Bins(NamedTuple):
    """The bins of leaves first:last. An axis has a level below its cuts, one at each, and perhaps NaN."""

    first: int
    last: int
    features: Indices
    cuts: Singles  # [axis, cut], in no order
    n_cuts: Indices
    has_missing: Flags  # by feature
    n_bins: int


class Points(NamedTuple):
    """What the leaves of a grid see. If `bin_of` is empty, the points are the rows themselves."""

    columns: Singles
    column_of: Indices  # by feature
    bin_of: Codes  # by row


@njit(cache=True)
def next_grid(leaves: Leaves, first: int, n_rows: int, has_missing: Flags) -> Bins:
    """The grid of as many leaves, from `first` on, as it pays to take together for this many rows."""
    features, n_cuts = np.empty(2 * _MAX_AXES, np.intp), np.zeros(2 * _MAX_AXES, np.intp)
    cuts = np.empty((2 * _MAX_AXES, 2 * _MAX_LEAVES), np.float32)
    kept = n_cuts.copy()
    last, n_axes, n_bins = first, 0, 1
    while last < min(len(leaves.value), first + _MAX_LEAVES):
        axes, bins = n_axes, 1
        for side in range(leaves.start[last], leaves.start[last + 1]):
            axis = 0
            while axis < axes and features[axis] != leaves.feature[side]:
                axis += 1
            features[axis], axes = leaves.feature[side], max(axes, axis + 1)
            for cut in (leaves.low[side], leaves.high[side]):
                place = 0
                while place < n_cuts[axis] and cuts[axis, place] != cut:
                    place += 1
                if place == n_cuts[axis] and not np.isnan(cut):
                    cuts[axis, place] = cut
                    n_cuts[axis] += 1
        for axis in range(axes):
            bins *= 1 + n_cuts[axis] + has_missing[features[axis]]
        too_fine = bins > min(_MAX_BINS, _VISITS_PER_ROW * n_rows / (last + 1 - first))
        if too_fine and bins > n_bins and last > first:
            break
        last, n_axes, n_bins = last + 1, axes, bins
        for axis in range(axes):
            kept[axis] = n_cuts[axis]
    return Bins(first, last, features[:n_axes], cuts, kept, has_missing, n_bins)


@njit(cache=True)
def points_for(grid: Bins, rows: Singles) -> Points:
    """One point of each bin, and each row's bin; or the rows, where that would save nothing."""
    column_of, n_rows = np.empty(len(rows), np.intp), rows.shape[1]
    if grid.n_bins >= min(n_rows, _MAX_BINS + 1):
        for feature in grid.features:
            column_of[feature] = feature
        return Points(rows, column_of, np.empty(0, np.uint32))

    columns, bin_of = np.empty((len(grid.features), grid.n_bins), np.float32), np.zeros(n_rows, np.uint32)
    stride = 1
    for axis, feature in enumerate(grid.features):
        column_of[feature], n_cuts = axis, grid.n_cuts[axis]
        column, values, step = columns[axis], rows[feature], np.uint32(stride)
        column[:stride] = -np.inf
        for place in range(n_cuts):
            cut, level = grid.cuts[axis, place], 1
            for other in range(n_cuts):
                level += grid.cuts[axis, other] < cut
            column[level * stride : (level + 1) * stride] = cut
            for row in range(n_rows):
                bin_of[row] += step * (values[row] >= cut)
        period = (1 + n_cuts) * stride
        if grid.has_missing[feature]:
            for row in range(n_rows):
                bin_of[row] += np.uint32(period) * np.isnan(values[row])
            column[period : period + stride] = np.nan
            period += stride
        _repeat(column, period)
        stride = period
    return Points(columns, column_of, bin_of)


@njit(cache=True)
def _repeat(column: Singles, period: int) -> None:
    """Fill the column with copies of its first `period` entries, doubling them each time."""
    while period < len(column):
        rest = column[period:]
        for place in range(min(period, len(rest))):
            rest[place] = column[place]
        period *= 2


@njit(cache=True)
def shares(points: Points) -> Array:
    """The share of the rows that is in each point's bin."""
    counts = np.full(points.columns.shape[1], 0 if len(points.bin_of) else 1)
    for place in points.bin_of:
        counts[place] += 1
    return counts / max(len(points.bin_of), len(counts))
