"""Graph files: a causal graph over the columns of a user's own table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import networkx as nx
from pydantic import Field, PositiveFloat

from adworlds.errors import InputError, unknown, within
from adworlds.files.documents import read_document, validated
from adworlds.files.settings import Names, Settings
from adworlds.graph.causal import CausalGraph

MAX_NODES = 200


class GraphSettings(Settings):
    parents: dict[str, Names]
    date: str | None = None
    group: str | None = None
    by: str | None = None
    spend: Names = Field(default_factory=list)
    every: Literal["day", "week", "month"] | None = None
    holidays: str | None = None
    margin: PositiveFloat | None = None
    derived: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class GraphFile:
    """A causal graph over the columns of a table, for `analyze`, `explain` and `show`.

    Attributes
    ----------
    name : str
    settings : GraphSettings
        The file's keys.
    graph : CausalGraph
        With `channels`, `outcome`, `hidden`, and the networkx graph `arrows`.

    Examples
    --------
    >>> adworlds.load_world("funnel").graph_file.graph.channels
    ('tv', 'search')
    """

    name: str
    settings: GraphSettings
    graph: CausalGraph


def load_graph(path: str | Path) -> GraphFile:
    """Read and check a graph file.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    GraphFile

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("shop.yaml").write_text("{outcome: sales, channels: [tv], parents: {sales: [tv, price]}}")
    >>> adworlds.load_graph("shop.yaml").graph.observed
    ['tv', 'price', 'sales']
    """
    with within(path):
        return graph_from(Path(path).stem, read_document(Path(path)))


def graph_from(name: str, document: dict[str, Any]) -> GraphFile:
    """Check a graph file's keys and values."""
    settings = validated(GraphSettings, document)
    nodes = dict.fromkeys(each for node, parents in settings.parents.items() for each in (*parents, node))
    if len(nodes) > MAX_NODES:
        raise InputError(f"has {len(nodes):,} nodes; the limit is {MAX_NODES}")
    settings.check_names(nodes)
    for key, column in (("date", settings.date), ("group", settings.group)):
        if column in (*settings.channels, settings.outcome, *settings.hidden):
            raise InputError(f"{key}: {column!r} cannot also be a channel, the outcome or hidden")
    if settings.date and settings.date == settings.group:
        raise InputError(f"{settings.date!r} cannot be both the date and the group")
    known = [each for each in (*nodes, settings.date, settings.group) if each and each not in settings.hidden]
    for column, node in settings.derived.items():
        if column in known:
            raise InputError(f"derived: {column!r} is in the graph already; take it out of one or the other")
        if node not in known:
            raise InputError(f"derived: {column!r}: {unknown('node', node, known)}")
    return graph_of(name, settings)


def with_channels(source: GraphFile, labels: dict[str, list[str]]) -> GraphFile:
    """Where a column of spend is a node, each of its `labels` takes its place, with its arrows and bounds."""
    if not labels.keys() & source.settings.channels:
        return source

    def parted(value: Any) -> Any:
        if isinstance(value, list):
            return [each for name in value for each in labels.get(name, [name])]
        return {each: own for name, own in value.items() for each in parted([name])}

    keys = source.settings.model_dump(exclude_unset=True)
    keys |= {key: parted(keys[key]) for key in ("bounds", "step") if isinstance(keys.get(key), dict)}
    keys["parents"] = parted({node: parted(parents) for node, parents in keys["parents"].items()})
    if "labels" in keys:
        keys["labels"] = {node: label for node, label in keys["labels"].items() if node not in labels}
    return graph_from(source.name, keys | {"channels": parted(keys["channels"]), "spend": list(labels)})


def graph_of(name: str, settings: GraphSettings) -> GraphFile:
    arrows = nx.DiGraph()
    for node, parents in settings.parents.items():
        arrows.add_nodes_from([*parents, node])
        arrows.add_edges_from((parent, node) for parent in parents)
    graph = CausalGraph(arrows, tuple(settings.channels), settings.outcome, frozenset(settings.hidden))
    return GraphFile(name, settings, graph)
