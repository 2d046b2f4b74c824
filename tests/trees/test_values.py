"""The kernel against XGBoost, against shap, and against the definitions worked out the slow way."""

import json
from itertools import combinations
from math import factorial

import numpy as np
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st

from adworlds.errors import InputError
from adworlds.trees import interaction_values, parse, partial_dependence, shapley_values
from adworlds.trees.means import Means

# XGBoost adds in float32, and the margins here are of order 1.
CLOSE = {"atol": 2e-5, "rtol": 0}


def fitted(n_rows=300, n_features=4, gaps=0.0, seed=0, **settings):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(n_rows, n_features))
    outcome = rows.mean(axis=1) + rows[:, 0] * rows[:, -1] + rng.normal(size=n_rows)
    rows[rng.random(rows.shape) < gaps] = np.nan
    settings = {"n_estimators": 5, "max_depth": 4, "n_jobs": 1} | settings
    return xgboost.XGBRegressor(**settings).fit(rows, outcome), rows


def saved_trees(model):
    return json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]


def xgboost_values(model, rows, kind):
    return model.get_booster().predict(xgboost.DMatrix(rows, nthread=1), **{kind: True})


def cover_game(model, row):
    """Walk each tree: follow the row at a present feature, and both children by cover at an absent one."""
    trees, intercept = saved_trees(model), float(model.intercept_[0])

    def walk(tree, node, present):
        left, right = tree["left_children"][node], tree["right_children"][node]
        feature, split = tree["split_indices"][node], np.float32(tree["split_conditions"][node])
        if left < 0:
            return float(split)
        if not present[feature]:
            cover = tree["sum_hessian"]
            return sum(cover[child] / cover[node] * walk(tree, child, present) for child in (left, right))
        x = np.float32(row[feature])
        goes_left = tree["default_left"][node] if np.isnan(x) else x < split
        return walk(tree, left if goes_left else right, present)

    return lambda present: intercept + sum(walk(tree, 0, present) for tree in trees)


def background_game(model, row, background):
    return lambda present: model.predict(np.where(present, row, background)).mean(dtype=float)


def enumerated(game, players):
    """Shapley values, interaction values and the base value, coalition by coalition."""
    n = players.max() + 1
    coalitions = [frozenset(some) for size in range(n + 1) for some in combinations(range(n), size)]
    v = {s: game(np.isin(players, list(s))) for s in coalitions}

    def weight(s, n):
        return factorial(len(s)) * factorial(n - len(s) - 1) / factorial(n)

    values = [sum(weight(s, n) * (v[s | {i}] - v[s]) for s in coalitions if i not in s) for i in range(n)]
    pairs = np.zeros((n, n))
    for i, j in combinations(range(n), 2):
        pairs[i, j] = pairs[j, i] = sum(
            weight(s, n - 1) * (v[s | {i, j}] - v[s | {i}] - v[s | {j}] + v[s]) / 2
            for s in coalitions
            if not s & {i, j}
        )
    return values, pairs + np.diag(values - pairs.sum(axis=1)), v[frozenset()]


def around_thresholds(model, rows):
    """Copies of the rows, with one value on a threshold or the least step from it in either precision."""
    moved = []
    for tree in saved_trees(model):
        for node in np.flatnonzero(np.array(tree["left_children"]) >= 0):
            single = np.float32(tree["split_conditions"][node])
            beside = [np.nextafter(x, x + step) for x in (single, np.float64(single)) for step in (-1, 1)]
            for value in (single, *beside, np.nan, np.inf, -np.inf):
                moved.append(rows[len(moved) % len(rows)].copy())
                moved[-1][tree["split_indices"][node]] = value
    return np.array(moved)


@given(
    seed=st.integers(0, 1000),
    depth=st.integers(1, 7),
    players=st.lists(st.integers(0, 4), min_size=1, max_size=5).map(np.array),
    gaps=st.sampled_from([0.0, 0.2]),
    n_rows=st.sampled_from([1, 20, 300]),
    n_background=st.sampled_from([None, 1, 30, 300]),
)
def test_values_are_those_of_the_definition(seed, depth, players, gaps, n_rows, n_background):
    model, data = fitted(n_features=len(players), gaps=gaps, seed=seed, max_depth=depth, n_estimators=3)
    rows, background = data[:n_rows], data[-n_background:] if n_background else None
    game = background_game(model, rows[-1], background) if n_background else cover_game(model, rows[-1])
    true_values, true_pairs, true_base = enumerated(game, players)

    values, base = shapley_values(parse(model), rows, background, players)
    pairs, pairs_base = interaction_values(parse(model), rows, background, players)

    np.testing.assert_allclose(values[-1], true_values, **CLOSE)
    np.testing.assert_allclose(pairs[-1], true_pairs, **CLOSE)
    np.testing.assert_allclose([base, pairs_base], true_base, **CLOSE)
    np.testing.assert_allclose(values.sum(axis=1) + base, model.predict(rows), **CLOSE)
    np.testing.assert_allclose(pairs.sum(axis=2), values, atol=1e-12)


@pytest.mark.parametrize("gaps", [0.0, 0.1])
@pytest.mark.parametrize(("n_features", "depth"), [(1, 6), (3, 1), (3, 14), (8, 5), (30, 3), (12, 12)])
def test_path_values_match_xgboost(n_features, depth, gaps):
    model, rows = fitted(3000, n_features, gaps, max_depth=depth, n_estimators=2)
    values, base = shapley_values(parse(model), rows)
    pairs, _ = interaction_values(parse(model), rows)

    theirs = xgboost_values(model, rows[:100], "pred_contribs")
    np.testing.assert_allclose(values[:100], theirs[:, :-1], **CLOSE)
    np.testing.assert_allclose(base, theirs[0, -1], **CLOSE)
    np.testing.assert_allclose(
        pairs[:10], xgboost_values(model, rows[:10], "pred_interactions")[:, :-1, :-1], **CLOSE
    )


def test_interventional_values_match_shap_on_its_whole_background():
    import shap

    model, rows = fitted(n_features=6)
    explainer = shap.TreeExplainer(model, shap.maskers.Independent(rows, max_samples=len(rows)))
    values, base = shapley_values(parse(model), rows[:40], rows)
    np.testing.assert_allclose(values, explainer.shap_values(rows[:40]), **CLOSE)
    np.testing.assert_allclose(base, model.predict(rows).mean(), **CLOSE)


@pytest.mark.parametrize("batch", [7, 10_000], ids=["row by row", "cell by cell"])
@pytest.mark.parametrize("gaps", [0.0, 0.2])
def test_rows_on_and_beside_thresholds_go_where_xgboost_sends_them(gaps, batch):
    model, data = fitted(gaps=gaps)
    forest, rows = parse(model), around_thresholds(model, data)
    for some in np.split(rows, range(batch, len(rows), batch)):
        values, base = shapley_values(forest, some, some)
        np.testing.assert_allclose(values.sum(axis=1) + base, model.predict(some), **CLOSE)
        np.testing.assert_allclose(base, model.predict(some).mean(), **CLOSE)


def test_a_row_has_the_same_values_in_any_company():
    model, data = fitted(n_features=10, max_depth=8, n_estimators=2)
    rows = np.random.default_rng(1).normal(size=(100_000, 10))
    together, _ = shapley_values(parse(model), rows, data)
    np.testing.assert_allclose(shapley_values(parse(model), rows[-50:], data)[0], together[-50:], atol=1e-12)


def test_gaps_in_the_background_alone_are_routed():
    model, data = fitted(2000, gaps=0.2)
    _, base = shapley_values(parse(model), np.zeros((2000, 4)), data)
    np.testing.assert_allclose(base, model.predict(data).mean(), **CLOSE)


def test_a_group_is_one_player_and_not_a_sum_of_columns():
    corners = np.array([[a, b, c] for a in (0.0, 1.0) for b in (0.0, 1.0) for c in (0.0, 1.0)])
    model = xgboost.XGBRegressor(n_estimators=1, learning_rate=1, reg_lambda=0, n_jobs=1)
    forest = parse(model.fit(corners, corners.prod(axis=1)))
    apart, _ = shapley_values(forest, corners[-1:], corners[:1])
    grouped, _ = shapley_values(forest, corners[-1:], corners[:1], np.array([0, 0, 1]))
    np.testing.assert_allclose(apart, [[1 / 3, 1 / 3, 1 / 3]], **CLOSE)
    np.testing.assert_allclose(grouped, [[1 / 2, 1 / 2]], **CLOSE)


@pytest.mark.parametrize("n_rows", [1, 40, 2000])
@pytest.mark.parametrize("feature", [0, 3])
def test_partial_dependence_matches_batched_prediction(feature, n_rows):
    model, data = fitted(2000, gaps=0.1, n_estimators=2)
    rows, grid = data[:n_rows], np.unique(around_thresholds(model, data)[:, feature])
    batch = np.where(np.arange(4) == feature, grid[:, None, None], rows)
    predicted = model.predict(batch.reshape(-1, 4)).reshape(len(grid), -1).mean(axis=1, dtype=float)
    np.testing.assert_allclose(partial_dependence(parse(model), rows, feature, grid), predicted, **CLOSE)


@pytest.mark.parametrize("n_rows", [1, 64, 200, 9000])
@pytest.mark.parametrize("settings", [{}, {"gaps": 0.1}, {"missing": 0.0}, {"gamma": 1e9}], ids=str)
def test_means_under_moves_match_batched_prediction(n_rows, settings):
    model, data = fitted(9000, **settings)
    rows, rng = data[:n_rows], np.random.default_rng(1)
    scale, shift = rng.choice([0, 1, 1, -0.7], (50, 4)), rng.choice([0, 0, 0.3], (50, 4))
    batch = scale[:, None] * rows + shift[:, None]
    predicted = model.predict(batch.reshape(-1, 4)).reshape(len(scale), -1).mean(axis=1, dtype=float)
    np.testing.assert_allclose(Means(parse(model), rows)(scale, shift), predicted, **CLOSE)


def test_means_take_xgboosts_way_at_a_threshold():
    model, data = fitted()
    rows = around_thresholds(model, data)
    found = Means(parse(model), np.zeros((1, 4)))(np.ones_like(rows), rows)
    np.testing.assert_allclose(found, model.predict(rows), **CLOSE)


def test_no_rows_give_no_values():
    model, rows = fitted()
    assert shapley_values(parse(model), rows[:0], rows)[0].shape == (0, 4)
    assert interaction_values(parse(model), rows[:0])[0].shape == (0, 4, 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda forest, x: shapley_values(forest, x[:, :3]), "rows must have the model's 4 columns"),
        (lambda forest, x: shapley_values(forest, x[0]), "rows must have the model's 4 columns"),
        (lambda forest, x: shapley_values(forest, x, x[:, :3]), "background must have the model's 4"),
        (lambda forest, x: shapley_values(forest, x, x[:0]), "background must hold at least one row"),
        (lambda forest, x: shapley_values(forest, x, players=np.array([0, 1])), "each of the 4 features"),
        (lambda forest, x: shapley_values(forest, x, players=np.array([0, 1, -1, 2])), "from 0 up"),
        (lambda forest, x: interaction_values(forest, x, players=np.ones(4) / 2), "a whole number"),
        (lambda forest, x: partial_dependence(forest, x, 4, x[:, 0]), "from 0 to 3, not 4"),
        (lambda forest, x: partial_dependence(forest, x[:0], 0, x[:, 0]), "rows must hold at least one row"),
    ],
)
def test_bad_input_is_named(call, message):
    model, rows = fitted()
    with pytest.raises(InputError, match=message):
        call(parse(model), rows)
