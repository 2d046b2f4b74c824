"""`causal`: v(S) = E[f(X) | do(X_S = x_S)], with mechanisms fitted to the background."""

from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np

from adworlds.arrays import Array, Indices
from adworlds.shapley.columns import is_lumpy
from adworlds.shapley.donors import Completion
from adworlds.shapley.game import Flags
from adworlds.shapley.strata import ranks
from adworlds.shapley.structure import placed, projected
from adworlds.shapley.subject import Subject

# (the parents' new values, the donors) -> what the column would have been in those donors' rows.
Mechanism = Callable[[Array, Indices], Array]

KNOTS = (0.25, 0.5, 0.75)


def fitted_mechanism(parents: Array, child: Array) -> Mechanism:
    return _by_rank(parents, child) if is_lumpy(child) else _by_shift(parents, child)


def _by_shift(parents: Array, child: Array) -> Mechanism:
    """child = g(parents) + noise, where a donor keeps its noise. What is never negative stays so."""
    g = _regression(parents, child)
    noise, floor = child - g(parents), 0 if child.min() >= 0 else -np.inf
    return lambda moved, donors: np.maximum(g(moved) + noise[donors], floor)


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
        z = standard(matrix)
        bends = [np.maximum(z - knot, 0) for knot in knots if bent]
        return np.hstack(
            [np.ones((len(z), 1)), z, *bends, *([z[:, first] * z[:, second]] if products else [])]
        )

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


def intervening(subject: Subject, graph: Any) -> Callable[[Flags], Completion]:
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
        for column in np.flatnonzero(np.isin(nodes, node)) if len(parents) else ():
            steps.append((column, parents, fitted_mechanism(background[:, parents], background[:, column])))

    def complete(present: Flags) -> Completion:
        changed, responding = present.copy(), []
        for column, parents, mechanism in steps:
            if not present[column] and changed[parents].any():
                changed[column] = True
                responding.append((column, parents, mechanism))

        def moved(i: Indices, j: Indices) -> Array:
            inputs = np.where(present, rows[i], background[j])
            for column, parents, mechanism in responding:
                inputs[:, column] = mechanism(inputs[:, parents], j)
            return inputs

        return Completion(moved if responding else None)

    return complete
