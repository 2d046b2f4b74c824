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
from adworlds.files.settings import Settings, Today
from adworlds.graph.causal import CausalGraph, Timing
from adworlds.graph.file import MAX_NODES
from adworlds.world.clock import Clock, Frequency
from adworlds.world.expressions import Expression, calls, causes
from adworlds.world.parser import parse
from adworlds.world.simulation import Mechanism
from adworlds.world.warmup import longest_memory

MAX_PERIODS = 5_000_000
MAX_VALUES = 100_000_000
MAX_LOOP_PERIODS = 100_000
CHANGEABLE = ("periods", "step")


def _iso_date(value: Any) -> Any:
    try:
        return datetime.date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError(
            f"should be a date as year-month-day, such as 2024-01-31, not {value[:40]!r}"
        ) from None


class WorldSettings(Settings):
    periods: Annotated[int, Field(ge=1), at_most(MAX_PERIODS)]
    nodes: dict[str, str]
    start: Annotated[datetime.date | None, BeforeValidator(_iso_date)] = None
    frequency: Annotated[Frequency, BeforeValidator(lambda value: str(value).lower())] = "weekly"
    margin: PositiveFloat = 1.0
    today: Today = "all"
    parameters: dict[str, float] = Field(default_factory=dict)

    @property
    def clock(self) -> Clock:
        return Clock(self.periods, 0, self.start, self.frequency)

    def changed(self, changes: dict[str, Any]) -> "WorldSettings":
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
    _check_names(settings)
    equations = {}
    for node, text in settings.nodes.items():
        with within(f"node {node!r}"):
            equations[node] = parse(text, settings.nodes, settings.parameters)
            if not settings.start and any(c.name == "in_months" for c in calls(equations[node], "calendar")):
                raise InputError("in_months() needs dates; give the world a `start`")
    graph = _graph_of(settings, equations)
    _check_size(settings, graph)
    mechanism = Mechanism(equations, graph)
    longest_memory(mechanism)
    return mechanism


def _graph_of(settings: WorldSettings, equations: dict[str, Expression]) -> CausalGraph:
    arrows = nx.DiGraph()
    arrows.add_nodes_from(equations)
    time = "time" if "time" not in equations else "(time)"
    for node, equation in equations.items():
        parents = {time: Timing()} if calls(equation, "calendar") else causes(equation)
        arrows.add_edges_from((parent, node, {"timing": timing}) for parent, timing in parents.items())
    hidden = frozenset(settings.hidden) | (set(arrows) - set(equations))
    try:
        return CausalGraph(arrows, tuple(settings.channels), settings.outcome, hidden)
    except InputError as error:
        raise InputError(f"{error}; only lag() may close a loop") from None


def _check_names(settings: WorldSettings) -> None:
    if len(settings.nodes) > MAX_NODES:
        raise InputError(f"has {len(settings.nodes):,} nodes; the limit is {MAX_NODES}")
    for what, names in (("node", settings.nodes), ("parameter", settings.parameters)):
        for name in names:
            if not name.isidentifier() or unicodedata.normalize("NFKC", name) != name:
                raise InputError(
                    f"{what} {name[:80]!r}: a name has only letters, digits and _, and starts with a letter; "
                    "put display names under `labels`"
                )
            if keyword.iskeyword(name) or name == "date":
                raise InputError(f"{what} {name!r}: that name is reserved; choose another")
    for name in settings.parameters:
        if name in settings.nodes or name in CHANGEABLE:
            raise InputError(f"parameter {name!r}: a node or a key already has that name")
    settings.check_names(settings.nodes)


def _check_size(settings: WorldSettings, graph: CausalGraph) -> None:
    periods = settings.periods
    limit = min(MAX_LOOP_PERIODS if graph.looped else MAX_PERIODS, MAX_VALUES // len(settings.nodes))
    if periods > limit:
        raise InputError(f"periods: {periods:,} is past the limit of {limit:,} for this world")
    if settings.start and settings.clock.dates(periods - 1, periods)[0] > np.datetime64(datetime.date.max):
        raise InputError(f"periods: {periods:,} of them run past the year 9999; use fewer, or remove `start`")
