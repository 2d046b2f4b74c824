"""The model's equation, on unit-free numbers.

outcome = Σ over channels of effect × lift(adstock(spend, decay), half, slope) + design · coefficients
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from adworlds import transforms
from adworlds.arrays import Array

# Keeps 0 / 0 and log 0 out of the derivatives in periods with no spend.
_TINY = 1e-12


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


@dataclass(frozen=True)
class Equation:
    """`parameters` holds each channel's effect, then memories, log halves, log slopes and the coefficients.

    Memory is −log(1 − decay): the log of a channel's whole effect over its effect in the first period.
    """

    saturation: SaturationCurve
    channels: int
    parameters: Array

    def _part(self, index: int) -> Array:
        return self.parameters[index * self.channels : (index + 1) * self.channels]

    @property
    def effect(self) -> Array:
        return self._part(0)

    @property
    def decay(self) -> Array:
        return -np.expm1(-self._part(1))

    @property
    def half(self) -> Array:
        return np.exp(self._part(2))

    @property
    def slope(self) -> Array:
        return np.exp(self._part(3))

    @property
    def coefficients(self) -> Array:
        return self.parameters[4 * self.channels :]

    def carried(self, spend: Array, series: list[slice]) -> Array:
        """Adstocked spend (rows × channels). Carry-over stays within each run of rows."""
        carried = np.empty_like(spend)
        for rows in series:
            for channel, decay in enumerate(self.decay):
                carried[rows, channel] = transforms.adstock(spend[rows, channel], decay)
        return carried

    def carried_by_memory(self, spend: Array, carried: Array, series: list[slice]) -> Array:
        """The derivative of `carried` by each channel's memory.

        With a_t = (1 − d) x_t + d a_(t−1), it obeys a′_t = (1 − d)(a_(t−1) − x_t) + d a′_(t−1).
        """
        slopes = np.empty_like(spend)
        for rows in series:
            gap = transforms.lag(carried[rows].T, before=spend[rows].mean(axis=0)[:, None]) - spend[rows].T
            for channel, decay in enumerate(self.decay):
                slopes[rows, channel] = transforms.adstock(gap[channel], decay, before=0)
        return slopes

    def lifts(self, carried: Array) -> Array:
        return self.saturation.lift(carried, self.half, self.slope)

    def value(self, carried: Array, design: Array) -> Array:
        return self.lifts(carried) @ self.effect + design @ self.coefficients

    def jacobian(self, carried: Array, carried_by_memory: Array, design: Array) -> Array:
        """d value / d parameters: ... × rows × parameters."""
        by_spend, by_half, by_slope = self.saturation.derivatives(carried, self.half, self.slope)
        shapes = (self.effect * each for each in (by_spend * carried_by_memory, by_half, by_slope))
        return np.concatenate([self.lifts(carried), *shapes, design], axis=-1)
