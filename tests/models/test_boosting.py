import numpy as np
import pytest
import xgboost as xgb

from adworlds.models.boosting import MANY_OUTCOMES, xgboost
from adworlds.models.tuning import xgboost_tuned
from adworlds.response.curves import curves
from adworlds.response.estimands import contrasts, effects
from adworlds.response.plans import Plans


def test_it_is_the_librarys_default_regressor(make_data):
    data = make_data("seasonal_budget")
    X = data.table[list(data.features.names)]
    assert xgboost(data).predict(X) == pytest.approx(xgb.XGBRegressor(n_jobs=1).fit(X, data.y).predict(X))


def test_it_is_the_default_classifier_for_a_binary_outcome(make_data):
    data = make_data("conversions", periods=400)
    X = data.table[list(data.features.names)]
    theirs = xgb.XGBClassifier(n_jobs=1).fit(X, data.y).predict_proba(X)[:, 1]
    assert xgboost(data).predict(X) == pytest.approx(theirs)


def test_tuning_finds_the_carry_over_that_the_defaults_miss(make_data):
    data = make_data("carryover", periods=600)
    tuned = xgboost_tuned(data)
    assert tuned.inputs.columns[0].name == "tv (adstock 0.7)"
    assert tuned.inputs.columns[2].name == "banners"
    wanted = contrasts({"tv": 2500.0}, ["marginal_roi"])
    ours, default = (effects(fit, wanted).estimate[0] for fit in (tuned, xgboost(data)))
    assert abs(ours - 1.14) < 0.2 < abs(default - 1.14)


def test_a_plan_moves_spend_history_as_if_the_table_had_spent_it(make_data):
    data = make_data("carryover")
    fit = xgboost_tuned(data)
    planned = fit.outcomes(Plans.moving(0, 3, scale=1.3, shift=500.0))[0]
    assert np.allclose(planned, fit.predict(data.table.assign(tv=1.3 * data.table["tv"] + 500)))


@pytest.mark.parametrize("model", [xgboost, xgboost_tuned])
@pytest.mark.parametrize("points", [15, MANY_OUTCOMES // 100])
def test_the_pdp_from_the_leaves_is_the_mean_of_the_ice_curves(make_data, model, points):
    fit = model(make_data("carryover", periods=200))
    traced = curves(fit, fit.channels[1], np.linspace(0, fit.spend[:, 1].max(), points))
    assert fit._forest is not None
    assert traced.pdp == pytest.approx(traced.ice.mean(axis=1), rel=1e-6)


def test_the_pdp_of_a_classifier_is_a_mean_of_probabilities(make_data):
    fit = xgboost(make_data("conversions", periods=400))
    traced = curves(fit, fit.channels[0])
    assert np.array_equal(traced.pdp, traced.ice.mean(axis=1))
