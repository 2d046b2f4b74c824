"""A response made of one curve for each channel."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adworlds.arrays import Array, Indices
from adworlds.readings.smoothing import Smooth
from adworlds.response.plans import Plans


@dataclass(frozen=True, eq=False)
class Additive:
    """outcome = Σ curve(exposure), up to a constant. A plan moves exposure just as it moves spend."""

    channels: tuple[str, ...]
    spend: Array
    exposure: Array
    curves: Sequence[Smooth]

    def outcomes(self, plans: Plans) -> Array:
        total = np.zeros((len(plans), len(self.exposure)))
        for values, of_plan in self._terms(plans, self.exposure.T):
            total += values[of_plan]
        return total

    def means(self, plans: Plans) -> Array:
        total = np.zeros(len(plans))
        for values, of_plan in self._terms(plans, self._rising):
            total += values.sum(axis=1)[of_plan]
        return total / len(self.exposure)

    def errors(self, plans: Plans) -> None:
        return None

    @cached_property
    def _rising(self) -> Array:
        """Each channel's exposure in order, since a curve is read quickest from left to right."""
        return np.sort(self.exposure.T, axis=1)

    def _terms(self, plans: Plans, exposures: Array) -> Iterator[tuple[Array, Indices]]:
        """For each channel: its curve on each row under its distinct moves, and which one each plan makes."""
        for curve, x, scale, shift in zip(self.curves, exposures, plans.scale.T, plans.shift.T, strict=True):
            # A search moves one channel at a time, so most plans agree on this one.
            changes = np.ones(len(plans), bool)
            changes[1:] = (scale[1:] != scale[:-1]) | (shift[1:] != shift[:-1])
            yield curve(scale[changes, None] * x + shift[changes, None]), changes.cumsum() - 1
