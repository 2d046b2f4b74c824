"""A plan says what each channel spends in each period; a response says what comes of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from adworlds.arrays import Array


@dataclass(frozen=True)
class Plans:
    """A batch of plans. In every period, a channel spends scale × (what it did spend) + shift.

    Both arrays are plans × channels. A plan also covers the periods before the first row.
    """

    scale: Array
    shift: Array

    @classmethod
    def scaling(cls, multipliers: ArrayLike) -> "Plans":
        """One plan for each row of multipliers; a row of ones is today's plan."""
        scale = np.atleast_2d(np.asarray(multipliers, dtype=float))
        return cls(scale, np.zeros_like(scale))

    @classmethod
    def moving(cls, channel: int, channels: int, scale: ArrayLike = 1.0, shift: ArrayLike = 0.0) -> "Plans":
        """Plans that move one channel, while the others keep the spend that they had."""
        shape = (np.broadcast(scale, shift).size, channels)
        plans = cls(np.ones(shape), np.zeros(shape))
        plans.scale[:, channel], plans.shift[:, channel] = scale, shift
        return plans

    @classmethod
    def joined(cls, batches: Sequence["Plans"]) -> "Plans":
        return cls(np.vstack([each.scale for each in batches]), np.vstack([each.shift for each in batches]))

    def __len__(self) -> int:
        return len(self.scale)

    def __getitem__(self, part: slice) -> "Plans":
        return Plans(self.scale[part], self.shift[part])

    def batches(self, numbers_a_plan: int) -> Iterator["Plans"]:
        """The plans, few enough at a time that their numbers stay in the processor's cache."""
        size = max(1, 500_000 // numbers_a_plan)
        return (self[start : start + size] for start in range(0, len(self), size))

    def applied(self, spend: Array) -> Array:
        """Spend (rows × channels) under each plan: plans × rows × channels."""
        return self.scale[:, None] * spend + self.shift[:, None]


@dataclass(frozen=True)
class Errors:
    """Sampling error of the mean outcome under each plan.

    `loadings` is plans × k, and loadings @ loadings.T is the covariance across plans, so the standard
    error of a difference is the distance between two rows. Intervals use Student's t with `dof`.
    """

    loadings: Array
    dof: float


class Response(Protocol):
    """A map from plans to outcomes. A world is one, and so is a fitted model.

    It may also offer `means(plans)`: see `quick_means`.
    """

    @property
    def channels(self) -> tuple[str, ...]: ...

    @property
    def spend(self) -> Array:
        """Today's spend: rows × channels."""

    def outcomes(self, plans: Plans) -> Array:
        """The expected outcome of each row under each plan: plans × rows."""

    def errors(self, plans: Plans) -> Errors | None:
        """The sampling error of `outcomes(plans).mean(axis=1)`, if this response knows it."""


def quick_means(response: Response, plans: Plans) -> Array | None:
    """`outcomes(plans).mean(axis=1)` up to rounding, if the response can give it without every row's outcome."""
    return response.means(plans) if hasattr(response, "means") else None
