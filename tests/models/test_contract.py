"""What every registered model must do."""

import numpy as np
import pytest

from adworlds.models.bootstrap import Bootstrapped
from adworlds.response.estimands import contrasts, effects
from adworlds.response.plans import Plans, mean_outcomes
from adworlds.study.methods import MODELS, model_named


@pytest.fixture(scope="module", params=list(MODELS))
def fitted(request, make_data):
    data = make_data("seasonal_budget", periods=500)
    return data, model_named(request.param), model_named(request.param)(data)


def test_todays_plan_gives_its_predictions(fitted):
    data, _, fit = fitted
    assert fit.outcomes(Plans.scaling([1]))[0] == pytest.approx(fit.predict(data.table), rel=1e-6)


def test_columns_are_read_by_name(fitted):
    data, _, fit = fitted
    assert fit.predict(data.table.iloc[:, ::-1]) == pytest.approx(fit.predict(data.table))


def test_it_recovers_an_easy_effect(fitted):
    assert effects(fitted[2], contrasts({"spend": 4000.0}, ["ate"])).estimate[0] == pytest.approx(
        1.4, abs=0.4
    )


def test_a_second_fit_is_the_same(fitted):
    data, model, fit = fitted
    assert np.array_equal(model(data).predict(data.table), fit.predict(data.table))


def test_the_bootstrap_gives_it_an_interval(fitted):
    data, model, fit = fitted
    found = effects(Bootstrapped(fit, model, data, 4), contrasts({"spend": 4000.0}, ["ate"]))
    assert found.low[0] < found.estimate[0] < found.high[0]
    assert 0.005 < found.se[0] < 0.6


def test_its_quick_means_are_the_means_of_its_outcomes(fitted):
    data, model, fit = fitted
    plans = Plans.moving(0, 1, scale=[0, 0, 0.8, 1, 1.3], shift=[0, 30_000, 0, 4000, 0])
    for response in (fit, Bootstrapped(fit, model, data, 2)):
        means = mean_outcomes(response, plans)
        assert means == pytest.approx(fit.outcomes(plans).mean(axis=1), rel=1e-6)
