"""`conditional`: v(S) = E[f(X) | X_S = x_S], under a model of how the columns depend on each other."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from adworlds.arrays import Array, Flags, Indices
from adworlds.errors import InputError, unknown
from adworlds.shapley.background import Completer, Completion
from adworlds.shapley.columns import is_lumpy
from adworlds.shapley.subject import Subject

SCORE_GRID = np.linspace(-5, 5, 4001)
SIGNIFICANCE = 0.05
SMALLEST_STRATUM = 7


def conditioning(subject: Subject, dependence: str) -> Completer:
    """`auto` is the copula where every column is continuous, and trees where one is not."""
    if dependence not in ("auto", *DEPENDENCE):
        raise unknown("dependence", dependence, ["auto", *DEPENDENCE])
    subject.columns.refuse_labels("this kind needs numbers, so code it as 0/1 columns and group those")
    rows, background = subject.rows, subject.background
    complete = np.isfinite(rows).all() and np.isfinite(background).all()
    if dependence == "auto":
        dependence = "copula" if complete and not any(map(is_lumpy, background.T)) else "trees"
    if dependence != "trees" and not complete:
        raise InputError(f"dependence={dependence!r} cannot take blanks; pass dependence='trees'")
    return DEPENDENCE[dependence](rows, background)


def _trees(rows: Array, background: Array) -> Completer:
    """A row takes its donors from the background rows in its leaf of a tree on the present columns."""
    ranked = ranks(background)
    return lambda present: Completion(strata=_strata(rows, background, ranked, present))


def _gaussian(rows: Array, background: Array) -> Completer:
    """The columns as they stand are jointly normal."""
    return _regressing(rows, rows, background, lambda _, scores: scores)


def _copula(rows: Array, background: Array) -> Completer:
    """The columns' normal scores are jointly normal; each column keeps the background's own distribution."""
    scores = ndtri(ranks(background))
    row_scores, quantiles = np.empty(rows.shape), []
    for j, column in enumerate(background.T):
        values, first = np.unique(column, return_index=True)
        row_scores[:, j] = np.interp(rows[:, j], values, scores[first, j])
        quantiles.append(np.interp(SCORE_GRID, scores[first, j], values))

    def value_of(j: int, z: Array) -> Array:
        # Looking the nearest score up in an even grid is many times quicker than searching for it.
        place = (z - SCORE_GRID[0]) / (SCORE_GRID[1] - SCORE_GRID[0]) + 0.5
        return quantiles[j].take(place.astype(np.intp), mode="clip")

    return _regressing(rows, row_scores, scores, value_of)


def _regressing(rows: Array, z_rows: Array, z: Array, value_of: Callable[[int, Array], Array]) -> Completer:
    """z_rest = the donor's z_rest + (the row's z_S − the donor's z_S) Σ_SS⁻¹ Σ_S,rest.

    If the donor is a draw from the joint normal, this is a draw from the normal given z_S.
    """
    spread = np.where(np.ptp(z, axis=0) > 0, z.std(axis=0), np.inf)
    standard = (z - z.mean(axis=0)) / spread
    correlation = standard.T @ standard / len(z)

    def complete(present: Flags) -> Completion:
        absent = np.flatnonzero(~present)
        given = correlation[present]
        slopes = np.linalg.lstsq(given[:, present], given[:, absent], rcond=1e-10)[0]
        slopes *= z[:, absent].std(axis=0) / spread[present, None]
        expected, residual = slopes.T @ z_rows.T[present], z.T[absent] - slopes.T @ z.T[present]

        def moved(i: Indices, j: Indices) -> Array:
            columns = np.empty((len(present), len(i)))
            for column in np.flatnonzero(present).tolist():
                columns[column] = rows[:, column].take(i)
            for column, own, donated in zip(absent.tolist(), expected, residual, strict=True):
                columns[column] = value_of(column, own.take(i) + donated.take(j))
            return columns.T

        return Completion(moved)

    return complete


DEPENDENCE = {"copula": _copula, "gaussian": _gaussian, "trees": _trees}


def ranks(matrix: Array) -> Array:
    """Each column's ranks, scaled to lie between 0 and 1. Ties share their mean rank; blanks come first."""
    found = np.empty(matrix.shape)
    for j, column in enumerate(_blanks_first(matrix).T):
        _, which, counts = np.unique(column, return_inverse=True, return_counts=True)
        found[:, j] = (np.cumsum(counts) - counts / 2)[which]
    return found / len(matrix)


def _strata(rows: Array, background: Array, ranked: Array, present: Flags) -> tuple[Indices, Indices] | None:
    """The stratum of each row and of each background row, or None if there is just one.

    A tree splits the present columns for as long as a test finds that the absent ones depend on them, so
    independent columns are never split.
    """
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
