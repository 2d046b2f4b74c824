"""All that can be said of a world or a graph file before any model is fitted."""

import math
from pathlib import Path
from typing import Any

from adworlds.errors import InputError
from adworlds.graph.causal import roles
from adworlds.graph.features import adjustment_set, feature_set, identification
from adworlds.graph.file import GraphFile
from adworlds.response.estimands import contrasts
from adworlds.world import truth
from adworlds.world.world import World, load_world_or_graph


def describe(subject: World | GraphFile | str | Path) -> dict[str, Any]:
    """Say all that can be said of a world or a graph before any model is fitted.

    Parameters
    ----------
    subject : str, Path, World or GraphFile
        A bundled world's name, a world file or a graph file, or one that is loaded.

    Returns
    -------
    dict
        Ready for JSON: `parents`, `roles` and `adjustment_set`; for a world, also `truth`, `truth_mcse` and
        `best_budget`, which are of the spend in the last `today` periods. An undefined value is None, and
        `notes` says why.

    Examples
    --------
    >>> found = adworlds.describe("edtech")
    >>> found["roles"]["traffic"], found["truth"]["spend"]["roi"]
    ('mediator', 1.15)
    """
    subject = load_world_or_graph(subject)
    graph, controls = subject.graph, adjustment_set(subject.graph)
    known = subject if isinstance(subject, GraphFile) else subject.graph_file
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
        "causal_features": list(feature_set(known.graph, "causal").names),
        "notes": [],
    }
    if isinstance(subject, GraphFile):
        return found | {"date_controls": ["trend", "seasonality"] if subject.settings.date else []}
    settings = subject.settings
    if settings.group:
        found |= {"group": settings.group, "groups": list(settings.groups)}
    if settings.analyst_graph is not None:
        found["analyst_graph"] = known.settings.parents
    return found | {"today": known.settings.today} | _truth(subject)


def _truth(world: World) -> dict[str, Any]:
    # The truth needs only the causes of the outcome, but a fault in any node should show here.
    world.simulate()
    steps = truth.steps(world)
    wanted = contrasts(steps)
    true = truth.true_effects(world, wanted)
    found: dict[str, Any] = {"step": steps, "truth": {}, "truth_mcse": {}, "notes": list(true.notes)}
    for key, values in (("truth", true.value), ("truth_mcse", true.mcse)):
        for contrast, value in zip(wanted, values.tolist(), strict=True):
            of_channel = found[key].setdefault(contrast.channel, {})
            of_channel[contrast.estimand] = None if math.isnan(value) else round(value, 12)
    try:
        found["best_budget"] = {
            name: dict(zip(world.channels, budget.round(9).tolist(), strict=True))
            for name, budget in truth.best_budgets(world).items()
        }
    except InputError as error:
        found["best_budget"] = None
        found["notes"].append(f"{error}; so there is no best budget")
    return found
