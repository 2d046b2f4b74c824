"""A screen for interactions: score each pair of features by its SHAP interaction values, and keep the high.

Tables hold numbers or categories, and the outcome is an amount or 0/1.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import xgboost as xgb
from scipy import sparse
from scipy.special import xlogy
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold

from adworlds.arrays import Array
from adworlds.shapley import attribute

CUT_OFF = 0.1
FOLDS = 5
# The highest score in this many additive worlds is passed by chance in one more 1 time in 20.
ADDITIVE_WORLDS = 19
UNITS = {"ones": 1.0, "thousands": 1e3, "millions": 1e6}
# Shallow trees fit pairs, and make up fewer interactions than the library's depth of 6.
DEPTH, ROUNDS = 3, 150
SETTINGS = {"eta": 0.15, "min_child_weight": 5, "max_bin": 64, "nthread": 1}
EXPLAINED_ROWS = 2000
Pair = tuple[str, str]


class Rule(NamedTuple):
    """Keep a pair if its `score`, in this `unit`, reaches the cut-off in all of the `fits`."""

    score: str
    unit: str
    fits: str


def is_binary(y: Array) -> bool:
    return bool(np.isin(y, (0, 1)).all())


def pairs_of(names: Iterable[str]) -> list[Pair]:
    return list(combinations(names, 2))


def coded(X: pd.DataFrame) -> Array:
    """The table as trees take it, with a category's number in its place."""
    return np.column_stack([x.cat.codes if x.dtype == "category" else x for _, x in X.items()]).astype(float)


def boosted(matrix: Array, y: Array, depth: int = DEPTH, rounds: int = ROUNDS) -> xgb.Booster:
    objective = "binary:logistic" if is_binary(y) else "reg:squarederror"
    settings = SETTINGS | {"objective": objective, "max_depth": depth}
    return xgb.train(settings, xgb.DMatrix(matrix, y, nthread=1), rounds)


def by_pair(values: Array) -> Array:
    """rows × pairs, from rows × features × features, in the order of `pairs_of`."""
    first, second = np.triu_indices(values.shape[1], 1)
    return values[:, first, second]


def scores(matrix: Array, y: Array) -> dict[str, Array]:
    """Each pair's mean value, its mean size, and that size over the SD of the model's output."""
    values = attribute(boosted(matrix, y), matrix[:EXPLAINED_ROWS], "tree_path", interactions=True).values
    pairs = by_pair(values)
    size = np.abs(pairs).mean(axis=0)
    return {"signed": pairs.mean(axis=0), "absolute": size, "unit_free": size / values.sum(axis=(1, 2)).std()}


def highest_score(matrix: Array, y: Array) -> float:
    """What one additive data set adds to the calibration of the unit-free rule."""
    return float(scores(matrix, y)["unit_free"].max())


def fold_scores(matrix: Array, y: Array, seed: int) -> dict[str, list[dict[str, Array]]]:
    """The scores of one fit to all rows, and of a fit to the training rows of each fold."""
    folds = KFold(FOLDS, shuffle=True, random_state=seed).split(matrix)
    return {
        "one_fit": [scores(matrix, y)],
        "five_folds": [scores(matrix[rows], y[rows]) for rows, _ in folds],
    }


def rules_for(y: Array) -> list[Rule]:
    units = ["log_odds"] if is_binary(y) else list(UNITS)
    scales = [(score, unit) for score in ("signed", "absolute") for unit in units] + [("unit_free", "any")]
    return [Rule(*scale, fits) for scale in scales for fits in ("one_fit", "five_folds")]


def kept(rule: Rule, found: dict[str, list[dict[str, Array]]], pairs: list[Pair], limit: float) -> list[Pair]:
    """The pairs that pass a rule. `limit` is the calibrated cut-off of the unit-free score.

    Trees split alike in any unit, so another unit only rescales the scores. A signed mean counts by its
    size, or no negative interaction could pass.
    """
    least = np.abs([each[rule.score] for each in found[rule.fits]]).min(axis=0)
    cut_off = limit if rule.score == "unit_free" else CUT_OFF * UNITS.get(rule.unit, 1)
    return [pair for pair, score in zip(pairs, least, strict=True) if score >= cut_off]


class HeldOut:
    """A GLM learnt from the first `training` rows and judged on the rest: least squares, or a logit.

    A light ridge penalty keeps the products of rare categories in check.
    """

    def __init__(self, X: pd.DataFrame, y: Array, training: int) -> None:
        self.y, self.training = y, training
        self.terms = {str(name): _terms(x, training) for name, x in X.items()}
        # Many rules keep the same pairs.
        self.losses = cache(self._losses)

    def gain(self, pairs: Sequence[Pair]) -> tuple[float, float]:
        """The percent fall in held-out loss from adding the pairs, and its SE over the held-out rows."""
        before, after = self.losses(()), self.losses(tuple(pairs))
        ratio = after.mean() / before.mean()
        se = 100 * (after - ratio * before).std(ddof=1) / before.mean() / len(after) ** 0.5
        return 100 * (1 - ratio), se

    def _losses(self, pairs: tuple[Pair, ...]) -> Array:
        """Each held-out row's squared error or log loss, with the products of these pairs added."""
        products = (self.terms[a][:, :, None] * self.terms[b][:, None, :] for a, b in pairs)
        blocks = (each.reshape(len(self.y), -1) for each in chain(self.terms.values(), products))
        design = sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")
        learn, test = design[: self.training], design[self.training :]
        known, y = self.y[: self.training], self.y[self.training :]
        if not is_binary(self.y):
            return (Ridge(solver="lsqr", tol=1e-8).fit(learn, known).predict(test) - y) ** 2
        p = LogisticRegression(max_iter=2000).fit(learn, known).predict_proba(test)[:, 1]
        return -xlogy(y, p) - xlogy(1 - y, 1 - p)


def _terms(x: pd.Series, training: int) -> Array:
    """A category's dummies, or a standardised number. Outliers are clipped, since products magnify them."""
    if x.dtype == "category":
        return pd.get_dummies(x).to_numpy(float)
    x = x.clip(*x.iloc[:training].quantile([0.005, 0.995]))
    seen = x.iloc[:training]
    return ((x - seen.mean()) / seen.std()).fillna(0).to_numpy(float)[:, None]
