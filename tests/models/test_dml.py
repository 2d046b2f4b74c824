import doubleml
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from xgboost import XGBRegressor

from adworlds.data.dataset import Dataset
from adworlds.errors import FitError
from adworlds.graph.file import graph_from
from adworlds.models.dml import FOLDS, ROUNDS, SETTINGS, PartiallyLinear
from adworlds.models.fit import Inputs
from adworlds.response.estimands import contrasts, effects

RNG = np.random.default_rng(0)
Z, TV, SEARCH, NOISE = RNG.normal(size=(4, 1000))
TABLE = pd.DataFrame({"tv": 10 + TV + np.abs(Z), "search": 5 + SEARCH, "z": Z, "flat": 1.0})
SALES = (1.5 * TABLE["tv"] + 0.5 * TABLE["search"] + 2 * np.abs(Z) + NOISE).to_numpy()


class LineThenTrees(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.line_ = LinearRegression().fit(X, y)
        self.trees_ = XGBRegressor(n_estimators=ROUNDS, **SETTINGS).fit(X, y - self.line_.predict(X))
        return self

    def predict(self, X):
        return self.line_.predict(X) + self.trees_.predict(X)


def fitted(channels, controls=(), rows=1000):
    graph = graph_from("", {"outcome": "y", "channels": channels, "parents": {"y": [*channels, *controls]}})
    fit = PartiallyLinear(Inputs.of(Dataset.of(TABLE.assign(y=SALES)[:rows], graph)))
    return fit, effects(fit, contrasts(dict.fromkeys(channels, 1.0), ["ate"]))


def test_it_equals_doubleml_on_the_same_folds_and_finds_the_truth():
    fit, found = fitted(["tv", "search"], ["z"])
    learner = LineThenTrees()
    for index, (channel, other) in enumerate([("tv", "search"), ("search", "tv")]):
        data = doubleml.DoubleMLData(TABLE.assign(sales=SALES), "sales", channel, [other, "z"])
        peer = doubleml.DoubleMLPLR(data, learner, learner, draw_sample_splitting=False)
        peer.set_sample_splitting(list(KFold(FOLDS).split(TABLE))).fit()
        assert found.estimate[index] == pytest.approx(peer.coef[0], rel=1e-5)
        assert found.se[index] == pytest.approx(peer.se[0], rel=0.1)
    assert ((found.low < [1.5, 0.5]) & (found.high > [1.5, 0.5])).all()
    assert np.std(fit.predict(TABLE) - SALES) < 1.1


def test_with_no_controls_it_is_close_to_least_squares():
    assert fitted(["tv"])[1].estimate[0] == pytest.approx(np.polyfit(TABLE["tv"], SALES, 1)[0], rel=0.01)


def test_a_constant_channel_leaves_the_others_alone():
    assert fitted(["tv", "flat"], ["z"])[1].estimate[0] == pytest.approx(fitted(["tv"], ["z"])[1].estimate[0])


def test_too_few_rows_are_named():
    with pytest.raises(FitError, match="too few"):
        fitted(["tv"], rows=6)
