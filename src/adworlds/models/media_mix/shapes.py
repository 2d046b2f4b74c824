"""Many shapes of one channel's curve and carry-over at once, and importance sampling among them.

A shape is a memory, a log half, a log slope and a delay, as in `Equation`. A batch of them is 4 × shapes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import logsumexp, ndtri

from adworlds.arrays import Array, Indices
from adworlds.models.media_mix import priors
from adworlds.models.media_mix.equation import SHAPES
from adworlds.models.media_mix.units import Units

DRAWS = 512
# The slowest carry-over has faded to a hundred-thousandth by then.
LAGS = 400


@cache
def _standard_draws() -> Array:
    """Quasi-random, and always the same, so that a fit has no seed."""
    from scipy.stats import qmc  # A second to import.

    return ndtri(qmc.Sobol(SHAPES - 1, seed=0).random(DRAWS)).T


@dataclass(frozen=True)
class Normal:
    """Of shapes before they are cut to their bounds."""

    mean: Array
    covariance: Array

    def draws(self) -> Array:
        return self.mean[:, None] + np.linalg.cholesky(self.covariance) @ _standard_draws()

    def log_density(self, shapes: Array) -> Array:
        """Up to a constant that all share."""
        root = np.linalg.cholesky(self.covariance)
        offsets = np.linalg.solve(root, shapes - self.mean[:, None])
        return -(offsets**2).sum(axis=0) / 2 - np.log(np.diag(root)).sum()


class Shapes:
    """The shapes that one channel of a model may have. `places` are those of its effect and shape in the equation.

    The prior is the model's, with a chance that the curve is nearly straight, and that the carry-over peaks late.
    """

    def __init__(self, units: Units, channel: int) -> None:
        self.units, self.channel = units, channel
        self.places = channel + len(units.form.channels) * np.arange(SHAPES)
        mean, sd, low, high = units.posterior.prior[:, self.places[1:]]
        longest = max(units.calendar.delays(units.form.carryover), default=0)
        late = priors.latent_delay(longest)
        mean[-1], sd[-1], low[-1], high[-1] = late
        self.low, self.high, self.effect_sd = low, high, units.posterior.prior[1, channel]
        self.curved = Normal(mean, np.diag(np.maximum(sd, 0.1) ** 2))
        half, slope = priors.STRAIGHT_HALF, priors.STRAIGHT_SLOPE
        self.straight = Normal(
            np.array([mean[0], mean[1] + half.mean, slope.mean, mean[3]]),
            np.diag(np.maximum([sd[0], half.sd, slope.sd, sd[3]], 0.01) ** 2),
        )

    def cut(self, shapes: Array) -> Array:
        return np.clip(shapes, self.low[:, None], self.high[:, None])

    def log_weights(self, drawn: Array, proposals: Sequence[Normal]) -> Array:
        """What makes the pooled draws of all the proposals count as draws from the prior."""
        parts = [self.curved.log_density(drawn), self.straight.log_density(drawn)]
        prior = logsumexp(parts, axis=0, b=np.array([[1 - priors.STRAIGHT], [priors.STRAIGHT]]))
        return prior - logsumexp([each.log_density(drawn) for each in proposals], axis=0)

    def unit_free(self, spend: Array) -> Array:
        return spend / self.units.spend_sizes[:, self.channel] / self.units.spend[self.channel]

    def lagged(self, spend: Array, rows: Indices) -> Array:
        """Rows × lags of unit-free spend. Before a series it is at the mean of the table's own."""
        starts = np.array([each.start for each in self.units.data.series])
        series = np.searchsorted(starts, rows, side="right") - 1
        earlier = rows[:, None] - np.arange(LAGS)
        level = self.units.posterior.runs.level[self.channel, series]
        return np.where(earlier >= starts[series, None], self.unit_free(spend)[np.maximum(earlier, 0)], level)

    def weights(self, shapes: Array) -> Array:
        """Lags × shapes: those of `transforms.adstock_weights`, as far as any shape's reach."""
        rate, delay = np.log(np.maximum(-np.expm1(-shapes[0]), 1e-12)), shapes[3]
        lags = np.arange(min(LAGS, 2 + (delay - 14 / rate).max()))
        weights = np.exp(np.abs(lags[:, None] - delay) * rate)
        return weights / weights.sum(axis=0)

    def carried(self, lagged: Array, shapes: Array) -> Array:
        weights = self.weights(shapes)
        return lagged[:, : len(weights)] @ weights

    def lifts(self, carried: Array, shapes: Array) -> Array:
        """Rows × shapes, at an effect of 1."""
        return self.units.posterior.saturation.lift(carried, np.exp(shapes[1]), np.exp(shapes[2]))
