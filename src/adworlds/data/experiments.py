"""A lift test: a pair of plans for one channel, and the difference in outcome that was measured between them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from adworlds.arrays import Array, Flags, Indices

if TYPE_CHECKING:
    from adworlds.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Experiment:
    """One test of one channel, in the `groups` with these codes; with none, in all. Periods count from 0.

    Each array has an entry a reading. Spend moves by `spend_change`, treated less control, from `start` to `end`.
    `lift` is the change in outcome from `start` to `measured_until`, and answers to every reading's move.
    The table holds the control's spend, unless the test is `in_table`.
    """

    name: str
    channel: str
    start: Indices
    end: Indices
    measured_until: Indices
    spend_change: Array
    lift: Array
    se: Array
    groups: tuple[int, ...] = ()
    in_table: bool = False

    @property
    def precision(self) -> float:
        """Roughly, 1 / variance of the return that it shows."""
        return float(np.sum((self.spend_change / self.se) ** 2))

    @property
    def moved(self) -> list[int]:
        """The periods in which spend was moved."""
        moves = self.spend_change != 0
        return [
            period
            for ends in zip(self.start[moves], self.end[moves] + 1, strict=True)
            for period in range(*ends)
        ]

    def treats(self, data: Dataset) -> Flags:
        """Whether each row is of a treated group."""
        return np.isin(data.groups, self.groups) | (not self.groups)

    def rows(self, data: Dataset, last: Indices) -> Flags:
        """Readings × rows: those of the treated groups, from each `start` to its `last`."""
        return self.treats(data) & (self.start[:, None] <= data.periods) & (data.periods <= last[:, None])

    def spends(self, data: Dataset) -> tuple[Array, Array]:
        """The channel's spend in each row, under the control and under the treatment.

        Money is taken from the table's rows in proportion to what they spend. It is added evenly over the periods,
        and shared among groups as their spend is over the whole table.
        """
        seen = data.values(self.channel)
        usual = (np.bincount(data.groups, np.abs(seen)) / np.bincount(data.groups))[data.groups]
        other, changes = seen.copy(), -self.spend_change if self.in_table else self.spend_change
        for rows, change in zip(self.rows(data, self.end), changes, strict=True):
            weights = np.maximum(seen[rows], 0) if change < 0 else usual[rows]
            weights = weights if weights.any() else np.ones(len(weights))
            other[rows] += change * weights / weights.sum()
        other = np.maximum(other, np.minimum(seen, 0))
        return (other, seen) if self.in_table else (seen, other)
