"""A plan says what each channel spends in each period; a response says what comes of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from adworlds.arrays import Array, Flags, Indices


@dataclass(frozen=True, eq=False)
class Onward:
    """How a model takes spend to go on after the table, steadily, in each of so many `series`.

    `levels` turns the table's spend (rows × columns) into that spend (series × columns). Plans move it in the first
    `periods`. `earlier` marks the table's spend that no plan scales, such as that before a channel resumed.
    """

    levels: Callable[[Array], Array]
    periods: int
    series: int
    earlier: Callable[[Array], Flags] | None = None


@dataclass(frozen=True, eq=False)
class Window:
    """The rows of a table, and so the periods and groups, in which a plan moves spend: by default, all.

    With `rows`, it may also say how spend goes `onward`; otherwise each series goes on at its mean.
    """

    rows: Flags | None = None
    onward: Onward | None = None

    def inside(self, count: int) -> Array:
        """1 for each row in the window and 0 for any other. Replicates of a table each have the same window."""
        return (
            np.ones(count) if self.rows is None else np.tile(self.rows, count // len(self.rows)).astype(float)
        )

    def mean(self, values: Array) -> Array:
        """The sum within the window, over the number of the table's rows."""
        if self.rows is None:
            return values.mean(axis=0)
        later = self.onward.periods * self.onward.levels(values).sum(axis=0) if self.onward else 0
        return (self.inside(len(values)) @ values + later) / len(values)

    @property
    def share(self) -> float:
        """The number of rows within the window, over the number of the table's."""
        later = self.onward.periods * self.onward.series if self.onward else 0
        return 1.0 if self.rows is None else float((self.rows.sum() + later) / len(self.rows))


WHOLE_TABLE = Window()


@dataclass(frozen=True)
class Plans:
    """A batch of plans. Within `window`, a channel spends scale × (what it did spend) + shift.

    Both arrays are plans × channels. With no window, a plan holds at all times, before the table too: that is
    how a curve sets a steady spend, and how a channel is taken never to have spent.
    """

    scale: Array
    shift: Array
    window: Window | None = None

    @classmethod
    def scaling(cls, multipliers: ArrayLike, window: Window | None = None) -> Plans:
        """One plan for each row of multipliers; a row of ones is today's plan."""
        scale = np.atleast_2d(np.asarray(multipliers, dtype=float))
        return cls(scale, np.zeros_like(scale), window)

    @classmethod
    def moving(
        cls,
        channel: int,
        channels: int,
        scale: ArrayLike = 1.0,
        shift: ArrayLike = 0.0,
        window: Window | None = None,
    ) -> Plans:
        """Plans that move one channel, while the others keep the spend that they had."""
        shape = (np.broadcast(scale, shift).size, channels)
        plans = cls(np.ones(shape), np.zeros(shape), window)
        plans.scale[:, channel], plans.shift[:, channel] = scale, shift
        return plans

    @classmethod
    def joined(cls, batches: Sequence[Plans]) -> Plans:
        """Of batches that share a window."""
        scales, shifts = zip(*((each.scale, each.shift) for each in batches), strict=True)
        return cls(np.vstack(scales), np.vstack(shifts), batches[0].window)

    def __len__(self) -> int:
        return len(self.scale)

    def __getitem__(self, part: slice | Flags) -> Plans:
        return Plans(self.scale[part], self.shift[part], self.window)

    def after_today(self) -> Plans:
        """Today's plan, and then these."""
        return Plans.joined([Plans.scaling(np.ones(self.scale.shape[1]), self.window), self])

    def batches(self, numbers_a_plan: int) -> Iterator[Plans]:
        """The plans, few enough at a time that their numbers stay in the processor's cache."""
        size = max(1, 500_000 // numbers_a_plan)
        return (self[start : start + size] for start in range(0, len(self), size))

    def distinct(self) -> Iterator[tuple[Array, Array | None, Indices]]:
        """For each channel: its scales and any shifts, without repeats in a row, and which of them each plan has.

        A search moves one channel at a time, so most of its plans agree on any other.
        """
        changes, shifts = np.ones(self.scale.shape, bool), self.shift.any()
        changes[1:] = (self.scale[1:] != self.scale[:-1]) | (self.shift[1:] != self.shift[:-1])
        for scale, shift, own, of_plan in zip(
            self.scale.T, self.shift.T, changes.T, changes.cumsum(axis=0).T - 1, strict=True
        ):
            yield scale[own, None], shift[own, None] if shifts else None, of_plan

    def applied(self, spend: Array) -> Array:
        """Spend (rows × channels) under each plan: plans × rows × channels."""
        planned = self.scale[:, None] * spend + self.shift[:, None]
        if self.window is None or self.window.rows is None:
            return planned
        return np.where(self.window.inside(len(spend))[:, None], planned, spend)

    def extra(self, spend: Array) -> Array:
        """What each plan adds to each channel's mean spend."""
        window = self.window or WHOLE_TABLE
        return (self.scale - 1) * window.mean(spend) + self.shift * window.share


@dataclass(frozen=True)
class Errors:
    """Sampling error of the mean outcome under each plan of a batch.

    `loadings` is plans × k, and the standard error of the difference between two plans is the distance between
    their rows. Intervals use Student's t with `dof`.
    """

    loadings: Array
    dof: float


@runtime_checkable
class Response(Protocol):
    """A map from plans to outcomes. A world is one, and so is a fitted model, which owes nothing else."""

    @property
    def channels(self) -> tuple[str, ...]: ...

    @property
    def spend(self) -> Array:
        """Today's spend: rows × channels."""

    def outcomes(self, plans: Plans) -> Array:
        """The expected outcome of each row under each plan: plans × rows.

        Under a window, the change that is still to come after the last row of a series is added to that row.
        """


@runtime_checkable
class HasErrors(Protocol):
    def errors(self, plans: Plans) -> Errors:
        """The sampling error of `outcomes(plans).mean(axis=1)`."""


class Uncertain(Response, HasErrors, Protocol):
    """A response that knows its own error."""


@runtime_checkable
class HasMeans(Protocol):
    def means(self, plans: Plans) -> Array:
        """`outcomes(plans).mean(axis=1)` up to rounding, by a quicker way."""


def mean_outcomes(response: Response, plans: Plans) -> Array:
    return response.means(plans) if isinstance(response, HasMeans) else response.outcomes(plans).mean(axis=1)
