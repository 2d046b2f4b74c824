"""Every sort of model, against Shapley values worked out from their definition."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import ensemble, linear_model
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR, LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBRegressor

import adworlds
from adworlds.response.plans import Plans
from adworlds.shapley import KINDS, attribute
from adworlds.study.methods import model_named
from adworlds.trees.kernel import FEW_PLAYERS

MODELS = [
    (linear_model.LinearRegression(), "outcome"),
    (make_pipeline(StandardScaler(), SVR(C=100)), "outcome"),
    (linear_model.GammaRegressor(solver="newton-cholesky"), "outcome"),
    (ensemble.ExtraTreesRegressor(3, random_state=0), "outcome"),
    (ensemble.GradientBoostingRegressor(n_estimators=5), "outcome"),
    (ensemble.HistGradientBoostingRegressor(max_iter=5), "outcome"),
    (ensemble.HistGradientBoostingRegressor(max_iter=5, loss="poisson"), "outcome"),
    (XGBRegressor(n_estimators=5, booster="gblinear", n_jobs=1), "outcome"),
    (XGBRegressor(n_estimators=5, missing=0, n_jobs=1), "outcome"),
    (linear_model.LogisticRegression(solver="newton-cholesky"), "probability"),
    (DecisionTreeClassifier(max_depth=3), "probability"),
    (ensemble.RandomForestClassifier(3, random_state=0), "probability"),
    (ensemble.GradientBoostingClassifier(n_estimators=5), "probability"),
    (make_pipeline(StandardScaler(), linear_model.LogisticRegression()), "probability"),
    (LinearSVC(), "score"),
]


@pytest.fixture
def by_hand(by_orders):
    def values(predict, row, background):
        def worth(present):
            mixed = background.copy()
            for name in background.columns[present]:
                mixed.loc[:, name] = row[name]
            return np.mean(predict(mixed), dtype=float)

        return by_orders(worth, background.shape[1])

    return values


@pytest.mark.parametrize(("model", "scale"), MODELS, ids=lambda each: str(each)[:24])
def test_interventional_values(shop, by_hand, model, scale):
    X, y = shop
    model = clone(model).fit(X, y if scale == "outcome" else np.where(y > np.median(y), "yes", "no"))
    predict = {
        "outcome": model.predict,
        "probability": lambda rows: model.predict_proba(rows)[:, 1],
        "score": lambda rows: model.decision_function(rows),
    }[scale]
    found = attribute(model, X[:40], background=X)
    assert found.scale == scale
    assert_allclose(found.values[7], by_hand(predict, X.iloc[7], X), atol=1e-4)


def test_scikit_learns_trees_route_rows_beside_thresholds_and_blanks(shop):
    X, y = shop[0][["tv"]].to_numpy(copy=True), shop[1]
    X[::10] = np.nan
    model = DecisionTreeRegressor(random_state=0).fit(X, y)
    on = model.tree_.threshold[np.isfinite(model.tree_.threshold)]
    single = on.astype(np.float32)
    rows = np.concatenate([on, single, np.nextafter(single, np.inf), np.nextafter(single, -np.inf), [np.nan]])
    found = attribute(model, rows[:, None], background=X)
    assert found.players == ("x0",)
    assert_allclose(found.base + found.values[:, 0], model.predict(rows[:, None]))


@pytest.mark.parametrize("interactions", [False, True])
def test_tree_paths_of_boosted_classifiers_are_in_log_odds(shop, interactions):
    X, y = shop
    model = ensemble.GradientBoostingClassifier(n_estimators=5).fit(X, y > np.median(y))
    found = attribute(model, X, "tree_path", interactions=interactions)
    assert found.scale == "log-odds"
    assert_allclose(found.base + found.values.reshape(150, -1).sum(axis=1), model.decision_function(X))


def test_trees_too_deep_for_a_table_still_use_the_whole_background():
    X = np.tile(np.eye(16), (8, 1))
    y = X @ 3.0 ** np.arange(16) / 3**15
    model = DecisionTreeRegressor(random_state=0).fit(X, y)
    assert model.get_depth() > FEW_PLAYERS
    found = attribute(model, X[:4], background=X)
    assert found.errors is None
    assert_allclose(found.base, y.mean())
    assert_allclose(found.base + found.values.sum(axis=1), y[:4], atol=1e-6)


def test_text_is_passed_on_to_a_model_that_reads_it(shop, by_hand):
    X = shop[0].assign(promo=pd.Categorical(np.where(shop[0].promo, "on", "off")))
    coder = make_column_transformer((OneHotEncoder(), ["promo"]), remainder="passthrough")
    boosted = XGBRegressor(n_estimators=5, enable_categorical=True, n_jobs=1)
    for model in (make_pipeline(coder, linear_model.Ridge()), boosted):
        found = attribute(model.fit(X, shop[1]), X[5:9], background=X)
        assert_allclose(found.values[0], by_hand(model.predict, X.iloc[5], X), atol=1e-4)
    paths = attribute(boosted, X, "tree_path", interactions=True)
    assert_allclose(paths.base + paths.values.sum(axis=(1, 2)), boosted.predict(X), rtol=1e-5)


def test_the_identities_of_a_linear_model(shop):
    X, y = shop
    model = linear_model.LinearRegression().fit(X, y)
    values, centred = attribute(model, X).values, (X - X.mean()).to_numpy()
    assert_allclose(values, model.coef_ * centred, atol=1e-10)
    assert_allclose(values.mean(axis=0), 0, atol=1e-10)
    assert_allclose(np.abs(values).mean(axis=0), np.abs(model.coef_) * np.abs(centred).mean(axis=0))
    slope, intercept = np.polyfit(X.tv, values[:, 0], 1)
    assert_allclose([slope, -intercept / slope], [model.coef_[0], X.tv.mean()])


def test_zero_spend_takes_a_channel_away_with_its_lags(formula):
    X = pd.DataFrame({"tv": [2.0, 3], "tv_lag": [1.0, 2], "radio": [4.0, 5], "price": [7.0, 9]})
    model = formula(lambda tv, lag, radio, price: (tv + lag) * radio + radio + price, X)
    found = attribute(model, X, "zero_spend", channels=["radio", "tv"], players={"tv": ["tv", "tv_lag"]})
    synergy = (X.tv + X.tv_lag) * X.radio
    assert found.players == ("radio", "tv")
    assert_allclose(found.values.T, [synergy / 2 + X.radio, synergy / 2])
    assert_allclose(found.base, X.price)


@pytest.mark.parametrize("name", ["funnel", "branded_search", "budget_feedback"])
@pytest.mark.parametrize("model", ["glm", "xgboost", "media_mix", "graph"])
def test_our_own_fits_in_outcome_units(name, model, make_data):
    world = adworlds.load_world(name)
    table = world.simulate(periods=60)
    fit = model_named(model)(make_data(world, features="predictive", table=table))
    for kind in sorted(set(KINDS) - (set() if model == "xgboost" else {"tree_path"})):
        found = attribute(fit, table, kind, graph=name, draws=2)
        assert found.scale == "outcome"
        assert set(world.channels) <= set(found.players)
        assert_allclose(found.base + found.values.sum(axis=1), fit.evaluate(fit.inputs.matrix), rtol=1e-5)
    nothing = fit.outcomes(Plans.scaling(np.zeros(len(world.channels))))[0]
    assert_allclose(attribute(fit, kind="zero_spend").base, nothing)


def test_a_media_mix_model_gives_its_contributions_on_old_rows_and_new():
    table = adworlds.load_world("funnel").simulate()
    X = table.drop(columns="sales")
    model = adworlds.MediaMixModel(channels=["tv", "search"]).fit(X[:150], table.sales[:150])
    for rows in (X[:150], X[150:]):
        found = attribute(model, rows, "zero_spend")
        assert_allclose(np.column_stack([found.base, found.values]), model.contributions(rows), atol=1e-6)
    assert attribute(model, X).players == ("tv", "search", "visits", "date")
    assert len(attribute(model, X, players="columns").players) == len(model.fit_.inputs.columns)
