"""World files: reading one, checking it, and deriving its graph."""

import datetime
import keyword
import unicodedata
from pathlib import Path
from typing import Annotated, Any

import networkx as nx
import numpy as np
from pydantic import BeforeValidator, Field, PositiveFloat

from adworlds.errors import InputError, unknown, within
from adworlds.files.bundled import locate
from adworlds.files.documents import at_most, read_document, validated
from adworlds.files.settings import Names, Settings, Today
from adworlds.graph.causal import CausalGraph, Timing
from adworlds.graph.file import MAX_NODES
from adworlds.world.clock import Clock, Frequency
from adworlds.world.expressions import Expression, calls, causes
from adworlds.world.parser import Parameters, parse
from adworlds.world.simulation import Mechanism
from adworlds.world.warmup import longest_memory

MAX_PERIODS = 5_000_000
MAX_VALUES = 100_000_000
MAX_LOOP_PERIODS = 100_000
MAX_GROUPS = 1000
CHANGEABLE = ("periods", "step")


def _iso_date(value: Any) -> Any:
    try:
        return datetime.date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError(
            f"should be a date as year-month-day, such as 2024-01-31, not {value[:40]!r}"
        ) from None


def _named(groups: Any) -> Any:
    """Let a list of names stand for groups that have no values of their own."""
    if not isinstance(groups, list):
        return groups
    if len(set(map(str, groups))) < len(groups) or not all(isinstance(name, str) for name in groups):
        raise ValueError("should be distinct names, or indented lines of `name: {size: 2}`")
    return {name: {} for name in groups}


class WorldSettings(Settings):
    periods: Annotated[int, Field(ge=1), at_most(MAX_PERIODS)]
    nodes: dict[str, str]
    start: Annotated[datetime.date | None, BeforeValidator(_iso_date)] = None
    frequency: Annotated[Frequency, BeforeValidator(lambda value: str(value).lower())] = "weekly"
    margin: PositiveFloat = 1.0
    today: Today = "all"
    parameters: dict[str, float] = Field(default_factory=dict)
    group: str | None = None
    groups: Annotated[dict[str, dict[str, float]], BeforeValidator(_named), Field(max_length=MAX_GROUPS)] = (
        Field(default_factory=dict)
    )
    shared: Names = Field(default_factory=list)
    analyst_graph: dict[str, Names] | None = None

    @property
    def clock(self) -> Clock:
        return Clock(
            self.periods, 0, self.start, self.frequency, 0, tuple(self.groups), frozenset(self.shared)
        )

    @property
    def by_group(self) -> dict[str, list[float]]:
        """Each parameter that the groups set, with its value in each."""
        names = next(iter(self.groups.values()), {})
        return {name: [values[name] for values in self.groups.values()] for name in names}

    def changed(self, changes: dict[str, Any]) -> WorldSettings:
        """These settings with another `periods`, `step`, or value of a parameter."""
        document = self.model_dump()
        for name, value in changes.items():
            if name not in (*CHANGEABLE, *self.parameters):
                raise unknown("setting", name, [*CHANGEABLE, *self.parameters])
            (document if name in CHANGEABLE else document["parameters"])[name] = value
        return validated(WorldSettings, document)


def read_world(name: str | Path, beside: Path = Path()) -> tuple[Path, WorldSettings]:
    """The file of a bundled world's name or of a path, and its settings."""
    path = locate("world", name, beside)
    with within(path):
        return path, validated(WorldSettings, read_document(path))


def mechanism_of(settings: WorldSettings) -> Mechanism:
    """The parsed equations, and the graph that their names imply."""
    _check_groups(settings)
    _check_names(settings)
    equations = {}
    parameters: Parameters = {**settings.parameters, **settings.by_group}
    for node, text in settings.nodes.items():
        with within(f"node {node!r}"):
            equations[node] = parse(text, settings.nodes, parameters)
            for call in () if settings.start else calls(equations[node], "calendar"):
                if call.function.dated:
                    raise InputError(f"{call.name}() needs dates; give the world a `start`")
    graph = _graph_of(settings, equations)
    _check_size(settings, graph)
    mechanism = Mechanism(equations, graph)
    longest_memory(mechanism)
    return mechanism


def _graph_of(settings: WorldSettings, equations: dict[str, Expression]) -> CausalGraph:
    arrows = nx.DiGraph()
    arrows.add_nodes_from(equations)
    time = "time" if "time" not in (*equations, settings.group) else "(time)"
    for node, equation in equations.items():
        parents = {time: Timing()} if calls(equation, "calendar") else causes(equation)
        if settings.group and calls(equation, "group"):
            parents[settings.group] = Timing()
        arrows.add_edges_from((parent, node, {"timing": timing}) for parent, timing in parents.items())
    hidden = frozenset(settings.hidden) | (set(arrows) - {*equations, settings.group})
    try:
        return CausalGraph(arrows, tuple(settings.channels), settings.outcome, hidden)
    except InputError as error:
        raise InputError(f"{error}; only lag() may close a loop") from None


def _check_groups(settings: WorldSettings) -> None:
    if not settings.group:
        if settings.groups or settings.shared:
            raise InputError(
                "`groups` and `shared` need `group`, the name of a panel's column, such as region"
            )
        return
    if len(settings.groups) < 2:
        raise InputError("groups: a panel needs at least two, such as [north, south]")
    if settings.group in (*settings.nodes, "date"):
        raise InputError(f"group: {settings.group!r} is already the name of a column or node")
    (first, names), *others = settings.groups.items()
    for group, values in others:
        for name in sorted(names.keys() ^ values.keys()):
            has, lacks = (first, group) if name in names else (group, first)
            raise InputError(f"groups: {has!r} sets {name!r} and {lacks!r} does not; all must set the same")
    for name in names:
        if name in settings.parameters:
            raise InputError(f"groups: {name!r} is also under `parameters`; keep one")
    for name in settings.shared:
        if name not in settings.nodes:
            raise InputError(f"shared: {unknown('node', name, settings.nodes)}")


def _check_names(settings: WorldSettings) -> None:
    if len(settings.nodes) > MAX_NODES:
        raise InputError(f"has {len(settings.nodes):,} nodes; the limit is {MAX_NODES}")
    parameters = [*settings.parameters, *settings.by_group]
    for what, names in (("node", settings.nodes), ("parameter", parameters)):
        for name in names:
            if not name.isidentifier() or unicodedata.normalize("NFKC", name) != name:
                raise InputError(
                    f"{what} {name[:80]!r}: a name has only letters, digits and _, and starts with a letter; "
                    "put display names under `labels`"
                )
            if keyword.iskeyword(name) or name == "date":
                raise InputError(f"{what} {name!r}: that name is reserved; choose another")
    for name in parameters:
        if name in settings.nodes or name in CHANGEABLE:
            raise InputError(f"parameter {name!r}: a node or a key already has that name")
    settings.check_names(settings.nodes)


def _check_size(settings: WorldSettings, graph: CausalGraph) -> None:
    periods = settings.periods
    limit = min(MAX_LOOP_PERIODS if graph.looped else MAX_PERIODS, MAX_VALUES // len(settings.nodes))
    limit //= settings.clock.series
    if periods > limit:
        raise InputError(f"periods: {periods:,} is past the limit of {limit:,} for this world")
    if settings.start and settings.clock.dates(periods - 1, periods)[0] > np.datetime64(datetime.date.max):
        raise InputError(f"periods: {periods:,} of them run past the year 9999; use fewer, or remove `start`")
