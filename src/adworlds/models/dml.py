"""`dml`: the cross-fitted, partially linear estimate of Chernozhukov et al., with boosted trees.

For each channel, outcome = effect × spend + g(other inputs) + noise. Learners predict both the outcome
and the spend from the other inputs, and the effect is the slope of one residual on the other.
"""

import numpy as np
import xgboost as xgb

from adworlds.arrays import Array, Indices
from adworlds.data.dataset import Dataset
from adworlds.errors import FitError
from adworlds.models.covariance import long_run, persistence
from adworlds.models.fit import Inputs, RowWise
from adworlds.models.rank import Basis
from adworlds.response.plans import Errors, Plans

FOLDS = 5
ROUNDS = 15
SETTINGS = {"max_depth": 2, "eta": 0.2, "min_child_weight": 10, "max_bin": 64, "nthread": 1}
ALL_ROWS = slice(None)


class PartiallyLinear(RowWise):
    """A prediction is Σ effect × spend, plus a learner that predicts the rest from the controls."""

    def __init__(self, inputs: Inputs, rows: Indices | slice = ALL_ROWS) -> None:
        self.inputs, target = inputs, inputs.data.y
        # In time order, so that the copies of a resampled row fall in one fold.
        chosen = np.sort(np.arange(len(target))[rows])
        matrix, outcome = inputs.matrix[chosen], target[chosen]
        if len(outcome) < 2 * FOLDS:
            raise FitError(f"{len(outcome)} rows are too few to cross-fit")
        self.is_spend = inputs.membership.any(axis=0)
        effects, influence, rho = zip(
            *(_partial_out(matrix, outcome, column) for column in inputs.membership.argmax(axis=1)),
            strict=True,
        )
        self.effects = np.array(effects)
        self.effect_errors = long_run(np.array(influence), max(rho))
        self.coefficients = self.effects @ inputs.membership
        self.rest = Learner(matrix[:, ~self.is_spend], outcome - matrix @ self.coefficients)

    def evaluate(self, matrix: Array) -> Array:
        return matrix @ self.coefficients + self.rest.predict(matrix[:, ~self.is_spend])

    def refitted(self, rows: Indices) -> RowWise:
        return PartiallyLinear(self.inputs, rows)

    def errors(self, plans: Plans) -> Errors:
        return Errors(plans.extra(self.spend) @ self.effect_errors.loadings, self.effect_errors.dof)


class Learner:
    """Boosted trees that start from least squares. Trees alone fit a straight line as rough steps."""

    def __init__(self, matrix: Array, target: Array) -> None:
        self.basis, self.booster = Basis.of(matrix), None
        design = self.basis.design(matrix)
        self.line = np.linalg.lstsq(design, target)[0]
        if len(self.basis.kept):
            rest = xgb.DMatrix(matrix, target - design @ self.line, nthread=1)
            self.booster = xgb.train(SETTINGS, rest, ROUNDS)

    def predict(self, matrix: Array) -> Array:
        line = self.basis.design(matrix) @ self.line
        return line if self.booster is None else line + self.booster.inplace_predict(matrix)


def _held_out_residuals(matrix: Array, target: Array) -> Array:
    """Each block of time is predicted by a learner that never saw it."""
    predicted = [
        Learner(np.delete(matrix, block, axis=0), np.delete(target, block)).predict(matrix[block])
        for block in np.array_split(np.arange(len(target)), FOLDS)
    ]
    return target - np.concatenate(predicted)


def _partial_out(matrix: Array, outcome: Array, column: int) -> tuple[float, Array, float]:
    """The effect Σ v·u / Σ v², each row's influence on it, and the noise's autocorrelation."""
    spend, others = matrix[:, column], np.delete(matrix, column, axis=1)
    if np.ptp(spend) == 0:
        return 0, np.zeros(len(spend)), 0
    v, u = _held_out_residuals(others, spend), _held_out_residuals(others, outcome)
    effect = float(v @ u / (v @ v))
    noise = u - effect * v
    return effect, v * noise / (v @ v), persistence(noise)


def dml(data: Dataset) -> RowWise:
    return PartiallyLinear(Inputs.of(data))
