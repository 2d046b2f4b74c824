"""scikit-learn's trees, forests and boosters. A value goes left if it is at most the threshold."""

from typing import Any

import numpy as np
from scipy.special import logit
from sklearn import dummy, ensemble, tree

from adworlds.arrays import Array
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


def forest_of(model: Any, labels: Labels) -> Forest | None:
    """A classifier's trees add up to its log-odds if they are boosted, and else to its probability."""
    if not isinstance(model, _AVERAGED + _BOOSTED + _HISTOGRAM) or not hasattr(model, "n_features_in_"):
        return None
    if getattr(model, "n_outputs_", 1) > 1 or len(getattr(model, "classes_", ())) > 2:
        return None
    if isinstance(model, _HISTOGRAM):
        return _of_histograms(model, labels)
    if labels:
        return None
    if isinstance(model, _BOOSTED):
        link, start = link_of(model), _start(model)
        if link is None or start is None:
            return None
        return _of_trees(model, model.estimators_[:, 0], model.learning_rate, start, link)
    members = getattr(model, "estimators_", [model])
    return _of_trees(model, members, 1 / len(members), 0.0, "identity")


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


def _of_trees(model: Any, members: Any, weight: float, intercept: float, link: Link) -> Forest:
    sizes = np.array([each.tree_.node_count for each in members])

    def joined(field: str) -> Any:
        return np.concatenate([getattr(each.tree_, field) for each in members])

    nodes = Nodes(
        root=np.cumsum(sizes) - sizes,
        left=joined("children_left"),
        right=joined("children_right"),
        feature=joined("feature"),
        split=just_above(joined("threshold")),
        default_left=joined("missing_go_to_left"),
        cover=joined("weighted_n_node_samples"),
        value=weight * joined("value")[:, 0, -1],
    )
    return Forest(leaves_of(nodes), intercept, link, model.n_features_in_, _names(model))


def _of_histograms(model: Any, labels: Labels) -> Forest | None:
    """These have no public form. They compare in float64, and take an unseen category as missing."""
    members, width = [each for (each,) in model._predictors], model.n_features_in_
    sizes = np.array([len(each.nodes) for each in members])
    # Joining bytes is far quicker than joining arrays with fields.
    root, table = (
        np.cumsum(sizes) - sizes,
        np.frombuffer(b"".join(each.nodes for each in members), members[0].nodes.dtype),
    )
    is_categorical = np.zeros(width, bool) if model.is_categorical_ is None else model.is_categorical_
    if (link := link_of(model)) is None or not is_categorical[list(labels)].all():
        return None
    is_split, is_category = table["is_leaf"] == 0, table["is_categorical"] > 0
    left, right = table["left"].astype(np.intp), table["right"].astype(np.intp)
    nodes = Nodes(
        root=root,
        # A listed category goes left, so those splits change sides.
        left=np.where(is_split, np.where(is_category, right, left), -1),
        right=np.where(is_category, left, right),
        # The trees see the categorical columns first.
        feature=np.argsort(~is_categorical, kind="stable")[table["feature_idx"]],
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

    def category_of(feature: int) -> Reader:
        known = model._preprocessor.named_transformers_["encoder"].categories_[is_categorical[:feature].sum()]

        def of_numbers(values: Array) -> Array:
            distinct, places = np.unique(values, return_inverse=True)
            return numbered(distinct, known)(places.astype(float))

        return numbered(labels[feature], known) if feature in labels else of_numbers

    readers, sets = by_category(nodes, width, going_right, category_of)
    intercept = float(model._baseline_prediction.item())
    return Forest(leaves_of(nodes), intercept, link, width, _names(model), np.nan, ranks | readers, sets)
