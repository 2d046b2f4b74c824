"""Running a world's equations, as they stand and under plans."""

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
from adworlds.world.expressions import Expression, expected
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
        """The wanted nodes, each ... × replicates × time. Nodes that are `given` are read, not computed."""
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
    """The true response on one set of draws. Its rows are every period of every replicate, in that order.

    Every plan reuses the same noise, and the outcome's own noise is averaged out where that is exact.
    """

    def __init__(self, mechanism: Mechanism, clock: Clock, noise: Noise) -> None:
        graph = mechanism.graph
        self.mechanism, self.channels, self.outcome = mechanism, graph.channels, graph.outcome
        self.shape = (len(noise.replicates), clock.length)
        evaluator = Evaluator(clock, noise, keep_draws=True)
        self.today = mechanism.run(evaluator, mechanism.needed_today)
        self.evaluator = Replayer(evaluator, self.today)
        self.spend = np.column_stack([self.rows(self.today[channel], 1)[0] for channel in self.channels])

    def outcomes(self, plans: Plans) -> Array:
        batches = plans.batches(self.shape[0] * self.shape[1])
        return np.concatenate([self.rows(self._outcome(each), len(each)) for each in batches])

    def errors(self, plans: Plans) -> None:
        return None

    def rows(self, value: Array, plans: int) -> Array:
        """plans × rows, without the warm-up."""
        if value.size < plans * self.shape[0] * self.shape[1]:
            value = np.broadcast_to(value, (plans, *self.shape))
        return value[..., self.evaluator.clock.warmup :].reshape(plans, -1)

    def _outcome(self, plans: Plans) -> Array:
        """The mean outcome when the channels are set, and the rest respond."""
        columns = zip(self.channels, plans.scale.T.tolist(), plans.shift.T.tolist(), strict=True)
        spend = {channel: self.evaluator.spend(channel, scale, shift) for channel, scale, shift in columns}
        moved = (name for name in spend if spend[name] is not self.today[name])
        stale = set().union(*(self.mechanism.follows[name] for name in moved))
        kept = {node: value for node, value in self.today.items() if node not in stale}
        values = self.mechanism.run(self.evaluator, self.mechanism.needed, kept | spend)
        return self.mechanism.evaluated(self.evaluator, self.outcome, self.mechanism.mean_outcome, values)
