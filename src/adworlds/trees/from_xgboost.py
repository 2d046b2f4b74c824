"""XGBoost's models. A float32 value goes left if it is below the threshold, and a listed category goes right."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from numpy.typing import NDArray

from adworlds.arrays import Array, Indices
from adworlds.errors import InputError
from adworlds.trees.booster import MANY_OUTPUTS, Booster, NotCovered, not_fitted
from adworlds.trees.forest import Forest, Link, Nodes, Reader, leaves_of
from adworlds.trees.routing import Labels, by_category, numbered, then

_OBJECTIVES: dict[Link, tuple[str, ...]] = {
    "identity": (
        "reg:squarederror",
        "reg:squaredlogerror",
        "reg:squaredlog1perror",
        "reg:expectileerror",
        "reg:pseudohubererror",
        "reg:absoluteerror",
        "reg:quantileerror",
        "binary:logitraw",
        "rank:pairwise",
        "rank:ndcg",
        "rank:map",
    ),
    "log": ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"),
    "logit": ("binary:logistic", "reg:logistic"),
}
_LINKS = {objective: link for link, objectives in _OBJECTIVES.items() for objective in objectives}

# The arrays that each tree holds in XGBoost's binary format, UBJSON, in their order: their type marker and their type.
_NODES = {
    "default_left": ("U", "?"),
    "left_children": ("l", ">i4"),
    "right_children": ("l", ">i4"),
    "split_conditions": ("d", ">f4"),
    "split_indices": ("l", ">i4"),
    "split_type": ("U", "?"),
    "sum_hessian": ("d", ">f4"),
}
_CATEGORIES = {"categories": ("l", ">i4"), "categories_nodes": ("l", ">i4"), "categories_sizes": ("L", ">i8")}


class XGBoost(Booster):
    """`missing` is the value that a bare Booster was trained to take as missing, which it does not keep."""

    sparse_is_missing = True

    def __init__(self, model: Any, missing: float | None = None) -> None:
        is_bare = isinstance(model, xgboost.Booster)
        try:
            self.model, self.booster = model, model if is_bare else model.get_booster()
            self.n_features = self.booster.num_features()
        except ValueError:
            self.n_features = 0
        if not self.n_features:
            raise not_fitted(model)
        learner = json.loads(self.booster.save_config())["learner"]
        shape, objective = learner["learner_model_param"], learner["objective"]["name"]
        if max(int(shape["num_class"]), int(shape["num_target"])) > 1:
            raise InputError(MANY_OUTPUTS)
        if objective not in _LINKS:
            raise InputError(f"objective {objective!r} has no known link; fit one such as binary:logistic")
        self.link, self.is_linear = _LINKS[objective], learner["gradient_booster"]["name"] == "gblinear"
        self.names = tuple(self.booster.feature_names) if self.booster.feature_names else None
        self.intercept = _margin(float(shape["base_score"].strip("[]")), self.link)
        missing = missing if is_bare else model.missing
        self.missing = math.nan if missing is None else float(missing)
        # After early stopping, a scikit-learn wrapper predicts from the best round and a Booster from the last.
        best = None if is_bare or self.is_linear else self.booster.attr("best_iteration")
        self.rounds = 0 if best is None else int(best) + 1

    def predict(self, rows: Any) -> Array:
        if self.model is self.booster:
            return self._predicted(rows, margin=False)
        if hasattr(self.model, "predict_proba"):
            return self.model.predict_proba(rows, validate_features=False)[:, -1]
        return self.model.predict(rows, validate_features=False)

    def margin(self, rows: Any) -> Array:
        return self._predicted(rows, margin=True)

    def _predicted(self, rows: Any, margin: bool) -> Array:
        if self.is_linear:
            data = xgboost.DMatrix(rows, missing=self.missing)
            return self.booster.predict(data, output_margin=margin, validate_features=False).astype(float)
        kind = "margin" if margin else "value"
        found = self.booster.inplace_predict(
            rows,
            iteration_range=(0, self.rounds),
            predict_type=kind,
            missing=self.missing,
            validate_features=False,
        )
        return found.astype(float)

    def forest(self, labels: Labels) -> Forest:
        if self.is_linear:
            raise NotCovered("its booster is gblinear")
        if self.intercept is None:
            raise NotCovered("its base score is at the edge of its range")
        # A slice loses the labels of the categories, so only its trees are read.
        raw = (self.booster[: self.rounds] if self.rounds else self.booster).save_raw("ubj")
        found, sizes = _arrays(raw, _NODES)
        if not len(sizes):
            raise NotCovered("it has no trees")
        splits = found["split_conditions"]
        nodes = Nodes(
            root=np.cumsum(sizes) - sizes,
            left=found["left_children"],
            right=found["right_children"],
            feature=found["split_indices"],
            split=splits,
            default_left=found["default_left"],
            cover=found["sum_hessian"],
            value=splits * np.repeat(_tree_weights(raw, len(sizes)), sizes),
        )
        codes = self._codes(labels)
        readers, sets = by_category(
            nodes,
            self.n_features,
            _going_right(raw, nodes.root) if found["split_type"].any() else (),
            lambda feature: then(codes.get(feature, np.asarray), self._category),
        )
        shape = (self.intercept, self.link, self.n_features, self.names, self.missing)
        return Forest(leaves_of(nodes), *shape, codes | readers, sets)

    def _codes(self, labels: Labels) -> dict[int, Reader]:
        """From 3.1, a model that was fitted to a table keeps its labels. Any other takes a column's own codes."""
        kept = {}
        if labels and hasattr(self.booster, "get_categories"):
            stored = self.booster.get_categories(export_to_arrow=True)
            listed = [] if stored.empty() else stored.to_arrow()
            kept = {place: each.to_pylist() for place, (_, each) in enumerate(listed) if each is not None}
        for feature in kept.keys() & labels.keys():
            # XGBoost has no rule for these: it may raise an error, or take one for another category.
            if unseen := set(labels[feature][~pd.isna(labels[feature])]) - set(kept[feature]):
                name = self.names[feature] if self.names else feature
                raise InputError(
                    f"column {name!r} holds {min(map(str, unseen))!r}, which the model was not fitted to"
                )
        return {
            feature: numbered(own, kept.get(feature, getattr(own, "categories", ())))
            for feature, own in labels.items()
        }

    def _category(self, values: Array) -> Array:
        """A fraction is cut off. A negative number is no category, and so goes left."""
        values = values.astype(np.float32)
        return np.where(values == np.float32(self.missing), np.nan, np.floor(values))


def _margin(score: float, link: Link) -> float | None:
    """The link of the base score. None at the edge of its range, where XGBoost clips it or gives infinity."""
    if link == "log":
        return math.log(score) if score > 0 else None
    if link == "logit":
        return math.log(score / (1 - score)) if 1e-6 < score < 1 - 1e-6 else None
    return score


def _arrays(raw: bytearray, fields: dict[str, tuple[str, str]]) -> tuple[dict[str, NDArray[Any]], Indices]:
    """Pick arrays out of the saved model: decoding all of it would cost more than the values do.

    Gives each field of all trees end to end, and the length of the last field in each tree.
    """
    found: dict[str, list[bytearray]] = {name: [] for name in fields}
    layout = [(f"{n}[${m}#L".encode(), np.dtype(t).itemsize, found[n]) for n, (m, t) in fields.items()]
    at = raw.find(b"trees[#L")
    while (at := raw.find(layout[0][0], at)) >= 0:
        for heading, size, parts in layout:
            first = raw.index(heading, at) + len(heading) + 8
            at = first + size * int.from_bytes(raw[first - 8 : first])
            parts.append(raw[first:at])
    stored = {name: np.frombuffer(b"".join(found[name]), kind) for name, (_, kind) in fields.items()}
    _, size, parts = layout[-1]
    lengths = np.array([len(part) // size for part in parts], np.intp)
    return {name: each.astype(each.dtype.newbyteorder("=")) for name, each in stored.items()}, lengths


def _going_right(raw: bytearray, roots: Indices) -> list[tuple[int, Indices]]:
    found, counts = _arrays(raw, _CATEGORIES)
    nodes = np.repeat(roots, counts) + found["categories_nodes"]
    lists = np.split(found["categories"], np.cumsum(found["categories_sizes"])[:-1])
    return list(zip(nodes.tolist(), lists, strict=True))


def _tree_weights(raw: bytearray, n_trees: int) -> Array:
    """Dropout leaves each tree with a weight, saved after the trees as a type marker and a float32."""
    heading = b"weight_drop[#L"
    at = raw.rfind(heading)
    if at < 0:
        return np.ones(n_trees)
    entries = np.frombuffer(raw, [("marker", "S1"), ("weight", ">f4")], n_trees, at + len(heading) + 8)
    return entries["weight"].astype(np.float64)
