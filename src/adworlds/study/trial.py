"""One arm on one replicate: the fit, and what is read from it, each worked out when first needed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from adworlds.errors import FitError, InputError
from adworlds.graph.features import Features
from adworlds.models.bootstrap import Bootstrapped
from adworlds.models.fit import Fit, Task
from adworlds.models.rank import inestimable
from adworlds.readings.view import View
from adworlds.readings.views import view_of_fit, view_of_world
from adworlds.response.plans import Response
from adworlds.study.methods import Arm
from adworlds.world.noise import Noise, hashed
from adworlds.world.world import World

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Replicate:
    """One simulated data set."""

    world: World
    seed: int
    index: int
    table: pd.DataFrame

    @staticmethod
    def drawn(world: World, seed: int, index: int) -> "Replicate":
        return Replicate(world, seed, index, world.simulate(seed, replicate=index))

    def seed_for(self, purpose: str) -> int:
        return int.from_bytes(hashed(purpose, self.seed, self.index)[:4]) >> 1

    @cached_property
    def fresh_table(self) -> pd.DataFrame:
        """New rows from the same world over the same dates, which no model has seen."""
        return self.world.samples(Noise(self.seed, [self.index], "test"))[0]

    def task(self, features: Features) -> Task:
        return Task(self.table, self.world.graph, features, self.seed_for("model"))


class Trial:
    def __init__(self, replicate: Replicate, arm: Arm, features: Features) -> None:
        self.replicate, self.arm, self.task = replicate, arm, replicate.task(features)
        self._responses: dict[tuple[str, str | None], Response] = {}

    @cached_property
    def _fit_or_error(self) -> Fit | Exception:
        try:
            if self.arm.fitter is None:
                raise FitError("the truth is not a fitted model")
            return self.arm.fitter(self.task)
        except Exception as error:
            return error

    @property
    def fit(self) -> Fit:
        if isinstance(self._fit_or_error, Exception):
            raise self._fit_or_error
        return self._fit_or_error

    @cached_property
    def view(self) -> View:
        replicate = self.replicate
        if self.arm.fitter is None:
            return view_of_world(replicate.world, replicate.seed, replicate.index)
        resamples = self.arm.bootstrap
        response = Bootstrapped(self.fit, self.task, resamples) if resamples else self.fit
        return view_of_fit(self.fit, self.task, response)

    @cached_property
    def inestimable(self) -> dict[str, str]:
        return inestimable(self.task.inputs) if self.arm.fitter else {}

    def response(self, reading: str, kind: str | None) -> Response:
        """The response that a reading takes from the fit."""
        if (reading, kind) not in self._responses:
            read: Callable[..., Response] | None = self.arm.known[reading].response
            assert read
            self._responses[reading, kind] = read(self.view, kind)
        return self._responses[reading, kind]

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
