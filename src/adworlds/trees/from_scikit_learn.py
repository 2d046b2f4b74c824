"""scikit-learn's trees, forests and boosters. A value goes left if it is at most the threshold.

A listed category goes left too, and in the kernel right, so those splits change sides.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn import dummy, ensemble, tree

from adworlds.arrays import Array, Flags
from adworlds.trees.booster import NotCovered
from adworlds.trees.forest import Forest, Link, Nodes, Reader, leaves_of
from adworlds.trees.routing import Labels, by_category, by_rank, just_above, numbered, set_bits

_AVERAGED = (
    tree.BaseDecisionTree,
    ensemble.RandomForestRegressor,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesRegressor,
    ensemble.ExtraTreesClassifier,
)
_BOOSTED = (ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier)
_HISTOGRAM = (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier)
# A tree's `split_kind` for categories that are listed, and for those that a hash sends left or right.
_LISTED, _HASHED = 1, 2


def forest_of(model: Any, labels: Labels) -> Forest | None:
    """A classifier's trees add up to its log-odds if they are boosted, and else to its probability.

    None for another kind of model.
    """
    if not isinstance(model, _AVERAGED + _BOOSTED + _HISTOGRAM) or not hasattr(model, "n_features_in_"):
        return None
    if getattr(model, "n_outputs_", 1) > 1 or len(getattr(model, "classes_", ())) > 2:
        return None
    if not _is_categorical(model)[list(labels)].all():
        raise NotCovered("a column that it reads as numbers holds labels")
    if isinstance(model, _HISTOGRAM):
        return _of_histograms(model, labels)
    if isinstance(model, _BOOSTED):
        link, start = link_of(model), _start(model)
        if link is None:
            raise NotCovered("its loss has no known link")
        if start is None:
            raise NotCovered("its `init` is not a constant")
        return _of_trees(model, model.estimators_[:, 0], model.learning_rate, start, link, labels)
    members = getattr(model, "estimators_", [model])
    return _of_trees(model, members, 1 / len(members), 0.0, "identity", labels)


def link_of(model: Any) -> Link | None:
    """None for a classifier whose probability is not known to be the logistic of its decision function."""
    from sklearn.linear_model import LogisticRegression

    # The GLMs and the boosting models keep their link with their loss.
    loss = getattr(model, "_base_loss", None) or getattr(model, "_loss", None)
    name = type(getattr(loss, "link", None)).__name__
    if hasattr(model, "classes_"):
        return "logit" if name == "LogitLink" or isinstance(model, LogisticRegression) else None
    return "log" if name == "LogLink" else "identity"


def _start(model: Any) -> float | None:
    """The margin before the first tree, if it is the same for every row."""
    first = model.init_
    if isinstance(first, dummy.DummyRegressor):
        return float(np.ravel(first.constant_)[0])
    if isinstance(first, dummy.DummyClassifier) and first.strategy == "prior":
        return float(logit(first.class_prior_[1]))
    return 0.0 if first == "zero" else None


def _names(model: Any) -> tuple[str, ...] | None:
    return tuple(getattr(model, "feature_names_in_", ())) or None


def _is_categorical(model: Any) -> Flags:
    flags = getattr(model, "is_categorical_", None)
    return np.zeros(model.n_features_in_, bool) if flags is None else flags


def _category_of(model: Any, step: str, labels: Labels, feature: int) -> Reader:
    """Reads a column as the model's encoder, named `step`, does. An unseen category is missing."""
    known = model._preprocessor.named_transformers_[step].categories_[_is_categorical(model)[:feature].sum()]
    known = known[~pd.isna(known)]

    def of_numbers(values: Array) -> Array:
        distinct, places = np.unique(values, return_inverse=True)
        return numbered(distinct, known)(places.astype(float))

    return numbered(labels[feature], known) if feature in labels else of_numbers


def _of_trees(
    model: Any, members: Any, weight: float, intercept: float, link: Link, labels: Labels
) -> Forest:
    sizes = np.array([each.tree_.node_count for each in members])

    def joined(field: str) -> Any:
        return np.concatenate([getattr(each.tree_, field) for each in members])

    # Trees take categories from scikit-learn 1.10.
    kinds = joined("split_kind") if _is_categorical(model).any() else np.zeros(sizes.sum())
    if _HASHED in kinds:
        raise NotCovered("it splits its categories at random, as extra trees do")
    is_category, left, right = kinds == _LISTED, joined("children_left"), joined("children_right")
    nodes = Nodes(
        root=np.cumsum(sizes) - sizes,
        left=np.where(is_category, right, left),
        right=np.where(is_category, left, right),
        feature=joined("feature"),
        split=just_above(joined("threshold")),
        default_left=(joined("missing_go_to_left") > 0) != is_category,
        cover=joined("weighted_n_node_samples"),
        value=weight * joined("value")[:, 0, -1],
    )
    listed = map(set_bits, joined("_left_cat_bitset")[is_category]) if is_category.any() else ()
    going_right, width = zip(np.flatnonzero(is_category).tolist(), listed, strict=True), model.n_features_in_
    readers, sets = by_category(
        nodes, width, going_right, partial(_category_of, model, "categorical", labels)
    )
    return Forest(leaves_of(nodes), intercept, link, width, _names(model), np.nan, readers, sets)


def _of_histograms(model: Any, labels: Labels) -> Forest:
    """These have no public form. They compare in float64."""
    members, width = [each for (each,) in model._predictors], model.n_features_in_
    sizes = np.array([len(each.nodes) for each in members])
    # Joining bytes is far quicker than joining arrays with fields.
    root, table = (
        np.cumsum(sizes) - sizes,
        np.frombuffer(b"".join(each.nodes for each in members), members[0].nodes.dtype),
    )
    if (link := link_of(model)) is None:
        raise NotCovered("its loss has no known link")
    is_split, is_category = table["is_leaf"] == 0, table["is_categorical"] > 0
    left, right = table["left"].astype(np.intp), table["right"].astype(np.intp)
    nodes = Nodes(
        root=root,
        left=np.where(is_split, np.where(is_category, right, left), -1),
        right=np.where(is_category, left, right),
        # The trees see the categorical columns first.
        feature=np.argsort(~_is_categorical(model), kind="stable")[table["feature_idx"]],
        split=np.zeros(len(table), np.float32),
        default_left=(table["missing_go_to_left"] > 0) != is_category,
        cover=table["count"],
        value=table["value"],
    )
    ranks = by_rank(nodes, table["num_threshold"], np.flatnonzero(is_split & ~is_category))
    owners = np.repeat(np.arange(len(members)), sizes)
    going_right = [
        (int(node), set_bits(members[owners[node]].raw_left_cat_bitsets[table["bitset_idx"][node]]))
        for node in np.flatnonzero(is_split & is_category)
    ]

    readers, sets = by_category(nodes, width, going_right, partial(_category_of, model, "encoder", labels))
    intercept = float(model._baseline_prediction.item())
    return Forest(leaves_of(nodes), intercept, link, width, _names(model), np.nan, ranks | readers, sets)
