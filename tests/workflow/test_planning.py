"""The value of a test, against the closed form for a straight line; and where its noise comes from."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from adworlds import workflow
from adworlds.data.dataset import Dataset
from adworlds.data.experiments import Experiment
from adworlds.graph.file import graph_from
from adworlds.workflow.caution import shrunk
from adworlds.workflow.planning import GRID, Curve

WEEKS = 156


def dataset(groups=1, hidden=False, **more):
    """`a` barely varies, so little is known of it. `b` is known well."""
    rng = np.random.default_rng(9000)
    a, b, noise = rng.normal(size=(3, groups * WEEKS))
    table = pd.DataFrame({"a": 1000 + 20 * a, "b": 1000 + 250 * b, "g": np.repeat(range(groups), WEEKS)})
    table["y"] = 10_000 + table["a"] + 1.3 * table["b"] + 150 * noise
    table["date"] = np.tile(pd.date_range("2022-01-03", periods=WEEKS, freq="7D"), groups)
    keys = {"outcome": "y", "channels": ["a", "b"], "date": "date", "margin": 1, "parents": {"y": ["a", "b"]}}
    if hidden:
        keys |= {"hidden": ["u"], "parents": {"b": ["u"], "y": ["a", "b", "u"]}}
    return Dataset.of(table, graph_from("test", keys | ({"group": "g"} if groups > 1 else {}) | more))


def proposals(data, noise=None):
    return workflow.next_tests(data, workflow.recommended(data), noise)


@pytest.mark.parametrize(("slope", "sd", "se"), [(1, 0.5, 1), (1.3, 0.4, 0.3), (0.6, 0.8, 2)])
def test_the_value_for_a_line_is_the_normal_loss_integral(slope, sd, se):
    line = Curve(slope * (GRID - 1), sd * (GRID - 1)[:, None])
    found = line.value(np.full(4, 1.5), se, np.array([0.5, 1, 1.5]))
    moved = sd**2 / np.hypot(sd, se / 2)
    z = abs(slope - 1) / moved
    assert found == pytest.approx(moved * (norm.pdf(z) - z * norm.sf(z)), rel=0.03)


def test_shrinking_keeps_what_is_known_and_draws_in_what_is_not():
    mean, sd = shrunk(np.array([0.4, 3.0]), np.diag([0.001, 30.0]))
    assert (mean[0], sd[0]) == pytest.approx((0.4, 0.001), abs=0.001)
    assert mean[1] == pytest.approx(0.2, abs=0.02)
    assert sd[1] < 1


def test_the_least_known_channel_is_tested_first_and_a_confounded_one_gains_value():
    plain, hidden = proposals(dataset()), proposals(dataset(hidden=True))
    assert plain[0].channel == "a"
    assert [each.net for each in plain] == sorted((each.net for each in plain), reverse=True)
    assert min(each.cost for each in plain) >= 0 <= min(each.value for each in plain) + 1e-6
    best = [max(each.value for each in found if each.channel == "b") for found in (plain, hidden)]
    assert best[1] > 3 * best[0]


def test_a_noisier_test_is_worth_less_and_a_hopeless_one_nothing():
    data = dataset()
    values = [max(each.value for each in proposals(data, noise)) for noise in (0.005, 0.05, 1000)]
    assert values[0] > values[1] > 100 * values[2]


def test_a_channel_that_may_not_move_is_not_worth_testing():
    found = proposals(dataset(bounds={"a": [1, 1]}))
    assert max(each.value for each in found if each.channel == "a") == pytest.approx(0, abs=1e-6)


def test_noise_is_given_or_from_earlier_tests_or_the_default():
    data = dataset()
    earlier = Experiment("t", "b", *(np.array([each]) for each in (50, 53, 58, 800.0, 1040.0, 300.0)))
    for own, noise, source, sd in [
        (data, None, "default", 0.02 * data.y.mean()),
        (replace(data, experiments=(earlier,)), None, "earlier tests", 100),
        (replace(data, experiments=(earlier,)), 0.1, "given", 0.1 * data.y.mean()),
    ]:
        best = proposals(own, noise)[0]
        assert best.noise_from == source
        assert best.se == pytest.approx(sd * np.sqrt(best.periods + best.cool_down))


def test_a_panels_noise_is_that_of_a_difference_in_differences():
    found = proposals(data := dataset(groups=12))
    for each in found:
        assert (each.noise_from, len(each.groups)) == ("panel", 6)
        assert each.se == pytest.approx(150 * np.sqrt(2 * 12 * (each.periods + each.cool_down)), rel=0.2)
        assert each.spend_change == pytest.approx(each.change * each.periods * 6000, rel=0.05)
    assert {each.channel for each in found} == {*data.channels}


def test_with_no_margin_money_is_valued_at_break_even():
    data = dataset(margin=None)
    dearer = replace(data, table=data.table.assign(y=data.table["y"] * 1000))
    assert proposals(dearer)[0].value == pytest.approx(proposals(data)[0].value, rel=1e-3)
