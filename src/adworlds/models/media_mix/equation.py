"""The model's equation, on unit-free numbers.

outcome = Σ over channels of effect × lift(adstock(spend, decay, delay), half, slope) + design · coefficients
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adworlds import transforms
from adworlds.arrays import Array, Indices
from adworlds.trees.compiling import compiled

# Keeps 0 / 0 and log 0 out of the derivatives in periods with no spend.
_TINY = 1e-12
# The parameters of a channel that come before its carry-ins.
SHAPES = 5


@dataclass(frozen=True)
class SaturationCurve:
    """A curve h(z) that is ½ at z = 1, where z = (u / half)^slope. `rise` is z·h′(z), given z and h."""

    level: Callable[[Array], Array]
    rise: Callable[[Array, Array], Array]

    def lift(self, u: Array, half: Array, slope: Array) -> Array:
        """h at u over h at 1, so that mean spend lifts by 1. Below zero it is the straight line u."""
        lift = self.level((np.maximum(u, 0) / half) ** slope) / self.level(half**-slope)
        return lift + np.minimum(u, 0)

    def derivatives(self, u: Array, half: Array, slope: Array) -> tuple[Array, Array, Array]:
        """Those of `lift`, by u, by log half and by log slope."""
        spent = np.maximum(u, _TINY)
        log_z, log_z1 = slope * np.log(spent / half), -slope * np.log(half)
        z, z1 = np.exp(log_z), np.exp(log_z1)
        h, h1 = self.level(z), self.level(z1)
        rise, drag = self.rise(z, h) / h1, self.rise(z1, h1) / h1**2 * h
        return np.where(u < 0, 1, slope * rise / spent), slope * (drag - rise), rise * log_z - drag * log_z1


def _hill(z: Array) -> Array:
    return transforms.hill(z, 1)


def _hill_rise(z: Array, h: Array) -> Array:
    return h / (1 + z)


def _exponential(z: Array) -> Array:
    return transforms.saturate(z, 1 / np.log(2))


def _exponential_rise(z: Array, h: Array) -> Array:
    return np.log(2) * z * (1 - h)


SATURATIONS = {
    "hill": SaturationCurve(_hill, _hill_rise),
    "exponential": SaturationCurve(_exponential, _exponential_rise),
}


@compiled
def _convolved(spend: Array, weights: Array) -> Array:
    """Kernels × series × time, from series × time and kernels × lags. Spend before a series is 0."""
    found = np.zeros((len(weights), *spend.shape))
    for kernel in range(len(weights)):
        for series in range(len(spend)):
            for lag in range(min(weights.shape[1], spend.shape[1])):
                weight, source, later = weights[kernel, lag], spend[series], found[kernel, series, lag:]
                for t in range(len(later)):
                    later[t] += weight * source[t]
    return found


class Runs:
    """Spend as channels × series × time, so that one filter serves every group. Short series end in zeros."""

    def __init__(self, spend: Array, series: Sequence[slice], groups: Indices) -> None:
        lengths = np.array([rows.stop - rows.start for rows in series])
        self.is_row = np.arange(lengths.max()) < lengths[:, None]
        self.spend = np.zeros((spend.shape[1], *self.is_row.shape))
        self.spend[:, self.is_row] = spend.T
        self.level = self.spend.sum(axis=2, keepdims=True) / lengths[:, None]
        # The groups share one carry-in for their first series, and one for each series after a gap.
        self.turns = np.arange(len(groups)) - np.searchsorted(groups, groups)
        self.parts = SHAPES + 1 + int(self.turns.max())

    def rows(self, values: Array) -> Array:
        """... × rows × columns, from columns × ... × series × time."""
        return np.moveaxis(values[..., 0, :] if len(self.is_row) == 1 else values[..., self.is_row], 0, -1)

    def before(self, equation: Equation) -> Array:
        """Spend in every period before the first row of each series."""
        return self.level * (1 + equation.carry_in[self.turns].T[..., None])

    def carried(self, equation: Equation) -> Array:
        """Adstocked spend, and its derivatives by memory, by delay and by each carry-in: each rows × channels."""
        kernels, time = equation.kernels, self.is_row.shape[1]
        found = np.empty((equation.channels, self.parts - 2, *self.is_row.shape))
        for channel, spend in enumerate(self.spend):
            found[channel, :3] = _convolved(spend, kernels[channel])
        # The weight of the lags that reach back to before the series.
        earlier = kernels[:, :, None, :0:-1].cumsum(axis=3)[..., ::-1][..., :time]
        found[:, :3, :, : earlier.shape[3]] += earlier * self.before(equation)[:, None]
        found[:, 3:] = 0
        is_turn = (self.turns == np.arange(self.parts - SHAPES)[:, None])[..., None]
        found[:, 3:, :, : earlier.shape[3]] = earlier[:, :1] * self.level[:, None] * is_turn
        return self.rows(found)

    def filtered(self, channel: int, weights: Sequence[Array]) -> Array:
        """Rows × weights: a channel's spend under each set of weights, where that before a series is its mean."""
        kernels = np.zeros((len(weights), max(map(len, weights))))
        for kernel, each in zip(kernels, weights, strict=True):
            kernel[: len(each)] = each
        level = self.level[channel]
        return self.rows(level + _convolved(self.spend[channel] - level, kernels))


@dataclass(frozen=True)
class Equation:
    """`parameters` holds each channel's effect, then memories, log halves, log slopes, delays and carry-ins: `parts`
    of them a channel. Last come the coefficients.

    Memory is −log(1 − decay): with no delay, the log of a channel's whole effect over its first period's. Carry-in
    is how far the spend before a series was above that series' mean, as a share of that mean.
    """

    saturation: SaturationCurve
    channels: int
    parts: int
    parameters: Array

    def _part(self, index: int) -> Array:
        return self.parameters[index * self.channels : (index + 1) * self.channels]

    @property
    def effect(self) -> Array:
        return self._part(0)

    @cached_property
    def decay(self) -> Array:
        return -np.expm1(-self._part(1))

    @cached_property
    def half(self) -> Array:
        return np.exp(self._part(2))

    @cached_property
    def slope(self) -> Array:
        return np.exp(self._part(3))

    @property
    def delay(self) -> Array:
        return self._part(4)

    @property
    def carry_in(self) -> Array:
        return self.parameters[SHAPES * self.channels : self.parts * self.channels].reshape(
            self.parts - SHAPES, -1
        )

    @cached_property
    def kernels(self) -> Array:
        """Channels × 3 × lags: the weights of `transforms.adstock_weights`, and their derivatives by memory and delay.

        A weight is exp(distance × log decay) over the sum of them all, so its derivative is the weight times that
        of this exponent, less the weighted mean of the same.
        """
        decay, delay = np.maximum(self.decay, _TINY)[:, None], self.delay[:, None]
        pairs = zip(decay[:, 0], self.delay, strict=True)
        reach = max((transforms.adstock_reach(own, None, peak) for own, peak in pairs), default=1)
        after = np.arange(1 + reach) - delay
        weights = decay ** np.abs(after)
        weights /= weights.sum(axis=1, keepdims=True)
        exponents = np.array(
            [np.abs(after) * (1 - decay) / decay, np.where(after > 0, -1, 1) * np.log(decay)]
        )
        derivatives = weights * (exponents - (weights * exponents).sum(axis=2, keepdims=True))
        return np.stack([weights, *derivatives], axis=1)

    @property
    def coefficients(self) -> Array:
        return self.parameters[self.parts * self.channels :]

    def alone(self, channel: int) -> Equation:
        """The term of one channel."""
        return Equation(
            self.saturation,
            1,
            self.parts,
            self.parameters[channel : self.parts * self.channels : self.channels],
        )

    def lifts(self, carried: Array) -> Array:
        return self.saturation.lift(carried, self.half, self.slope)

    def jacobian(self, carried: Array, derivatives: Sequence[Array], design: Array) -> Array:
        """d value / d parameters (... × rows × parameters), given the `derivatives` of carried spend."""
        by_spend, by_half, by_slope = self.saturation.derivatives(carried, self.half, self.slope)
        shapes = (
            by_spend * derivatives[0],
            by_half,
            by_slope,
            *(by_spend * each for each in derivatives[1:]),
        )
        return np.concatenate(
            [self.lifts(carried), *(self.effect * each for each in shapes), design], axis=-1
        )
