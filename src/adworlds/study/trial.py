"""One arm on one replicate: the fit, and what is read from it, each worked out when first needed."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from adworlds.data.dataset import Dataset
from adworlds.errors import InputError, NoAnswer
from adworlds.graph.features import Features, feature_set
from adworlds.models.bootstrap import Bootstrapped
from adworlds.models.fit import Inputs
from adworlds.models.rank import inestimable
from adworlds.readings.view import TrueView, View, view_of
from adworlds.response.plans import Response
from adworlds.study.lift_tests import LiftTests, Tester
from adworlds.study.measures import NO_ANSWER
from adworlds.study.methods import NO_PANELS, Arm
from adworlds.study.rough.worlds import BASELINE
from adworlds.study.settings import NO_TESTS, TOLD
from adworlds.world.noise import Noise, hashed
from adworlds.world.simulation import WorldResponse
from adworlds.world.world import World

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Replicate:
    """One simulated data set."""

    world: World
    seed: int
    index: int
    table: pd.DataFrame
    _testers: dict[float, Tester] = field(default_factory=dict, init=False)

    @staticmethod
    def drawn(world: World, seed: int, index: int) -> Replicate:
        return Replicate(world, seed, index, world.simulate(seed, replicate=index))

    def seed_for(self, purpose: str) -> int:
        return int.from_bytes(hashed(purpose, self.seed, self.index)[:4]) >> 1

    @cached_property
    def fresh_table(self) -> pd.DataFrame:
        """New rows from the same world over the same dates, which no model has seen."""
        return self.world.samples(Noise(self.seed, [self.index], "test"))[0]

    def dataset(self, features: str) -> Dataset:
        """What a model is given, with the features of this name."""
        if features == TOLD:
            return Replicate.drawn(self.world.revealing(BASELINE), self.seed, self.index).dataset("causal")
        return replace(self._dataset, features=_features(self.world, features), seed=self.seed_for("model"))

    @cached_property
    def truth(self) -> WorldResponse:
        """The true response on these very rows."""
        return self.world.response(self.seed, [self.index])

    def tested(self, design: str, noise: float) -> LiftTests:
        """The tests of this design. Every method gets the same ones, with the same results."""
        if noise not in self._testers:
            seed = self.seed_for("random test")
            self._testers[noise] = Tester(self.dataset("causal"), self.truth, noise, seed)
        return self._testers[noise].run(design)

    @cached_property
    def _dataset(self) -> Dataset:
        return Dataset.of(self.table, self.world.graph_file)


@lru_cache(maxsize=16)
def _features(world: World, name: str) -> Features:
    return feature_set(world.graph_file.graph, name)


class Trial:
    """`data` gains the arm's lift tests, whose price is in `ledger`. Tests that cannot be run fail the trial."""

    def __init__(self, replicate: Replicate, arm: Arm, data: Dataset) -> None:
        self.replicate, self.arm, self.data = replicate, arm, data
        self.ledger: dict[str, float] = {}
        self._fault: Exception | None = None
        if arm.tests and arm.noise and arm.tests != NO_TESTS:
            try:
                tested = replicate.tested(arm.tests, arm.noise)
                self.data, self.ledger = replace(data, experiments=tested.experiments), tested.ledger
            except Exception as error:
                self._fault = error
        self.tested = {each.channel for each in self.data.experiments}

    @cached_property
    def _fit_or_error(self) -> Response | Exception:
        assert self.arm.fitter
        if self.data.settings.group and self.arm.model in NO_PANELS:
            return NoAnswer("it does not fit a panel")
        try:
            return self.arm.fitter(self.data)
        except Exception as error:
            return error

    @property
    def fit(self) -> Response:
        if isinstance(self._fit_or_error, Exception):
            raise self._fit_or_error
        return self._fit_or_error

    @cached_property
    def view(self) -> View:
        replicate, model, resamples = self.replicate, self.arm.fitter, self.arm.bootstrap
        if self._fault:
            raise self._fault
        if model is None:
            return TrueView(replicate.world, self.data, replicate.seed, replicate.index)
        refits = Bootstrapped(self.fit, model, self.data, resamples) if resamples else None
        return view_of(self.fit, self.data, refits)

    @cached_property
    def inestimable(self) -> dict[str, str]:
        found = inestimable(Inputs.of(self.data)) if self.arm.fitter else {}
        return {channel: reason for channel, reason in found.items() if channel not in self.tested}

    def filling(self, rows: list[Row]) -> AbstractContextManager[None]:
        return filling(rows, self.inestimable)


@contextmanager
def filling(rows: list[Row], inestimable: Mapping[str, str] | None = None) -> Iterator[None]:
    """Run a block that fills in the rows' estimates. A method's failure is recorded, never dropped."""
    failure = "the estimate is not finite"
    try:
        yield
    except Exception as error:
        _raise_if_circumstantial(error)
        cause = str(error).strip().partition("\n")[0][:200]
        failure = cause if isinstance(error, InputError) else f"{type(error).__name__}: {cause}"
        if isinstance(error, NoAnswer):
            failure, inestimable = f"{NO_ANSWER}: {cause}", None
    for row in rows:
        reason = (inestimable or {}).get(row.get("channel", "")) or row.get("failure")
        if reason or not np.isfinite(row.get("estimate", np.nan)):
            row.update(estimate=np.nan, se=np.nan, low=np.nan, high=np.nan, failure=reason or failure)


def _raise_if_circumstantial(error: Exception) -> None:
    """A fault of the machine, or Ctrl-C, is not the method's failure, and must not be kept as one."""
    if isinstance(error, MemoryError | OSError):
        raise error
    # numba and XGBoost report these two as errors of their own.
    if isinstance(error.__cause__, KeyboardInterrupt):
        raise error.__cause__
    if "bad_alloc" in str(error):
        raise MemoryError from error


def fill(rows: list[Row], **columns: Any) -> None:
    """Give each row its entry of each column."""
    for name, values in columns.items():
        for row, value in zip(rows, values, strict=True):
            row[name] = value
