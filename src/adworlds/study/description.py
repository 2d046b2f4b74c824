"""All that can be said of a world or a graph file before any model is fitted."""

import math
from pathlib import Path
from typing import Any

from adworlds.errors import InputError
from adworlds.graph.adjustment import adjustment_set
from adworlds.graph.features import feature_set, identification
from adworlds.graph.file import GraphFile
from adworlds.graph.roles import roles
from adworlds.response.estimands import contrasts
from adworlds.world import truth
from adworlds.world.truth import best_budgets
from adworlds.world.world import World, load_world_or_graph


def describe(subject: World | GraphFile | str | Path) -> dict[str, Any]:
    """The graph, each node's role and the adjustment set; for a world, also the truth. Ready for JSON."""
    subject = load_world_or_graph(subject)
    graph, controls = subject.graph, adjustment_set(subject.graph)
    found: dict[str, Any] = {
        "name": subject.name,
        "description": subject.settings.description,
        "channels": list(graph.channels),
        "outcome": graph.outcome,
        "hidden": list(graph.in_order(graph.hidden)),
        "parents": {node: list(graph.arrows.predecessors(node)) for node in graph.arrows},
        "roles": roles(graph),
        "adjustment_set": None if controls is None else list(controls),
        "identification": identification(graph),
        "causal_features": list(feature_set(graph, "causal").names),
        "notes": [],
    }
    if isinstance(subject, GraphFile):
        return found | {"date_controls": ["trend", "seasonality"] if subject.settings.date else []}
    return found | _truth(subject)


def _truth(world: World) -> dict[str, Any]:
    # The truth needs only the causes of the outcome, but a fault in any node should show here.
    world.simulate()
    steps = truth.steps(world)
    wanted = contrasts(steps)
    true = truth.true_effects(world, wanted)
    found: dict[str, Any] = {"step": steps, "truth": {}, "truth_mcse": {}, "notes": list(true.notes)}
    for key, values in (("truth", true.value), ("truth_mcse", true.mcse)):
        for contrast, value in zip(wanted, values.tolist(), strict=True):
            found[key].setdefault(contrast.channel, {})[contrast.estimand] = (
                None if math.isnan(value) else round(value, 12)
            )
    try:
        budgets = best_budgets(world).items()
        best = {
            name: dict(zip(world.channels, each.round(9).tolist(), strict=True)) for name, each in budgets
        }
    except InputError as error:
        return found | {
            "best_budget": None,
            "notes": [*found["notes"], f"{error}; so there is no best budget"],
        }
    return found | {"best_budget": best}
