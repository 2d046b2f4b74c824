"""Users' own models are scored as ours are."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import adworlds
from adworlds import Adstock, MediaMixModel
from adworlds.models.adapters import Adapted, reads_series
from adworlds.readings.view import view_of
from adworlds.response.estimands import contrasts, effects
from adworlds.shapley import attribute

CHANNELS = ["tv", "radio", "banners"]
LINE = """
periods: 150
channels: [a, b]
outcome: y
nodes:
  a: uniform(50, 150)
  b: uniform(50, 150)
  y: normal(2 * adstock(a, 0.7) + 0.5 * adstock(b, 0.7), 0.5)
"""


class Smoothing(RegressorMixin, BaseEstimator):
    """Carry-over that nothing outside can see."""

    def fit(self, X, y):
        self.mean_ = X.mean()
        self.line_ = LinearRegression().fit(self.carried(X), y)
        return self

    def carried(self, X):
        return pd.concat([self.mean_.to_frame().T, X]).ewm(alpha=0.3, adjust=False).mean().to_numpy()[1:]

    def predict(self, X):
        return self.line_.predict(self.carried(X))


class Constant:
    """The least that a model can be: a response, and no more."""

    def __init__(self, data):
        self.channels, self.spend = data.channels, data.spend

    def outcomes(self, plans):
        return plans.applied(self.spend) @ [2, 0.5]


def compared(world, models, replicates=2, **options):
    return adworlds.compare(world, replicates, models=models, features=["causal"], jobs=1, **options)


def by_model(table, model, columns):
    return table.loc[table["model"] == model, columns].to_numpy(float)


@pytest.mark.parametrize(
    "own",
    [
        MediaMixModel(CHANNELS),
        MediaMixModel(CHANNELS[::-1]),
        GridSearchCV(MediaMixModel(CHANNELS), {"carryover": [False, True]}),
    ],
)
def test_our_media_mix_model_scores_the_same_as_ones_own(own):
    found = compared("carryover", {"own": own, "media_mix": None})
    for table, columns in ((found.summary, ["mean", "model_se"]), (found.regret, ["regret_pct"])):
        ours, theirs = (by_model(table, model, columns) for model in ("media_mix", "own"))
        np.testing.assert_allclose(theirs, ours, atol=1e-5)
    assert not found.notes


@pytest.mark.parametrize(
    "own",
    [
        make_pipeline(Adstock(0.7), LinearRegression()),
        Smoothing(),
        lambda data: Smoothing().fit(data.X, data.y).predict,
        Constant,
    ],
    ids=["pipeline", "black box", "function", "response"],
)
def test_every_sound_reading_of_a_right_model_is_right(write, own):
    sound = ["pdp", "ale", "shap_slope", "shap_zero_spend"]
    found = compared(write(LINE), {"own": own}, 1, readings=sound)
    assert found.summary["mean"].tolist() == pytest.approx(found.summary["truth"].tolist(), abs=0.02)
    assert found.regret.query("model == 'own'")["regret_pct"].abs().max() < 0.1


def test_an_estimate_does_not_depend_on_what_else_is_asked_for(make_data):
    fit = Adapted(make_pipeline(Adstock(0.7), LinearRegression()))(make_data("carryover"))
    wanted = contrasts(dict.fromkeys(CHANNELS, 1000.0))
    alone = [effects(fit, [each]).estimate[0] for each in wanted]
    assert effects(fit, wanted).estimate.tolist() == pytest.approx(alone)


def test_a_function_scores_the_same_as_the_regressor_in_it():
    models = {
        "function": lambda data: LinearRegression().fit(data.X, data.y),
        "regressor": LinearRegression(),
    }
    found = compared("fair_weather", models | {"linear": None}, readings=["shap_slope"])
    for name in models:
        np.testing.assert_allclose(
            by_model(found.summary, name, "mean"), by_model(found.summary, "linear", "mean")
        )


def test_a_reading_that_needs_more_has_no_answer_and_has_not_failed(write):
    paths = adworlds.Reading(lambda view, kind: view.summed(view.dependence(kind)), kind="tree_path")
    found = compared(write(LINE), {"bare": Constant}, readings={"cautious": None, "paths": paths})
    regret = found.regret.query("model == 'bare'").set_index("reading")
    assert regret["answers"].groupby("reading").any().to_dict() == {
        "cautious": False,
        "marginal_effect": True,
        "paths": False,
    }
    assert found.summary.query("reading == 'paths'")["failure"].str.startswith("no answer").all()
    assert not any(table["failed"].any() for table in (found.summary, found.regret, found.tables["fit"]))
    assert sum("bare has no answer" in note for note in found.notes) == 3


def test_the_bootstrap_gives_a_model_of_series_an_interval(write):
    found = compared(write(LINE), {"own": Smoothing()}, 1, readings=[], bootstrap=20)
    noise = found.tables["fit"]["mean"].iloc[0]
    # Least squares on carried spend: the noise's SD over that of the carried spend, and over the root of the rows.
    assert found.summary["model_se"].tolist() == pytest.approx([noise / 12.1 / 150**0.5] * 6, rel=0.9)


def test_a_model_sees_no_equation_and_cannot_change_the_table():
    def meddler(data):
        assert "demand" not in data.table
        assert not hasattr(data.settings, "nodes")
        data.table["spend"] = 0.0
        return lambda table: table["spend"]

    found = compared("hidden_demand", {"meddler": meddler, "linear": None}, readings=[])
    assert not found.summary.query("model == 'linear'")["failed"].any()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda data: None, "should return a function"),
        (lambda data: lambda table: [1, 2], "gave 2 predictions"),
        (lambda data: lambda table: table["tv"].shift(), "row 0 is not finite"),
        (lambda data: lambda table: table["tv"] + np.arange(208), "must predict a longer table"),
        (MediaMixModel(["tvv"]), "unknown column 'tvv'"),
    ],
)
def test_a_model_that_breaks_the_contract_is_a_counted_failure(model, message):
    found = compared("carryover", {"own": model}, readings=[])
    assert found.summary["failed"].eq(2).all()
    assert message in found.notes[0]


@pytest.mark.parametrize("model", [LinearRegression, "linear", 3])
def test_what_is_no_model_is_refused(model):
    with pytest.raises(adworlds.InputError, match="should be a scikit-learn regressor"):
        compared("carryover", {"own": model})


@pytest.mark.parametrize(
    ("predict", "is_series"),
    [
        (lambda X: np.float32(X @ [1e6, 1e-3]), False),
        (lambda X: X["a"].shift().fillna(0), True),
        (lambda X: X["a"] + 0.01 * X["b"].shift(-9).fillna(0), True),
        (lambda X: X["a"] - X["a"].mean(), True),
        (lambda X: X["a"] + X.index.month, True),
    ],
)
def test_a_trial_tells_a_series_from_rows(predict, is_series):
    X = pd.DataFrame(np.random.default_rng(0).random((60, 2)), pd.date_range("2024", periods=60), ["a", "b"])
    assert reads_series(predict, X) == is_series


@pytest.mark.parametrize("folds", [None, 3, 20])
@pytest.mark.parametrize("periods", [40, 208])
def test_every_fold_of_a_dated_table_has_a_score(folds, periods):
    table = adworlds.load_world("carryover").simulate(periods=periods)
    X, y = table[["date", *CHANNELS]], table["sales"]
    assert np.isfinite(cross_val_score(MediaMixModel(CHANNELS), X, y, cv=folds, error_score="raise")).all()


def test_a_search_picks_the_better_candidate():
    table = adworlds.load_world("carryover").simulate()
    search = GridSearchCV(MediaMixModel(CHANNELS), {"carryover": [False, True]}, return_train_score=True)
    search.fit(table[["date", *CHANNELS]], table["sales"])
    assert search.best_params_ == {"carryover": True}
    assert min(search.cv_results_[f"split{fold}_test_score"][1] for fold in range(5)) > 0.7


def test_a_search_within_folds_picks_the_better_candidate_in_each():
    table = adworlds.load_world("carryover").simulate()
    search = GridSearchCV(MediaMixModel(CHANNELS), {"carryover": [False, True]}, error_score="raise")
    assert cross_val_score(search, table[["date", *CHANNELS]], table["sales"]).min() > 0.7


def test_a_media_mix_model_that_was_fitted_another_way_is_scored_as_it_is():
    def early(data):
        return MediaMixModel(CHANNELS).fit(data.X[:60], data.y[:60])

    models = {"early": early, "its predictions": lambda data: early(data).predict, "media_mix": None}
    found = compared("carryover", models, 1, readings=[]).summary
    np.testing.assert_allclose(by_model(found, "early", "mean"), by_model(found, "its predictions", "mean"))
    assert not np.allclose(by_model(found, "early", "mean"), by_model(found, "media_mix", "mean"), atol=0.01)


def test_trees_after_carry_over_are_plotted_against_what_they_were_given(make_data):
    data = make_data("carryover")
    fit = Adapted(make_pipeline(Adstock(0.5), DecisionTreeRegressor(max_depth=3)))(data)
    np.testing.assert_allclose(view_of(fit, data).exposure, Adstock(0.5).fit_transform(data.spend), atol=0.01)


@pytest.mark.parametrize(("step", "additive"), [(SplineTransformer(), True), (PolynomialFeatures(), False)])
def test_a_black_box_that_adds_up_gets_the_same_values_in_closed_form(make_data, step, additive):
    data = make_data("carryover", periods=40)
    fit = Adapted(make_pipeline(StandardScaler(), step, Ridge()))(data)
    assert fit.additive == additive
    np.testing.assert_allclose(attribute(fit).values, attribute(fit.estimator, data.X).values, atol=1e-6)
