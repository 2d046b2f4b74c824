"""The model's equation, on unit-free numbers.

outcome = Σ over channels of effect × lift(adstock(spend, decay), half, slope) + design · coefficients
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adworlds import transforms
from adworlds.arrays import Array, Indices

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


class Runs:
    """Spend as channels × series × time, so that one filter serves every group. Short series end in zeros."""

    def __init__(self, spend: Array, series: Sequence[slice], groups: Indices) -> None:
        lengths = np.array([rows.stop - rows.start for rows in series])
        self.is_row = np.arange(lengths.max()) < lengths[:, None]
        self.spend = np.zeros((spend.shape[1], *self.is_row.shape))
        self.spend[:, self.is_row] = spend.T
        self.level = self.spend.sum(axis=2, keepdims=True) / lengths[:, None]
        # The groups share one carry-in for their first series, and one for each series after a gap.
        self.turns = np.array([list(groups[:place]).count(group) for place, group in enumerate(groups)])

    @property
    def parts(self) -> int:
        """The parameters of each channel."""
        return 5 + int(self.turns.max())

    def rows(self, values: Array) -> Array:
        """rows × channels."""
        return values[:, 0].T if len(self.is_row) == 1 else values[:, self.is_row].T

    def before(self, equation: "Equation") -> Array:
        """Adstocked spend before the first row of each series."""
        return self.level * (1 + equation.carry_in[self.turns].T[..., None])

    def carried(self, equation: "Equation") -> Array:
        each = zip(self.spend, equation.decay, self.before(equation), strict=True)
        return np.reshape([transforms.adstock(x, decay, before=b) for x, decay, b in each], self.spend.shape)

    def derivatives(self, equation: "Equation", carried: Array) -> list[Array]:
        """Those of `carried` by memory and by each carry-in, each rows × channels.

        With a_t = (1 − d) x_t + d a_(t−1), the first obeys a′_t = (1 − d)(a_(t−1) − x_t) + d a′_(t−1).
        """
        gaps = transforms.lag(carried, before=self.before(equation)) - self.spend
        by_memory = [
            transforms.adstock(gap, decay, before=0) for gap, decay in zip(gaps, equation.decay, strict=True)
        ]
        left = np.cumprod(
            np.broadcast_to(equation.decay[:, None, None], (len(gaps), 1, gaps.shape[2])), axis=2
        )
        by_carry_in = (
            left * self.level * (self.turns == turn)[:, None] for turn in range(self.turns.max() + 1)
        )
        return [self.rows(each) for each in (np.reshape(by_memory, gaps.shape), *by_carry_in)]


@dataclass(frozen=True)
class Equation:
    """`parameters` holds each channel's effect, then memories, log halves, log slopes and carry-ins: `parts`
    of them a channel. Last come the coefficients.

    Memory is −log(1 − decay): the log of a channel's whole effect over its effect in the first period. Carry-in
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
    def carry_in(self) -> Array:
        return self.parameters[4 * self.channels : self.parts * self.channels].reshape(self.parts - 4, -1)

    @property
    def coefficients(self) -> Array:
        return self.parameters[self.parts * self.channels :]

    def alone(self, channel: int) -> "Equation":
        """The term of one channel."""
        return Equation(
            self.saturation,
            1,
            self.parts,
            self.parameters[channel : self.parts * self.channels : self.channels],
        )

    def lifts(self, carried: Array) -> Array:
        return self.saturation.lift(carried, self.half, self.slope)

    def value(self, carried: Array, design: Array) -> Array:
        return self.lifts(carried) @ self.effect + design @ self.coefficients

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
