import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline

import adworlds
from adworlds.data.dataset import Dataset
from adworlds.readings.smoothing import KNOT_QUANTILES, line, smooth
from adworlds.readings.threshold import flattening, seen_range, zero_crossing
from adworlds.readings.view import TrueView, view_of
from adworlds.response.budgets import Problem
from adworlds.response.estimands import contrasts, effects
from adworlds.response.optimiser import best_budget
from adworlds.study.methods import READINGS, model_named
from adworlds.workflow.caution import cautious_budget

SLOPES = contrasts({"a": 0.0, "b": 0.0}, ["marginal_roi"])


def view(data, model):
    fit = model_named(model)(data)
    return view_of(fit, data)


def true_view(world):
    return TrueView(world, Dataset.of(world.simulate(), world.graph_file), 0, 0)


def problem_of(seen, name="free"):
    return Problem.of(name, seen.response, [0.5, 1.5], 1.0)


@pytest.fixture(scope="module")
def straight(make_data):
    """Channel a returns 3 and hardly varies; b returns 0.5 and varies a lot."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.normal(100, 1, 200), "b": rng.normal(100, 20, 200)}).eval(
        "y = 50 + 3 * a + b / 2"
    )
    return view(make_data(table, channels=("a", "b")), "linear")


@pytest.mark.parametrize("name", READINGS)
@pytest.mark.parametrize("model", ["glm", "media_mix", "graph"])
def test_every_reading_gives_an_allowed_budget(make_data, name, model):
    seen, reading = view(make_data("carryover"), model), READINGS[name]
    (kind,) = reading.kinds(["interventional"])
    assert (reading.rule is None) != (reading.response is None)
    for problem in (problem_of(seen, each) for each in reading.problems):
        budget = (
            reading.rule(seen, kind, problem)
            if reading.rule
            else best_budget(reading.response(seen, kind), problem)
        )
        assert problem.nearest(budget) == pytest.approx(budget)


@pytest.mark.parametrize("name", ["marginal_effect", "pdp", "ale", "shap_slope", "shap_zero_spend"])
def test_these_readings_of_a_linear_model_give_its_coefficients(straight, name):
    response = READINGS[name].response(straight, *READINGS[name].kinds(["interventional"]))
    assert effects(response, SLOPES).estimate == pytest.approx([3, 0.5])


def test_mean_shap_reads_no_return_at_all(straight):
    assert effects(
        READINGS["shap_mean"].response(straight, "interventional"), SLOPES
    ).estimate == pytest.approx([0, 0], abs=1e-9)


def test_importance_favours_the_channel_that_varies(straight):
    budget = READINGS["shap_importance"].rule(straight, "interventional", problem_of(straight, "fixed"))
    assert budget == pytest.approx([0.5, 1.5], abs=0.01)


def test_the_threshold_of_a_line_is_its_mean_spend_and_it_never_flattens(straight):
    for curve, spend in zip(straight.dependence("interventional"), straight.exposure.T, strict=True):
        x = seen_range(spend)
        assert zero_crossing(curve, x) == pytest.approx(spend.mean(), abs=x[1] - x[0])
        assert flattening(curve, x) == x[-1]
    budget = READINGS["shap_threshold"].rule(straight, "interventional", problem_of(straight))
    assert budget == pytest.approx(
        np.quantile(straight.exposure, 0.98, axis=0) / straight.exposure.mean(axis=0)
    )


def test_the_smoother_is_a_natural_spline_that_goes_on_straight():
    x = np.random.default_rng(1).uniform(0, 10, 300)
    knots = np.quantile(x, KNOT_QUANTILES)
    spline = CubicSpline(knots, [1, 5, 6], bc_type="natural")

    def true(at):
        inside = np.clip(at, knots[0], knots[-1])
        return spline(inside) + spline(inside, 1) * (at - inside)

    at = np.linspace(-20, 40, 61)
    assert smooth(x, true(x))(at) == pytest.approx(true(at), abs=1e-3)


@pytest.mark.parametrize("size", [1e-3, 1.0, 1e9])
def test_a_line_keeps_its_digits(size):
    assert line(1.5)(np.array([-size, 0, size])) == pytest.approx([-1.5 * size, 0, 1.5 * size], rel=1e-9)


def test_shap_is_plotted_against_adstocked_spend(write):
    text = (
        "periods: 300\nchannels: [a, b]\noutcome: y\nnodes:\n  a: uniform(50, 150)\n  b: uniform(50, 150)\n"
    )
    world = adworlds.load_world(write(text + "  y: normal(adstock(a, 0.6) + 2 * b, 1)"))
    seen = true_view(world)
    assert effects(READINGS["shap_slope"].response(seen, "interventional"), SLOPES).estimate == pytest.approx(
        [1, 2], rel=0.01
    )
    against_spend = np.polyfit(seen.response.spend[:, 0], seen.shap("interventional")[:, 0], 1)[0]
    assert against_spend == pytest.approx(0.4, abs=0.06)


def test_true_interventional_values_match_the_closed_form_of_a_product(write):
    text = "periods: 24\nchannels: [a, b]\noutcome: y\nnodes:\n  a: uniform(1, 3)\n  b: uniform(1, 3)\n  y: a * b"
    seen = true_view(adworlds.load_world(write(text)))
    a, b = seen.exposure.T
    exact = (a * b.mean() - (a * b).mean() + a * b - a.mean() * b) / 2
    assert seen.shap("interventional")[:, 0] == pytest.approx(exact - exact.mean())


def test_caution_moves_fully_on_strong_evidence_and_hardly_on_weak(make_data, straight):
    assert cautious_budget(straight.response, problem_of(straight)) == pytest.approx([1.5, 0.5])
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"a": rng.normal(100, 10, 100), "b": rng.normal(100, 10, 100)})
    noisy = view(
        make_data(table.assign(y=table.sum(axis=1) + rng.normal(0, 200, 100)), channels=("a", "b")), "linear"
    )
    assert np.abs(best_budget(noisy.response, problem_of(noisy)) - 1) == pytest.approx(0.5)
    assert np.abs(cautious_budget(noisy.response, problem_of(noisy)) - 1).max() < 0.1


def test_caution_keeps_the_budget_where_the_graph_identifies_nothing(make_data):
    seen = view(make_data("hidden_demand"), "recommended")
    assert best_budget(seen.response, problem_of(seen))[0] > 1.2
    assert READINGS["cautious"].rule(seen, None, problem_of(seen)).tolist() == [1]
