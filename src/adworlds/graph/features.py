"""The three sets of columns that a model may be given, and the adjustment criterion behind the causal one.

For all channels jointly, a set Z is valid when it holds no forbidden node, and d-separates the channels from
the outcome once the first arrow of each causal path is removed. Forbidden are the channels, and the
descendants of every other node on a causal path. A lagged edge counts as an edge, and a loop as one node.
"""

from dataclasses import dataclass
from functools import reduce

import networkx as nx

from adworlds.errors import unknown
from adworlds.graph.causal import CausalGraph, Timing, downstream, stages, upstream


class _Criterion:
    """The criterion on the graph in which each loop goes by the name of its first node."""

    def __init__(self, graph: CausalGraph) -> None:
        self.members = {stage[0]: stage for stage in stages(graph.arrows)}
        self.name = {node: name for name, nodes in self.members.items() for node in nodes}
        self.dag = nx.relabel_nodes(graph.arrows, self.name)
        self.dag.remove_edges_from(list(nx.selfloop_edges(self.dag)))
        self.channels, self.outcome = set(graph.channels), self.name[graph.outcome]
        self.on_paths = {self.name[node] for node in graph.mediators}
        if graph.outcome in downstream(graph.arrows, graph.channels):
            self.on_paths.add(self.outcome)
        self.forbidden = downstream(self.dag, self.on_paths) | self.channels | {self.outcome}
        self.hidden = {self.name[node] for node in graph.hidden}

    def holds(self, controls: set[str]) -> bool:
        if controls & self.forbidden:
            return False
        first_arrows = [edge for edge in self.dag.out_edges(self.channels) if edge[1] in self.on_paths]
        back_doors = nx.restricted_view(self.dag, [], first_arrows)
        return nx.is_d_separator(back_doors, self.channels, {self.outcome}, controls)


def adjustment_set(graph: CausalGraph) -> tuple[str, ...] | None:
    """The controls of the causal feature set. None means that no set is valid; () that none is needed.

    First choice is the most precise valid set (the O-set): the allowed parents of the outcome and the
    mediators. If part of it is hidden, the choice is all allowed observed ancestors of the channels
    and the outcome, which is valid whenever any observed set is.
    """
    if not graph.looped.isdisjoint(graph.channels):
        return None
    criterion = _Criterion(graph)
    dag, outcome = criterion.dag, criterion.outcome
    precise = {cause for cause, _ in dag.in_edges(criterion.on_paths | {outcome})} - criterion.forbidden
    ancestors = upstream(dag, [*graph.channels, outcome]) - criterion.forbidden - criterion.hidden
    for names in (precise, ancestors):
        if names.isdisjoint(criterion.hidden) and criterion.holds(names):
            return graph.in_order(node for name in names for node in criterion.members[name])
    return None


FEATURE_SETS = ("spend_only", "causal", "predictive")
IDENTIFIED = "identified by adjustment"
NOT_IDENTIFIED = "not identified by adjustment"


@dataclass(frozen=True)
class Features:
    """The channels and the controls. `history` gives the timing of each control that acts with memory."""

    channels: tuple[str, ...]
    controls: tuple[str, ...] = ()
    history: tuple[tuple[str, Timing], ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.channels + self.controls


def identification(graph: CausalGraph) -> str:
    """The label that every output carries."""
    return NOT_IDENTIFIED if adjustment_set(graph) is None else IDENTIFIED


def feature_set(graph: CausalGraph, name: str) -> Features:
    """`spend_only`, `causal` (an adjustment set) or `predictive` (every observed node).

    Where no adjustment set is valid, `causal` is every observed node that descends from no channel.
    """
    if name not in FEATURE_SETS:
        raise unknown("feature set", name, FEATURE_SETS)
    if name == "spend_only":
        return Features(graph.channels)
    others = graph.in_order(set(graph.observed) - {*graph.channels, graph.outcome})
    causal = adjustment_set(graph)
    if causal is None:
        causal = graph.in_order(set(others) - downstream(graph.arrows, graph.channels))
    timings = ((node, timing_of(graph, node, causal)) for node in causal)
    history = tuple((node, timing) for node, timing in timings if timing.has_memory)
    return Features(graph.channels, causal if name == "causal" else others, history)


def timing_of(graph: CausalGraph, control: str, controls: tuple[str, ...]) -> Timing:
    """How far back a control reaches the outcome or a channel, by routes past the other controls."""
    routes = nx.restricted_view(graph.arrows, [], list(graph.arrows.in_edges(controls)))
    routes = nx.restricted_view(routes, [], list(graph.arrows.out_edges(graph.channels)))
    reached = {control: Timing()}
    for stage in stages(routes):
        edges = [(cause, node) for cause, node in routes.in_edges(stage) if cause in reached]
        arrivals = [reached[cause] + graph.timing(cause, node) for cause, node in edges]
        if arrivals:
            loop = Timing(frozenset(), carries=routes.subgraph(stage).number_of_edges() > 0)
            reached |= dict.fromkeys(stage, reduce(Timing.__or__, arrivals, loop))
    ends = (reached.get(end, Timing()) for end in (graph.outcome, *graph.channels))
    return reduce(Timing.__or__, ends, Timing())
