import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR

import adworlds
from adworlds.shapley import attribute

X = pd.DataFrame(np.random.default_rng(0).uniform(size=(30, 3)), columns=["tv", "radio", "price"])
Y, CLASSES = X.sum(axis=1), np.arange(30) % 3
WORLD = adworlds.load_world("funnel")
CHAIN = {"radio": ["tv"], "price": ["radio"]}

CASES = [
    ({"kind": "marginal"}, "unknown kind 'marginal'; choose from tree_path, interventional"),
    ({"X": X.rename(columns={"tv": "TV"})}, "X: .*column 'tv'; did you mean 'TV'"),
    ({"background": X[["tv", "radio"]]}, "background: .*column 'price'"),
    ({"X": pd.concat([X, X.tv], axis=1)}, "'tv' appears more than once"),
    ({"X": X.to_numpy()[:, :2]}, "the model's 3 columns"),
    ({"X": X.iloc[0]}, r"use X.iloc\[\[i\]\]"),
    ({"X": X[:0]}, "X: has no rows"),
    ({"X": None}, "pass X"),
    ({"X": X.assign(tv="$100")}, r"column 'tv' holds text, such as '\$100'"),
    ({"X": X.assign(tv="$100"), "model": make_pipeline(SVR()).fit(X, Y)}, "column 'tv' holds text"),
    ({"X": X.assign(tv="$100"), "model": xgboost.XGBRegressor(n_estimators=1).fit(X, Y)}, "'tv' holds text"),
    ({"X": X.assign(radio=X.radio.shift(-1))}, "column 'radio' is blank"),
    ({"X": X.assign(spare=1), "model": SVR().fit(X.to_numpy(), Y)}, "pass just its 3 columns"),
    ({"kind": "causal"}, "pass `graph`"),
    ({"kind": "asymmetric"}, "pass `graph`"),
    ({"kind": "causal", "graph": {"radio": ["TV", "price"]}}, "unknown node 'tv'; did you mean 'TV'"),
    ({"kind": "causal", "graph": CHAIN | {"tv": ["price"]}}, "is in a loop"),
    ({"kind": "causal", "graph": "funel"}, "did you mean 'funnel'"),
    ({"kind": "asymmetric", "graph": CHAIN, "players": {"ends": ["tv", "price"]}}, "each cause the other"),
    ({"kind": "asymmetric", "graph": CHAIN, "interactions": True}, "no interaction values"),
    ({"kind": "zero_spend"}, "pass channels="),
    ({"kind": "zero_spend", "channels": ["radoi"]}, "did you mean 'radio'"),
    ({"kind": "tree_path"}, "needs a tree model"),
    ({"kind": "conditional", "dependence": "tree"}, "did you mean 'trees'"),
    ({"scale": "money"}, "choose from outcome, link"),
    ({"orders": 1}, "`orders` must be a whole number, at least 4"),
    ({"players": {"a": ["tv"], "b": ["tv"]}}, "in two groups"),
    ({"players": {"a": ["tv_lag"]}}, "unknown column 'tv_lag'"),
    ({"players": ["tv"]}, "or a mapping"),
    ({"model": LogisticRegression().fit(X, CLASSES)}, "binary classifier"),
    ({"model": xgboost.XGBClassifier(n_estimators=1).fit(X, CLASSES)}, "binary classifier"),
    ({"model": LinearRegression().fit(X, X)}, "one output"),
    ({"model": LinearRegression()}, "not fitted"),
    ({"model": xgboost.XGBRegressor()}, "not fitted"),
    ({"model": xgboost.Booster()}, "not fitted"),
    ({"model": adworlds.MediaMixModel(channels=["tv"])}, "not fitted"),
    ({"model": "funnel"}, "cannot explain a str"),
    ({"model": SVR().fit(X, Y), "X": pd.concat([X] * 500)}, "the limit is 200,000,000; explain fewer rows"),
    ({"model": WORLD, "kind": "causal"}, "pass `seed` in place of X"),
    ({"model": WORLD, "X": None}, "pass kind='zero_spend' or kind='causal'"),
    ({"model": WORLD, "X": None, "kind": "zero_spend", "players": ["visits"]}, "unknown player 'visits'"),
    ({"model": WORLD, "X": None, "kind": "causal", "draws": 10**9}, "the limit is"),
]


@pytest.mark.parametrize(("change", "message"), CASES, ids=[message for _, message in CASES])
def test_the_error_says_what_to_pass(change, message):
    with pytest.raises(adworlds.InputError, match=message):
        attribute(**{"model": LinearRegression().fit(X, Y), "X": X} | change)


def test_one_row_needs_a_background():
    X = pd.DataFrame({"a": [1.0, 2, 3]})
    with pytest.raises(adworlds.InputError, match="pass background="):
        attribute(LinearRegression().fit(X, X["a"]), X[:1])
