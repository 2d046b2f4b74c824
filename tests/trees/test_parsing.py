"""A parsed forest is the model that predicts, or there is none."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import expit
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from adworlds.trees import parse, shapley_values

RNG = np.random.default_rng(0)
ROWS = RNG.normal(size=(300, 3))
AMOUNT = np.exp(ROWS[:, 0] * ROWS[:, 1] / 3 + RNG.normal(size=300) / 2)
BOUGHT = (AMOUNT > 1.5).astype(int)
SMALL = {"n_estimators": 6, "max_depth": 3, "n_jobs": 1}
INVERSE_LINKS = {"identity": lambda margin: margin, "log": np.exp, "logit": expit}


def margins(forest, rows=ROWS):
    values, base = shapley_values(forest, rows)
    return values.sum(axis=1) + base


@pytest.mark.parametrize("base_score", [None, 0.3])
@pytest.mark.parametrize(
    ("objective", "link", "outcome"),
    [
        ("reg:squarederror", "identity", AMOUNT),
        ("reg:squaredlogerror", "identity", AMOUNT),
        ("reg:pseudohubererror", "identity", AMOUNT),
        ("reg:absoluteerror", "identity", AMOUNT),
        ("binary:logitraw", "identity", BOUGHT),
        ("rank:pairwise", "identity", BOUGHT),
        ("rank:ndcg", "identity", BOUGHT),
        ("rank:map", "identity", BOUGHT),
        ("count:poisson", "log", AMOUNT),
        ("reg:gamma", "log", AMOUNT),
        ("reg:tweedie", "log", AMOUNT),
        ("survival:cox", "log", AMOUNT),
        ("reg:logistic", "logit", BOUGHT),
        ("binary:logistic", "logit", BOUGHT),
    ],
)
def test_the_link_takes_the_margin_to_the_prediction(objective, link, outcome, base_score):
    model = xgboost.XGBRegressor(objective=objective, base_score=base_score, **SMALL).fit(ROWS, outcome)
    forest = parse(model)
    assert forest.link == link
    np.testing.assert_allclose(INVERSE_LINKS[link](margins(forest)), model.predict(ROWS), atol=1e-5)


@pytest.mark.parametrize(
    ("model", "outcome"),
    [
        (xgboost.XGBClassifier(**SMALL), BOUGHT),
        (xgboost.XGBRFClassifier(**SMALL), BOUGHT),
        (xgboost.XGBRFRegressor(**SMALL), AMOUNT),
        (xgboost.XGBRegressor(booster="dart", rate_drop=0.5, **SMALL), AMOUNT),
        (xgboost.XGBRegressor(tree_method="exact", gamma=2, **SMALL), AMOUNT),
        (xgboost.XGBRegressor(grow_policy="lossguide", max_leaves=5, **SMALL), AMOUNT),
        (xgboost.XGBRegressor(objective="reg:quantileerror", quantile_alpha=0.9, **SMALL), AMOUNT),
        (xgboost.XGBRegressor(**SMALL), np.full(300, 2.0)),
    ],
    ids=[
        "classifier",
        "forest classifier",
        "forest",
        "dropout",
        "pruned",
        "leaf-wise",
        "quantile",
        "no splits",
    ],
)
def test_the_margin_is_xgboost_s(model, outcome):
    expected = model.fit(ROWS, outcome).predict(ROWS, output_margin=True)
    np.testing.assert_allclose(margins(parse(model)), expected, atol=1e-5)
    np.testing.assert_allclose(margins(parse(model.get_booster())), expected, atol=1e-5)


@pytest.mark.parametrize("settings", [{}, {"num_parallel_tree": 3}, {"booster": "dart", "rate_drop": 0.2}])
def test_after_early_stopping_each_object_is_read_as_it_predicts(settings):
    model = xgboost.XGBRegressor(n_estimators=50, early_stopping_rounds=4, n_jobs=1, **settings)
    model.fit(ROWS[:200], AMOUNT[:200], eval_set=[(ROWS[200:], AMOUNT[200:])], verbose=False)
    booster = model.get_booster()
    best, last = model.predict(ROWS), booster.inplace_predict(ROWS)
    assert np.abs(best - last).max() > 0.01
    np.testing.assert_allclose(margins(parse(model)), best, atol=1e-5)
    np.testing.assert_allclose(margins(parse(booster)), last, atol=1e-5)


@pytest.mark.parametrize("missing", [0, -999.9])
def test_a_model_s_own_missing_value_is_missing(missing):
    rows = np.where(BOUGHT[:, None] & (ROWS > 0), missing, ROWS)
    model = xgboost.XGBRegressor(missing=missing, **SMALL).fit(rows, AMOUNT)
    rows[:10, 0] = np.nan
    np.testing.assert_allclose(margins(parse(model), rows), model.predict(rows), atol=1e-5)


@pytest.mark.parametrize(
    ("objective", "only"), [("reg:logistic", 0), ("reg:logistic", 1), ("count:poisson", 0)]
)
def test_a_base_score_with_no_finite_margin_gives_none(objective, only):
    pytest.importorskip("xgboost", "3.2", reason="XGBoost 3.0 refuses to fit these")
    assert parse(xgboost.XGBRegressor(objective=objective, **SMALL).fit(ROWS, np.full(300, only))) is None


def test_feature_names_are_kept_where_there_are_any():
    names = ("TV", "left_children", "réseau social")
    named = parse(xgboost.XGBRegressor(**SMALL).fit(pd.DataFrame(ROWS, columns=names), AMOUNT))
    plain = parse(xgboost.XGBRegressor(**SMALL).fit(ROWS, AMOUNT))
    assert (named.feature_names, plain.feature_names, plain.n_features) == (names, None, 3)
    np.testing.assert_array_equal(margins(named), margins(plain))


@pytest.mark.parametrize(
    ("model", "rows", "outcome"),
    [
        (SVR(), ROWS, AMOUNT),
        (DecisionTreeRegressor(), ROWS, ROWS),
        (xgboost.XGBRegressor(booster="gblinear", n_estimators=2, n_jobs=1), ROWS, AMOUNT),
        (xgboost.XGBRegressor(n_estimators=0, n_jobs=1), ROWS, AMOUNT),
        (xgboost.XGBClassifier(objective="binary:hinge", **SMALL), ROWS, BOUGHT),
        (xgboost.XGBClassifier(**SMALL), ROWS, np.arange(300) % 3),
        (xgboost.XGBRegressor(**SMALL), ROWS, ROWS),
        (xgboost.XGBRegressor(multi_strategy="multi_output_tree", **SMALL), ROWS, ROWS),
    ],
    ids=["no trees", "tree of outputs", "linear", "empty", "hinge", "classes", "outputs", "vector leaves"],
)
def test_models_that_are_not_covered_give_none(model, rows, outcome):
    assert parse(model.fit(rows, outcome)) is None
