"""A lift test in a world: its true lift, and that lift as it would be measured."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.data.experiments import Experiment
from adworlds.errors import InputError, unknown
from adworlds.world.noise import hashed
from adworlds.world.simulation import WorldResponse

# The SD of the measured gap in one period, as a share of the mean outcome a period.
GAP_NOISE = 0.02


@dataclass(frozen=True)
class Treatment:
    """One channel is moved for `periods` from the period `first`, and measured for `cool_down` more.

    A `change` below 0 cuts that share of each row's spend. One above 0 adds that share of today's spend a period.
    `groups` are codes; with none, all are treated.
    """

    channel: str
    change: float
    first: int
    periods: int
    cool_down: int = 0
    groups: tuple[int, ...] = ()


@dataclass(frozen=True)
class Measured:
    """The `experiment` that an analyst gets, the `true_lift` of each reading, and the `whole_lift` of all time."""

    experiment: Experiment
    true_lift: Array
    whole_lift: float

    def table(self, data: Dataset) -> pd.DataFrame:
        """As an experiments table, with a row a reading."""
        test = self.experiment
        times = {name: data.times[getattr(test, name)] for name in ("start", "end", "measured_until")}
        amounts = {"spend_change": test.spend_change, "lift": test.lift, "se": test.se}
        table = pd.DataFrame({"test": test.name, "channel": test.channel, **times, **amounts})
        if test.groups:
            table["groups"] = "; ".join(data.levels[str(data.settings.group)][code] for code in test.groups)
        return table.assign(true_lift=self.true_lift)


def measure(
    truth: WorldResponse, data: Dataset, treatment: Treatment, noise: float, by_period: bool = False
) -> Measured:
    """Run a test against the table's own spend. The gap of each period has its own normal error."""
    _check(data, treatment, noise)
    test = _as_planned(data, treatment)
    lifts = truth.lifts(test.channel, test.spends(data)[1])
    measured = test.start
    true = lifts[list(test.groups) or slice(None)].sum(axis=0)[measured]
    sd = noise * np.abs(data.y).sum() / len(data.times)
    draws = truth.evaluator.noise
    key = hashed("lift test", draws.seed, *draws.replicates, test.channel, *test.groups)
    errors = np.random.default_rng(list(key)).standard_normal(len(data.times))[measured]
    test = replace(test, lift=true + sd * errors, se=np.full(len(true), sd))
    if by_period:
        return Measured(test, true, lifts.sum())
    return Measured(_in_total(test, treatment.periods), true.sum(keepdims=True), lifts.sum())


def _check(data: Dataset, treatment: Treatment, noise: float) -> None:
    if treatment.channel not in data.channels:
        raise unknown("channel", treatment.channel, data.channels)
    if not (-1 <= treatment.change < np.inf and treatment.change):
        raise InputError(f"change: should be a share of spend from -1 up, and not 0; not {treatment.change}")
    if not 0 < noise < np.inf:
        raise InputError(f"noise: should be greater than 0, not {noise}")
    if treatment.cool_down < 0:
        raise InputError(f"cool_down: should be 0 or more, not {treatment.cool_down}")
    if treatment.first < 0 or treatment.first + treatment.periods + treatment.cool_down > len(data.times):
        raise InputError(
            f"a test of {treatment.periods} {data.period}s with a cool-down of {treatment.cool_down} does not "
            f"fit within the table, which ends at {str(data.times[-1])[:10]}"
        )


def _as_planned(data: Dataset, treatment: Treatment) -> Experiment:
    """With a reading a period, and nothing measured yet."""
    channel, groups, recent = treatment.channel, treatment.groups, data.settings.today
    periods = treatment.first + np.arange(treatment.periods + treatment.cool_down)
    name, blank = f"{channel} {str(data.times[treatment.first])[:10]}", np.zeros(len(periods))
    test = Experiment(name, channel, periods, periods, periods, blank, blank, blank, groups)
    spend = np.bincount(data.periods, np.maximum(data.values(channel), 0) * test.treats(data))
    today = spend[-recent:] if isinstance(recent, int) else spend
    moved = treatment.change * (spend[periods] if treatment.change < 0 else today.mean())
    moved = np.where(periods < treatment.first + treatment.periods, moved, 0.0)
    if not moved.any():
        raise InputError(f"{channel} spends nothing {'then' if treatment.change < 0 else 'today'} to change")
    return replace(test, spend_change=moved.astype(float))


def _in_total(test: Experiment, periods: int) -> Experiment:
    return replace(
        test,
        start=test.start[:1],
        end=test.end[[periods - 1]],
        measured_until=test.end[-1:],
        spend_change=test.spend_change.sum(keepdims=True),
        lift=test.lift.sum(keepdims=True),
        se=np.sqrt(np.sum(test.se**2, keepdims=True)),
    )
