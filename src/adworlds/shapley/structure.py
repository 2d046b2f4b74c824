"""What a causal graph says about a model's columns."""

import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from adworlds.errors import InputError, unknown
from adworlds.files.settings import names_in
from adworlds.graph.causal import CausalGraph, upstream
from adworlds.graph.file import GraphFile
from adworlds.shapley.fits import own_nodes
from adworlds.shapley.game import Flags
from adworlds.shapley.subject import Subject
from adworlds.world.world import World, load_world_or_graph


def causal_graph(graph: Any) -> CausalGraph:
    """A graph from any of the forms that `explain` takes."""
    if isinstance(graph, str | Path):
        graph = load_world_or_graph(graph)
    if isinstance(graph, World | GraphFile):
        return graph.graph
    if isinstance(graph, Mapping):
        causes = nx.DiGraph({str(node): names_in(parents) for node, parents in graph.items()})
        return CausalGraph(causes.reverse(), channels=(), outcome="")
    if not isinstance(graph, CausalGraph):
        raise InputError("pass `graph`: a world, a graph file, or a mapping such as {'visits': ['tv']}")
    return graph


def placed(subject: Subject, graph: Any) -> tuple[nx.DiGraph, list[str]]:
    """The graph's arrows, without the lags that close a loop, and the node of each column.

    A column that the graph does not name belongs to its player's node. The date comes before all else.
    """
    graph = causal_graph(graph)
    arrows = nx.DiGraph(graph.arrows)
    lagged = graph.arrows.edges - graph.same_period.edges
    arrows.remove_edges_from([edge for edge in lagged if nx.has_path(graph.arrows, edge[1], edge[0])])
    owners = [subject.players.names[player] for player in subject.players.of_column]
    added = {node: leads for node, leads in own_nodes(subject.fit).items() if node not in arrows}
    nodes = [
        node if node in arrows or node in added else owner
        for node, owner in zip(subject.nodes, owners, strict=True)
    ]
    # A world says what the calendar drives, through its hidden root. Elsewhere it might drive anything.
    driven = [root for root in ("(time)", "time") if root in graph.hidden][:1] or list(graph.arrows)
    for node in sorted(set(nodes) & set(added)):
        arrows.add_node(node)
        arrows.add_edges_from((node, effect) for effect in driven if added[node])
    for node in nodes:
        if node not in arrows:
            raise InputError(
                f"graph: {unknown('node', node, arrows)} (add the column to the graph, "
                "or tie it to a node with `players`)"
            )
    return arrows, nodes


def precedence(subject: Subject, graph: Any) -> Flags:
    """players × players: whether the first is a cause of the second, by any path."""
    arrows, nodes = placed(subject, graph)
    owners = subject.players.of_column
    order = nx.empty_graph(len(subject.players), nx.DiGraph)
    for node, owner in zip(nodes, owners, strict=True):
        later = owners[np.isin(nodes, list(nx.descendants(arrows, node)))]
        order.add_edges_from((owner, other) for other in later if other != owner)
    if not nx.is_directed_acyclic_graph(order):
        names = " and ".join(repr(subject.players.names[player]) for player, _ in nx.find_cycle(order))
        raise InputError(f"players {names} each cause the other, so no order is allowed; group them as one")
    return nx.to_numpy_array(nx.transitive_closure_dag(order), nodelist=range(len(order))) > 0


def projected(arrows: nx.DiGraph, kept: Collection[str]) -> nx.DiGraph:
    """The graph on the kept nodes: a path through other nodes becomes an arrow.

    Warns where a node that is left out confounds an arrow, since its strength then cannot be learnt.
    """
    outside = nx.restricted_view(arrows, [], list(arrows.out_edges(kept)))
    behind = {node: upstream(outside, set(arrows.pred[node]) - set(kept)) for node in kept}
    graph = nx.DiGraph()
    for node in kept:
        graph.add_node(node)
        causes = {cause for each in (node, *behind[node]) for cause in arrows.pred[each]}
        graph.add_edges_from((cause, node) for cause in kept if cause in causes)
    for cause, effect in graph.edges:
        if shared := sorted(behind[effect] & nx.ancestors(arrows, cause)):
            warnings.warn(
                f"{shared[0]!r} drives both {cause!r} and {effect!r} and is not among the model's columns, "
                "so the fitted effect of one on the other is confounded",
                stacklevel=2,
            )
    return graph
