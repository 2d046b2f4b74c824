"""Running a world's equations, as they stand and under plans."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np

from adworlds.arrays import Array
from adworlds.errors import within
from adworlds.graph.causal import CausalGraph, downstream, stages, upstream
from adworlds.response.plans import Plans
from adworlds.world.clock import Clock
from adworlds.world.evaluation import Evaluator, check_finite
from adworlds.world.expressions import Expression, calls, degree, expected, weights_of
from adworlds.world.loops import run_loop
from adworlds.world.noise import Noise
from adworlds.world.replay import Replayer

Values = dict[str, Array]


@dataclass(frozen=True, eq=False)
class Mechanism:
    """A world's equations, with the graph that orders them."""

    equations: Mapping[str, Expression]
    graph: CausalGraph

    def run(self, evaluator: Evaluator, wanted: Collection[str], given: Values | None = None) -> Values:
        """The wanted nodes, each ... × series × time. Nodes that are `given` are read, not computed."""
        values = dict(given or {})
        for stage, is_loop in self._schedule(frozenset(wanted) - set(values)):
            if is_loop:
                with np.errstate(all="ignore"):
                    values |= run_loop(evaluator, {node: self.equations[node] for node in stage}, values)
            else:
                values[stage[0]] = self.evaluated(evaluator, stage[0], self.equations[stage[0]], values)
        return values

    def evaluated(self, evaluator: Evaluator, node: str, equation: Expression, values: Values) -> Array:
        with within(f"node {node!r}"), np.errstate(all="ignore"):
            value = evaluator.over_time(evaluator.value(node, equation, values))
            check_finite(value)
        return value

    @cached_property
    def mean_outcome(self) -> Expression:
        return expected(self.equations[self.graph.outcome])

    @cached_property
    def averaged(self) -> Mechanism:
        """The same expected outcome with less noise: Rao–Blackwellisation of each node that it is linear in."""
        noisy = (node for node in self.needed if calls(self.equations.get(node), "noise"))
        means = {node: expected(self.equations[node]) for node in noisy if self._is_linear_in(node)}
        return Mechanism({**self.equations, **means}, self.graph) if means else self

    def _is_linear_in(self, node: str) -> bool:
        graph, later = self.graph, downstream(self.graph.arrows, [node])
        if not later.isdisjoint([*graph.channels, *graph.looped]):
            return False
        degrees = {node: 1.0}
        for each in list(nx.topological_sort(graph.arrows.subgraph(later)))[1:]:
            degrees[each] = degree(self.equations[each], degrees)
        return degrees[graph.outcome] <= 1

    @cached_property
    def needed(self) -> set[str]:
        """The nodes that the outcome depends on under a plan."""
        return upstream(self.graph.levered, self.graph.arrows.predecessors(self.graph.outcome))

    @cached_property
    def needed_today(self) -> set[str]:
        """Those nodes and the channels, with all that causes them when no plan is set."""
        return upstream(self.graph.arrows, [*self.needed, *self.graph.channels])

    @cached_property
    def follows(self) -> dict[str, set[str]]:
        """The nodes that a plan moves with each channel."""
        return {channel: downstream(self.graph.levered, [channel]) for channel in self.graph.channels}

    @cached_property
    def _schedules(self) -> dict[frozenset[str], list[tuple[list[str], bool]]]:
        return {}

    def _schedule(self, nodes: frozenset[str]) -> list[tuple[list[str], bool]]:
        """The order of work: single nodes, and loops with their same-period causes first."""
        if nodes not in self._schedules:
            place = {node: index for index, node in enumerate(nx.topological_sort(self.graph.same_period))}
            graph = self.graph.arrows.subgraph(nodes & set(self.equations))
            self._schedules[nodes] = [
                (sorted(stage, key=place.__getitem__), len(stage) > 1 or graph.has_edge(stage[0], stage[0]))
                for stage in stages(graph)
            ]
        return self._schedules[nodes]


class WorldResponse:
    """The true response on one set of draws. Its rows go by replicate, then group, then period.

    Every plan reuses the same noise, and the outcome's own noise is averaged out where that is exact.
    """

    def __init__(self, mechanism: Mechanism, clock: Clock, noise: Noise) -> None:
        graph = mechanism.graph
        self.mechanism, self.channels, self.outcome = mechanism, graph.channels, graph.outcome
        evaluator = Evaluator(clock, noise, keep_draws=True)
        self.shape = evaluator.shape
        self.today = mechanism.run(evaluator, mechanism.needed_today)
        self.evaluator = Replayer(evaluator, self.today)
        self.spend = np.column_stack([self._rows(self.today[channel]) for channel in self.channels])

    def outcomes(self, plans: Plans) -> Array:
        clock = self.evaluator.clock
        found, done = np.empty((len(plans), self.shape[0], clock.periods)), 0
        for batch in plans.batches(math.prod(self.shape)):
            values, own = self._outcome(batch), found[done : (done := done + len(batch))]
            own[:] = values[..., clock.rows]
            if plans.window and clock.tail:
                own[..., -1] += values[..., clock.rows.stop :].sum(axis=-1) - self._tail_today
        return found.reshape(len(plans), -1)

    def means(self, plans: Plans) -> Array:
        clock, found, done = self.evaluator.clock, np.empty(len(plans)), 0
        followed = slice(clock.warmup, None) if plans.window else clock.rows
        for batch in plans.batches(math.prod(self.shape)):
            values = self._outcome(batch)[..., followed]
            found[done : (done := done + len(batch))] = np.einsum("...rt->...", values) / values.shape[-2]
        later = self._tail_today.sum() / len(self._tail_today) if plans.window else 0
        return (found - later) / clock.periods

    def lifts(self, channel: str, spend: Array) -> Array:
        """The change in the mean outcome if the channel spends this in each row: series × periods.

        The periods go on past the table's until the carry-over has died out.
        """
        clock, today = self.evaluator.clock, {name: self.today[name] for name in self.channels}
        moved = np.broadcast_to(today[channel], self.shape).astype(float)
        moved[:, clock.rows] = spend.reshape(-1, clock.periods)
        change = self._spending(today | {channel: moved}) - self._spending(today)
        return np.broadcast_to(change, self.shape)[:, clock.warmup :]

    def exposure(self, channel: str) -> tuple[Array, Array]:
        """The channel's adstock and its weights, as the first equation on a path to the outcome has it."""
        for node in self.mechanism.graph.in_order({*self.mechanism.needed, self.outcome} - {*self.channels}):
            for call in calls(self.mechanism.equations.get(node), "memory"):
                if isinstance(call.arguments[0], str) and call.arguments[0] == channel:
                    return self._rows(self.evaluator.value(node, call, self.today)), weights_of(call)
        return self._rows(self.today[channel]), np.ones(1)

    def _rows(self, value: Array) -> Array:
        """A node with no noise has one series for all replicates."""
        return (value if value.shape == self.shape else np.broadcast_to(value, self.shape))[
            :, self.evaluator.clock.rows
        ].ravel()

    @cached_property
    def _tail_today(self) -> Array:
        """For each series, the outcome that follows the last row when nothing is changed."""
        if not (clock := self.evaluator.clock).tail:
            return np.zeros(1)
        return self._outcome(Plans.scaling(np.ones(len(self.channels))))[..., clock.rows.stop :].sum(axis=-1)

    def _outcome(self, plans: Plans) -> Array:
        clock, window = self.evaluator.clock, plans.window
        if window and window.rows is None and clock.length == clock.periods:
            window = None
        columns = zip(self.channels, plans.scale.T.tolist(), plans.shift.T.tolist(), strict=True)
        spend = {
            channel: self.evaluator.spend(channel, scale, shift, window) for channel, scale, shift in columns
        }
        return self._spending(spend)

    def _spending(self, spend: Values) -> Array:
        """The mean outcome when the channels are set, and the rest respond."""
        moved = (name for name in spend if spend[name] is not self.today[name])
        stale = set().union(*(self.mechanism.follows[name] for name in moved))
        kept = {node: value for node, value in self.today.items() if node not in stale}
        values = self.mechanism.run(self.evaluator, self.mechanism.needed, kept | spend)
        return self.mechanism.evaluated(self.evaluator, self.outcome, self.mechanism.mean_outcome, values)
