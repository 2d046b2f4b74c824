"""A channel's curve in outline: its lifts at a few points. In that form curves can be averaged and compared."""

import numpy as np
from scipy.optimize import least_squares

from adworlds.arrays import Array, Flags
from adworlds.models.media_mix.shapes import Shapes

# The points are these multiples of the spend in about this many of the table's rows, and a third as many of the tests'.
MULTIPLES, ROWS = (0.5, 1.0, 1.5, 2.0), 48
_STEP = 1e-6


class Outline:
    def __init__(self, shapes: Shapes, in_table: Array, in_tests: Array) -> None:
        """From the lagged spend of rows of each."""
        self.shapes, self.lagged = (
            shapes,
            np.vstack([_thinned(in_table, ROWS), _thinned(in_tests, ROWS // 3)]),
        )

    def values(self, shapes: Array) -> Array:
        """Points × shapes, at an effect of 1."""
        carried = self.shapes.carried(self.lagged, shapes)
        return np.vstack([self.shapes.lifts(each * carried, shapes) for each in MULTIPLES])

    def slope(self, values: Array) -> Array:
        """The mean rise from half the spend to one and a half times it."""
        low, _, high, _ = np.split(values, len(MULTIPLES))
        return (high - low).mean(axis=0)

    def jacobian(self, parameters: Array) -> Array:
        """Points × parameters."""
        values = self.values(parameters[1:, None] + _STEP * np.eye(4, 5, 1))
        return np.column_stack([values[:, 0], parameters[0] * (values[:, 1:] - values[:, :1]) / _STEP])

    def nearest(self, curve: Array, shape: Array) -> tuple[Array, Flags]:
        """The parameters that fit a curve best, from near this shape, and which of them were free to move."""
        low, high = np.append(-np.inf, self.shapes.low), np.append(np.inf, self.shapes.high)
        if shape[-1] < 0.5:
            shape[-1] = high[-1] = 0
        free, unit = high > low, self.values(shape[:, None])[:, 0]
        start = np.clip(np.append(unit @ curve / (unit @ unit + 1e-300), shape), low, high)
        # A slight pull to the mean shape settles whatever the curve leaves open, as all does if it is flat.
        size = np.linalg.norm(curve) + 1e-100
        pull = 1e-3 * np.diag(np.arange(5) > 0)[:, free]

        def full(values: Array) -> Array:
            parameters = start.copy()
            parameters[free] = values
            return parameters

        def misses(values: Array) -> Array:
            effect, *own = full(values)
            fitted = effect * self.values(np.array(own)[:, None])[:, 0]
            return np.append((fitted - curve) / size, pull @ (values - start[free]))

        def slopes(values: Array) -> Array:
            return np.vstack([self.jacobian(full(values))[:, free] / size, pull])

        found = least_squares(misses, start[free], slopes, (low[free], high[free]), x_scale="jac", ftol=1e-3)
        return full(found.x), free


def _thinned(rows: Array, count: int) -> Array:
    return rows[np.unique(np.linspace(0, len(rows) - 1, count).round().astype(int))]
