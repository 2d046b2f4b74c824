"""How early a world must start for its start to leave no trace, and how long it must go on for a plan's to fade."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import networkx as nx
import numpy as np

from adworlds.errors import InputError, within
from adworlds.graph.causal import downstream, stages
from adworlds.transforms import fading
from adworlds.world.clock import Clock
from adworlds.world.evaluation import Evaluator
from adworlds.world.expressions import Call, reach, reach_of, weights_of
from adworlds.world.loops import REHEARSAL
from adworlds.world.noise import Noise
from adworlds.world.simulation import Mechanism, Values

MAX_WARMUP = 10_000


def fading_of(call: Call) -> int:
    return fading(weights_of(call))


def longest_memory(mechanism: Mechanism, periods: Callable[[Call], int] = reach_of) -> int:
    """The periods in the longest chain of lags and adstocks, which is refused past the limit."""
    reaches = dict.fromkeys(["", *mechanism.graph.arrows], 0)
    for stage in stages(mechanism.graph.arrows):
        for node in stage:
            reaches[node] = reach(mechanism.equations.get(node), reaches, periods) or 0
            if reaches[node] > MAX_WARMUP:
                raise InputError(
                    f"node {node!r}: remembers {reaches[node]:,} periods, and the limit is {MAX_WARMUP:,}; "
                    "shorten its lags, or give its adstock a smaller decay or a length"
                )
    return max(reaches.values())


def tail_for(mechanism: Mechanism, warmup: int) -> int:
    """The periods that spend takes to fade from the outcome. A loop gets as long as it took to forget its start."""
    graph = mechanism.graph
    between, reaches = (
        graph.levered.subgraph([*graph.mediators, graph.outcome]),
        dict.fromkeys(graph.channels, 0),
    )
    if not nx.is_directed_acyclic_graph(between):
        return warmup
    for node in nx.topological_sort(between):
        reaches[node] = reach(mechanism.equations[node], reaches, fading_of) or 0
    return reaches[graph.outcome]


def warmup_for(mechanism: Mechanism, clock: Clock) -> int:
    """The longest memory. For a loop, that is doubled until doubling changes nothing."""
    warmup, graph = longest_memory(mechanism), mechanism.graph
    if not graph.looped:
        return warmup
    # What reads a loop through a lag or an adstock remembers the start for longer than the loop does.
    watched = [*graph.in_order(graph.looped), *graph.in_order(downstream(graph.arrows, graph.looped))]
    # A plan cuts a loop through a channel, and what is left of it may forget more slowly. Any other loop may
    # start at its own level by chance, and only another spend shows how slowly it forgets.
    is_cut = not graph.looped.isdisjoint(graph.channels)

    def started(early: int) -> list[Values]:
        evaluator = Evaluator(replace(clock, periods=1, warmup=early), Noise(0, range(4), "warm-up"), False)
        runs = [mechanism.run(evaluator, mechanism.equations)]
        if not nx.is_directed_acyclic_graph(graph.levered):
            plan = {channel: 0.95 * runs[0][channel] for channel in graph.channels}
            with within("with spend held at 95%") if is_cut else suppress(InputError):
                runs.append(mechanism.run(evaluator, mechanism.equations, plan))
        return runs

    warmup = max(warmup, REHEARSAL)
    late = started(warmup)
    while True:
        early = started(2 * warmup)
        remembering = [
            node
            for one, other in zip(late, early, strict=False)
            for node in watched
            if not _agree(one[node], other[node], warmup // 4)
        ]
        if not remembering:
            return warmup
        warmup, late = 2 * warmup, early
        if warmup > MAX_WARMUP:
            raise InputError(
                f"node {remembering[0]!r}: its loop still remembers its start after {MAX_WARMUP:,} periods; "
                "weaken the feedback, so that a change dies away"
            )


def _agree(late: np.ndarray, early: np.ndarray, periods: int) -> bool:
    recent = early[..., -periods:]
    return bool(np.abs(late[..., -periods:] - recent).max() <= 1e-7 * np.abs(recent).max() + 1e-12)
