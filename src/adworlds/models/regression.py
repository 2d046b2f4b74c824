"""`linear` and `glm`: regressions on the features as they stand, with delta-method intervals."""

import warnings
from functools import cached_property

import numpy as np
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS
from statsmodels.tools.sm_exceptions import PerfectSeparationWarning

from adworlds.arrays import Array, Indices
from adworlds.errors import FitError
from adworlds.models.covariance import independent, long_run, persistence, sandwich
from adworlds.models.fit import Fit, Task
from adworlds.models.inputs import Inputs
from adworlds.models.rank import Basis
from adworlds.response.plans import Errors, Plans

ALL_ROWS = slice(None)


class Regression(Fit):
    """mean outcome = link⁻¹(design · coefficients)."""

    def __init__(
        self, inputs: Inputs, target: Array, family: families.Family, rows: Indices | slice = ALL_ROWS
    ) -> None:
        self.inputs, self.target, self.family = inputs, target, family
        self.basis = Basis.of(inputs.matrix[rows])
        design, y = self.basis.design(inputs.matrix[rows]), target[rows]
        self.coefficients = _solve(design, y, family)
        score = design @ self.coefficients
        mean = family.link.inverse(score)
        spread = np.sqrt(family.variance(mean))
        jacobian = design * (family.link.inverse_deriv(score) / spread)[:, None]
        self.coefficient_errors = sandwich(jacobian, (y - mean) / spread)

    def evaluate(self, matrix: Array) -> Array:
        return self.family.link.inverse(self.basis.design(matrix) @ self.coefficients)

    def refitted(self, rows: Indices) -> "Regression":
        return Regression(self.inputs, self.target, self.family, rows)

    def outcomes(self, plans: Plans) -> Array:
        return self.family.link.inverse(self._scores(self._moves(plans)))

    def errors(self, plans: Plans) -> Errors:
        moves = self._moves(plans)
        if isinstance(self.family, families.Gaussian):
            return self._coefficient_part(moves, self._design.mean(axis=1)[None])
        means = self.family.link.inverse(self._scores(moves))
        slopes = means * (1 - means) if isinstance(self.family, families.Binomial) else means
        sloped = slopes @ self._design.T / len(self.target)
        return independent([self._coefficient_part(moves, sloped), self._row_part(plans, means)])

    @cached_property
    def _design(self) -> Array:
        """columns × rows."""
        return np.ascontiguousarray(self.basis.design(self.inputs.matrix).T)

    def _moves(self, plans: Plans) -> Plans:
        """A plan scales and shifts the design's columns as it does the inputs, so no row is built again."""
        moves, basis = self.inputs.moves(plans), self.basis
        design = Plans.scaling(np.ones((len(plans), len(self.coefficients))))
        scale = design.scale[:, 1:] = moves.scale[:, basis.kept]
        design.shift[:, 1:] = ((scale - 1) * basis.centre + moves.shift[:, basis.kept]) / basis.scale
        return design

    def _scores(self, moves: Plans) -> Array:
        """design · coefficients: plans × rows."""
        scores = (moves.scale * self.coefficients) @ self._design
        scores += (moves.shift @ self.coefficients)[:, None]
        return scores

    def _coefficient_part(self, moves: Plans, sloped: Array) -> Errors:
        """`sloped` is the mean over rows of the link's slope × the design. Moved, it is the gradient."""
        # The first column of the design is 1, so sloped[:, 0] is the mean slope.
        gradients = moves.scale * sloped + moves.shift * sloped[:, :1]
        return Errors(gradients @ self.coefficient_errors.loadings, self.coefficient_errors.dof)

    def _row_part(self, plans: Plans, means: Array) -> Errors:
        """Under a link the effect differs by row, so its mean depends on which rows were seen.

        Effects are per unit spent, so a row counts by its lift less its extra spend's share of the whole lift.
        """
        today = self._today
        lifts = means - today
        extra = np.abs(plans.scale - 1) @ self.spend.T + np.abs(plans.shift).sum(axis=1, keepdims=True)
        totals = extra.sum(axis=1, keepdims=True)
        lifts -= extra * (lifts.sum(axis=1, keepdims=True) / np.where(totals == 0, 1, totals))
        return long_run(lifts / len(today), persistence(today))

    @cached_property
    def _today(self) -> Array:
        return self.family.link.inverse(self.coefficients @ self._design)


def _solve(design: Array, y: Array, family: families.Family) -> Array:
    if isinstance(family, families.Gaussian):
        return OLS(y, design, hasconst=True).fit(method="qr").params
    if np.ptp(y) == 0:
        raise FitError("the outcome never varies")
    with warnings.catch_warnings():
        # statsmodels gives this warning for any exact fit, which is a fault only in a logit.
        warnings.simplefilter("ignore", PerfectSeparationWarning)
        result = GLM(y, design, family=family, hasconst=True).fit(tol_criterion="params", atol=1e-9)
    if not result.converged:
        raise FitError("the GLM did not converge")
    return result.params


def family_for(task: Task) -> families.Family:
    """Logit for 0/1; a log link for counts and amounts with zeros (Poisson) or without (gamma)."""
    y = task.target
    if task.is_binary:
        return families.Binomial(families.links.Logit())
    if y.min() < 0:
        return families.Gaussian(families.links.Identity())
    if y.min() == 0 or (y == np.round(y)).all():
        return families.Poisson(families.links.Log())
    return families.Gamma(families.links.Log())


def linear(task: Task) -> Fit:
    return Regression(task.inputs, task.target, families.Gaussian(families.links.Identity()))


def glm(task: Task) -> Fit:
    return Regression(task.inputs, task.target, family_for(task))
