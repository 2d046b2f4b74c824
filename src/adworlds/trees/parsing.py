"""Hand a fitted model to its library's converter. Nothing else asks which library a model is from."""

import sys
from contextlib import suppress
from typing import Any

from adworlds.errors import InputError
from adworlds.trees.booster import Booster, NotCovered
from adworlds.trees.forest import Forest
from adworlds.trees.routing import Labels


def _is(model: object, library: str, *classes: str) -> bool:
    # Nobody can hold a library's model without having imported it, so other models skip that cost.
    module = sys.modules.get(library)
    return module is not None and isinstance(model, tuple(getattr(module, name) for name in classes))


def booster_of(model: Any, missing: float | None = None) -> Booster | None:
    """None for a model that is not XGBoost's, LightGBM's or CatBoost's."""
    if missing is not None and not _is(model, "xgboost", "Booster"):
        raise InputError(f"`missing` is only for an XGBoost Booster, not for a {type(model).__name__}")
    if _is(model, "xgboost", "Booster", "XGBModel"):
        from adworlds.trees.from_xgboost import XGBoost

        return XGBoost(model, missing)
    if _is(model, "lightgbm", "Booster", "LGBMModel"):
        from adworlds.trees.from_lightgbm import LightGBM

        return LightGBM(model)
    if _is(model, "catboost", "CatBoost"):
        from adworlds.trees.from_catboost import CatBoost

        return CatBoost(model)
    return None


def parse(model: object, labels: Labels | None = None, missing: float | None = None) -> Forest | None:
    """Read the trees that a model's own `predict` uses.

    Parameters
    ----------
    model : fitted tree model
        Of XGBoost, LightGBM, CatBoost or scikit-learn.
    labels : mapping, optional
        {column number: pandas array}, for columns whose rows will hold places in that array of labels.
    missing : float, optional
        The value that an XGBoost Booster was trained to take as missing.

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
    from adworlds.trees.from_scikit_learn import forest_of

    try:
        booster = booster_of(model, missing)
    except InputError:
        if missing is not None:
            raise
        return None
    with suppress(NotCovered):
        return booster.forest(labels or {}) if booster else forest_of(model, labels or {})
    return None
