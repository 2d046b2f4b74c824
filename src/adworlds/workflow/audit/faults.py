"""What is wrong with a model's features for one channel, each fault as a sentence."""

from collections.abc import Iterable, Iterator

import networkx as nx
import numpy as np

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.graph.causal import downstream, upstream
from adworlds.workflow.audit.plot import Plot

# A model lacks history if this share of the channel's effect comes later than any of its features reach.
MUCH_LATER = 0.25
# A feature does not reach a period that has less than this weight in it.
LEAST_WEIGHT = 0.01


def feature_faults(plot: Plot, channel: str) -> Iterator[str]:
    """Those that the graph shows, the gravest first. Only features that change some prediction count.

    A column's lag neither holds that column still nor closes a path through it.
    """
    sources = [plot.sources[name] for name in plot.used if name in plot.sources]
    data, seen = plot.data, {each.node for each in sources if abs(each.weights[0]) > LEAST_WEIGHT}
    graph, outcome = data.graph, data.graph.outcome
    spend, sales = named(data, [channel]), named(data, [outcome])
    if outcome in seen:
        yield f"The model predicts {sales} from a feature that holds {sales} itself, which takes the credit."
    effects = (seen & downstream(graph.levered, [channel])) - {*graph.channels, outcome}
    if mediators := effects & upstream(graph.levered, [outcome]):
        them = named(data, graph.in_order(mediators))
        yield (
            f"{spend} works through {them}, a mediator that the model holds still, "
            f"so the plot gives {them} credit that belongs to {spend}."
        )
    if later := effects - mediators:
        collides = later & downstream(graph.arrows, [outcome]) or any(
            graph.arrows.in_degree(each) > 1 for each in later
        )
        kind = "a collider that follows" if collides else "which follows"
        yield (
            f"The model predicts from {named(data, graph.in_order(later))}, {kind} from {spend}; "
            f"it is no cause of {sales}, and distorts the credit."
        )
    yield from _back_doors(data, channel, seen)


def _back_doors(data: Dataset, channel: str, seen: set[str]) -> Iterator[str]:
    """By the back-door criterion: a collider that opens a path, and the fewest columns that would close the rest."""
    graph, outcome = data.graph, data.graph.outcome
    both = named(data, [channel, outcome])
    doors = nx.restricted_view(graph.arrows, [], list(graph.arrows.out_edges(channel)))
    allowed = set(graph.observed) - downstream(graph.arrows, [channel]) - {outcome}
    # A column that never varies is held still whether or not the model has it.
    given, missing = {each for each in allowed if each in seen or not data.varies(each)}, []
    if not graph.looped and not nx.is_d_separator(doors, channel, outcome, given):
        causes = given & upstream(graph.arrows, [channel, outcome])
        if nx.is_d_separator(doors, channel, outcome, causes):
            colliders = named(data, graph.in_order(given - causes))
            yield f"The model holds {colliders} still, a collider, which invents a link between {both}."
        enough = nx.find_minimal_d_separator(doors, channel, outcome, included=causes, restricted=allowed)
        missing = [*graph.in_order(set(enough or ()) - causes)]
    if (group := data.settings.group) and data.groups.any() and group not in seen:
        missing.append(group)
    if missing:
        yield (
            f"The model leaves out {named(data, missing)}, a confounder that drives both {both}, "
            "so the plot mixes up their effects."
        )


def missing_history(plot: Plot, channel: str, carry_over: Array) -> str | None:
    """`carry_over` is the share of the channel's effect at each lag, by the workflow."""
    own, data = [plot.sources[name].weights for name in plot.features_of(channel)], plot.data
    reach = max(int(np.flatnonzero(np.abs(each) > LEAST_WEIGHT).max(initial=0)) for each in own)
    if (late := carry_over[reach + 1 :].sum()) <= MUCH_LATER:
        return None
    if any(name in plot.used for name in plot.features_of(data.graph.outcome)):
        return (
            f"The model predicts from past {named(data, [data.graph.outcome])}, which takes the credit for what "
            f"{named(data, [channel])} brings later, about {late:.0%} of it."
        )
    sees = f"only {reach} {data.period}{'s' * (reach > 1)} of" if reach else "no"
    return (
        f"The model sees {sees} spend history, and about {late:.0%} of what {named(data, [channel])} brings "
        "comes later, so the plot misses that carry-over."
    )


def named(data: Dataset, nodes: Iterable[str]) -> str:
    return " and ".join(data.settings.labels.get(each, each) for each in nodes)
