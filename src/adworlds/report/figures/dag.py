"""A causal graph, coloured by each node's role."""

import textwrap
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from adworlds.arrays import Array
from adworlds.files.settings import Settings
from adworlds.graph.causal import ROLES, CausalGraph, roles
from adworlds.graph.features import NOT_IDENTIFIED, adjustment_set
from adworlds.report import names
from adworlds.report.style import PALETTE, WIDTH, Drawing, finished, one_panel
from adworlds.study.run import Results

_SHADES = ("blue", "green", "orange", "wine", "vermilion", "indigo", "sky", "pink", "grey", "grey")
_COLOURS = dict(zip(ROLES, _SHADES, strict=True))
_ARROW = {"arrowstyle": "-|>", "mutation_scale": 16, "color": "#333333", "linewidth": 1.2}
_BENDS = (0, 0.06, -0.06, 0.12, -0.12, 0.2, -0.2, 0.3, -0.3)
_HALF_BOX = np.array([0.6, 0.3])


def _advice(graph: CausalGraph, settings: Settings) -> str:
    if (controls := adjustment_set(graph)) is None:
        return NOT_IDENTIFIED
    return "adjust for " + (", ".join(names.node(settings, node) for node in controls) or "nothing")


def dag(name: str, graph: CausalGraph, settings: Settings) -> Drawing:
    role = roles(graph)
    # A hidden root with one child, such as time behind a lone season, says nothing.
    idle = [node for node in graph.hidden - set(settings.hidden) if graph.arrows.degree(node) == 1]
    arrows = nx.restricted_view(graph.arrows, idle, [])
    places = _layout(nx.restricted_view(graph.same_period, idle, []))
    tallest = np.unique([x for x, _ in places.values()], return_counts=True)[1].max()
    height = min(0.7 * max(int(tallest), 3) + 0.3, 30)
    figure, axes = one_panel(height, xlim=(-0.12, 1.12), ylim=(-0.2, 1.2))
    inches = np.array([WIDTH / 1.24, (height + 0.3) / 1.4])
    boxes = {}
    for node, (x, y) in places.items():
        label = textwrap.fill(names.node(settings, node), 14)
        box = _look(role[node], node in graph.hidden) | {"boxstyle": "round,pad=0.5"}
        boxes[node] = axes.text(x, y, label, ha="center", va="center", size=11.5, bbox=box).get_bbox_patch()
    for cause, effect in arrows.edges:
        if cause != effect:
            start, end = places[cause], places[effect]
            others = [place for node, place in places.items() if node not in (cause, effect)]
            bend = 0.25 if arrows.has_edge(effect, cause) else _clearest(start, end, others, inches)
            look = _ARROW | {"linestyle": ":" if graph.timing(cause, effect).has_memory else "-"}
            path = {"patchA": boxes[cause], "patchB": boxes[effect], "connectionstyle": f"arc3,rad={bend}"}
            axes.annotate("", tuple(end), tuple(start), arrowprops=look | path, in_layout=False)
    axes.set_axis_off()

    present = [each for each in ROLES if each in map(role.get, places)]
    key: list[Patch | Line2D] = [Patch(label=names.words(each), **_look(each, False)) for each in present]
    if graph.hidden & set(places):
        key.append(Patch(label="Hidden", **_look("bystander", True)))
    if any(graph.timing(*edge).has_memory for edge in arrows.edges):
        key.append(Line2D([], [], color="#333333", linestyle=":", label="Acts over time"))
    figure.legend(handles=key, loc="outside lower center", ncols=5)
    edges = [(cause, effect, role[cause], role[effect]) for cause, effect in graph.arrows.edges]
    data = pd.DataFrame(edges, columns=["cause", "effect", "cause_role", "effect_role"])
    caption = "Arrows run from cause to effect. Colour gives each node's role in the effect of spend on the outcome."
    return finished(figure, data, f"{names.words(name)}: {_advice(graph, settings)}", caption)


def dags(results: Results) -> dict[str, Drawing]:
    return {name: dag(name, world.graph, world.settings) for name, world in results.study.worlds.items()}


def _look(role: str, hidden: bool) -> dict[str, Any]:
    edge = PALETTE[_COLOURS[role]]
    fill = "white" if hidden else tuple(0.7 + 0.3 * np.array(to_rgb(edge)))
    return {"facecolor": fill, "edgecolor": edge, "linewidth": 1.8, "linestyle": "--" if hidden else "-"}


def _layout(graph: nx.DiGraph) -> dict[str, Array]:
    """A layered layout in a unit square, causes first. The barycentre heuristic orders each column."""
    depth = {node: level for level, nodes in enumerate(nx.topological_generations(graph)) for node in nodes}
    for node in graph:
        if not graph.in_degree(node) and graph.out_degree(node):
            depth[node] = min(depth[child] for child in graph.successors(node)) - 1
    columns = [[node for node in graph if depth[node] == level] for level in sorted(set(depth.values()))]
    height: dict[str, float] = {}
    for _ in range(4):
        for level, column in enumerate(columns):
            near = {
                node: [height.get(each, 0.5) for each in nx.all_neighbors(graph, node)] for node in column
            }
            # Lone nodes zigzag, so that an arrow which skips a column does not run through one.
            lone = [0.5 if level == len(columns) - 1 else 0.2 + 0.6 * (level % 2)]
            spots = np.linspace(0, 1, len(column)) if len(column) > 1 else lone
            height |= dict(zip(sorted(column, key=lambda node: np.mean(near[node] or 1)), spots, strict=True))
    across = zip(np.linspace(0, 1, len(columns)), columns, strict=True)
    return {node: np.array([x, 1 - height[node]]) for x, column in across for node in column}


def _clearest(start: Array, end: Array, others: list[Array], inches: Array) -> float:
    """The gentlest bend that keeps an arrow on the page and clear of the other nodes.

    `inches` is the size of the layout's unit square.
    """
    start, end, t = start * inches, end * inches, np.linspace(0, 1, 40)[:, None]

    def clearance(bend: float) -> float:
        control = (start + end) / 2 + bend * np.array([end[1] - start[1], start[0] - end[0]])
        path = (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end
        if np.abs(path[:, 1] / inches[1] - 0.5).max() > 0.69:
            return 0
        return min([1.0, *(np.abs((path - each * inches) / _HALF_BOX).max(axis=1).min() for each in others)])

    return max(_BENDS, key=clearance)
