"""Which model the graph calls for, and which channels' effects that model identifies."""

from dataclasses import dataclass, replace
from functools import lru_cache

import networkx as nx

from adworlds.data.dataset import Dataset
from adworlds.graph.causal import CausalGraph, Timing, downstream, observed_parents, upstream
from adworlds.graph.features import adjustment_set, timing_of

NOT_IDENTIFIED = "not identified"
# For each node that is modelled, its inputs and when they act.
Equations = dict[str, dict[str, Timing]]


@dataclass(frozen=True)
class Held:
    """Why a channel gets no estimate and no change of budget, and what would help."""

    status: str
    reason: str
    remedy: str


@dataclass(frozen=True)
class Strategy:
    """`equations` are those of the mediators, if any, then the outcome's."""

    equations: Equations
    held: dict[str, Held]

    @property
    def inputs(self) -> set[str]:
        return {node for inputs in self.equations.values() for node in inputs}

    def controls(self, graph: CausalGraph) -> tuple[str, ...]:
        """The inputs that are held still: neither channels nor modelled."""
        return graph.in_order(self.inputs - {*graph.channels, *self.equations})


@lru_cache(maxsize=1)
def strategy_for(data: Dataset) -> Strategy:
    """Adjustment for all channels at once, if a set is valid. Else whichever identifies most channels:
    adjustment with one channel's own controls, or one equation for each mediator and the outcome."""
    graph, outcome = data.graph, data.graph.outcome
    acting = tuple(each for each in graph.channels if nx.has_path(graph.levered, each, outcome))
    idle = Held(
        NOT_IDENTIFIED,
        f"the graph gives it no route of its own to {outcome}",
        f"If it may have an effect, list it among the parents of {outcome}.",
    )
    held = dict.fromkeys((each for each in graph.channels if each not in acting), idle)
    graph = replace(graph, channels=acting)
    if (controls := adjustment_set(graph) if acting else ()) is not None:
        return _with_tested(data, Strategy(_adjusting(graph, controls), held))

    candidates = [_adjusting(graph, _own_controls(graph, channel)) for channel in acting if not graph.looped]
    mediators = graph.in_order(graph.mediators - graph.hidden)
    if graph.looped or data.levels.keys().isdisjoint(mediators):
        candidates.append({node: observed_parents(graph, node) for node in (*mediators, outcome)})
    found: list[tuple[Equations, set[str]]] = []
    for each in candidates:
        if not any(each == earlier for earlier, _ in found):
            found.append((each, {channel for channel in acting if identifies(graph, each, channel)}))
    equations, identified = max(found, key=lambda pair: len(pair[1]))
    for channel in acting:
        if channel not in identified:
            held[channel] = _why_not(graph, channel, any(channel in alone for _, alone in found))
    return _with_tested(data, Strategy(equations, held))


def _with_tested(data: Dataset, strategy: Strategy) -> Strategy:
    """A test may show an effect for which the graph has no route. So a lone equation has every tested channel."""
    if len(strategy.equations) > 1:
        return strategy
    ((outcome, inputs),) = strategy.equations.items()
    missing = (each for each in data.channels if each in data.tested and each not in inputs)
    return replace(strategy, equations={outcome: inputs | dict.fromkeys(missing, Timing())})


def _adjusting(graph: CausalGraph, controls: tuple[str, ...]) -> Equations:
    timings = {control: timing_of(graph, control, controls) for control in controls}
    return {graph.outcome: dict.fromkeys(graph.channels, Timing()) | timings}


def _own_controls(graph: CausalGraph, channel: str) -> tuple[str, ...]:
    """All observed causes of spend and the outcome, but for what follows from this channel's mediators."""
    forbidden = downstream(graph.arrows, _carriers(graph, channel) - {channel}) | {*graph.channels}
    return graph.in_order(upstream(graph.arrows, [*graph.channels, graph.outcome]) - forbidden - graph.hidden)


def _carriers(graph: CausalGraph, channel: str) -> set[str]:
    """The nodes on the channel's routes to the outcome that meet no other channel, ends included."""
    return downstream(graph.levered, [channel]) & upstream(graph.levered, [graph.outcome])


def identifies(graph: CausalGraph, equations: Equations, channel: str) -> bool:
    """Whether each link by which the equations carry the channel's effect is a causal one."""
    if graph.looped:
        return _loops_are_identified(graph)
    carriers = _carriers(graph, channel)
    links = [
        (cause, effect) for effect in carriers & equations.keys() for cause in carriers & {*equations[effect]}
    ]
    return all(
        cause in (channel, *equations)
        and _unconfounded(graph.arrows, cause, effect, {*equations[effect]} - {cause})
        for cause, effect in links
    )


def _loops_are_identified(graph: CausalGraph) -> bool:
    """Whether no loop meets a channel, and no hidden node joins a mediator or the outcome to another node."""
    from_hidden = nx.restricted_view(graph.arrows, [], list(graph.arrows.out_edges(graph.observed)))
    joined = (downstream(from_hidden, [node]) - graph.hidden for node in graph.hidden)
    modelled = graph.mediators | {graph.outcome}
    return graph.looped.isdisjoint(graph.channels) and not any(
        len(each) > 1 and each & modelled for each in joined
    )


def _unconfounded(arrows: nx.DiGraph, cause: str, effect: str, given: set[str]) -> bool:
    """The adjustment criterion for the effect of one cause, by the routes that pass none of `given`."""
    routes = nx.restricted_view(arrows, given, [])
    on_routes = nx.descendants(routes, cause) & upstream(routes, [effect])
    back_doors = nx.restricted_view(arrows, [], [(cause, node) for node in on_routes])
    return given.isdisjoint(downstream(arrows, on_routes)) and nx.is_d_separator(
        back_doors, cause, effect, given
    )


def _why_not(graph: CausalGraph, channel: str, is_identified_alone: bool) -> Held:
    experiment = f"an experiment that sets {channel} at random, such as a regional hold-out"
    hidden = graph.in_order(graph.hidden & upstream(graph.arrows, [channel])) or graph.in_order(graph.hidden)
    if not graph.looped.isdisjoint(graph.channels):
        return Held(NOT_IDENTIFIED, "spend follows its own past effects", f"Run {experiment}.")
    if is_identified_alone:
        reason = "it needs other controls than the other channels do"
        return Held(NOT_IDENTIFIED, reason, "Analyse it with a graph in which it is the only channel.")
    if not hidden:
        reason = "it acts through a text column that also drives other spend"
        return Held(NOT_IDENTIFIED, reason, f"Give that column as a number, or run {experiment}.")
    names = " and ".join(hidden)
    reason = f"by the graph, its effect is mixed up with that of {names}, which the table lacks"
    return Held(NOT_IDENTIFIED, reason, f"Add a column that measures {names}, or run {experiment}.")
