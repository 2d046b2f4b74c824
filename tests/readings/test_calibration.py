"""A dependence plot that is rescaled to match lift tests."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from adworlds.data.experiments import Experiment
from adworlds.models.regression import linear
from adworlds.readings.calibration import calibrated
from adworlds.readings.view import TrueView, view_of
from adworlds.response.estimands import contrasts, effects
from adworlds.study.trial import Replicate
from adworlds.world.experiments import Treatment, measure
from adworlds.world.world import load_world

SLOPES = contrasts({"a": 0.0, "b": 0.0}, ["marginal_roi"])


def slopes(view):
    return effects(calibrated(view, "interventional"), SLOPES).estimate


def raise_of_100(lift, se=1.0):
    return Experiment("", "a", *np.array([[5], [8], [8]]), *np.array([[100.0], [lift], [se]]))


@pytest.mark.parametrize(
    ("plotted", "tests", "expected"),
    [
        (3, [(150,)], 1.5),
        (3, [(100, 1), (600, 2)], 2),
        (0, [(150,)], 1.5),
        (-3, [(150,)], 1.5),
        (3, [(-150,)], 0),
    ],
)
def test_a_tested_channel_gets_its_tests_return_and_the_other_keeps_its_own(
    make_data, plotted, tests, expected
):
    table = pd.DataFrame(np.random.default_rng(0).normal(100, 20, (50, 2)), columns=["a", "b"])
    data = make_data(table.assign(y=table @ [plotted, 0.5]), channels=("a", "b"))
    data = replace(data, experiments=tuple(raise_of_100(*each) for each in tests))
    assert slopes(view_of(linear(data), data)) == pytest.approx([expected, 0.5])


def test_a_right_plot_is_left_as_it_is_by_a_test_that_misses_some_carry_over(write):
    text = (
        "periods: 200\nchannels: [a, b]\noutcome: y\nnodes:\n  a: uniform(50, 150)\n  b: uniform(50, 150)\n"
    )
    world = load_world(write(text + "  y: 30 * sqrt(adstock(a, 0.7)) + b"))
    drawn = Replicate.drawn(world, 0, 0)
    data = drawn.dataset("causal")
    test = measure(drawn.truth, data, Treatment("a", -0.3, 50, 3), 1e-9).experiment
    before, after = (
        slopes(TrueView(world, each, 0, 0)) for each in (data, replace(data, experiments=(test,)))
    )
    assert after == pytest.approx(before, rel=0.02)
