"""A world: equations whose truth is known."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from adworlds.errors import within
from adworlds.files.bundled import locate
from adworlds.files.documents import read_document
from adworlds.graph.file import GraphFile, load_graph
from adworlds.world.clock import Clock
from adworlds.world.evaluation import Evaluator
from adworlds.world.expressions import calls
from adworlds.world.file import WorldSettings, mechanism_of, read_world
from adworlds.world.noise import Mirrored, Noise
from adworlds.world.simulation import WorldResponse
from adworlds.world.warmup import warmup_for


class World:
    """`settings` holds the file's keys, and `graph` the causal graph read from its equations."""

    def __init__(self, path: Path, settings: WorldSettings) -> None:
        self.path, self.name, self.settings = path, path.stem, settings
        with within(path):
            self.mechanism = mechanism_of(settings)
        self.graph = self.mechanism.graph
        self.channels, self.outcome = self.graph.channels, self.graph.outcome

    def __repr__(self) -> str:
        return f"World({self.name!r}: {self.settings.description})"

    @cached_property
    def clock(self) -> Clock:
        with within(self.path):
            return replace(self.settings.clock, warmup=warmup_for(self.mechanism, self.settings.clock))

    @cached_property
    def averaging_clock(self) -> Clock:
        """The clock for expectations. Without a calendar all periods are alike, so any number will do:
        enough to repay the warm-up, and few enough to have many replicates."""
        if any(calls(equation, "calendar") for equation in self.mechanism.equations.values()):
            return self.clock
        return replace(self.clock, periods=min(max(200, 4 * self.clock.warmup), 1000))

    def changed(self, **changes: Any) -> "World":
        """This world with another `periods`, `step`, or value of a parameter."""
        with within(self.path):
            settings = self.settings.changed(changes)
        return World(self.path, settings)

    def simulate(self, seed: int = 0, periods: int | None = None, replicate: int = 0) -> pd.DataFrame:
        """One data set: `date`, if the world has a start, and the observed nodes."""
        world = self if periods is None else self.changed(periods=periods)
        return world.samples(Noise(seed, [replicate]))[0]

    def samples(self, noise: Noise) -> list[pd.DataFrame]:
        """One data set for each of the noise's replicates, simulated together."""
        clock = self.clock
        with within(self.path):
            values = self.mechanism.run(Evaluator(clock, noise, keep_draws=False), self.mechanism.equations)
        tables = []
        for index in range(len(noise.replicates)):
            columns = {"date": clock.dates(0, clock.periods)} if clock.start else {}
            for node in self.graph.observed:
                # A node with no noise has one row for all replicates, and `b: a` shares a's array.
                shared = len(noise.replicates) > 1 or isinstance(self.mechanism.equations[node], str)
                columns[node] = np.array(values[node][index % len(values[node]), clock.warmup :], copy=shared)
            tables.append(pd.DataFrame(columns, copy=False))
        return tables

    def response(
        self, seed: int = 0, replicates: Sequence[int] = (0,), purpose: str = "sample"
    ) -> WorldResponse:
        """The true response on the rows that `simulate` gives for this seed and these replicates."""
        clock = self.clock
        with within(self.path):
            return WorldResponse(self.mechanism, clock, Noise(seed, replicates, purpose))

    def mirrored_response(self, seed: int, first: int, pairs: int, purpose: str) -> WorldResponse:
        """The true response on fresh pairs of replicates with opposite noise, numbered from `first`."""
        clock, noise = self.averaging_clock, Mirrored(seed, range(2 * first, 2 * (first + pairs)), purpose)
        with within(self.path):
            return WorldResponse(self.mechanism, clock, noise)


def load_world(world: str | Path | World) -> World:
    """A bundled world by name, or the world in a file."""
    return world if isinstance(world, World) else World(*read_world(world))


def load_world_or_graph(name: World | GraphFile | str | Path) -> World | GraphFile:
    if isinstance(name, World | GraphFile):
        return name
    path = locate("world", name)
    with within(path):
        document = read_document(path)
    return load_graph(path) if "parents" in document and "nodes" not in document else load_world(path)
