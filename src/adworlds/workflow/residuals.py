"""What is left of a column once other columns, the calendar and the groups have explained what they can."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from adworlds import transforms
from adworlds.arrays import Array
from adworlds.data.columns import HISTORY_DECAYS
from adworlds.data.dataset import Dataset

# A fit needs this many rows more than it has columns.
SPARE_ROWS = 10
# In a matrix of correlations, a direction with less variance than this is rounding error.
LEAST_EIGENVALUE = 1e-11


@dataclass(frozen=True)
class Residuals:
    """`share` is the part of each column's variance within groups that is left, adjusted for `dof`."""

    values: Array
    share: Array
    dof: int


def relative_sizes(data: Dataset) -> Array:
    """rows × 1: the mean outcome of each row's group, over that of all groups."""
    outcome = np.abs(data.values(data.graph.outcome))
    sizes = (outcome - data.within_groups(outcome)) / outcome.mean()
    return np.where(sizes > 1e-9, sizes, 1)[:, None]


def spend_history(data: Dataset, channels: Iterable[str]) -> Array:
    """Each channel's spend, carried over at several speeds, and the root of each: together, about any usual curve."""
    sizes, columns = relative_sizes(data), [np.empty((len(data.table), 0))]
    for channel in channels:
        series = data.by_group(data.values(channel))
        for decay in (0, *(HISTORY_DECAYS if data.settings.date else ())):
            carried = np.concatenate([transforms.adstock(each, decay) for each in series])[:, None]
            columns += [carried, np.sqrt(np.abs(carried) * sizes)]
    return np.hstack(columns)


def residuals(data: Dataset, targets: Array, given: Array) -> Residuals:
    """Least squares within groups. The calendar is left out where it would use up half the rows.

    In a panel any column may be a rate or an amount, so slopes may grow or fall with a group's size.
    """
    rows = len(targets) - int(data.groups.max()) - 1
    if rows > 2 * data.calendar_matrix.shape[1] + given.shape[1] + SPARE_ROWS:
        given = np.hstack([given, data.calendar_matrix])
    if data.groups.any() and rows > 6 * given.shape[1]:
        given = np.hstack([given * relative_sizes(data) ** power for power in (0, 1, -1)])
    targets = data.within_groups(targets)
    left, rank = _least_squares_residuals(data.within_groups(given), targets, np.linalg.norm(given, axis=0))
    dof = max(rows - rank, 1)
    return Residuals(left, (left**2).sum(axis=0) / dof / ((targets**2).sum(axis=0) / rows + 1e-300), dof)


def _least_squares_residuals(given: Array, targets: Array, sizes: Array) -> tuple[Array, int]:
    """The residuals and the rank, by the normal equations, which read a long table only a few times.

    `sizes` are the columns' norms before centring, against which what is left of a constant is seen to be rounding.
    """
    gram = given.T @ given
    norms = np.sqrt(np.diag(gram))
    scale = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 1e-10 * sizes)
    values, vectors = np.linalg.eigh(gram * np.outer(scale, scale))
    kept = values > LEAST_EIGENVALUE
    root = scale[:, None] * vectors[:, kept] / np.sqrt(values[kept])
    # A second pass removes the rounding error of the first.
    for _ in range(2):
        targets = targets - given @ (root @ (root.T @ (given.T @ targets)))
    return targets, int(kept.sum())
