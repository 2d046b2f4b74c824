"""What a causal graph says about a model's columns: their order, and their mechanisms.

`causal`: v(S) = E[f(X) | do(X_S = x_S)], with mechanisms fitted to the background.
"""

import warnings
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from adworlds.arrays import Array, Flags, Indices
from adworlds.errors import InputError, unknown
from adworlds.files.settings import names_in
from adworlds.graph.causal import CausalGraph, upstream
from adworlds.graph.file import GraphFile
from adworlds.shapley.background import Completer, Completion
from adworlds.shapley.columns import is_lumpy
from adworlds.shapley.conditional import ranks
from adworlds.shapley.subject import Subject, own_nodes
from adworlds.world.world import World, load_world_or_graph


def causal_graph(graph: Any) -> CausalGraph:
    """A graph from any of the forms that `explain` takes."""
    if isinstance(graph, str | Path):
        graph = load_world_or_graph(graph)
    if isinstance(graph, World | GraphFile):
        return graph.graph
    if isinstance(graph, Mapping):
        causes = nx.DiGraph({str(node): names_in(parents) for node, parents in graph.items()})
        return CausalGraph(causes.reverse(), channels=(), outcome="")
    if not isinstance(graph, CausalGraph):
        raise InputError("pass `graph`: a world, a graph file, or a mapping such as {'visits': ['tv']}")
    return graph


def placed(subject: Subject, graph: Any) -> tuple[nx.DiGraph, list[str]]:
    """The graph's arrows, without the lags that close a loop, and the node of each column.

    A column that the graph does not name belongs to its player's node. The date comes before all else.
    """
    graph = causal_graph(graph)
    arrows = nx.DiGraph(graph.arrows)
    lagged = graph.arrows.edges - graph.same_period.edges
    arrows.remove_edges_from([edge for edge in lagged if nx.has_path(graph.arrows, edge[1], edge[0])])
    owners = [subject.players.names[player] for player in subject.players.of_column]
    added = {node: leads for node, leads in own_nodes(subject.fit).items() if node not in arrows}
    nodes = [
        node if node in arrows or node in added else owner
        for node, owner in zip(subject.nodes, owners, strict=True)
    ]
    # A world says what the calendar drives, through its hidden root. Elsewhere it might drive anything.
    driven = [root for root in ("(time)", "time") if root in graph.hidden][:1] or list(graph.arrows)
    for node in sorted(set(nodes) & set(added)):
        arrows.add_node(node)
        arrows.add_edges_from((node, effect) for effect in driven if added[node])
    for node in nodes:
        if node not in arrows:
            raise InputError(
                f"graph: {unknown('node', node, arrows)} (add the column to the graph, "
                "or tie it to a node with `players`)"
            )
    return arrows, nodes


def precedence(subject: Subject, graph: Any) -> Flags:
    """players × players: whether the first is a cause of the second, by any path."""
    arrows, nodes = placed(subject, graph)
    owners = subject.players.of_column
    order = nx.empty_graph(len(subject.players), nx.DiGraph)
    for node, owner in zip(nodes, owners, strict=True):
        later = owners[np.isin(nodes, list(nx.descendants(arrows, node)))]
        order.add_edges_from((owner, other) for other in later if other != owner)
    if not nx.is_directed_acyclic_graph(order):
        names = " and ".join(repr(subject.players.names[player]) for player, _ in nx.find_cycle(order))
        raise InputError(f"players {names} each cause the other, so no order is allowed; group them as one")
    return nx.to_numpy_array(nx.transitive_closure_dag(order), nodelist=range(len(order))) > 0


def projected(arrows: nx.DiGraph, kept: Collection[str]) -> nx.DiGraph:
    """The graph on the kept nodes: a path through other nodes becomes an arrow.

    Warns where a node that is left out confounds an arrow, since its strength then cannot be learnt.
    """
    outside = nx.restricted_view(arrows, [], list(arrows.out_edges(kept)))
    behind = {node: upstream(outside, set(arrows.pred[node]) - set(kept)) for node in kept}
    graph = nx.DiGraph()
    for node in kept:
        graph.add_node(node)
        causes = {cause for each in (node, *behind[node]) for cause in arrows.pred[each]}
        graph.add_edges_from((cause, node) for cause in kept if cause in causes)
    for cause, effect in graph.edges:
        if shared := sorted(behind[effect] & nx.ancestors(arrows, cause)):
            warnings.warn(
                f"{shared[0]!r} drives both {cause!r} and {effect!r} and is not among the model's columns, "
                "so the fitted effect of one on the other is confounded",
                stacklevel=2,
            )
    return graph


# (the parents' new values, the donors) -> what the column would have been in those donors' rows.
Mechanism = Callable[[Array, Indices], Array]

KNOTS = (0.25, 0.5, 0.75)


def _by_shift(parents: Array, child: Array) -> Mechanism:
    """child = g(parents) + noise, where a donor keeps its noise. What is never negative stays so."""
    g = _regression(parents, child)
    noise, floor = child - g(parents), 0 if child.min() >= 0 else -np.inf
    return lambda moved, donors: np.maximum(g(moved) + noise.take(donors), floor)


def _by_rank(parents: Array, child: Array) -> Mechanism:
    """A donor keeps its rank among the rows with a like g(parents), so only values once seen come out."""
    g = _regression(parents, ranks(child[:, None])[:, 0])
    score = g(parents)
    levels = np.unique(score)
    bands = round(2 * len(child) ** (1 / 3))
    tops = np.unique(np.quantile(score, np.arange(1, bands) / bands, method="lower"))
    below = np.arange(len(levels) - 1) if len(levels) <= bands else np.searchsorted(levels[:-1], tops)
    below = below[below < len(levels) - 1]
    edges = (levels[below] + levels[below + 1]) / 2

    band = np.searchsorted(edges, score)
    # Ties are broken in a fixed shuffled order, so that a rank says nothing about time.
    order = np.lexsort((np.random.default_rng(0).random(len(child)), child, band))
    sizes = np.bincount(band, minlength=len(edges) + 1)
    first, ordered = np.cumsum(sizes) - sizes, child[order]
    rank = (np.argsort(order) - first[band] + 0.5) / sizes[band]

    def respond(moved: Array, donors: Indices) -> Array:
        new = np.searchsorted(edges, g(moved))
        return ordered[first[new] + (rank[donors] * sizes[new]).astype(np.intp)]

    return respond


def _regression(parents: Array, target: Array) -> Callable[[Array], Array]:
    """Least squares on the parents: straight, bent at their quartiles, or with products, as BIC prefers."""
    known = np.ma.masked_invalid(parents)
    centre, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)

    def standard(matrix: Array) -> Array:
        """A blank counts as the mean."""
        z = (matrix - centre) / np.where(spread > 1e-12 * np.abs(centre), spread, np.inf)
        return np.where(np.isfinite(z), z, 0)

    knots = np.quantile(standard(parents), KNOTS, axis=0)
    first, second = np.triu_indices(parents.shape[1], k=1)

    def design(matrix: Array, bent: bool, products: bool) -> Array:
        # Built a term at a time, as NumPy is slow along a short last axis.
        z = standard(matrix).T
        bends = [np.maximum(z - knot[:, None], 0) for knot in knots if bent]
        pairs = [z[first] * z[second]] if products else []
        return np.vstack([np.ones(len(matrix)), z, *bends, *pairs]).T

    rows = len(target)
    fits: list[tuple[float, tuple[bool, bool], Array]] = []
    for form in ((False, False), (True, False), (False, True), (True, True)):
        terms = design(parents, *form)
        if not fits or 10 * terms.shape[1] <= rows:
            slopes, _, rank, _ = np.linalg.lstsq(terms, target, rcond=1e-10)
            error = max(np.mean((target - terms @ slopes) ** 2), 1e-20 * target.var(), 1e-300)
            fits.append((rows * np.log(error) + rank * np.log(rows), form, slopes.astype(float)))
    _, form, slopes = min(fits, key=lambda fit: fit[0])
    return lambda matrix: design(matrix, *form) @ slopes


def intervening(subject: Subject, graph: Any) -> Completer:
    """Set the present columns in a donor's row, and let their absent descendants respond, causes first.

    All other columns, and all the noise, stay the donor's own. So columns with a hidden common cause keep
    their dependence while both are absent, and setting one does not move the other.
    """
    arrows, nodes = placed(subject, graph)
    subject.columns.refuse_labels("this kind needs numbers, so code it as 0/1 columns and group those")
    rows, background = subject.rows, subject.background
    among = projected(arrows, list(dict.fromkeys(nodes)))
    steps = []
    for node in nx.topological_sort(among):
        parents = np.flatnonzero(np.isin(nodes, list(among.pred[node])))
        for column in np.flatnonzero(np.isin(nodes, node)).tolist() if len(parents) else ():
            fit = _by_rank if is_lumpy(background[:, column]) else _by_shift
            steps.append((column, parents, fit(background[:, parents], background[:, column])))

    def complete(present: Flags) -> Completion:
        changed, responding = present.copy(), []
        for column, parents, mechanism in steps:
            if not present[column] and changed[parents].any():
                changed[column] = True
                responding.append((column, parents, mechanism))

        def moved(i: Indices, j: Indices) -> Array:
            columns = np.empty((len(present), len(i)))
            for column, is_set in enumerate(present):
                columns[column] = rows[:, column].take(i) if is_set else background[:, column].take(j)
            for column, parents, mechanism in responding:
                columns[column] = mechanism(columns[parents].T, j)
            return columns.T

        return Completion(moved if responding else None)

    return complete
