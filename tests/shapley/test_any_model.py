"""Searches, pipelines, wrappers and plain functions, and the check that values add up to the model's prediction."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import shap
import xgboost
from numpy.testing import assert_allclose
from sklearn import ensemble
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import adworlds
from adworlds.shapley import attribute

RNG = np.random.default_rng(0)
EFFECTS = {"north": 0.0, "south": 10.0, "east": 30.0, "west": 70.0}
X = pd.DataFrame({"tv": RNG.uniform(0, 9, 200), "region": pd.Categorical(RNG.choice(list(EFFECTS), 200))})
PARTS = np.column_stack([2 * X.tv, X.region.map(EFFECTS).astype(float)])
Y, EXACT = PARTS.sum(axis=1), PARTS - PARTS.mean(axis=0)
WIDE = pd.DataFrame(RNG.normal(5, 3, (2000, 10))).add_prefix("x")
WIDE_Y = WIDE @ np.arange(10)
SMALL = {"n_estimators": 8, "n_jobs": 1}


def totals(found):
    return found.base + found.values.sum(axis=1)


def one_hot(last, **settings):
    coder = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough", **settings)
    return make_pipeline(coder, last)


@pytest.mark.parametrize("kind", ["interventional", "tree_path"])
def test_early_stopping_keeps_the_categories(kind):
    model = xgboost.XGBRegressor(
        enable_categorical=True, early_stopping_rounds=2, learning_rate=0.9, n_jobs=1
    )
    model.fit(X, Y, eval_set=[(X, Y + RNG.normal(size=200) * 20)], verbose=False)
    rows = X[X.region.isin(["south", "west"])]
    rows = rows.assign(region=rows.region.cat.remove_unused_categories())
    assert_allclose(totals(attribute(model, rows, kind, X)), model.predict(rows), rtol=1e-5)


def test_whole_numbers_reach_the_model_as_such():
    table = X.assign(region=X.region.cat.codes.astype(int))
    text = make_pipeline(FunctionTransformer(lambda X: X.astype(str)), OneHotEncoder(handle_unknown="ignore"))
    model = make_pipeline(
        make_column_transformer((text, ["region"]), remainder="passthrough"), LinearRegression()
    )
    assert_allclose(attribute(model.fit(table, Y), table).values, EXACT, atol=1e-3)
    assert_allclose(attribute(model.predict, table).values, EXACT, atol=1e-3)
    with pytest.raises(adworlds.InputError, match="'region' holds labels"):
        attribute(model, table, "conditional", dependence="gaussian")


def test_histogram_boosting_has_shaps_values():
    rows = WIDE.astype(np.float32).astype(float).round() + 0.25
    model = ensemble.HistGradientBoostingRegressor(max_iter=10).fit(rows.round(), WIDE_Y)
    expected = shap.TreeExplainer(model, rows[:100]).shap_values(rows[:20], check_additivity=False)
    assert_allclose(attribute(model, rows, background=rows[:100]).values[:20], expected, atol=1e-4)


@pytest.mark.parametrize("last", [Ridge(), xgboost.XGBRegressor(**SMALL)], ids=["ridge", "xgboost"])
@pytest.mark.parametrize(
    "table", [WIDE, WIDE.astype(np.float32), WIDE.to_numpy(np.float32)], ids=["64", "32", "array"]
)
def test_scaling_is_applied_first(last, table):
    model = make_pipeline(StandardScaler(), last).fit(table, WIDE_Y)
    assert_allclose(
        attribute(model, table).values, attribute(last, model[0].transform(table)).values, atol=1e-4
    )


@pytest.mark.parametrize("sparse", [0, 1])
def test_one_hot_columns_count_as_their_source(sparse):
    model = one_hot(xgboost.XGBRegressor(**SMALL), sparse_threshold=sparse).fit(X, Y + X.tv * PARTS[:, 1])
    assert_allclose(
        attribute(model, X[:9], background=X).values,
        attribute(model.predict, X[:9], background=X).values,
        atol=1e-3,
    )
    # In one row, no column is seen to change with another.
    assert_allclose(attribute(model, X[:1], "tree_path").values, attribute(model, X, "tree_path").values[:1])


def test_a_step_that_mixes_columns_stays_inside_the_model():
    rows = WIDE.iloc[:40, :3]
    model = make_pipeline(PCA(), xgboost.XGBRegressor(**SMALL)).fit(rows, WIDE_Y[:40])
    assert_allclose(attribute(model, rows).values, attribute(model.predict, rows).values, atol=1e-4)
    with pytest.raises(adworlds.InputError, match="one column out of several"):
        attribute(model, rows, "tree_path")


def test_plots_show_a_categorys_label():
    found = adworlds.explain(one_hot(Ridge()).fit(X, Y), X)
    shap.plots.waterfall(found[3], show=False)
    labels = [label.get_text() for label in plt.gcf().axes[0].get_yticklabels()]
    plt.close("all")
    assert f"{X.region[3]} = region" in labels


@pytest.mark.parametrize(
    "model",
    [
        one_hot(LinearRegression()),
        TransformedTargetRegressor(one_hot(LinearRegression()), transformer=StandardScaler()),
        ensemble.VotingRegressor([("a", one_hot(LinearRegression())), ("b", one_hot(Ridge(1e-9)))]),
        ensemble.StackingRegressor([("a", one_hot(LinearRegression()))], LinearRegression(), cv=2),
    ],
    ids=["bare", "target", "voting", "stacking"],
)
def test_wrappers_around_a_one_hot_pipeline_with_fewer_categories_in_x(model):
    rows = X[:3].assign(region=X.region[:3].cat.remove_unused_categories())
    assert_allclose(attribute(model.fit(X, Y), rows, background=X).values, EXACT[:3], atol=1e-6)


def test_a_plain_function_gets_rows_as_they_were_given():
    by_name = attribute(lambda rows: 2 * rows.tv + rows.region.map(EFFECTS).astype(float), X)
    by_place = attribute(lambda rows: rows[:, 0] + rows[:, 1], PARTS)
    assert_allclose([by_name.values, by_place.values], [EXACT, EXACT], atol=1e-9)


@pytest.mark.parametrize("kind", ["interventional", "conditional"])
@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        GridSearchCV(xgboost.XGBClassifier(**SMALL), {"max_depth": [2]}, cv=2),
    ],
    ids=["pipeline", "search"],
)
def test_the_link_of_a_wrapped_classifier(model, kind):
    rows = WIDE.iloc[:100, :3]
    found = attribute(model.fit(rows, rows.x0 > rows.x1), rows, kind, scale="link")
    no, yes = model.predict_proba(rows).T
    assert found.scale == "log-odds"
    assert_allclose(totals(found), np.log(yes / no), atol=1e-4)


def test_a_booster_is_told_its_missing_value():
    rows = np.where(WIDE > 7, 0, WIDE)
    data = xgboost.DMatrix(rows, WIDE_Y, missing=0)
    booster = xgboost.train({"nthread": 1}, data, 5)
    assert_allclose(totals(attribute(booster, rows, missing=0)), booster.predict(data), rtol=1e-5)


@pytest.mark.parametrize("interactions", [False, True])
def test_one_base_value_lets_all_rows_be_drawn_together(interactions):
    model = one_hot(LinearRegression()).fit(X, Y)
    found = adworlds.explain(model, X, "zero_spend", None, interactions, channels=["tv"], one_base=True)
    values = found.values.sum(axis=2) if interactions else found.values
    assert found.feature_names == ["tv", "baseline"]
    assert_allclose(values.T, [PARTS[:, 0], EXACT[:, 1]], atol=1e-9)
    assert interactions or "baseline" in shap.plots.force(found).html()


class Doubled(LinearRegression):
    __module__ = LinearRegression.__module__

    def predict(self, X):
        return 2 * super().predict(X)


class Clipped(xgboost.XGBRegressor):
    def predict(self, X, **settings):
        return np.minimum(super().predict(X, **settings), 200)


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (Doubled(), {}, "add up to .* but the model predicts"),
        (Clipped(**SMALL), {"kind": "tree_path"}, "but the model predicts 200,"),
        (Ridge(), {"missing": 0}, "only for an XGBoost Booster"),
        (ensemble.RandomForestClassifier(2, max_depth=2), {"scale": "link"}, "no known link"),
        (lambda rows: rows.sum(), {}, "gave 10 predictions for"),
        (lambda rows: rows["tv"], {}, "looks for 'tv'"),
    ],
)
def test_what_would_be_wrong_is_refused(model, arguments, message):
    if hasattr(model, "fit"):
        model.fit(WIDE, WIDE_Y > 200 if "scale" in arguments else WIDE_Y)
    with pytest.raises(adworlds.InputError, match=message):
        attribute(model, WIDE, **arguments)
