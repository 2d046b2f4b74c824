"""The causal graph of a world or of a user's table, and each node's role in it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import networkx as nx

from adworlds.errors import InputError


@dataclass(frozen=True)
class Timing:
    """When a cause acts: at these lags (0 is the same period), and whether it also carries over."""

    lags: frozenset[int] = frozenset({0})
    carries: bool = False

    @property
    def has_memory(self) -> bool:
        return self != Timing()

    def __or__(self, other: Timing) -> Timing:
        """The timing of two routes side by side."""
        return Timing(self.lags | other.lags, self.carries or other.carries)

    def __add__(self, other: Timing) -> Timing:
        """The timing of one route followed by another."""
        lags = frozenset(first + second for first in self.lags for second in other.lags)
        return Timing(lags, self.carries or other.carries)


@dataclass(frozen=True, eq=False)
class CausalGraph:
    """Who causes whom, and nothing about how much. An edge may have a `timing`; only lags close loops."""

    arrows: nx.DiGraph
    channels: tuple[str, ...]
    outcome: str
    hidden: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if not nx.is_directed_acyclic_graph(self.same_period):
            loop = [cause for cause, _ in nx.find_cycle(self.same_period)]
            raise InputError(f"node {loop[0]!r} is in a loop: {' -> '.join([*loop, loop[0]])}")

    @property
    def observed(self) -> list[str]:
        return [node for node in self.arrows if node not in self.hidden]

    def timing(self, cause: str, effect: str) -> Timing:
        return self.arrows.edges[cause, effect].get("timing", Timing())

    def in_order(self, nodes: Iterable[str]) -> tuple[str, ...]:
        """The nodes in the order of the file, which keeps every output repeatable."""
        wanted = set(nodes)
        return tuple(node for node in self.arrows if node in wanted)

    @property
    def has_memory(self) -> bool:
        return any(self.timing(*edge).has_memory for edge in self.arrows.edges)

    @cached_property
    def same_period(self) -> nx.DiGraph:
        """The acyclic graph of the edges that act without delay."""
        graph = self.arrows.copy()
        graph.remove_edges_from([edge for edge in self.arrows.edges if 0 not in self.timing(*edge).lags])
        return graph

    @cached_property
    def levered(self) -> nx.DiGraph:
        """The graph under a plan, which sets every channel and so cuts the arrows into them."""
        graph = self.arrows.copy()
        graph.remove_edges_from(list(self.arrows.in_edges(self.channels)))
        return graph

    @cached_property
    def looped(self) -> frozenset[str]:
        """The nodes that feed back into themselves."""
        groups = (group for group in nx.strongly_connected_components(self.arrows) if len(group) > 1)
        return frozenset(nx.nodes_with_selfloops(self.arrows)).union(*groups)

    @cached_property
    def mediators(self) -> frozenset[str]:
        """The nodes on a directed path from a channel to the outcome that meets no other channel."""
        between = downstream(self.levered, self.channels) & nx.ancestors(self.levered, self.outcome)
        return frozenset(between - {*self.channels, self.outcome})


def observed_parents(
    graph: CausalGraph, node: str, passed: frozenset[str] = frozenset()
) -> dict[str, Timing]:
    """A node's parents with their timing, where a hidden parent gives way to its own."""
    parents: dict[str, Timing] = {}
    for parent in set(graph.arrows.predecessors(node)) - passed:
        timing = graph.timing(parent, node)
        if parent in graph.hidden:
            hidden = graph.arrows.subgraph(graph.hidden)
            loops = any(nx.has_path(hidden, child, parent) for child in hidden.successors(parent))
            timing += Timing(carries=loops)
            routes = observed_parents(graph, parent, passed | {parent})
        else:
            routes = {parent: Timing()}
        for source, earlier in routes.items():
            parents[source] = parents.get(source, earlier + timing) | (earlier + timing)
    return {parent: parents[parent] for parent in graph.in_order(parents)}


def downstream(graph: nx.DiGraph, nodes: Iterable[str]) -> set[str]:
    """The nodes and all their descendants."""
    return {node for layer in nx.bfs_layers(graph, list(nodes)) for node in layer}


def upstream(graph: nx.DiGraph, nodes: Iterable[str]) -> set[str]:
    """The nodes and all their ancestors."""
    return downstream(graph.reverse(copy=False), nodes)


def stages(graph: nx.DiGraph) -> list[list[str]]:
    """The nodes with causes before effects; those of one loop make one stage."""
    place = {node: index for index, node in enumerate(graph)}
    merged = nx.condensation(graph)
    members = {key: sorted(nodes, key=place.__getitem__) for key, nodes in merged.nodes(data="members")}
    order = nx.lexicographical_topological_sort(merged, key=lambda key: place[members[key][0]])
    return [members[key] for key in order]


ROLES = {
    "channel": "spend that a budget sets",
    "outcome": "what the spend is meant to move",
    "mediator": "carries part of a channel's effect",
    "mediator and confounder": "carries one channel's effect, and also drives spend",
    "confounder": "lies on an open back-door path from a channel to the outcome",
    "instrument": "moves the outcome only through spend",
    "precision": "moves the outcome, and is unrelated to spend",
    "collider": "a common effect; adjusting for it ties spend to the outcome",
    "consequence": "follows from spend or the outcome, and causes neither",
    "bystander": "neither causes nor follows from spend or the outcome",
}


def roles(graph: CausalGraph) -> dict[str, str]:
    """Each node's role: the first that fits it."""
    channels, outcome = graph.channels, graph.outcome
    without_spend = nx.restricted_view(graph.arrows, channels, [])
    drives_spend = upstream(graph.arrows, channels) - {*channels, outcome}
    drives_outcome = upstream(without_spend, [outcome])

    def collides(node: str) -> bool:
        others = nx.restricted_view(graph.arrows, [node], [])
        parents = set(graph.arrows.predecessors(node)) - {node}
        spend_side = downstream(nx.restricted_view(others, [outcome], []), drives_spend | set(channels))
        outcome_side = downstream(nx.restricted_view(others, channels, []), drives_outcome)
        return any(a != b for a in parents & spend_side for b in parents & outcome_side)

    causes_neither = set(graph.arrows) - drives_spend - drives_outcome - set(channels)
    members = {
        "channel": channels,
        "outcome": [outcome],
        "mediator and confounder": graph.mediators & drives_spend,
        "mediator": graph.mediators,
        "confounder": downstream(without_spend, drives_spend & drives_outcome) - causes_neither,
        "instrument": drives_spend,
        "precision": drives_outcome,
        "collider": set(filter(collides, causes_neither)),
        "consequence": downstream(graph.arrows, [*channels, outcome]),
        "bystander": graph.arrows,
    }
    return {node: next(role for role in members if node in members[role]) for node in graph.arrows}
