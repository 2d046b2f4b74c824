"""Each library's way of sending a value left or right, restated as the kernel's: left if x < split, in float32."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from adworlds.arrays import Array, Indices
from adworlds.trees.forest import CategorySet, Nodes, Reader, Singles

# By feature, the labels of a column whose rows hold places in that list. Each is a pandas array.
Labels = Mapping[int, Any]


def just_above(thresholds: Array) -> Singles:
    """The splits of a library that sends a float32 x left if x ≤ threshold."""
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
        return np.where(nearest > thresholds, nearest, np.nextafter(nearest, np.float32(np.inf)))


def by_rank(nodes: Nodes, thresholds: Array, numeric: Indices) -> dict[int, Reader]:
    """For a library that sends a float64 x left if x ≤ threshold. It sets the splits of the `numeric` nodes.

    The leaves see how many of a feature's thresholds lie below x, which float32 holds exactly.
    """
    readers: dict[int, Reader] = {}
    features = nodes.feature[numeric]
    for feature in np.unique(features).tolist():
        own = numeric[features == feature]
        cuts, places = np.unique(thresholds[own], return_inverse=True)
        nodes.split[own] = places + 1
        readers[feature] = partial(_rank, cuts)
    return readers


def _rank(cuts: Array, values: Array) -> Array:
    return np.where(np.isnan(values), np.nan, np.searchsorted(cuts, values))


def by_category(
    nodes: Nodes,
    n_features: int,
    going_right: Iterable[tuple[int, Any]],
    category_of: Callable[[int], Reader],
) -> tuple[dict[int, Reader], list[CategorySet]]:
    """Turn splits on categories into splits on 0/1 features. `going_right` has each such node, and its categories.

    `category_of(feature)` reads a column as the model's numbers for its categories, or NaN for the default way.
    """
    by_feature: dict[int, dict[int, Any]] = {}
    for node, listed in going_right:
        by_feature.setdefault(int(nodes.feature[node]), {})[node] = listed
    readers: dict[int, Reader] = {}
    sets: dict[tuple[int, bytes], int] = {}
    for feature, lists in by_feature.items():
        own, listed = list(lists), np.concatenate(list(lists.values()))
        # After the categories that some split lists come all the others, and then the missing ones.
        known, places = np.unique(listed, return_inverse=True)
        members = np.zeros((len(own), len(known) + 2), bool)
        members[np.repeat(np.arange(len(own)), [len(each) for each in lists.values()]), places] = True
        members[:, -1] = ~nodes.default_left[own]
        nodes.feature[own] = [
            n_features + sets.setdefault((feature, row.tobytes()), len(sets)) for row in members
        ]
        nodes.split[own] = 0.5
        readers[feature] = partial(_place, known, category_of(feature))
    return readers, [CategorySet(feature, np.frombuffer(members, bool)) for feature, members in sets]


def _place(known: Array, category_of: Reader, values: Array) -> Indices:
    categories = category_of(values)
    places = np.searchsorted(known, categories)
    others = len(known) + np.isnan(categories)
    return np.where(np.append(known, np.nan)[places] == categories, places, others)


def numbered(labels: Any, known: Any) -> Reader:
    """From places among `labels` to places among the model's `known` labels, with NaN for any other."""
    places = pd.Index(list(known), dtype=object).get_indexer(pd.Index(list(labels), dtype=object))
    table = np.where((places < 0) | pd.isna(labels), np.nan, places)
    return lambda values: table[values.astype(np.intp)]


def then(first: Reader, second: Reader) -> Reader:
    return lambda values: second(first(values))


def set_bits(words: Any) -> Indices:
    """The categories of a bit set, held in 32-bit words."""
    return np.flatnonzero(np.unpackbits(np.asarray(words, "<u4").view(np.uint8), bitorder="little"))
