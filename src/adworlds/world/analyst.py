"""What an analyst could know of a world: a graph and the units, but no equation."""

from typing import Any

from adworlds.errors import InputError, unknown, within
from adworlds.files.settings import Settings
from adworlds.graph.causal import CausalGraph
from adworlds.graph.file import GraphFile, GraphSettings, graph_of
from adworlds.world.file import WorldSettings


def graph_file_of(name: str, settings: WorldSettings, graph: CausalGraph) -> GraphFile:
    """With the world's `analyst_graph` if it has one, and else with its true `graph`."""
    keys = (*Settings.model_fields, "margin", "group")
    known: dict[str, Any] = {key: getattr(settings, key) for key in keys if key != "description"}
    known["date"] = "date" if settings.start else None
    if settings.today != "all" and settings.today >= settings.periods:
        known["today"] = "all"
    if settings.analyst_graph is None:
        parents = {node: list(graph.arrows.predecessors(node)) for node in graph.arrows}
        return GraphFile(name, GraphSettings.model_construct(**known, parents=parents), graph)
    with within("analyst_graph"):
        parents = _parents(settings, settings.analyst_graph)
        known["hidden"] = [node for node in settings.hidden if node in parents]
        known["labels"] = {node: label for node, label in settings.labels.items() if node in parents}
        return graph_of(name, GraphSettings.model_construct(**known, parents=parents))


def _parents(settings: WorldSettings, drawn: dict[str, list[str]]) -> dict[str, list[str]]:
    """Of each node that is observed or drawn. A panel's group may always drive spend and the outcome."""
    named = dict.fromkeys(each for node, parents in drawn.items() for each in (node, *parents))
    for node in named:
        if node not in settings.nodes:
            raise unknown("node", node, settings.nodes)
    if not drawn.get(settings.outcome):
        raise InputError(f"should list the parents of {settings.outcome!r}")
    nodes = (node for node in settings.nodes if node in named or node not in settings.hidden)
    parents = {node: list(drawn.get(node, ())) for node in nodes}
    if settings.group:
        for node in (*settings.channels, settings.outcome):
            parents[node].append(settings.group)
    return parents


def revealed(settings: WorldSettings, node: str) -> WorldSettings:
    """The settings with a hidden node in the table. An analyst's graph that lacked it takes it as a confounder."""
    if node not in settings.hidden:
        raise unknown("hidden node", node, settings.hidden)
    drawn = settings.analyst_graph
    if drawn and not any(node in (child, *parents) for child, parents in drawn.items()):
        drawn = drawn | {
            each: [*drawn.get(each, ()), node] for each in (*settings.channels, settings.outcome)
        }
    hidden = [each for each in settings.hidden if each != node]
    return settings.model_copy(update={"hidden": hidden, "analyst_graph": drawn})
