"""Read a fitted XGBoost model, or scikit-learn's trees, as a `Forest`."""

import json
import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adworlds.arrays import Array
from adworlds.trees.forest import MAX_PATH_FEATURES, Forest, Link, Nodes, leaves_of

_OBJECTIVES: dict[Link, tuple[str, ...]] = {
    "identity": (
        "reg:squarederror",
        "reg:squaredlogerror",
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
LINKS = {objective: link for link, objectives in _OBJECTIVES.items() for objective in objectives}

# The arrays that each tree holds in XGBoost's binary format, UBJSON: their type marker and their type.
_FIELDS = {
    "default_left": ("U", "?"),
    "left_children": ("l", ">i4"),
    "right_children": ("l", ">i4"),
    "split_conditions": ("d", ">f4"),
    "split_indices": ("l", ">i4"),
    "split_type": ("U", "?"),
    "sum_hessian": ("d", ">f4"),
}


def is_xgboost(model: object) -> bool:
    # Nobody can hold an XGBoost model without having imported xgboost, so other models skip that cost.
    xgboost = sys.modules.get("xgboost")
    return xgboost is not None and isinstance(model, xgboost.Booster | xgboost.XGBModel)


def predicting_booster(model: Any) -> tuple[Any, float]:
    """The rounds that an XGBoost model's `predict` uses, and the value that it takes as missing."""
    if not hasattr(model, "get_booster"):
        return model, math.nan
    booster = model.get_booster()
    # After early stopping, a scikit-learn wrapper predicts from the best round and a Booster from the last.
    if model.booster != "gblinear" and booster.attr("best_iteration") is not None:
        booster = booster[: booster.best_iteration + 1]
    return booster, math.nan if model.missing is None else float(model.missing)


def parse(model: object) -> Forest | None:
    """Read the trees that a model's own `predict` uses.

    Parameters
    ----------
    model : fitted XGBoost model or Booster

    Returns
    -------
    Forest or None
        None for a model that the kernel does not cover.

    Examples
    --------
    >>> from xgboost import XGBRegressor
    >>> from adworlds import trees
    >>> rows = [[0.0, 1.0], [1.0, 0.0], [2.0, 1.0], [3.0, 0.0]]
    >>> forest = trees.parse(XGBRegressor().fit(rows, [0, 0, 4, 4]))
    >>> forest.link
    'identity'
    """
    if not is_xgboost(model):
        return None
    booster, missing = predicting_booster(model)
    learner = json.loads(booster.save_config())["learner"]
    shape, link = learner["learner_model_param"], LINKS.get(learner["objective"]["name"])
    outputs = max(int(shape["num_class"]), int(shape["num_target"]))
    if link is None or outputs > 1 or learner["gradient_booster"]["name"] not in ("gbtree", "dart"):
        return None
    intercept = _margin(float(shape["base_score"].strip("[]")), link)
    raw = booster.save_raw("ubj")
    if intercept is None or (nodes := _nodes(raw)) is None:
        return None
    leaves = leaves_of(nodes, _tree_weights(raw, len(nodes.root)))
    if np.diff(leaves.start).max() > MAX_PATH_FEATURES:
        return None
    names = tuple(booster.feature_names) if booster.feature_names else None
    return Forest(leaves, intercept, link, int(shape["num_feature"]), names, missing)


def _margin(score: float, link: Link) -> float | None:
    """The link of the base score. None at the edge of its range, where XGBoost clips it or gives infinity."""
    if link == "log":
        return math.log(score) if score > 0 else None
    if link == "logit":
        return math.log(score / (1 - score)) if 1e-6 < score < 1 - 1e-6 else None
    return score


def _nodes(raw: bytearray) -> Nodes | None:
    """Pick the node arrays out of the saved model: decoding all of it would cost more than the values do.

    None if there are no trees, or a split is categorical.
    """
    found: dict[str, list[bytearray]] = {name: [] for name in _FIELDS}
    layout = [(f"{n}[${m}#L".encode(), np.dtype(t).itemsize, found[n]) for n, (m, t) in _FIELDS.items()]
    at = raw.find(b"trees[#L")
    while (at := raw.find(layout[0][0], at)) >= 0:
        for heading, size, parts in layout:
            first = raw.index(heading, at) + len(heading) + 8
            at = first + size * int.from_bytes(raw[first - 8 : first])
            parts.append(raw[first:at])

    def column(name: str) -> NDArray[Any]:
        stored = np.frombuffer(b"".join(found[name]), _FIELDS[name][1])
        return stored.astype(stored.dtype.newbyteorder("="))

    sizes = np.array([len(part) for part in found["default_left"]], np.intp)
    if not len(sizes) or column("split_type").any():
        return None
    return Nodes(
        root=np.cumsum(sizes) - sizes,
        left=column("left_children"),
        right=column("right_children"),
        feature=column("split_indices"),
        split=column("split_conditions"),
        default_left=column("default_left"),
        cover=column("sum_hessian"),
    )


def _tree_weights(raw: bytearray, n_trees: int) -> Array:
    """Dropout leaves each tree with a weight, saved after the trees as a type marker and a float32."""
    heading = b"weight_drop[#L"
    at = raw.rfind(heading)
    if at < 0:
        return np.ones(n_trees)
    entries = np.frombuffer(raw, [("marker", "S1"), ("weight", ">f4")], n_trees, at + len(heading) + 8)
    return entries["weight"].astype(np.float64)


# Node numbers pass through float32, which counts exactly this far.
MAX_NODES = 2**24


def parse_scikit_learn(model: Any) -> Forest | None:
    """A decision tree, a random forest or extra trees; None for any other model, or for very deep trees."""
    from sklearn import ensemble, tree

    random = ensemble.RandomForestRegressor | ensemble.RandomForestClassifier
    extra = ensemble.ExtraTreesRegressor | ensemble.ExtraTreesClassifier
    if not isinstance(model, random | extra | tree.BaseDecisionTree):
        return None
    members = [each.tree_ for each in getattr(model, "estimators_", [model])]
    sizes = np.array([each.node_count for each in members])
    if sizes.sum() > MAX_NODES:
        return None

    def joined(field: str, dtype: Any) -> Any:
        return np.concatenate([getattr(each, field) for each in members]).astype(dtype)

    # scikit-learn sends a float32 x left if x ≤ threshold; the kernel, if x < split.
    threshold, left = joined("threshold", float), joined("children_left", np.int32)
    nearest = threshold.astype(np.float32)
    split = np.where(nearest > threshold, nearest, np.nextafter(nearest, np.float32(np.inf)))
    nodes = Nodes(
        root=np.cumsum(sizes) - sizes,
        left=left,
        right=joined("children_right", np.int32),
        feature=joined("feature", np.int32),
        # A leaf holds its number here, so that its value can be looked up at full precision.
        split=np.where(left < 0, np.arange(len(left), dtype=np.float32), split),
        default_left=joined("missing_go_to_left", bool),
        cover=joined("weighted_n_node_samples", np.float32),
    )
    leaves = leaves_of(nodes, np.ones(len(members)))
    if np.diff(leaves.start).max() > MAX_PATH_FEATURES:
        return None
    value = joined("value", float)[leaves.value.astype(int), 0, -1] / len(members)
    return Forest(leaves._replace(value=value), 0.0, "identity", model.n_features_in_, None, np.nan)
