"""Sampling error of a least-squares fit whose rows may differ in variance and depend on each other."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.fft import dct

from adworlds.arrays import Array, Indices
from adworlds.errors import FitError
from adworlds.response.estimands import critical_t
from adworlds.response.plans import Errors


def sandwich(
    jacobian: Array,
    residuals: Array,
    penalty: Array | None = None,
    periods: Indices | None = None,
    in_time: bool = True,
) -> Errors:
    """The parameters' error, as loadings (parameters × k) whose outer product is their covariance.

    Row t pulls the parameters by (J'J + penalty)⁻¹ J_t r_t / (1 − leverage_t), as in HC3. In a panel,
    `periods` numbers each row's date, and the pulls of one date are summed, since they may share a shock.
    Unless the rows are `in_time`, their order makes no difference.
    """
    rows, parameters = jacobian.shape
    if rows <= parameters and penalty is None:
        raise FitError(f"{rows} rows are too few for {parameters} coefficients")
    curvature = jacobian.T @ jacobian + (0 if penalty is None else penalty)
    pulls = np.linalg.solve(curvature, jacobian.T)
    leverage = np.einsum("pt,tp->t", pulls, jacobian)
    influence = pulls * (residuals / np.maximum(1 - leverage, 1e-6))
    errors = long_run(by_period(influence, periods), in_time * persistence(by_period(residuals, periods)))
    return Errors(errors.loadings, min(errors.dof, max(rows - leverage.sum(), 1)))


def by_period(values: Array, periods: Indices | None) -> Array:
    """Sums, along the last axis, over the rows of each date of a panel."""
    return values if periods is None else np.apply_along_axis(partial(np.bincount, periods), -1, values)


def independent(parts: Sequence[Errors]) -> Errors:
    """The error of a sum of independent parts. Each is widened by its own t, so none lends its dof to all."""
    dof = max(part.dof for part in parts)
    t = critical_t([part.dof for part in parts])
    loadings = [part.loadings * width for part, width in zip(parts, t / t.min(), strict=True)]
    return Errors(np.hstack(loadings), dof)


def long_run(influence: Array, rho: float) -> Errors:
    """The error of sums over time of `influence` (quantities × rows): an equal-weighted cosine HAC.

    Only the ν slowest cosine waves of each series count, and intervals use t with ν degrees of
    freedom. ν = (T² / ω)^(1/3) with ω = 2ρ / (1 − ρ)², the relative curvature at zero of an AR(1)
    spectrum. As ρ falls to 0 every wave counts, which gives the usual robust variance.
    """
    rows = influence.shape[-1]
    omega = 2 * rho / (1 - rho) ** 2
    waves = int(min(rows - 1, max(4, (rows**2 / omega) ** (1 / 3)) if omega > 0 else rows))
    loadings = dct(influence, norm="ortho")[:, 1 : waves + 1] * np.sqrt((rows - 1) / waves)
    return Errors(np.asarray(np.linalg.qr(loadings.T, mode="r")).T, waves)


def persistence(residuals: Array) -> float:
    """The lag-1 autocorrelation, held between 0 and 0.97."""
    centred = residuals - residuals.mean()
    spread = centred @ centred
    return float(np.clip(centred[1:] @ centred[:-1] / spread, 0, 0.97)) if spread > 0 else 0.0
