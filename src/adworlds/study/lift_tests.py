"""The lift tests that a study runs on a data set before a method sees it: which ones, when, and at what price."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adworlds import workflow
from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.data.experiments import Experiment
from adworlds.errors import FitError
from adworlds.workflow.designs import year_of
from adworlds.workflow.planning import Proposal
from adworlds.workflow.spending import Today
from adworlds.world.experiments import Treatment, measure
from adworlds.world.simulation import WorldResponse

# The usual test is a pause of this share of a year, which is four weeks, and as long a cool-down.
USUAL = 1 / 13


@dataclass(frozen=True)
class LiftTests:
    """Some experiments, and their `ledger`: money in percent of a year's spend, and the share of that year `left`."""

    experiments: tuple[Experiment, ...]
    ledger: dict[str, float]


@dataclass(frozen=True, eq=False)
class Tester:
    """Plans from the causal `data` alone, and runs what it planned on the `truth`."""

    data: Dataset
    truth: WorldResponse
    noise: float
    seed: int

    def run(self, design: str) -> LiftTests:
        """Tests of several channels are taken to run side by side, each against the table's spend."""
        chosen, year = DESIGNS[design](self), year_of(self.data)
        found = [measure(self.truth, self.data, treatment, self.noise) for treatment, _ in chosen]
        said, margin = [proposal for _, proposal in chosen if proposal], self.data.settings.margin or 1.0
        left = max(year - max(treatment.periods + treatment.cool_down for treatment, _ in chosen), 0)
        # The advice waits for the longest test, so each one's value is counted over the periods after that.
        values = [each.value * left / max(year - each.periods - each.cool_down, left, 1e-9) for each in said]
        money = {
            "predicted_value": sum(values) if said else np.nan,
            "predicted_cost": sum(each.cost for each in said) if said else np.nan,
            "true_cost": sum(each.experiment.spend_change.sum() - margin * each.whole_lift for each in found),
        }
        ledger = {name: 100 * amount / (year * self._spend.sum()) for name, amount in money.items()}
        return LiftTests(tuple(each.experiment for each in found), ledger | {"left": left / year})

    def planned(self) -> list[Order]:
        return [self._placed(self._proposals[0])]

    def each_channel(self) -> list[Order]:
        best = {each.channel: each for each in reversed(self._proposals)}
        return [self._placed(best[channel]) for channel in self.data.channels if channel in best]

    def random(self) -> list[Order]:
        place = np.random.default_rng(self.seed).integers(len(self._proposals))
        # In an order of their own, so that the choice owes nothing to the planner's ranking.
        ordered = sorted(
            self._proposals, key=lambda each: (each.channel, each.change, each.periods, each.groups)
        )
        return [self._placed(ordered[place])]

    def largest(self) -> list[Order]:
        periods = max(round(USUAL * year_of(self.data)), 1)
        return [(self._latest(self.data.channels[self._spend.argmax()], -1, periods, periods), None)]

    @cached_property
    def _spend(self) -> Array:
        return Today.of(self.data).spend

    @cached_property
    def _proposals(self) -> list[Proposal]:
        if not (proposals := workflow.next_tests(self.data, workflow.recommended(self.data), self.noise)):
            raise FitError("the planner has no test to propose")
        return proposals

    def _placed(self, each: Proposal) -> Order:
        return self._latest(each.channel, each.change, each.periods, each.cool_down, each.groups), each

    def _latest(
        self, channel: str, change: float, periods: int, cool_down: int, groups: tuple[int, ...] = ()
    ) -> Treatment:
        """As late as the table allows; for a cut, the latest of the stretches with most periods of spend."""
        data = self.data
        first = len(data.times) - periods - cool_down
        if change < 0 and first > 0:
            treated = np.isin(data.groups, groups) | (not groups)
            spends = np.bincount(data.periods, data.values(channel) * treated) > 0
            counts = np.convolve(spends, np.ones(periods), "valid")[: first + 1]
            first = int(np.flatnonzero(counts == counts.max())[-1])
        return Treatment(channel, change, first, periods, cool_down, groups)


# A test to run, with what the planner said of it, if anything.
Order = tuple[Treatment, Proposal | None]
DESIGNS: dict[str, Callable[[Tester], list[Order]]] = {
    "planned": Tester.planned,
    "each_channel": Tester.each_channel,
    "random": Tester.random,
    "largest": Tester.largest,
}
