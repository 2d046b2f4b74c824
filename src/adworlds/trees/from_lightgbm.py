"""LightGBM's models. A float64 value goes left if it is at most the threshold, and so does a listed category."""

from itertools import pairwise
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.trees.booster import MANY_OUTPUTS, Booster, NotCovered, not_fitted
from adworlds.trees.forest import Forest, Link, Nodes, Reader, leaves_of
from adworlds.trees.routing import Labels, by_category, by_rank, numbered, set_bits, then

_LINKS: dict[str, Link] = {
    "poisson": "log",
    "gamma": "log",
    "tweedie": "log",
    "binary": "logit",
    "cross_entropy": "logit",
}
# LightGBM reads anything this small as 0.
_ZERO = float(np.float32(1e-35))
# A split's decision_type has these two bits, and above them says what is missing.
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_NOTHING_IS_MISSING, _ZERO_IS_MISSING = 0, 1


class LightGBM(Booster):
    """It is read from its text format, which like `predict` stops at the best round."""

    def __init__(self, model: Any) -> None:
        try:
            self.model, self.booster = model, model if isinstance(model, lightgbm.Booster) else model.booster_
        except ValueError:
            raise not_fitted(model) from None
        head, *trees = self.booster.model_to_string().partition("\nend of trees")[0].split("\nTree=")
        settings, self.trees = _entries(head), trees
        if int(settings["num_tree_per_iteration"]) > 1:
            raise InputError(MANY_OUTPUTS)
        self.n_features, names = self.booster.num_feature(), tuple(self.booster.feature_name())
        self.names = None if names == tuple(f"Column_{j}" for j in range(self.n_features)) else names
        objective, *options = settings.get("objective", "custom").split()
        self.link = _LINKS.get(objective, "identity")
        # These predict a function of their trees that is none of the links.
        self.is_sum = "sqrt" not in options and objective != "cross_entropy_lambda"
        slope = next((float(each[8:]) for each in options if each.startswith("sigmoid:")), 1.0)
        self.factor = slope / (len(self.trees) if "\naverage_output\n" in head else 1)

    def predict(self, rows: Any) -> Array:
        return np.asarray(self.booster.predict(rows))

    def margin(self, rows: Any) -> Array:
        return (
            self.factor * np.asarray(self.booster.predict(rows, raw_score=True))
            if self.is_sum
            else self.predict(rows)
        )

    def forest(self, labels: Labels) -> Forest:
        trees = [_entries(tree) for tree in self.trees]
        if not trees:
            raise NotCovered("it has no trees")
        if not self.is_sum:
            raise NotCovered("with reg_sqrt or cross_entropy_lambda, it predicts no sum of its trees")
        if any(tree.get("is_linear") == "1" for tree in trees):
            raise NotCovered("with linear_tree, its leaves are not constants")

        def joined(name: str, kind: type = int) -> NDArray[Any]:
            return np.fromstring(" ".join(tree[name] for tree in trees).strip(), kind, sep=" ")

        # In each tree, the splits come before the leaves.
        n_splits = joined("num_leaves") - 1
        sizes = 2 * n_splits + 1
        root = np.cumsum(sizes) - sizes
        is_split = np.arange(sizes.sum()) < np.repeat(root + n_splits, sizes)

        def by_node(of_splits: Any, of_leaves: Any = 0) -> NDArray[Any]:
            found = np.empty(len(is_split), np.result_type(of_splits, of_leaves))
            found[is_split], found[~is_split] = of_splits, of_leaves
            return found

        def child(name: str) -> NDArray[Any]:
            places = joined(name)
            return by_node(np.where(places < 0, np.repeat(n_splits, n_splits) + ~places, places), -1)

        kind, thresholds = by_node(joined("decision_type")), by_node(joined("threshold", float))
        is_category, missing = kind & _CATEGORICAL > 0, kind >> 2
        left, right = child("left_child"), child("right_child")
        counts = [tree.get("leaf_count") or "0" for tree in trees]
        nodes = Nodes(
            root=root,
            left=np.where(is_category, right, left),
            right=np.where(is_category, left, right),
            feature=by_node(joined("split_feature")),
            split=np.zeros(len(kind), np.float32),
            # Where nothing is missing, NaN is read as 0.
            default_left=is_category
            | np.where(missing == _NOTHING_IS_MISSING, thresholds >= 0, kind & _DEFAULT_LEFT > 0),
            cover=by_node(joined("internal_count"), np.fromstring(" ".join(counts), int, sep=" ")),
            value=by_node(0.0, self.factor * joined("leaf_value", float)),
        )
        is_number = is_split & ~is_category
        zero_is_missing = set(nodes.feature[is_number & (missing == _ZERO_IS_MISSING)].tolist())
        ranks, codes = by_rank(nodes, thresholds, np.flatnonzero(is_number)), self._codes(labels)
        # Training that went on under other settings may have read one feature in two ways.
        others = nodes.feature[is_split & (is_category | (missing != _ZERO_IS_MISSING))]
        if zero_is_missing & set(others.tolist()) or ranks.keys() & set(nodes.feature[is_category].tolist()):
            raise NotCovered("its trees read one column in two ways")
        for feature, rank in ranks.items():
            ranks[feature] = then(
                codes.get(feature, np.asarray), then(_zeroed(feature in zero_is_missing), rank)
            )
        going_right = [
            (first + node, listed[int(thresholds[first + node])])
            for first, size, tree in zip(root, sizes, trees, strict=True)
            if (listed := _categories(tree))
            for node in np.flatnonzero(is_category[first : first + size])
        ]
        readers, sets = by_category(
            nodes,
            self.n_features,
            going_right,
            lambda feature: then(codes.get(feature, np.asarray), np.trunc),
        )
        return Forest(
            leaves_of(nodes), 0.0, self.link, self.n_features, self.names, np.nan, ranks | readers, sets
        )

    def _codes(self, labels: Labels) -> dict[int, Reader]:
        """The model keeps a list of labels for each categorical column of its table, in their order."""
        kept = self.booster.pandas_categorical or [getattr(own, "categories", ()) for own in labels.values()]
        return {j: numbered(labels[j], known) for j, known in zip(sorted(labels), kept, strict=False)}


def _entries(text: str) -> dict[str, str]:
    return dict(line.split("=", 1) for line in text.split("\n") if "=" in line)


def _zeroed(is_missing: bool) -> Reader:
    return lambda values: np.where(np.abs(values) <= _ZERO, np.nan if is_missing else 0.0, values)


def _categories(tree: dict[str, str]) -> list[NDArray[Any]]:
    edges, words = (
        list(map(int, tree.get(name, "").split())) for name in ("cat_boundaries", "cat_threshold")
    )
    return [set_bits(words[first:last]) for first, last in pairwise(edges)]
