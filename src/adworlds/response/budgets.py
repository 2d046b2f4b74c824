"""Budget problems: one multiplier a channel, within bounds. Profit = margin × outcome − spend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from adworlds.arrays import Array, Flags
from adworlds.errors import InputError
from adworlds.files.settings import DEFAULT_BOUNDS, Bounds
from adworlds.response.plans import WHOLE_TABLE, Plans, Response, Window, mean_outcomes

PROBLEMS = ("fixed", "free")
# A total that is off a bound by only this share was rounded, as a message rounds it.
ROUNDING = 1e-7


@dataclass(frozen=True, eq=False)
class Problem:
    """`fixed` keeps mean total spend, and `free` does not.

    A budget multiplies `spend`, which is each channel's mean within `window`, at `start` times what it spent.
    """

    name: str
    spend: Array
    low: Array
    high: Array
    margin: float = 1.0
    window: Window = WHOLE_TABLE
    start: Array | float = 1.0

    @classmethod
    def of(
        cls, name: str, response: Response, bounds: Bounds, margin: float, window: Window = WHOLE_TABLE
    ) -> Problem:
        """`bounds` are for all channels, or by channel, where one that is left out has the default."""
        spend = window.mean(response.spend)
        named = bounds if isinstance(bounds, dict) else dict.fromkeys(response.channels, bounds)
        ranges = np.transpose([named.get(channel, DEFAULT_BOUNDS) for channel in response.channels])
        # Scaling a channel that spends nothing changes nothing, so it stays as it is.
        low, high = (np.where(spend > 0, bound, 1.0) for bound in ranges)
        return cls(name, spend, low, high, margin, window)

    @property
    def today(self) -> Array:
        return np.ones(len(self.spend))

    @property
    def total(self) -> float:
        return float(self.spend.sum())

    def plans(self, budgets: ArrayLike) -> Plans:
        return Plans.scaling(np.multiply(budgets, self.start), self.window)

    def profit(self, response: Response, budgets: Array) -> Array:
        """Mean profit a period, of each row of multipliers."""
        return self.margin * mean_outcomes(response, self.plans(budgets)) - budgets @ self.spend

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

    def holding(self, held: Sequence[bool] | Flags) -> Problem:
        """The same problem, with these channels kept at today's spend."""
        return replace(self, low=np.where(held, 1.0, self.low), high=np.where(held, 1.0, self.high))


def at_total(problem: Problem, total: float | None, rows_a_period: float) -> Problem:
    """The problem of sharing `total` a period. It starts from the budget that reaches that total by scaling all
    channels alike, as far as their bounds let it."""
    if total is None:
        return problem
    spend = problem.spend * rows_a_period
    least, most = problem.low @ spend, problem.high @ spend
    if not (total > 0 and least * (1 - ROUNDING) <= total <= most * (1 + ROUNDING)):
        raise InputError(
            f"total: {total:,.8g} is out of reach. It is the spend a period, which is {spend.sum():,.8g} today, "
            f"and `bounds` allow {least:,.8g} to {most:,.8g}, with any channel that has no estimate kept as it is"
        )

    def scaled(factor: float) -> Array:
        return np.clip(factor, problem.low, problem.high)

    ends = (1e-12, problem.high.max())
    goal = np.clip(total, *(scaled(end) @ spend for end in ends))
    start = scaled(brentq(lambda factor: scaled(factor) @ spend - goal, *ends, xtol=1e-14))
    return replace(
        problem, spend=problem.spend * start, low=problem.low / start, high=problem.high / start, start=start
    )
