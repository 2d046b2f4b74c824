"""The adjustment criterion, for all channels jointly.

A set Z is valid when it holds no forbidden node, and d-separates the channels from the outcome once
the first arrow of each causal path is removed. Forbidden are the channels, and the descendants of
every other node on a causal path. A lagged edge counts as an edge, and a loop as one node.
"""

import networkx as nx

from adworlds.graph.causal import CausalGraph, downstream, stages, upstream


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


def _loops_through_channel(graph: CausalGraph) -> bool:
    return not graph.looped.isdisjoint(graph.channels)


def adjustment_set(graph: CausalGraph) -> tuple[str, ...] | None:
    """The controls of the causal feature set. None means that no set is valid; () that none is needed.

    First choice is the most precise valid set (the O-set): the allowed parents of the outcome and the
    mediators. If part of it is hidden, the choice is all allowed observed ancestors of the channels
    and the outcome, which is valid whenever any observed set is.
    """
    if _loops_through_channel(graph):
        return None
    criterion = _Criterion(graph)
    dag, outcome = criterion.dag, criterion.outcome
    precise = {cause for cause, _ in dag.in_edges(criterion.on_paths | {outcome})} - criterion.forbidden
    ancestors = upstream(dag, [*graph.channels, outcome]) - criterion.forbidden - criterion.hidden
    for names in (precise, ancestors):
        if names.isdisjoint(criterion.hidden) and criterion.holds(names):
            return graph.in_order(node for name in names for node in criterion.members[name])
    return None


def is_identified(graph: CausalGraph) -> bool:
    """Whether adjustment identifies every plan's effect, or else one model for each node does.

    The second holds when no loop meets a channel, and no hidden node joins a mediator or the outcome
    to another observed node.
    """
    if adjustment_set(graph) is not None:
        return True
    from_hidden = nx.restricted_view(graph.arrows, [], list(graph.arrows.out_edges(graph.observed)))
    joined = (downstream(from_hidden, [node]) - graph.hidden for node in graph.hidden)
    modelled = graph.mediators | {graph.outcome}
    return not _loops_through_channel(graph) and not any(
        len(nodes) > 1 and nodes & modelled for nodes in joined
    )
