"""CatBoost's models. A float32 value goes right if it is above the border."""

import json
import tempfile
from pathlib import Path
from typing import Any

import catboost
import numpy as np
import pandas as pd

from adworlds.arrays import Array, Indices
from adworlds.errors import InputError
from adworlds.trees.booster import MANY_OUTPUTS, Booster, NotCovered, not_fitted
from adworlds.trees.forest import Forest, Link, Nodes, leaves_of
from adworlds.trees.routing import Labels, by_category, just_above
from adworlds.trees.threads import allowed_threads

Split = dict[str, Any]


class CatBoost(Booster):
    """It is read from its JSON format. Where each category goes is found by asking the model."""

    link: Link

    def __init__(self, model: Any) -> None:
        if not model.is_fitted():
            raise not_fitted(model)
        self.model, self.n_features = model, len(model.feature_names_)
        if len(model.get_leaf_values()) != model.get_tree_leaf_counts().sum():
            raise InputError(MANY_OUTPUTS)
        if model.get_text_feature_indices() or model.get_embedding_feature_indices():
            raise InputError("the model has text or embedding features; pass a function that calls it")
        names, self.categorical = tuple(model.feature_names_), tuple(model.get_cat_feature_indices())
        self.names = None if names == tuple(map(str, range(self.n_features))) else names
        # A sum of models keeps no settings.
        settings = model.get_all_params() if "params" in model.get_metadata() else {}
        loss = settings.get("loss_function", "").partition(":")[0]
        is_regressor = isinstance(model, catboost.CatBoostRegressor)
        if isinstance(model, catboost.CatBoostClassifier) or loss in ("Logloss", "CrossEntropy"):
            self.link = "logit"
        else:
            self.link = "log" if is_regressor and loss in ("Poisson", "Tweedie") else "identity"

    def predict(self, rows: Any) -> Array:
        if self.link == "logit":
            return self.model.predict(rows, prediction_type="Probability", thread_count=1)[:, 1]
        return self.model.predict(rows, thread_count=1)

    def margin(self, rows: Any) -> Array:
        threads = allowed_threads() if len(rows) > 10_000 else 1
        return catboost.CatBoost.predict(self.model, rows, "RawFormulaVal", thread_count=threads)

    def own_path_values(self, rows: Any, interactions: bool) -> Array:
        data = catboost.Pool(rows, cat_features=self.categorical)
        kind = "ShapInteractionValues" if interactions else "ShapValues"
        return self.model.get_feature_importance(data, type=kind, thread_count=allowed_threads())

    def forest(self, labels: Labels) -> Forest:
        if set(labels) != set(self.categorical):
            raise NotCovered("its categorical columns are not those that hold labels")
        with tempfile.TemporaryDirectory() as folder:
            self.model.save_model(file := str(Path(folder) / "model.json"), format="json")
            saved = json.loads(Path(file).read_bytes())
        is_symmetric = "oblivious_trees" in saved
        nodes, splits = _symmetric(saved["oblivious_trees"]) if is_symmetric else _nested(saved["trees"])
        feature, border, default_left = (
            each[nodes.feature] for each in _described(saved["features_info"], splits)
        )
        scale, (bias,) = saved["scale_and_bias"]
        asked = np.flatnonzero((nodes.left >= 0) & np.isnan(border))
        own = [splits[place] for place in nodes.feature[asked]]
        lists = zip(asked.tolist(), self._going_right(saved, own, labels) if own else (), strict=True)
        nodes = nodes._replace(
            feature=feature, split=just_above(border), default_left=default_left, value=scale * nodes.value
        )
        readers, sets = by_category(nodes, self.n_features, lists, lambda _: np.asarray)
        return Forest(leaves_of(nodes), bias, self.link, self.n_features, self.names, np.nan, readers, sets)

    def _going_right(self, saved: dict[str, Any], splits: list[Split], labels: Labels) -> list[Indices]:
        """For each split, the labels that go right in a copy of the model that has a tree of just that split."""
        distinct = {split["split_index"]: split for split in splits}
        stumps = [
            {"splits": [split], "leaf_values": [0, 1], "leaf_weights": [1, 1]} for split in distinct.values()
        ]
        rest = {name: part for name, part in saved.items() if name != "trees"}
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder) / "stumps.json").write_text(json.dumps(rest | {"oblivious_trees": stumps}))
            copy = catboost.CatBoost().load_model(str(file), format="json")
        places = np.arange(max(map(len, labels.values())))
        table = pd.DataFrame(0.0, places, self.model.feature_names_)
        for feature, own in labels.items():
            table.isetitem(feature, own.take(places % len(own)))
        reached = copy.calc_leaf_indexes(table, thread_count=1).T
        found = dict(zip(distinct, map(np.flatnonzero, reached), strict=True))
        return [found[split["split_index"]] for split in splits]


def _symmetric(trees: list[Any]) -> tuple[Nodes, list[Split]]:
    """Trees with one split a level, the last at the root. A node's `feature` is its place among the splits."""
    depths = np.array([len(tree["splits"] or ()) for tree in trees])
    sizes = 2 ** (depths + 1) - 1
    root = np.cumsum(sizes) - sizes
    left, feature = np.full(sizes.sum(), -1), np.zeros(sizes.sum(), np.intp)
    cover, value = np.zeros((2, sizes.sum()))
    for depth in np.unique(depths).tolist():
        own = np.flatnonzero(depths == depth)
        values, weights = (
            np.array([trees[t][name] for t in own]) for name in ("leaf_values", "leaf_weights")
        )
        for level in range(depth, -1, -1):
            places = np.arange(2**level - 1, 2 ** (level + 1) - 1)
            nodes = root[own, None] + places
            cover[nodes] = weights.reshape(len(own), 2**level, -1).sum(axis=2)
            if level == depth:
                value[nodes] = values
            else:
                left[nodes], feature[nodes] = 2 * places + 1, np.cumsum(depths)[own, None] - 1 - level
    splits = [split for tree in trees for split in tree["splits"] or ()]
    return _unrouted(root, left, left + 1, feature, cover, value), splits


def _nested(trees: list[Any]) -> tuple[Nodes, list[Split]]:
    """As `_symmetric`, for trees that were grown by depth or by loss."""
    table: list[list[float]] = []
    splits: list[Split] = []

    def add(node: Any, root: int) -> int:
        place = len(table)
        table.append([-1, -1, 0, node.get("weight", 0), node.get("value", 0)])
        if "split" in node:
            left, right = add(node["left"], root), add(node["right"], root)
            table[place] = [left - root, right - root, len(splits), table[left][3] + table[right][3], 0]
            splits.append(node["split"])
        return place

    roots = np.array([add(tree, len(table)) for tree in trees])
    left, right, feature, cover, value = np.array(table).T
    return _unrouted(roots, left, right, feature.astype(np.intp), cover, value), splits


def _unrouted(root: Any, left: Any, right: Any, feature: Any, cover: Array, value: Array) -> Nodes:
    return Nodes(root, left, right, feature, np.empty(0, np.float32), np.empty(0, bool), cover, value)


def _described(about: dict[str, Any], splits: list[Split]) -> tuple[Any, Any, Any]:
    """Each split's column, its border or else NaN, and whether NaN goes left.

    A split's index counts through the borders of the numbers, the one-hot categories, and the borders of the
    target statistics, which CatBoost may have taken over combinations of columns.
    """
    numbers, categories = about.get("float_features") or [], about.get("categorical_features") or []
    column_of = {each["feature_index"]: each["flat_feature_index"] for each in categories}
    table = [
        (each["flat_feature_index"], border, each["nan_value_treatment"] != "AsTrue")
        for each in numbers
        for border in each["borders"] or ()
    ]
    table += [
        (each["flat_feature_index"], np.nan, True) for each in categories for _ in each.get("values", ())
    ]
    for statistic in about.get("ctrs") or ():
        if len(statistic["elements"]) > 1:
            raise NotCovered("it splits on combinations of columns, which max_ctr_complexity=1 would prevent")
        table += [(column_of[statistic["elements"][0]["cat_feature_index"]], np.nan, True)] * len(
            statistic["borders"]
        )
    # The last line is for a model with no split at all.
    found = np.array([*table, (0, 0, True)])[[*(split["split_index"] for split in splits), -1]]
    return found[:, 0].astype(np.intp), found[:, 1].astype(np.float32).astype(float), found[:, 2] > 0
