"""What is left of a column once other columns, the calendar and the groups have explained what they can."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from adworlds import transforms
from adworlds.arrays import Array
from adworlds.data.columns import HISTORY_DECAYS
from adworlds.data.dataset import Dataset
from adworlds.models.rank import Basis, linear_residuals

# A fit needs this many rows more than it has columns.
SPARE_ROWS = 10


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
    rows = len(targets) - data.groups.max() - 1
    if rows > 2 * data.calendar_matrix.shape[1] + given.shape[1] + SPARE_ROWS:
        given = np.hstack([given, data.calendar_matrix])
    if data.groups.any() and rows > 6 * given.shape[1]:
        given = np.hstack([given * relative_sizes(data) ** power for power in (0, 1, -1)])
    # With a column of zeros there is always something to regress on.
    given = data.within_groups(np.column_stack([given, np.zeros(len(given))]))
    targets = data.within_groups(targets)
    left, dof = linear_residuals(given, targets), max(rows - len(Basis.of(given).kept), 1)
    return Residuals(left, (left**2).sum(axis=0) / dof / ((targets**2).sum(axis=0) / rows + 1e-300), dof)
