"""What a channel's tests, and what its history, say of its effect if its curve has a given shape.

Given the shape, both are linear in the effect. So each gives a normal likelihood, as an information and a score:
log likelihood = score × effect − information × effect² / 2.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from adworlds.arrays import Array, Indices
from adworlds.data.experiments import Experiment
from adworlds.models.media_mix.shapes import Shapes
from adworlds.models.media_mix.solver import Linearised

# A test of more groups is worked out on this many, spread by their change in spend, and scaled up to the whole.
MOST_GROUPS = 16
# No reading is taken to be more exact than this share of its test's usual lift.
LEAST_SE = 0.01
# The history's likelihood is exact for this many shapes. Any other is their best blend, on this many rows.
DICTIONARY, ROWS = 24, 256


class Readings:
    """The readings of one channel's tests, one test after another, in the units of the posterior."""

    def __init__(self, shapes: Shapes, tests: Sequence[Experiment]) -> None:
        self.shapes, unit = shapes, shapes.units.outcome
        self.lift = np.concatenate([each.lift for each in tests]) / unit
        floors = (LEAST_SE * np.sqrt(np.mean(each.lift**2)) for each in tests)
        self.se = np.concatenate([*map(np.hypot, (each.se for each in tests), floors, strict=True)]) / unit
        sums, control, treated = zip(*map(self._parts, tests), strict=True)
        self._sums = sparse.block_diag(sums, format="csr")
        self.lagged = np.vstack([*control, *treated])
        self.of_test = np.repeat(np.eye(len(tests)), [len(each.lift) for each in tests], axis=1)

    def _parts(self, test: Experiment) -> tuple[sparse.csr_array, Array, Array]:
        """Readings × measured rows: each row's weight in the lift. Then those rows' spend in both plans."""
        units, data = self.shapes.units, self.shapes.units.data
        control, treated = test.spends(data)
        moved = np.bincount(data.groups, np.abs(treated - control))
        groups = np.argsort(moved, kind="stable")[np.count_nonzero(moved == 0) :]
        if len(groups) > MOST_GROUPS:
            groups = groups[((np.arange(MOST_GROUPS) + 0.5) * len(groups) / MOST_GROUPS).astype(int)]
        measured = test.rows(data, test.measured_until) & np.isin(data.groups, groups)
        rows = np.flatnonzero(measured.any(axis=0))
        weights = units.sizes[rows, 0] * moved.sum() / (moved[groups].sum() or 1)
        control, treated = (self.shapes.lagged(each, rows) for each in (control, treated))
        return sparse.csr_array(measured[:, rows] * weights), control, treated

    def predicted(self, shapes: Array) -> Array:
        """Readings × shapes: the lift at an effect of 1."""
        control, treated = np.split(self.shapes.lifts(self.shapes.carried(self.lagged, shapes), shapes), 2)
        return self._sums @ (treated - control)


class History:
    """The table's likelihood, with the baseline, the controls and the other channels integrated out.

    What a test that is in the table did to it is left to that test's own readings, or it would count twice.
    """

    def __init__(self, shapes: Shapes, solution: Linearised, tests: Sequence[Experiment]) -> None:
        self.shapes, units = shapes, shapes.units
        effect, *fitted = solution.point.equation.parameters[shapes.places]
        nearby = np.array(fitted)[:, None] + 0.15 * np.hstack(
            [np.zeros((4, 1)), np.eye(4), -np.eye(4)[:, :3]]
        )
        others = (each.draws()[:, : (DICTIONARY - 8) // 2] for each in (shapes.curved, shapes.straight))
        known = shapes.cut(np.hstack([nearby, *others]))
        carried = units.posterior.runs.filtered(shapes.channel, list(shapes.weights(known).T))
        columns = shapes.lifts(carried, known)

        self.rows = _spread(units.spent[:, shapes.channel])
        self.lagged = shapes.lagged(units.spent[:, shapes.channel], self.rows)
        sampled = np.column_stack([columns[self.rows], np.ones(len(self.rows))])
        self._blend = np.linalg.pinv(sampled, rcond=1e-5)[:-1]

        marks = [self._mark(each, known[:, :1]) for each in tests if each.in_table]
        information, score = solution.given_others(np.hstack([columns, *marks]), shapes.places)
        score += effect * information[:, 0]
        own, rest = slice(DICTIONARY), slice(DICTIONARY, None)
        through = information[own, rest] @ np.linalg.pinv(information[rest, rest])
        self._information = information[own, own] - through @ information[rest, own]
        self._score = score[own] - through @ score[rest]

    def _mark(self, test: Experiment, shape: Array) -> Array:
        """A column: what the test did to each row, if the curve has this shape."""
        shapes, data = self.shapes, self.shapes.units.data
        rows = np.flatnonzero(test.rows(data, test.measured_until).any(axis=0))
        control, treated = (
            shapes.lifts(shapes.carried(shapes.lagged(each, rows), shape), shape)
            for each in test.spends(data)
        )
        mark = np.zeros((len(data.table), 1))
        mark[rows] = treated - control
        return mark

    def likelihood(self, shapes: Array) -> tuple[Array, Array]:
        """Each shape's information and score."""
        blends = self._blend @ self.shapes.lifts(self.shapes.carried(self.lagged, shapes), shapes)
        return np.maximum((blends * (self._information @ blends)).sum(axis=0), 0), self._score @ blends


def _spread(spend: Array) -> Indices:
    """Rows that span the spend, with its rare bursts among them."""
    order = np.argsort(spend, kind="stable")
    weight = np.cumsum(1 + np.abs(spend[order]) / (np.abs(spend).mean() or 1))
    return order if len(order) <= ROWS else order[np.searchsorted(weight, np.linspace(0, weight[-1], ROWS))]
