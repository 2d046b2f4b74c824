"""Models that read their rows as a series."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler
from xgboost import XGBRegressor

import adworlds
from adworlds import Adstock, MediaMixModel
from adworlds.shapley import attribute

X = pd.DataFrame(np.random.default_rng(0).uniform(0, 8, (120, 3)), columns=["a", "b", "c"])
CARRIED = Adstock(0.7).fit_transform(X)
Y = CARRIED @ [3, 1, 0]
EXACT = (CARRIED - CARRIED.mean(axis=0)) * [3, 1, 0]


class Hidden(LinearRegression):
    """A pipeline that no one can take apart."""

    __module__ = "someone"

    def fit(self, X, y):
        self.steps_ = make_pipeline(Adstock(0.7), LinearRegression()).fit(X, y)
        return self

    def predict(self, X):
        return self.steps_.predict(X.astype(float).loc[:, X.columns])


@pytest.mark.parametrize("table", [X, X.to_numpy()], ids=["frame", "array"])
@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(Adstock(0.7), LinearRegression()),
        make_pipeline(StandardScaler(), Adstock(0.7), PolynomialFeatures(1), LinearRegression()),
        make_pipeline(ColumnTransformer([("media", Adstock(0.7), [1, 0])]), LinearRegression()),
        GridSearchCV(make_pipeline(Adstock(), LinearRegression()), {"adstock__decay": [0.1, 0.7]}),
    ],
)
def test_a_pipelines_column_wise_steps_are_applied_first(model, table):
    found = attribute(clone(model).fit(table, Y), table)
    assert_allclose(found.values, EXACT, atol=1e-8)
    assert_allclose(found.base, Y.mean())
    assert_allclose(found.data, X)
    assert found.players == (("a", "b", "c") if table is X else ("x0", "x1", "x2"))


@pytest.mark.parametrize("trees", [RandomForestRegressor(5, random_state=0), XGBRegressor(n_estimators=5)])
@pytest.mark.parametrize("kind", ["interventional", "tree_path", "conditional"])
def test_trees_after_carry_over_are_explained_on_the_carried_columns(trees, kind):
    model = make_pipeline(Adstock(0.7), trees).fit(X, Y)
    found = attribute(model, X, kind)
    assert_allclose(found.base + found.values.sum(axis=1), model.predict(X), rtol=1e-5)
    assert_allclose(
        found.values, attribute(trees, CARRIED, kind).values, atol=2 if kind == "conditional" else 1e-5
    )


@pytest.mark.parametrize(
    "model",
    [
        Hidden(),
        make_pipeline(
            FunctionTransformer(lambda X: X.to_numpy() @ np.tri(3)), Adstock(0.7), LinearRegression()
        ),
    ],
)
def test_a_black_box_gets_whole_series_in_place_of_rows(model):
    found = attribute(model.fit(X, Y), X)
    assert_allclose(found.values, EXACT, atol=0.15)
    assert_allclose(found.values[:, 2], 0, atol=1e-9)
    assert_allclose(found.base + found.values.sum(axis=1), model.predict(X))


def test_many_players_take_sampled_orders_and_have_errors():
    wide = X.join(X.sample(frac=1, random_state=0).set_axis(X.index).add_suffix("2"))
    found = attribute(Hidden().fit(wide, Y), wide, draws=40)
    assert (np.abs(found.values[:, :3] - EXACT) < 4 * found.errors[:, :3] + 0.15).all()


def test_from_zero_spend_each_coalition_is_one_table():
    model = make_pipeline(Adstock(0.7, normalize=False), StandardScaler(), LinearRegression()).fit(X, Y)
    found = attribute(model, X, "zero_spend", channels=["a", "b"])
    assert_allclose(found.values[:, 0], model.predict(X) - model.predict(X.assign(a=0.0)))


def test_a_kind_that_would_mix_rows_is_refused():
    with pytest.raises(adworlds.InputError, match="reads its rows as a series"):
        attribute(Hidden().fit(X, Y), X, "conditional")


def test_a_search_around_a_media_mix_model_is_its_best_model():
    dated = X.assign(date=pd.date_range("2023-01-02", periods=len(X), freq="7D"))
    search = GridSearchCV(MediaMixModel(["a", "b"]), {"carryover": [False, True]}).fit(dated, Y)
    found = attribute(search, dated)
    assert_allclose(found.values, attribute(search.best_estimator_, dated).values)
    assert_allclose(found.values[10:, :3], EXACT[10:], atol=0.1)


def test_dates_stay_in_order_when_a_step_comes_before_a_media_mix_model():
    dated = X.assign(date=pd.date_range("2023-01-02", periods=len(X), freq="7D"))
    model = make_pipeline(FunctionTransformer(), MediaMixModel(["a", "b"])).fit(dated, Y)
    found = attribute(model, dated, draws=30)
    assert_allclose(np.abs(found.values[:, :3]).mean(axis=0), np.abs(EXACT).mean(axis=0), atol=0.15)


class InLogs(MediaMixModel):
    def fit(self, X, y):
        return super().fit(X, np.log(y))

    def predict(self, X):
        return np.exp(super().predict(X))


@pytest.mark.parametrize(
    "model",
    [
        InLogs(["a", "b"]),
        TransformedTargetRegressor(MediaMixModel(["a", "b"]), func=np.log, inverse_func=np.exp),
    ],
)
def test_a_media_mix_model_on_another_scale_adds_up_to_its_own_prediction(model):
    dated = X.assign(date=pd.date_range("2023-01-02", periods=len(X), freq="7D"))
    found = attribute(model.fit(dated, Y), dated, draws=3)
    assert_allclose(found.base + found.values.sum(axis=1), model.predict(dated))


def test_a_constant_column_or_a_nested_pipeline_is_still_taken_apart():
    model, table = (
        make_pipeline(StandardScaler(), make_pipeline(Adstock(0.7), LinearRegression())),
        X.assign(d=5.0),
    )
    assert_allclose(attribute(model.fit(table, Y), table).values, np.pad(EXACT, ((0, 0), (0, 1))), atol=1e-8)
