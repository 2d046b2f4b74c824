"""A world: equations whose truth is known."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from adworlds.data.dataset import Dataset
from adworlds.errors import within
from adworlds.files.bundled import locate
from adworlds.files.documents import read_document
from adworlds.graph.file import GraphFile, load_graph
from adworlds.response.plans import WHOLE_TABLE, Window
from adworlds.world.analyst import graph_file_of, revealed
from adworlds.world.clock import Clock
from adworlds.world.evaluation import Evaluator
from adworlds.world.experiments import GAP_NOISE, Treatment, measure
from adworlds.world.expressions import depends_on_time
from adworlds.world.file import WorldSettings, mechanism_of, read_world
from adworlds.world.noise import Mirrored, Noise
from adworlds.world.simulation import Values, WorldResponse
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
    graph_file : GraphFile
        What an analyst could know of it: the units, and its `analyst_graph` or else the true one.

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
            self.graph_file = graph_file_of(self.name, settings, self.graph)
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
        """The clock for expectations. If all periods are alike, their number matters only through the
        carry-over at the table's two ends, so a long table is cut short, to have many replicates."""
        clock = self.planning_clock
        if not self.graph.looped:
            # A mean needs the start forgotten only as well as the tail is followed.
            clock = replace(clock, warmup=longest_memory(self.mechanism, fading_of))
        if self.today is not WHOLE_TABLE or any(map(depends_on_time, self.mechanism.equations.values())):
            return clock
        if clock.tail:
            return replace(clock, periods=min(clock.periods, max(1000, 20 * clock.tail)))
        return replace(clock, periods=min(max(200, 4 * clock.warmup), 1000))

    @cached_property
    def today(self) -> Window:
        """The rows of a data set whose spend is today's: those of the last `today` periods, in every group."""
        periods, recent = self.settings.periods, self.graph_file.settings.today
        if not isinstance(recent, int):
            return WHOLE_TABLE
        return Window(np.tile(np.arange(periods) >= periods - recent, self.settings.clock.series))

    def revealing(self, node: str) -> World:
        """Give this world with a hidden node shown to the analyst, as a control. Its draws stay the same.

        Parameters
        ----------
        node : str

        Returns
        -------
        World

        Examples
        --------
        >>> "demand" in adworlds.load_world("hidden_demand").revealing("demand").simulate()
        True
        """
        with within(self.path):
            settings = revealed(self.settings, node)
        return World(self.path, settings)

    def changed(self, **changes: Any) -> World:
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
            By default, the world's own number.
        replicate : int
            Which of the seed's independent data sets.

        Returns
        -------
        DataFrame
            `date`, if the world has a start, and the observed nodes. A panel also has its `group` column, and
            goes by group and then date.

        Examples
        --------
        >>> list(adworlds.load_world("edtech").simulate(seed=0, periods=10))
        ['date', 'summer', 'spend', 'traffic', 'sales']
        """
        world = self if periods is None else self.changed(periods=periods)
        return world.samples(Noise(seed, [replicate]))[0]

    def experiment(
        self,
        channel: str,
        change: float,
        start: Any,
        end: Any,
        cool_down: int = 0,
        groups: Collection[str] | None = None,
        by_period: bool = False,
        noise: float = GAP_NOISE,
        seed: int = 0,
        replicate: int = 0,
    ) -> pd.DataFrame:
        """Run a lift test on the data set that `simulate` gives for this seed, whose spend is the control.

        Parameters
        ----------
        channel : str
        change : float
            Below 0, the share of each period's spend that is cut: -1 is a pause. Above 0, the share of today's
            spend that is added to each period.
        start, end : date or int
            The first and last period in which spend is moved: dates of the table, or numbers from 1 if it has none.
        cool_down : int
            How many more periods are measured. Any lift after those is missed.
        groups : list of str, optional
            The treated groups of a panel. By default, all.
        by_period : bool
            Give a reading for each period, in place of their total.
        noise : float
            The SD of one period's measured lift, as a share of the mean outcome a period, over all groups.
            Periods are independent, so a total over n of them has √n times that.
        seed, replicate : int
            As in `simulate`. They also set the noise.

        Returns
        -------
        DataFrame
            An experiments table, as `analyze` takes, with the `true_lift` beside the measured `lift`.

        Examples
        --------
        >>> world = adworlds.load_world("hidden_demand")
        >>> test = world.experiment("spend", -1, "2024-10-07", "2024-10-28")
        >>> (test["true_lift"] / test["spend_change"]).round(2).tolist()
        [0.8]
        """
        data = Dataset.of(self.simulate(seed, replicate=replicate), self.graph_file)
        rows = data.rows_in(start, end, groups)
        periods = np.unique(data.periods if rows is None else data.periods[rows])
        codes = () if groups is None else tuple(np.unique(data.groups[rows]).tolist())
        treatment = Treatment(channel, change, int(periods[0]), len(periods), cool_down, codes)
        return measure(self.response(seed, [replicate]), data, treatment, noise, by_period).table(data)

    def samples(self, noise: Noise) -> list[pd.DataFrame]:
        """One data set for each of the noise's replicates, simulated together."""
        clock = self.clock
        with within(self.path):
            values = self.mechanism.run(Evaluator(clock, noise, keep_draws=False), self.mechanism.equations)
        table_of = self._panel if clock.groups else self._table
        count = len(noise.replicates)
        return [pd.DataFrame(table_of(values, index, count), copy=False) for index in range(count)]

    def _table(self, values: Values, index: int, count: int) -> dict[str, Any]:
        clock = self.clock
        columns = {"date": clock.dates(0, clock.periods)} if clock.start else {}
        for node in self.graph.observed:
            # A node with no noise has one row for all replicates, and `b: a` shares a's array.
            shared = count > 1 or isinstance(self.mechanism.equations[node], str)
            columns[node] = np.array(values[node][index % len(values[node]), clock.warmup :], copy=shared)
        return columns

    def _panel(self, values: Values, index: int, count: int) -> dict[str, Any]:
        clock, size = self.clock, self.clock.series
        columns = {"date": np.tile(clock.dates(0, clock.periods), size)} if clock.start else {}
        columns[str(self.settings.group)] = np.repeat(clock.groups, clock.periods)
        for node in filter(values.__contains__, self.graph.observed):
            series = np.broadcast_to(values[node], (count * size, clock.length))
            columns[node] = series[index * size : (index + 1) * size, clock.rows].flatten()
        return columns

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
