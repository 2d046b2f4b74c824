"""Other people's models: which columns they take, what they predict, and what is known of their form."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.models.adapters import splits_of, unwrapped
from adworlds.shapley.columns import Encoding
from adworlds.shapley.predictor import Predictor, linked
from adworlds.trees.booster import MANY_OUTPUTS, Booster, NotCovered, not_fitted
from adworlds.trees.from_scikit_learn import forest_of, link_of
from adworlds.trees.parsing import booster_of


@dataclass(frozen=True, eq=False)
class Estimator:
    """`model` is the caller's, and `inner` the one that predicts for it, if it is a search.

    `booster` reads `inner`, if that is XGBoost's, LightGBM's or CatBoost's.
    """

    model: Any
    inner: Any
    booster: Booster | None

    @classmethod
    def of(cls, model: Any, missing: float | None = None) -> Estimator:
        """Refuses what is no model, or is not fitted."""
        from sklearn.exceptions import NotFittedError
        from sklearn.utils.validation import check_is_fitted

        if getattr(model, "refit", True) is False and not hasattr(model, "predict"):
            raise InputError("a search with refit=False keeps no model; fit one with its `best_params_`")
        if isinstance(model, type) or not (callable(model) or hasattr(model, "predict")):
            raise InputError(
                f"cannot explain a {type(model).__name__}; pass a fitted model, or a function from rows to predictions"
            )
        inner = unwrapped(model)
        booster = booster_of(inner, missing)
        if not booster and hasattr(last := _last_step(inner), "__sklearn_tags__") and not booster_of(last):
            try:
                check_is_fitted(last)
            except NotFittedError:
                raise not_fitted(last) from None
        return cls(model, inner, booster)

    def names(self, X: Any) -> list[str]:
        """The model's own names for its columns, as X spells them; else those of X; else x0, x1, ..."""
        given = [str(name) for name in X.columns] if isinstance(X, pd.DataFrame) else None
        names, width = self.fitted_columns()
        if names is not None:
            # LightGBM stores a space as an underscore, and so does any model that is wrapped around it.
            spelt = {name.replace(" ", "_"): name for name in given or ()}
            return [name if name in (given or ()) else spelt.get(name, name) for name in map(str, names)]
        if given is None:
            return [f"x{index}" for index in range(width or (0, *np.shape(X))[-1])]
        if width not in (None, len(given)):
            raise InputError(f"the model has no column names; pass just its {width} columns, in its order")
        return given

    def fitted_columns(self) -> tuple[Any, int | None]:
        if self.booster:
            return self.booster.names, self.booster.n_features
        owner = getattr(self.inner, "__self__", self.inner)
        return getattr(owner, "feature_names_in_", None), getattr(owner, "n_features_in_", None) or None

    def encoding(self, X: Any, background: Any) -> Encoding:
        names = self.names(X)
        return Encoding.of(
            names, [X, background], [names[j] for j in self.booster.categorical] if self.booster else ()
        )

    def takes_names(self, X: Any) -> bool:
        """Whether it is given DataFrames. A model that does not say what it was fitted to gets rows as X has them."""
        names, width = self.fitted_columns()
        return names is not None or (width is None and isinstance(X, pd.DataFrame))

    def predict(self, rows: Any) -> Array:
        """By the model's own method. For a classifier, the second class's probability, or else its score."""
        if self.booster:
            return _one_output(self.booster.predict(rows), rows)
        if not hasattr(self.model, "predict"):
            return _one_output(self.model(rows), rows)
        if not _is_classifier(self.model):
            return _one_output(self.model.predict(rows), rows)
        if hasattr(self.model, "predict_proba"):
            return _one_output(self.model.predict_proba(rows)[:, 1:], rows)
        return _one_output(self.model.decision_function(rows), rows)

    def predictor(self, columns: Encoding, named: bool) -> Predictor:
        labels = {columns.names.index(name): known for name, known in columns.labels.items()}
        model, booster = self.inner, self.booster
        try:
            forest, obstacle = booster.forest(labels) if booster else forest_of(model, labels), ""
        except NotCovered as error:
            forest, obstacle = None, str(error)
        if booster:
            return linked(
                lambda matrix: booster.margin(columns.given(matrix, False)),
                booster.link,
                forest=forest,
                obstacle=obstacle,
                additive=booster.is_linear,
                own_paths=lambda matrix, pairs: booster.own_path_values(columns.given(matrix, False), pairs),
            )
        link, margin, unit = self._margin()
        if (
            type(model).__module__.startswith("sklearn.linear_model")
            and hasattr(model, "coef_")
            and unit != "score"
        ):
            columns.refuse_labels("the model takes numbers")
            if link_of(model):
                return _of_coefficients(model, link)
        return Predictor(
            lambda matrix: margin(columns.given(matrix, named)), link, unit, forest, obstacle=obstacle
        )

    def _margin(self) -> tuple[str, Callable[[Any], Array], str]:
        """The link, the margin of rows as the model takes them, and the unit. A pipeline has those of its last step."""
        model, booster = self.inner, self.booster
        if booster:
            return booster.link, booster.margin, "probability" if booster.link == "logit" else "outcome"
        if splits := list(splits_of(model)):
            steps, last = splits[-1]
            link, margin, unit = Estimator.of(last)._margin()
            return (
                link,
                self.predict if link == "identity" else lambda rows: margin(steps.transform(rows)),
                unit,
            )
        if not _is_classifier(model):
            if link_of(model) == "log":
                return "log", lambda rows: np.log(self.predict(rows)), "outcome"
            return "identity", self.predict, "outcome"
        if len(model.classes_) != 2:
            raise InputError(MANY_OUTPUTS)
        if link_of(model) == "logit":
            return "logit", lambda rows: _one_output(model.decision_function(rows), rows), "probability"
        return "identity", self.predict, "probability" if hasattr(model, "predict_proba") else "score"


def _is_classifier(model: Any) -> bool:
    # CatBoost's regressors have classes too: an empty list.
    return len(getattr(model, "classes_", ())) > 0


def _last_step(model: Any) -> Any:
    return _last_step(unwrapped(model.steps[-1][1])) if hasattr(model, "steps") else model


def _one_output(found: Any, rows: Any) -> Array:
    found, count = np.asarray(found, dtype=float), rows.shape[0]
    if found.shape[:1] != (count,):
        raise InputError(f"the model gave {found.size:,} predictions for {count:,} rows")
    if found.size != count:
        raise InputError(MANY_OUTPUTS)
    return found.reshape(count)


def _of_coefficients(model: Any, link: str) -> Predictor:
    """Going round `predict` saves its checks, which take far longer than the product."""
    slopes, intercept = np.ravel(model.coef_), np.ravel(model.intercept_)
    if len(slopes) != model.n_features_in_:
        raise InputError(MANY_OUTPUTS)
    return linked(lambda matrix: matrix @ slopes + intercept, link, additive=True)
