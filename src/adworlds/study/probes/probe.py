"""What every probe offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from adworlds.study.trial import Row, Trial
from adworlds.world.world import World

METHOD = ["features", "model", "reading", "kind"]
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class ProbeOptions:
    """What a study asks of its probes. A sweep over `step` changes no data, so each fit serves every step.

    A `pooled` world is one of many that are averaged, and so is the error in its best budget. With `own_rows`, the
    truth is that of the spend in each data set, and not its expectation over data sets.
    """

    estimands: Sequence[str]
    steps: Sequence[float]
    pooled: bool
    own_rows: bool = False


class Probe(ABC):
    """Scores each fit in one world. `notes` are things that a reader should know about the truth."""

    notes: tuple[str, ...] = ()

    def __init__(self, world: World, options: ProbeOptions) -> None:
        self.world = world

    @abstractmethod
    def record(self, trial: Trial) -> Iterator[Row]:
        """Tidy rows, each with an `estimate` or a `failure`."""

    @staticmethod
    @abstractmethod
    def tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
        """Summaries over the replicates. `scenario` lists the columns that name a world and its settings."""
