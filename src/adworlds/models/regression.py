"""`linear` and `glm`: regressions on the features as they stand, with delta-method intervals."""

import warnings
from functools import cached_property

import numpy as np
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS
from statsmodels.tools.sm_exceptions import PerfectSeparationWarning

from adworlds.arrays import Array, Indices
from adworlds.data.dataset import Dataset
from adworlds.errors import FitError
from adworlds.models.covariance import independent, long_run, persistence, sandwich
from adworlds.models.fit import Inputs, RowWise, is_binary
from adworlds.models.rank import Basis
from adworlds.response.plans import Errors, Plans

ALL_ROWS = slice(None)


class Regression(RowWise):
    """mean outcome = link⁻¹(design · coefficients)."""

    additive = True

    def __init__(
        self, inputs: Inputs, target: Array, family: families.Family, rows: Indices | slice = ALL_ROWS
    ) -> None:
        self.inputs, self.target, self.family = inputs, target, family
        self.link = type(family.link).__name__.lower()
        self.basis = Basis.of(inputs.matrix[rows])
        design, y = self.basis.design(inputs.matrix[rows]), target[rows]
        self.coefficients = _solve(design, y, family)
        score = design @ self.coefficients
        mean = family.link.inverse(score)
        spread = np.sqrt(family.variance(mean))
        jacobian = design * (family.link.inverse_deriv(score) / spread)[:, None]
        self.coefficient_errors = sandwich(jacobian, (y - mean) / spread)

    def margin(self, matrix: Array) -> Array:
        return self.basis.design(matrix) @ self.coefficients

    def evaluate(self, matrix: Array) -> Array:
        return self.family.link.inverse(self.margin(matrix))

    def refitted(self, rows: Indices) -> Regression:
        return Regression(self.inputs, self.target, self.family, rows)

    def outcomes(self, plans: Plans) -> Array:
        if not self.inputs.is_plain(plans.window):
            return super().outcomes(plans)
        return self.family.link.inverse(self._scores(self._moves(plans)))

    def errors(self, plans: Plans) -> Errors:
        """The delta method: a plan's gradient is the mean over rows of the link's slope × the design."""
        is_linear, means = self.link == "identity", None
        if self.inputs.is_plain(plans.window):
            moves, sloped = self._moves(plans), self._design.mean(axis=1)[None]
            if not is_linear:
                means = self.family.link.inverse(self._scores(moves))
                slopes = means * (1 - means) if self.link == "logit" else means
                sloped = slopes @ self._design.T / len(self.target)
            # The first column of the design is 1, so sloped[:, 0] is the mean slope.
            gradients = moves.scale * sloped + moves.shift * sloped[:, :1]
        else:
            design = self.basis.design(self.inputs.under(plans))
            slopes = self.family.link.inverse_deriv(design @ self.coefficients)
            gradients = np.einsum("pr,prc->pc", slopes, design) / len(self.target)
        errors = Errors(gradients @ self.coefficient_errors.loadings, self.coefficient_errors.dof)
        if is_linear:
            return errors
        return independent([errors, self._row_part(plans, self.outcomes(plans) if means is None else means)])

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

    def _row_part(self, plans: Plans, means: Array) -> Errors:
        """Under a link the effect differs by row, so its mean depends on which rows were seen.

        Effects are per unit spent, so a row counts by its lift less its extra spend's share of the whole lift.
        """
        today = self._today
        lifts = means - today
        extra = np.abs(plans.scale - 1) @ self.spend.T + np.abs(plans.shift).sum(axis=1, keepdims=True)
        if plans.window and plans.window.rows is not None:
            extra *= plans.window.rows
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


def family_for(data: Dataset) -> families.Family:
    """Logit for 0/1; a log link for counts and amounts with zeros (Poisson) or without (gamma)."""
    y = data.y
    if is_binary(data.y):
        return families.Binomial(families.links.Logit())
    if y.min() < 0:
        return families.Gaussian(families.links.Identity())
    if y.min() == 0 or (y == np.round(y)).all():
        return families.Poisson(families.links.Log())
    return families.Gamma(families.links.Log())


def linear(data: Dataset) -> RowWise:
    return Regression(Inputs.of(data), data.y, families.Gaussian(families.links.Identity()))


def glm(data: Dataset) -> RowWise:
    return Regression(Inputs.of(data), data.y, family_for(data))
