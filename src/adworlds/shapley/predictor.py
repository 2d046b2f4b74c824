"""Any model as a function of a matrix, with whatever is known about its form."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from adworlds import trees
from adworlds.arrays import Array
from adworlds.errors import InputError, unknown
from adworlds.shapley.columns import Encoding
from adworlds.trees.parsing import LINKS, is_xgboost, parse_scikit_learn, predicting_booster

Function = Callable[[Array], Array]

SCALES = ("outcome", "link")
INVERSE: dict[str, Function] = {"identity": np.asarray, "log": np.exp, "logit": expit}
_LINK_SCALES = {"log": "log", "logit": "log-odds"}
_MANY_OUTPUTS = "the model must have one output; pass a regressor of one outcome, or a binary classifier"


@dataclass(frozen=True, eq=False)
class Predictor:
    """What is explained: f(x) = link⁻¹(margin(x)), in the units that `unit` names.

    `forest`, if there is one, sums to the margin. An `additive` margin is a sum of one term for each column.
    `estimator` is the library's own model, for shap to read.
    """

    margin: Function
    link: str = "identity"
    unit: str = "outcome"
    forest: trees.Forest | None = None
    additive: bool = False
    estimator: Any = None

    def __call__(self, matrix: Array) -> Array:
        return INVERSE[self.link](self.margin(matrix))

    def on(self, scale: str) -> "Predictor":
        """This predictor in the outcome's units, or on the scale of its link."""
        if scale not in SCALES:
            raise unknown("scale", scale, SCALES)
        if scale == "outcome" or self.link == "identity":
            return self
        return replace(self, link="identity", unit=_LINK_SCALES[self.link])


def of_estimator(model: Any, columns: Encoding) -> Predictor:
    """A fitted XGBoost or scikit-learn model."""
    return _of_xgboost(model, columns) if is_xgboost(model) else _of_scikit_learn(model, columns)


def linked(margin: Function, link: str, **form: Any) -> Predictor:
    return Predictor(margin, link, "probability" if link == "logit" else "outcome", **form)


def _of_xgboost(model: Any, columns: Encoding) -> Predictor:
    import xgboost

    booster, missing = predicting_booster(model)
    learner = json.loads(booster.save_config())["learner"]
    shape, objective = learner["learner_model_param"], learner["objective"]["name"]
    is_linear = learner["gradient_booster"]["name"] == "gblinear"
    if max(int(shape["num_class"]), int(shape["num_target"])) > 1:
        raise InputError(_MANY_OUTPUTS)
    if objective not in LINKS:
        raise InputError(f"objective {objective!r} has no known link; fit one such as binary:logistic")
    if "c" not in (booster.feature_types or ()):
        columns.refuse_labels("the model takes numbers")

    def margin(matrix: Array) -> Array:
        rows = columns.frame(matrix) if columns.labels else matrix
        if is_linear:
            data = xgboost.DMatrix(rows, missing=missing)
            return booster.predict(data, output_margin=True, validate_features=False).astype(float)
        found = booster.inplace_predict(rows, predict_type="margin", missing=missing, validate_features=False)
        return found.astype(float)

    forest = None if columns.labels else trees.parse(model)
    return linked(margin, LINKS[objective], forest=forest, additive=is_linear, estimator=model)


def _of_scikit_learn(model: Any, columns: Encoding) -> Predictor:
    named = hasattr(model, "feature_names_in_") or columns.labels or _needs_names(model, len(columns.names))

    def calling(method: Any, column: int = 0) -> Function:
        def call(matrix: Array) -> Array:
            found = np.asarray(method(columns.frame(matrix) if named else matrix), dtype=float)
            found = found.reshape(len(matrix), -1)
            if found.shape[1] != column + 1:
                raise InputError(_MANY_OUTPUTS)
            return found[:, column]

        return call

    wraps_another = any(hasattr(model, name) for name in ("steps", "estimator", "regressor"))
    is_library = type(model).__module__.startswith("sklearn")
    if is_library and not wraps_another and getattr(model, "is_categorical_", None) is None:
        columns.refuse_labels("the model takes numbers")
    classifies = hasattr(model, "classes_")
    if classifies and len(model.classes_) != 2:
        raise InputError(_MANY_OUTPUTS)
    link = _link_of(model)
    if type(model).__module__.startswith("sklearn.linear_model") and hasattr(model, "coef_") and link:
        return _of_coefficients(model, link)
    form = {"forest": None if columns.labels else parse_scikit_learn(model), "estimator": model}
    if link == "logit":
        return linked(calling(model.decision_function), link, **form)
    if link == "log":
        return linked(lambda matrix: np.log(calling(model.predict)(matrix)), link, **form)
    if not classifies:
        return Predictor(calling(model.predict), **form)
    if hasattr(model, "predict_proba"):
        return Predictor(calling(model.predict_proba, column=1), unit="probability", **form)
    return Predictor(calling(model.decision_function), unit="score")


def _of_coefficients(model: Any, link: str) -> Predictor:
    """Going round `predict` saves its checks, which take far longer than the product."""
    slopes, intercept = np.ravel(model.coef_), np.ravel(model.intercept_)
    if len(slopes) != model.n_features_in_:
        raise InputError(_MANY_OUTPUTS)
    return linked(lambda matrix: matrix @ slopes + intercept, link, additive=True)


def _link_of(model: Any) -> str | None:
    """None for a classifier whose probability is not known to be the logistic of its decision function."""
    from sklearn.linear_model import LogisticRegression

    # The GLMs and the boosting models keep their link with their loss.
    loss = getattr(model, "_base_loss", None) or getattr(model, "_loss", None)
    name = type(getattr(loss, "link", None)).__name__
    if hasattr(model, "classes_"):
        return "logit" if name == "LogitLink" or isinstance(model, LogisticRegression) else None
    return "log" if name == "LogLink" else "identity"


def _needs_names(model: Any, width: int) -> bool:
    """Whether a model that does not say what it was fitted to treats its rows as a DataFrame."""
    try:
        if not hasattr(model, "n_features_in_"):
            model.predict(np.ones((2, width)))
    except (AttributeError, LookupError, TypeError, ValueError):
        return True
    return False


def column_names(model: Any, X: Any) -> list[str]:
    """The model's own names for its columns; else those of X; else x0, x1, ..."""
    names, width = _fitted_columns(model)
    if names is not None:
        return [str(name) for name in names]
    if not isinstance(X, pd.DataFrame):
        return [f"x{index}" for index in range(width or (0, *np.shape(X))[-1])]
    if width not in (None, X.shape[1]):
        raise InputError(f"the model has no column names; pass just its {width} columns, in its order")
    return [str(name) for name in X.columns]


def _fitted_columns(model: Any) -> tuple[Any, int | None]:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    unfitted = InputError(f"this {type(model).__name__} is not fitted; call its fit method first")
    if is_xgboost(model) and not hasattr(model, "fit"):
        try:
            return model.feature_names, model.num_features()
        except ValueError:
            raise unfitted from None
    if isinstance(model, type) or not hasattr(model, "__sklearn_tags__") or not hasattr(model, "predict"):
        raise InputError(
            f"cannot explain a {type(model).__name__}; pass a fitted XGBoost, scikit-learn or adworlds model"
        )
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise unfitted from None
    return getattr(model, "feature_names_in_", None), getattr(model, "n_features_in_", None)
