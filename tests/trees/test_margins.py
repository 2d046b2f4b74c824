"""A forest's tables, against each library's own predictions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from xgboost import XGBRegressor

from adworlds import trees
from adworlds.trees import margins


def lightgbm(**settings):
    return pytest.importorskip("lightgbm").LGBMRegressor(n_estimators=9, n_jobs=1, verbose=-1, **settings)


def catboost():
    quiet = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    return pytest.importorskip("catboost").CatBoostRegressor(9, **quiet)


MODELS = {
    "xgboost": lambda: XGBRegressor(n_estimators=9, n_jobs=1),
    "stumps in several tables": lambda: XGBRegressor(n_estimators=300, max_depth=1, n_jobs=1),
    "zero as missing": lambda: XGBRegressor(n_estimators=9, missing=0, n_jobs=1),
    "some trees without splits": lambda: XGBRegressor(n_estimators=30, gamma=20, n_jobs=1),
    "lightgbm": lightgbm,
    "lightgbm zeros": lambda: lightgbm(zero_as_missing=True),
    "catboost": catboost,
    "histograms": lambda: HistGradientBoostingRegressor(max_iter=9),
    "trees of several words": lambda: RandomForestRegressor(3, max_leaf_nodes=200, random_state=0),
}


def table(seed, count=700):
    """Rounded, so that rows lie on thresholds; with zeros, blanks, and a column that no tree reads."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 6)).round(1) * [1, 1, 0, 1, 1, 1]
    y = X[:, 0] * X[:, 1] + X[:, 3:].sum(axis=1)
    X[rng.random(X.shape) < [0.1, 0, 0, 0.1, 0, 0]] = np.nan
    return X, y + 2 * np.isnan(X[:, 0])


@pytest.mark.parametrize("name", MODELS)
def test_tables_give_the_model_s_predictions(name):
    model, rows = MODELS[name]().fit(*table(0)), table(1)[0]
    rows[:20, 1], rows[20:40, 4], rows[40:60, 5] = np.nan, 1e30, -1e30
    margin = margins.tabulated(trees.parse(model))
    assert_allclose(margin(rows), model.predict(rows), atol=2e-5)
    assert_allclose(margin(rows[:1]), model.predict(rows[:1]), atol=2e-5)


def test_threads_change_nothing(monkeypatch):
    model, rows = MODELS["stumps in several tables"]().fit(*table(0)), table(1, 3001)[0]
    found = []
    for count in (1, 3):
        monkeypatch.setattr(margins, "allowed_threads", lambda count=count: count)
        found.append(margins.tabulated(trees.parse(model))(rows))
    assert np.array_equal(*found)


def test_deep_trees_categories_and_constants_are_left_to_their_library():
    X, y = table(0, 3000)
    codes = np.arange(3000)[:, None] % 5
    for model in (
        RandomForestRegressor(2, random_state=0).fit(X, y),
        HistGradientBoostingRegressor(max_iter=2, categorical_features=[0]).fit(codes, codes[:, 0] % 2),
        XGBRegressor(n_estimators=2, gamma=1e9, n_jobs=1).fit(X, y),
    ):
        assert margins.tabulated(trees.parse(model)) is None
