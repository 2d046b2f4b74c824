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
from adworlds.files.settings import Settings
from adworlds.graph.file import GraphFile, GraphSettings, load_graph
from adworlds.world.clock import Clock
from adworlds.world.evaluation import Evaluator
from adworlds.world.expressions import calls
from adworlds.world.file import WorldSettings, mechanism_of, read_world
from adworlds.world.noise import Mirrored, Noise
from adworlds.world.simulation import WorldResponse
from adworlds.world.warmup import fading_of, longest_memory, tail_for, warmup_for


class World:
    """Equations whose truth is known. `load_world` gives one.

    Attributes
    ----------
    name : str
    channels : tuple of str
    outcome : str
    settings : WorldSettings
        The file's keys.
    graph : CausalGraph
        The causal graph that its equations imply.

    Examples
    --------
    >>> world = adworlds.load_world("funnel")
    >>> world.channels, world.outcome
    (('tv', 'search'), 'sales')
    """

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
    def planning_clock(self) -> Clock:
        """The clock for plans, which goes on until their carry-over has died out."""
        return replace(self.clock, tail=tail_for(self.mechanism, self.clock.warmup))

    @cached_property
    def averaging_clock(self) -> Clock:
        """The clock for expectations. Without a calendar, the number of periods matters only through the
        carry-over at the table's two ends, so a long table is cut short, to have many replicates."""
        clock = self.planning_clock
        if not self.graph.looped:
            # A mean needs the start forgotten only as well as the tail is followed.
            clock = replace(clock, warmup=longest_memory(self.mechanism, fading_of))
        if any(calls(equation, "calendar") for equation in self.mechanism.equations.values()):
            return clock
        if clock.tail:
            return replace(clock, periods=min(clock.periods, max(1000, 20 * clock.tail)))
        return replace(clock, periods=min(max(200, 4 * clock.warmup), 1000))

    @cached_property
    def graph_file(self) -> GraphFile:
        """What an analyst could know of this world: its graph and its units, but no equation."""
        known = {
            key: getattr(self.settings, key)
            for key in (*Settings.model_fields, "margin")
            if key != "description"
        }
        parents = {node: list(self.graph.arrows.predecessors(node)) for node in self.graph.arrows}
        date = "date" if self.settings.start else None
        return GraphFile(
            self.name, GraphSettings.model_construct(**known, parents=parents, date=date), self.graph
        )

    def changed(self, **changes: Any) -> "World":
        """Give this world with other settings.

        Parameters
        ----------
        **changes
            `periods`, `step`, or any of the file's `parameters`.

        Returns
        -------
        World

        Examples
        --------
        >>> adworlds.load_world("edtech").changed(periods=365, direct=0.5).settings.parameters
        {'direct': 0.5}
        """
        with within(self.path):
            settings = self.settings.changed(changes)
        return World(self.path, settings)

    def simulate(self, seed: int = 0, periods: int | None = None, replicate: int = 0) -> pd.DataFrame:
        """Draw one data set.

        Parameters
        ----------
        seed : int
        periods : int, optional
            Rows; by default, the world's own number.
        replicate : int
            Which of the seed's independent data sets.

        Returns
        -------
        DataFrame
            `date`, if the world has a start, and the observed nodes.

        Examples
        --------
        >>> list(adworlds.load_world("edtech").simulate(seed=0, periods=10))
        ['date', 'summer', 'spend', 'traffic', 'sales']
        """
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
        clock = self.planning_clock
        with within(self.path):
            return WorldResponse(self.mechanism, clock, Noise(seed, replicates, purpose))

    def mirrored_response(self, seed: int, first: int, pairs: int, purpose: str) -> WorldResponse:
        """The true response on fresh pairs of replicates with opposite noise, numbered from `first`."""
        clock, noise = self.averaging_clock, Mirrored(seed, range(2 * first, 2 * (first + pairs)), purpose)
        with within(self.path):
            return WorldResponse(self.mechanism.averaged, clock, noise)


def load_world(world: str | Path | World) -> World:
    """Read and check a world.

    Parameters
    ----------
    world : str, Path or World
        A bundled world's name, a world file, or a world.

    Returns
    -------
    World

    Examples
    --------
    >>> adworlds.load_world("carryover").channels
    ('tv', 'radio', 'banners')
    """
    return world if isinstance(world, World) else World(*read_world(world))


def load_world_or_graph(name: World | GraphFile | str | Path) -> World | GraphFile:
    if isinstance(name, World | GraphFile):
        return name
    path = locate("world", name)
    with within(path):
        document = read_document(path)
    return load_graph(path) if "parents" in document and "nodes" not in document else load_world(path)
