"""Penalised least squares with AR(1) errors: the mode of the posterior, and its error."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from adworlds.arrays import Array, Indices
from adworlds.models.covariance import persistence, sandwich
from adworlds.models.media_mix import priors
from adworlds.models.media_mix.equation import Equation, Runs, SaturationCurve
from adworlds.models.media_mix.priors import Prior
from adworlds.response.plans import Errors

MAX_STEPS = 60
# Where the learning of the noise's variance begins, as a share of the outcome's.
FIRST_NOISE = 0.05
# The search ends when a step gains less than this in −2 log posterior: a fifth of a standard error.
TOLERANCE = 0.05
# As a share of the outcome's variance. It keeps an exact fit solvable.
LEAST_NOISE = 1e-9
# As a share of the noise's variance. The data cannot show that a season is smaller than they can resolve,
# so intervals should allow for one of about that size.
LEAST_BLOCK_VARIANCE = 0.015


@dataclass(frozen=True, eq=False)
class Posterior:
    """Unit-free data in time order within each of `series`, of which only `rows` are learnt from.

    `blocks` are the parameters whose shared prior variance is learnt, and `periods` numbers each row's date.
    Unless the rows are `in_time`, their order means nothing, and the noise has no memory.
    """

    runs: Runs
    design: Array
    target: Array
    series: list[slice]
    periods: Indices | None
    rows: Indices | slice
    saturation: SaturationCurve
    priors: list[Prior]
    blocks: list[slice]
    in_time: bool = True

    @cached_property
    def prior(self) -> Array:
        """Four rows: each parameter's prior mean, SD, lowest and highest value."""
        return np.array([(each.mean, each.sd, each.low, each.high) for each in self.priors]).T

    def whitened(self, values: Array, rho: float) -> Array:
        """The Prais–Winsten transform, under which AR(1) errors are independent."""
        white = values.copy()
        white[1:] -= rho * values[:-1]
        firsts = [rows.start for rows in self.series]
        white[firsts] = np.sqrt(1 - rho**2) * values[firsts]
        return white[self.rows]


@dataclass(frozen=True)
class Variances:
    """The noise's variance and autocorrelation, and each parameter's prior variance."""

    noise: float
    rho: float
    prior: Array

    @property
    def penalty(self) -> Array:
        return self.noise / self.prior


class Point:
    """One value of the parameters, and how it fits."""

    def __init__(self, posterior: Posterior, parameters: Array) -> None:
        self.posterior = posterior
        mean, _, low, high = posterior.prior
        self.equation = Equation(
            posterior.saturation,
            len(posterior.runs.spend),
            posterior.runs.parts,
            np.clip(parameters, low, high),
        )
        self.offset = self.equation.parameters - mean
        self._carried = posterior.runs.carried(self.equation)
        self.carried = posterior.runs.rows(self._carried)
        self.residuals = posterior.target - self.equation.value(self.carried, posterior.design)

    @cached_property
    def carried_derivatives(self) -> list[Array]:
        return self.posterior.runs.derivatives(self.equation, self._carried)

    @cached_property
    def jacobian(self) -> Array:
        return self.equation.jacobian(self.carried, self.carried_derivatives, self.posterior.design)

    def loss(self, variances: Variances) -> float:
        """−2 log posterior, up to a constant."""
        residuals = self.posterior.whitened(self.residuals, variances.rho)
        return float(residuals @ residuals / variances.noise + np.sum(self.offset**2 / variances.prior))


class Linearised:
    """The ridge regression that approximates the posterior near a point."""

    def __init__(self, point: Point, variances: Variances) -> None:
        self.point, self.variances, self.posterior = point, variances, point.posterior
        self.jacobian = self.posterior.whitened(point.jacobian, variances.rho)
        self.residuals = self.posterior.whitened(point.residuals, variances.rho)
        self.curvature = self.jacobian.T @ self.jacobian + np.diag(variances.penalty)

    @cached_property
    def inverse(self) -> Array:
        factor = cho_factor(self.curvature, check_finite=False)
        return cho_solve(factor, np.eye(len(self.curvature)), check_finite=False)

    @cached_property
    def freedom(self) -> Array:
        """The share of each parameter that the data decide: its effective degrees of freedom."""
        return 1 - np.diag(self.inverse) * self.variances.penalty

    @cached_property
    def step(self) -> Array:
        """The Gauss–Newton step, which holds still any parameter that presses on its bound."""
        pull = self.jacobian.T @ self.residuals - self.variances.penalty * self.point.offset
        parameters, (_, _, low, high) = self.point.equation.parameters, self.posterior.prior
        held = np.flatnonzero(np.where(pull < 0, parameters <= low, parameters >= high))
        step = self.inverse @ pull
        step -= self.inverse[:, held] @ np.linalg.solve(self.inverse[np.ix_(held, held)], step[held])
        step[held] = 0
        return step

    def learnt_variances(self, point: Point) -> Variances:
        """MacKay's update: each variance is a sum of squares over the degrees of freedom that it has."""
        prior = self.variances.prior.copy()
        for block in self.posterior.blocks:
            variance = point.offset[block] @ point.offset[block] / max(self.freedom[block].sum(), 1e-12)
            prior[block] = max(variance, LEAST_BLOCK_VARIANCE * self.variances.noise)
        rho = persistence(point.residuals[self.posterior.rows]) if self.posterior.in_time else 0.0
        residuals = self.posterior.whitened(point.residuals, rho)
        noise = residuals @ residuals / max(len(residuals) - self.freedom.sum(), 1)
        return Variances(max(float(noise), LEAST_NOISE), rho, prior)

    @cached_property
    def errors(self) -> Errors:
        """The sandwich, plus the bias that the penalty causes when the truth is drawn from the prior.

        With H = J′J + penalty, that bias is H⁻¹ · penalty · (truth − prior mean).
        """
        penalty, periods = self.variances.penalty, self.posterior.periods
        periods = None if periods is None else periods[self.posterior.rows]
        sampling = sandwich(self.jacobian, self.residuals, np.diag(penalty), periods, self.posterior.in_time)
        bias = self.inverse * (penalty * np.sqrt(self.variances.prior))
        return Errors(np.hstack([sampling.loadings, bias]), sampling.dof)


def solve(posterior: Posterior) -> Linearised:
    """Descend from the best of several starts."""
    variances = Variances(FIRST_NOISE, 0, posterior.prior[1] ** 2)
    starts = (_start(posterior, shape, variances) for shape in priors.STARTS)
    return Linearised(*_descend(min(starts, key=lambda point: point.loss(variances)), variances))


def _start(posterior: Posterior, shape: tuple[float, float, float], variances: Variances) -> Point:
    """Every channel given this shape, and all that enters linearly solved for."""
    channels = len(posterior.runs.spend)
    parameters = np.zeros(len(posterior.priors))
    parameters[channels : 4 * channels] = np.repeat(shape, channels)
    step = Linearised(Point(posterior, parameters), variances).step
    step[channels : posterior.runs.parts * channels] = 0
    return Point(posterior, parameters + step)


def _descend(point: Point, variances: Variances) -> tuple[Point, Variances]:
    """Gauss–Newton steps, halved until they lower the loss, in turn with updates of the variances."""
    for _ in range(MAX_STEPS):
        local, loss = Linearised(point, variances), point.loss(variances)
        trials = (Point(point.posterior, point.equation.parameters + local.step / 2**k) for k in range(8))
        better = next((trial for trial in trials if trial.loss(variances) < loss), point)
        gain, noise = loss - better.loss(variances), variances.noise
        point, variances = better, local.learnt_variances(better)
        if gain < TOLERANCE and abs(variances.noise / noise - 1) < TOLERANCE:
            break
    return point, variances
