"""All that the equation leaves: seasons, events, a level that wanders and steps, and noise."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from adworlds.arrays import Array, Indices
from adworlds.data.events import Event
from adworlds.models.media_mix import priors
from adworlds.models.media_mix.noise import Disturbance


@dataclass(frozen=True, eq=False)
class LogLink:
    """A baseline whose parts multiply: it is level × exp(sum of parts / level − 1), with noise in proportion to it.

    As in any generalised linear model, it is made linear around its `fitted` value in each row.
    """

    level: float
    fitted: Array

    def mean(self, parts: Array) -> Array:
        return self.level * np.exp(parts / self.level - 1)

    @cached_property
    def weights(self) -> Array:
        return self.level / self.fitted

    def working(self, values: Array) -> Array:
        return self.weights * values - self.level * np.log(self.weights)


@dataclass(frozen=True, eq=False)
class Baseline:
    """All that is not the equation: `noises`, and in the first of them a regression on `calendar`.

    That is periods × columns, and ends with a column for each of `events`. Columns of one of the `blocks` share one
    of the `variances`, which is learnt. Those of block −1 have a wide prior.
    """

    noises: list[Disturbance]
    calendar: Array
    blocks: Indices
    variances: Array
    events: tuple[Event, ...] = ()
    link: LogLink | None = None

    @property
    def precisions(self) -> Array:
        return 1 / np.append(self.variances, priors.CONTROL_SD**2)[self.blocks]

    @property
    def event_columns(self) -> slice:
        return slice(len(self.blocks) - len(self.events), len(self.blocks))

    def with_events(self, events: tuple[Event, ...], edges: Array) -> Baseline:
        """These in place of its own, on periods that each run from one of `edges` to the next."""
        others, known = (
            self.event_columns.start,
            dict(zip(self.events, self.calendar.T[self.event_columns], strict=True)),
        )
        columns = [known[each] if each in known else each.column(edges[:-1], edges[1:]) for each in events]
        return replace(
            self,
            calendar=np.column_stack([self.calendar[:, :others], *columns]),
            blocks=np.append(self.blocks[:others], np.full(len(events), -1)),
            events=events,
        )

    def learnt(self, coefficients: Array, freedom: Array, scores: list[tuple[Array, Array]]) -> Baseline:
        """With its variances a step nearer to their best, given the calendar's fit and each noise's scores."""
        inside = self.blocks == np.arange(len(self.variances))[:, None]
        fit = inside @ coefficients**2 / self.variances
        noises = [noise.learnt(*own) for noise, own in zip(self.noises, scores, strict=True)]
        # Once the last event is dropped, its doubt must go too.
        if self.events or noises[0].profiles[0].any():
            noises[0] = noises[0].with_peaks(
                self.calendar[:, self.event_columns] @ coefficients[self.event_columns]
            )
        variances = priors.learnt(self.variances, fit, inside @ freedom, priors.SEASON[1])
        return replace(self, noises=noises, variances=variances)
