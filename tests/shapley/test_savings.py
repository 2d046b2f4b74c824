"""What makes conditional and causal values quick leaves them as they are."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from xgboost import XGBClassifier, XGBRegressor

from adworlds.shapley import attribute
from adworlds.shapley.game import Game, solve
from adworlds.shapley.savings import remembering


@pytest.mark.parametrize("kind", ["conditional", "causal", "asymmetric"])
@pytest.mark.parametrize("binary", [False, True])
def test_tables_give_the_values_of_the_model_s_own_predictions(with_moments, kind, binary):
    X = with_moments(0.5 + 0.5 * np.eye(4), 60, "abcd")
    y = X.a * X.b + X.c + X.d
    model = (XGBClassifier if binary else XGBRegressor)(n_estimators=10, n_jobs=1).fit(
        X, y > 0 if binary else y
    )

    def predict(rows):
        rows = pd.DataFrame(rows, columns=X.columns)
        return model.predict_proba(rows)[:, 1] if binary else model.predict(rows)

    options = {"graph": {"b": ["a"], "c": ["b"], "d": []}, "draws": len(X), "scale": "outcome"}
    quick, plain = (attribute(each, X, kind, **options).values for each in (model, predict))
    assert_allclose(quick, plain, atol=1e-5)


@pytest.mark.parametrize("interactions", [False, True])
def test_a_coalition_is_worked_out_once(interactions):
    asked, weights = [], np.random.default_rng(0).normal(size=(5, 3))

    def worth(coalitions):
        asked.extend(map(tuple, coalitions))
        return np.sin(coalitions @ weights)

    game = Game(worth, players=5, rows=3, cost=1)
    found = solve(remembering(game), interactions, orders=32)
    assert len(asked) == len(set(asked))
    assert_allclose(found.values, solve(game, interactions, orders=32).values, atol=1e-12)
