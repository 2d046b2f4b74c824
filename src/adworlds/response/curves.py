"""Response curves: what happens when one channel spends the same amount in every period."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adworlds.arrays import Array
from adworlds.response.plans import HasMeans, Plans, Response


@dataclass(frozen=True, eq=False)
class Curves:
    """`plans` set one channel to each level of `grid`. `spend` is what the rows spent on it."""

    response: Response
    plans: Plans
    grid: Array
    spend: Array

    @cached_property
    def ice(self) -> Array:
        """grid × rows: each row's outcome at each level of spend."""
        return self.response.outcomes(self.plans)

    @cached_property
    def pdp(self) -> Array:
        """Partial dependence: the mean of the ICE curves. Of a world, it is the true response curve."""
        return (
            self.response.means(self.plans) if isinstance(self.response, HasMeans) else self.ice.mean(axis=1)
        )

    @property
    def ale(self) -> Array:
        """Accumulated local effects, centred on the mean outcome.

        Each rise between two grid points is the mean rise of the rows whose spend lies between them,
        or of the nearest row where there is none.
        """
        rises = np.diff(self.ice, axis=0)
        bins = np.clip(np.searchsorted(self.grid, self.spend) - 1, 0, len(rises) - 1)
        local = np.zeros(len(rises))
        for index, rise in enumerate(rises):
            if (inside := bins == index).any():
                local[index] = rise[inside].mean()
            else:
                local[index] = rise[np.abs(self.spend - self.grid[index : index + 2].mean()).argmin()]
        curve = np.concatenate([[0], local.cumsum()])
        as_spent = [np.interp(self.spend, self.grid, each).mean() for each in (self.pdp, curve)]
        return curve + as_spent[0] - as_spent[1]


def spend_grid(spend: Array, points: int = 15) -> Array:
    """Quantiles 1% to 99% of the non-zero spend, and zero if some period spent nothing."""
    spent = spend[spend != 0].astype(float)
    levels = np.quantile(spent, np.linspace(0.01, 0.99, points)) if len(spent) else []
    return np.unique(np.concatenate([levels, [0.0] if len(spent) < len(spend) else []]))


def curves(response: Response, channel: str, grid: Array | None = None) -> Curves:
    """ICE, PDP and ALE of one channel, by one definition for every model and for the truth."""
    index = response.channels.index(channel)
    spend = response.spend[:, index]
    grid = spend_grid(spend) if grid is None else np.asarray(grid, dtype=float)
    plans = Plans.moving(index, len(response.channels), scale=0.0, shift=grid)
    return Curves(response, plans, grid, spend)


def from_middle(curve: Array) -> Array:
    """A curve less its value at the middle grid point. Advice depends on a curve's shape, not its height."""
    return curve - curve[len(curve) // 2]
