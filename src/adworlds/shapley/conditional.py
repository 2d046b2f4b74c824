"""`conditional`: v(S) = E[f(X) | X_S = x_S], under a model of how the columns depend on each other."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from adworlds.arrays import Array, Indices
from adworlds.errors import InputError, unknown
from adworlds.shapley.columns import is_lumpy
from adworlds.shapley.donors import Completion
from adworlds.shapley.game import Flags
from adworlds.shapley.strata import ranks, strata_for
from adworlds.shapley.subject import Subject

Completer = Callable[[Flags], Completion]

SCORE_GRID = np.linspace(-5, 5, 4001)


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
    return lambda present: Completion(strata=strata_for(rows, background, ranked, present))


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
        expected, residual = z_rows[:, present] @ slopes, z[:, absent] - z[:, present] @ slopes

        def moved(i: Indices, j: Indices) -> Array:
            inputs = rows[i]
            for k, column in enumerate(absent.tolist()):
                inputs[:, column] = value_of(column, expected[i, k] + residual[j, k])
            return inputs

        return Completion(moved)

    return complete


DEPENDENCE = {"copula": _copula, "gaussian": _gaussian, "trees": _trees}
