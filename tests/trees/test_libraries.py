"""Each library's models, against its own predictions and contributions, and against Shapley's formula."""

import json
from itertools import product
from math import comb

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import adworlds
from adworlds import trees
from adworlds.shapley import attribute
from adworlds.trees import values as summing
from adworlds.trees.threads import allowed_threads

REGIONS = ["north", "south", "east", "west", "coast", "isles"]


def table(seed, count=400):
    """Spend with pauses and blanks, a price that float32 cannot tell apart, and two kinds of category."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "TV spend": rng.normal(size=count) * (rng.random(count) > 0.3),
            "region": pd.Categorical(rng.choice(REGIONS, count), rng.permutation(REGIONS)),
            "price": 1 + rng.integers(8, size=count) * 1e-9,
            "store": pd.Categorical(rng.choice([3, 70, 500], count)),
        }
    )
    y = X["TV spend"] * (1 + X.region.isin(REGIONS[::2])) + (X.price - 1) * 3e8 + 2 * (X.store == 70)
    blank = rng.random(count) < 0.15
    X.loc[blank, "TV spend"] = np.nan
    return X, (y + 2 * blank + rng.normal(size=count) / 3).to_numpy()


def numbered(X):
    return X.assign(region=X.region.cat.codes, store=X.store.astype(int))


def xgb(kind="Regressor", **settings):
    model = getattr(pytest.importorskip("xgboost"), f"XGB{kind}")
    return model(**{"n_estimators": 6, "max_depth": 4, "n_jobs": 1, "enable_categorical": True} | settings)


def lgbm(kind="Regressor", **settings):
    model = getattr(pytest.importorskip("lightgbm"), f"LGBM{kind}")
    small = {"n_estimators": 6, "num_leaves": 12, "min_child_samples": 5, "min_data_per_group": 5}
    return model(**small | {"learning_rate": 0.4, "n_jobs": 1, "verbose": -1} | settings)


def cat(kind="Regressor", **settings):
    model = getattr(pytest.importorskip("catboost"), f"CatBoost{kind}")
    quiet = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    return model(**quiet | {"iterations": 8, "depth": 4, "cat_features": ["region", "store"]} | settings)


def scikit(name, **settings):
    return getattr(pytest.importorskip("sklearn.ensemble"), name)(random_state=0, **settings)


def hist(kind="Regressor", **settings):
    return scikit(f"HistGradientBoosting{kind}", max_iter=6, learning_rate=0.4, **settings)


def categorical_forest(kind="RandomForest"):
    pytest.importorskip("sklearn", "1.10")
    return scikit(f"{kind}Regressor", n_estimators=3, max_depth=6, categorical_features=[1, 3])


def filled(X):
    return numbered(X).fillna(0)


def same(X):
    return X


# A model, and how its table is made.
MODELS = {
    "xgboost": (xgb, same),
    "xgboost one-hot": (lambda: xgb(max_cat_to_onehot=10), same),
    "xgboost codes": (lambda: xgb(feature_types=["q", "c", "q", "c"]), lambda X: numbered(X).to_numpy()),
    "xgboost classifier": (lambda: xgb("Classifier"), same),
    "lightgbm": (lgbm, same),
    "lightgbm array": (lgbm, lambda X: numbered(X).to_numpy()),
    "lightgbm ordered": (
        lgbm,
        lambda X: X.assign(region=X.region.cat.reorder_categories(REGIONS, ordered=True)),
    ),
    "lightgbm zeros": (lambda: lgbm(zero_as_missing=True), same),
    "lightgbm no missing": (lambda: lgbm(use_missing=False), same),
    "lightgbm dart": (lambda: lgbm(boosting_type="dart"), same),
    "lightgbm forest": (lambda: lgbm(boosting_type="rf", subsample=0.6, subsample_freq=1), same),
    "lightgbm no splits": (lambda: lgbm(min_child_samples=1000), same),
    "lightgbm poisson": (lambda: lgbm(objective="poisson"), same),
    "lightgbm tweedie": (lambda: lgbm(objective="tweedie"), same),
    "lightgbm classifier": (lambda: lgbm("Classifier", sigmoid=0.7), same),
    "catboost": (cat, same),
    "catboost text": (cat, lambda X: X.astype({"region": str, "store": int})),
    "catboost one-hot": (lambda: cat(one_hot_max_size=10, nan_mode="Max"), same),
    "catboost combinations": (lambda: cat(max_ctr_complexity=3, iterations=30), same),
    "catboost lossguide": (lambda: cat(grow_policy="Lossguide", cat_features=None), numbered),
    "catboost depthwise": (lambda: cat(grow_policy="Depthwise"), same),
    "catboost array": (lambda: cat(cat_features=None), lambda X: numbered(X).to_numpy()),
    "catboost poisson": (lambda: cat(loss_function="Poisson", learning_rate=0.1), same),
    "catboost classifier": (lambda: cat("Classifier"), same),
    "histograms": (hist, same),
    "histograms codes": (lambda: hist(categorical_features=[1, 3]), lambda X: numbered(X).to_numpy()),
    "histograms poisson": (lambda: hist(loss="poisson"), same),
    "histograms classifier": (lambda: hist("Classifier"), same),
    "boosting": (lambda: scikit("GradientBoostingRegressor", n_estimators=6), filled),
    "boosting from zero": (lambda: scikit("GradientBoostingRegressor", n_estimators=6, init="zero"), filled),
    "boosting classifier": (lambda: scikit("GradientBoostingClassifier", n_estimators=6), filled),
    "forest": (lambda: scikit("RandomForestRegressor", n_estimators=3), numbered),
    "forest categories": (categorical_forest, same),
    "forest codes": (categorical_forest, lambda X: numbered(X).to_numpy()),
    "extra trees": (lambda: scikit("ExtraTreesRegressor", n_estimators=2), numbered),
}


def is_logged(name):
    return name.endswith(("poisson", "tweedie"))


def fitted(name, seed=0):
    make, shaped = MODELS[name]
    X, y = table(seed)
    y = y > 2 if "classifier" in name else np.exp(y / 4) if is_logged(name) else y
    return make().fit(shaped(X), y), shaped


def margin_of(name, model):
    if "classifier" in name:
        return lambda X: np.log(np.divide(*model.predict_proba(X).T[::-1]))
    return (lambda X: np.log(model.predict(X))) if is_logged(name) else model.predict


def by_formula(margin, rows, background):
    """Shapley's weighted sum over all coalitions, each the mean prediction for mixed rows."""
    is_frame, n = isinstance(rows, pd.DataFrame), rows.shape[1]
    own = pd.DataFrame(rows).iloc[np.repeat(np.arange(len(rows)), len(background))].reset_index(drop=True)
    other = (
        pd.DataFrame(background).iloc[np.tile(np.arange(len(background)), len(rows))].reset_index(drop=True)
    )
    values = np.zeros(rows.shape)
    for present in product([False, True], repeat=n):
        mixed = pd.concat([(own if kept else other).iloc[:, j] for j, kept in enumerate(present)], axis=1)
        worth, size = (
            margin(mixed if is_frame else mixed.to_numpy()).reshape(len(rows), -1).mean(axis=1),
            sum(present),
        )
        for j, kept in enumerate(present):
            values[:, j] += (worth if kept else -worth) / (n * comb(n - 1, size - kept))
    return values


@pytest.mark.parametrize(("seed", "name"), list(enumerate(MODELS)), ids=list(MODELS))
def test_interventional_values_are_shapleys(seed, name):
    model, shaped = fitted(name, seed)
    new, margin = shaped(table(seed + 100, 300)[0]), margin_of(name, model)
    # So many rows, and as many of background, would be refused if each pair were predicted.
    new = new[:40] if "combinations" in name else new
    many = np.tile(new, (20, 1)) if isinstance(new, np.ndarray) else pd.concat([new] * 20)
    found = attribute(model, many, scale="link")
    assert_allclose(found.base + found.values.sum(axis=1), margin(many), atol=2e-5)
    found = attribute(model, new[:8], background=new[8:40], scale="link")
    assert_allclose(found.values, by_formula(margin, new[:8], new[8:40]), atol=2e-5)


def own_contributions(name, model, X):
    if name.startswith("xgboost"):
        data = pytest.importorskip("xgboost").DMatrix(X, enable_categorical=True)
        return model.get_booster().predict(data, pred_contribs=True)[:, :-1]
    if name.startswith("lightgbm"):
        return model.predict(X, pred_contrib=True)[:, :-1]
    if name.startswith("catboost"):
        data = pytest.importorskip("catboost").Pool(X, cat_features=model.get_cat_feature_indices())
        return model.get_feature_importance(data, type="ShapValues", thread_count=1)[:, :-1]
    return pytest.importorskip("shap").TreeExplainer(model).shap_values(X)


@pytest.mark.parametrize(
    "name",
    [
        *("xgboost", "xgboost one-hot", "lightgbm", "lightgbm zeros", "lightgbm ordered", "lightgbm poisson"),
        *(
            "catboost",
            "catboost one-hot",
            "catboost combinations",
            "boosting",
            "forest",
        ),
    ],
)
def test_tree_path_values_are_the_librarys_own(name):
    model, shaped = fitted(name)
    X = shaped(table(0)[0])
    assert_allclose(attribute(model, X, "tree_path").values, own_contributions(name, model, X), atol=2e-5)


@pytest.mark.parametrize(
    "name",
    ["lightgbm", "lightgbm ordered", "histograms", "forest categories", "catboost", "catboost combinations"],
)
def test_unseen_and_blank_categories_go_where_the_library_sends_them(name):
    model, shaped = fitted(name)
    X = shaped(table(1)[0])
    X["region"] = X.region.cat.rename_categories({"south": "abroad"})
    if "catboost" not in name:
        X.loc[::7, "store"] = np.nan
    found = attribute(model, X)
    assert_allclose(found.base + found.values.sum(axis=1), model.predict(X), atol=1e-9)


def test_xgboost_takes_blank_categories_and_names_an_unseen_one():
    model, X = fitted("xgboost")[0], table(1)[0]
    X.loc[::7, "store"] = np.nan
    found = attribute(model, X)
    assert_allclose(found.base + found.values.sum(axis=1), model.predict(X), atol=2e-5)
    pytest.importorskip("xgboost", "3.1", reason="earlier models keep no labels")
    with pytest.raises(adworlds.InputError, match="abroad"):
        attribute(model, X.assign(region=X.region.cat.rename_categories({"south": "abroad"})))


@pytest.mark.parametrize("name", ["xgboost codes", "lightgbm codes", "histograms codes"])
def test_numbers_that_are_no_category(name):
    X, y = table(0)
    rows = numbered(X).to_numpy(copy=True)
    model = lgbm().fit(rows, y, categorical_feature=[1, 3]) if "lightgbm" in name else fitted(name)[0]
    rows[:, 1] = np.resize([-1, -0.5, 0.5, 2.9, 5, 6, 31, 32, 1e6, np.nan], len(rows))
    values, base = trees.shapley_values(trees.parse(model), rows)
    assert_allclose(base + values.sum(axis=1), model.predict(rows), atol=2e-5)


@pytest.mark.parametrize(
    "make",
    [
        lgbm,
        lambda: lgbm(zero_as_missing=True),
        hist,
        lambda: cat(cat_features=None),
        lambda: cat(cat_features=None, nan_mode="Max"),
    ],
)
@pytest.mark.parametrize("blanks", [False, True])
def test_values_on_and_beside_thresholds(make, blanks):
    """Thresholds lie on the training values or half-way between them, so all of those are tried."""
    levels = np.arange(-8, 9) / 7
    X = np.random.default_rng(0).choice(np.append(levels, [np.nan] * blanks), (600, 1))
    model = make().fit(X, np.sin(9 * np.nan_to_num(X[:, 0], nan=0.2)))
    on = np.concatenate([levels, (levels[1:] + levels[:-1]) / 2, [1e-35, -1e-35, 1e-36]])
    near = [on, on.astype(np.float32)]
    for _ in range(2):
        near += [np.nextafter(each, each + step) for each in near for step in (-1, 1)]
    rows = np.concatenate([*near, [np.nan, np.inf, -np.inf]])[:, None]
    values, base = trees.shapley_values(trees.parse(model), rows)
    assert_allclose(base + values[:, 0], model.predict(rows), atol=1e-9)


def test_lightgbm_stops_at_the_best_round_and_is_read_from_its_file(tmp_path):
    lightgbm, (X, y), (new, other) = pytest.importorskip("lightgbm"), table(0), table(1)
    data = lightgbm.Dataset(X, y)
    booster = lightgbm.train(
        {"learning_rate": 0.9, "verbose": -1, "num_threads": 1},
        data,
        valid_sets=[data.create_valid(new, other)],
        callbacks=[lightgbm.early_stopping(3, verbose=False)],
        keep_training_booster=True,
    )
    assert booster.best_iteration < booster.num_trees()
    booster.save_model(tmp_path / "model.txt")
    for model in (booster, lightgbm.Booster(model_file=tmp_path / "model.txt")):
        found = attribute(model, new[new.columns[::-1]], "tree_path")
        assert found.players == tuple(X.columns)
        assert_allclose(found.values, booster.predict(new, pred_contrib=True)[:, :-1], atol=1e-9)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: lgbm(linear_tree=True), "linear_tree"),
        (lambda: lgbm(reg_sqrt=True), "reg_sqrt"),
        (lambda: categorical_forest("ExtraTrees"), "at random"),
    ],
)
def test_trees_that_cannot_be_read_are_enumerated_or_refused_with_the_cause(make, cause):
    X, y = table(0)
    model = make().fit(X, y)
    found = attribute(model, X[:4], background=X[:30])
    assert trees.parse(model) is None
    assert_allclose(found.values, by_formula(model.predict, X[:4], X[:30]), atol=1e-9)
    with pytest.raises(adworlds.InputError, match=cause):
        attribute(model, X, "tree_path")
    with pytest.raises(adworlds.InputError, match=f"predictions.*{cause}"):
        attribute(model, pd.concat([X] * 10))


def test_a_lightgbm_forest_has_the_mean_of_its_trees_contributions():
    """LightGBM predicts the mean of its trees, and gives the sum of their contributions."""
    model, X = fitted("lightgbm forest")[0], table(0)[0]
    expected = own_contributions("lightgbm", model, X) / model.n_estimators
    assert_allclose(attribute(model, X, "tree_path").values, expected, atol=1e-9)


def test_catboosts_uneven_trees_follow_their_cover(tmp_path):
    """CatBoost's own values for these do not add up to its prediction, so the trees are walked here."""
    model, rows = fitted("catboost lossguide")[0], filled(table(1)[0])[:5]
    model.save_model(str(tmp_path / "model.json"), format="json")
    saved = json.loads((tmp_path / "model.json").read_bytes())["trees"]

    def cover(node):
        return cover(node["left"]) + cover(node["right"]) if "split" in node else node["weight"]

    def mean(node, row):
        if "split" not in node:
            return node["value"]
        if np.isnan(x := np.float32(row[node["split"]["float_feature_index"]])):
            return sum(cover(node[way]) * mean(node[way], row) for way in ("left", "right")) / cover(node)
        return mean(node["right" if x > node["split"]["border"] else "left"], row)

    def margin(mixed):
        return np.array([sum(mean(tree, row) for tree in saved) for row in mixed])

    expected = by_formula(margin, rows.to_numpy(), np.full((1, 4), np.nan))
    assert_allclose(attribute(model, rows, "tree_path").values, expected, atol=1e-9)


@pytest.mark.parametrize("kind", ["tree_path", "interventional"])
def test_a_deep_forest_on_many_features_has_shaps_values(kind):
    X = np.random.default_rng(0).normal(size=(300, 30)).astype(np.float32)
    model = scikit("ExtraTreesRegressor", n_estimators=2, max_features=1).fit(X, X.sum(axis=1))
    assert np.diff(trees.parse(model).leaves.start).max() > summing.kernel.FEW_PLAYERS
    explainer = pytest.importorskip("shap").TreeExplainer(model, None if kind == "tree_path" else X[:40])
    # More rows pay for larger tables, so fewer leaves count as long.
    for copies in (1, 400):
        found = attribute(model, np.tile(X[-9:], (copies, 1)), kind, X[:40])
        assert_allclose(found.values[:9], explainer.shap_values(X[-9:]), atol=1e-5)


@pytest.mark.parametrize("name", ["lightgbm classifier", "catboost classifier"])
def test_a_classifier_is_in_log_odds_unless_probability_is_asked_for(name):
    model, X = fitted(name)[0], table(0)[0][:30]
    odds, chances = attribute(model, X), attribute(model, X, scale="outcome")
    assert (odds.scale, chances.scale) == ("log-odds", "probability")
    assert_allclose(expit(odds.base + odds.values.sum(axis=1)), chances.base + chances.values.sum(axis=1))


@pytest.mark.parametrize("make", [lgbm, cat])
def test_many_classes_and_unfitted_models_are_refused(make):
    X = table(0)[0]
    with pytest.raises(adworlds.InputError, match="not fitted"):
        attribute(make(), X)
    with pytest.raises(adworlds.InputError, match="one output"):
        attribute(make("Classifier").fit(X, np.arange(len(X)) % 3), X)


@pytest.mark.parametrize("has_background", [False, True])
@pytest.mark.parametrize("players", [None, [0, 1, 0, 2, 3]])
def test_long_paths_give_what_tables_do(monkeypatch, has_background, players):
    rng = np.random.default_rng(0)
    rows = np.where(rng.random((200, 5)) < 0.1, np.nan, rng.normal(size=(200, 5)))
    forest = trees.parse(xgb(max_depth=6, n_estimators=2).fit(rows, np.nansum(rows, axis=1) ** 2))
    arguments = (forest, rows[:50], rows[50:] if has_background else None, players)
    expected = [read(*arguments) for read in (trees.shapley_values, trees.interaction_values)]
    monkeypatch.setattr(summing.kernel, "add_values", lambda leaves, *_: (0.0, range(len(leaves.value))))
    for read, (values, base) in zip((trees.shapley_values, trees.interaction_values), expected, strict=True):
        found = read(*arguments)
        assert_allclose(found[0], values, atol=1e-10)
        assert_allclose(found[1], base)


def test_a_path_of_seventy_features_has_shaps_values():
    X = np.tile(np.eye(70), (2, 1))
    model = scikit("RandomForestRegressor", n_estimators=1, bootstrap=False).fit(X, X @ 1.2 ** np.arange(70))
    explainer = pytest.importorskip("shap").TreeExplainer(model, X[:9])
    assert_allclose(
        attribute(model, X[-3:], background=X[:9]).values, explainer.shap_values(X[-3:]), rtol=1e-5, atol=0.1
    )
    found = attribute(model, X, "tree_path")
    assert_allclose(found.base + found.values.sum(axis=1), model.predict(X), atol=1e-6)


def test_threads_and_parts_change_nothing(monkeypatch):
    model, X = fitted("xgboost")[0], table(0)[0]
    alone = attribute(model, X, interactions=True)
    monkeypatch.setattr(summing, "_THREADED_WORK", 0)
    monkeypatch.setattr(summing, "_THREADED_READS", 0)
    monkeypatch.setattr(summing, "_SET_VALUES", 1000)
    monkeypatch.setattr(summing, "allowed_threads", lambda: 3)
    shared = attribute(model, X, interactions=True)
    assert_allclose(shared.values, alone.values, atol=1e-12)
    assert_allclose(shared.base, alone.base)


def test_a_limit_on_threads_holds():
    with pytest.importorskip("threadpoolctl").threadpool_limits(1):
        assert allowed_threads() == 1
