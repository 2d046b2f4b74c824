"""Budget problems: one multiplier a channel, within bounds. Profit = margin × outcome − spend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from adworlds.arrays import Array
from adworlds.files.settings import DEFAULT_BOUNDS, Bounds
from adworlds.response.plans import Plans, Response, quick_means

PROBLEMS = ("fixed", "free")


@dataclass(frozen=True, eq=False)
class Problem:
    """`fixed` keeps mean total spend, and `free` does not. `spend` is each channel's mean today."""

    name: str
    spend: Array
    low: Array
    high: Array
    margin: float = 1.0

    @classmethod
    def of(cls, name: str, response: Response, bounds: Bounds, margin: float) -> "Problem":
        """`bounds` are for all channels, or by channel, where one that is left out has the default."""
        spend = response.spend.mean(axis=0)
        named = bounds if isinstance(bounds, dict) else dict.fromkeys(response.channels, bounds)
        ranges = np.transpose([named.get(channel, DEFAULT_BOUNDS) for channel in response.channels])
        # Scaling a channel that spends nothing changes nothing, so it stays as it is.
        low, high = (np.where(spend > 0, bound, 1.0) for bound in ranges)
        return cls(name, spend, low, high, margin)

    @property
    def today(self) -> Array:
        return np.ones(len(self.spend))

    @property
    def total(self) -> float:
        return float(self.spend.sum())

    def profit(self, response: Response, budgets: Array) -> Array:
        """Mean profit a period, of each row of multipliers."""
        plans = Plans.scaling(budgets)
        if (means := quick_means(response, plans)) is None:
            means = response.outcomes(plans).mean(axis=1)
        return self.margin * means - plans.scale @ self.spend

    def nearest(self, budget: Array) -> Array:
        """The allowed budget that is nearest in money: if the total is fixed, every channel that is not
        at a bound gains or loses the same amount."""
        movable = self.high > self.low
        if self.name == "free" or not movable.any():
            return np.clip(budget, self.low, self.high)
        share = np.where(movable, self.spend / self.spend[movable].sum(), 1)

        def shifted(amount: float) -> Array:
            return np.clip(budget + amount / share, self.low, self.high)

        if abs((shifted(0) - 1) @ share) < 1e-12:
            return shifted(0)
        reach = np.abs(budget).max() + self.high.max()
        return shifted(brentq(lambda amount: (shifted(amount) - 1) @ share, -reach, reach, xtol=1e-14))

    def shared(self, weights: ArrayLike) -> Array:
        """The allowed budget nearest to today's total shared by these weights; today's if all are zero."""
        movable, weights = self.high > self.low, np.asarray(weights, dtype=float)
        if not weights[movable].sum() > 0:
            return self.today
        budget, spend = self.today, self.spend[movable]
        budget[movable] = weights[movable] / weights[movable].sum() * spend.sum() / spend
        return replace(self, name="fixed").nearest(budget)

    def holding(self, held: Sequence[bool]) -> "Problem":
        """The same problem, with these channels kept at today's spend."""
        return replace(self, low=np.where(held, 1.0, self.low), high=np.where(held, 1.0, self.high))
