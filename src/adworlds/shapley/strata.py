"""Strata of the present columns, within which the absent ones show no more dependence on them.

A tree splits for as long as a test finds dependence, so independent columns are never split.
"""

import numpy as np
from scipy.special import ndtri

from adworlds.arrays import Array, Indices
from adworlds.shapley.game import Flags

SIGNIFICANCE = 0.05
SMALLEST_STRATUM = 7


def ranks(matrix: Array) -> Array:
    """Each column's ranks, scaled to lie between 0 and 1. Ties share their mean rank; blanks come first."""
    found = np.empty(matrix.shape)
    for j, column in enumerate(_blanks_first(matrix).T):
        _, which, counts = np.unique(column, return_inverse=True, return_counts=True)
        found[:, j] = (np.cumsum(counts) - counts / 2)[which]
    return found / len(matrix)


def strata_for(
    rows: Array, background: Array, ranked: Array, present: Flags
) -> tuple[Indices, Indices] | None:
    """The stratum of each row and of each background row, or None if there is just one."""
    x, b = _blanks_first(rows[:, present]), _blanks_first(background[:, present])
    given, rest = ranked[:, present], ranked[:, ~present]
    row_stratum, donor_stratum = np.zeros(len(x), np.intp), np.zeros(len(b), np.intp)
    waiting, strata = [(np.arange(len(x)), np.arange(len(b)))], 0
    while waiting:
        own, donors = waiting.pop()
        if split := _split(given[donors], rest[donors]):
            column, last_left, first_right = split
            low, high = b[donors[[last_left, first_right]], column]
            threshold = low if np.isinf(high) else np.clip((low + high) / 2, low, np.nextafter(high, low))
            row_left, donor_left = x[own, column] <= threshold, b[donors, column] <= threshold
            waiting += [(own[row_left], donors[donor_left]), (own[~row_left], donors[~donor_left])]
        else:
            row_stratum[own], donor_stratum[donors], strata = strata, strata, strata + 1
    return (row_stratum, donor_stratum) if strata > 1 else None


def _split(given: Array, rest: Array) -> tuple[int, int, int] | None:
    """The column to split, with the rows on either side of the cut; None if no dependence is significant."""
    count = len(given)
    if count < 2 * SMALLEST_STRATUM:
        return None
    straight, rest = _standard(given), _standard(rest)
    # The square finds a U-shape, which has no correlation. Under independence, each score is about N(0, 1).
    scores = np.abs(np.stack([straight, _standard(straight**2)]).swapaxes(1, 2) @ rest) / np.sqrt(count)
    strength, needed = scores.max(axis=(0, 2)), -ndtri(SIGNIFICANCE / 2 / scores.size)
    left = np.arange(SMALLEST_STRATUM, count - SMALLEST_STRATUM + 1)
    for column in np.argsort(-strength)[: np.sum(strength > needed)]:
        order = np.argsort(given[:, column], kind="stable")
        cuts = left[given[order[left - 1], column] < given[order[left], column]]
        if len(cuts):
            explained = (np.cumsum(rest[order], axis=0)[cuts - 1] ** 2).sum(axis=1) / (cuts * (count - cuts))
            cut = cuts[explained.argmax()]
            return int(column), order[cut - 1], order[cut]
    return None


def _standard(matrix: Array) -> Array:
    """Mean 0 and SD 1, or all 0 for a constant column."""
    centred = matrix - matrix.sum(axis=0) / len(matrix)
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(matrix))
    return centred / np.where(spread > 1e-9, spread, np.inf)


def _blanks_first(matrix: Array) -> Array:
    return np.where(np.isnan(matrix), -np.inf, matrix)
