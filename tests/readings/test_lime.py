"""LIME against the `lime` package, against closed forms, and as a reading."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import adworlds
from adworlds.data.dataset import Dataset
from adworlds.errors import NoAnswer
from adworlds.readings.lime import WIDTH, bin_weights, local_slopes
from adworlds.readings.reading import READINGS
from adworlds.readings.view import View, view_of
from adworlds.response.estimands import contrasts, effects
from adworlds.study.methods import model_named

SCRIPT = Path(__file__).parents[1] / "keys" / "lime_key.py"
KEY = json.loads(SCRIPT.with_suffix(".json").read_text("utf-8"))
TABLE, ROWS, bumpy, stepped = map(runpy.run_path(str(SCRIPT)).get, ("TABLE", "ROWS", "bumpy", "stepped"))


def over_seeds(weights, *arguments):
    return np.mean([weights(*arguments, np.random.default_rng(seed)) for seed in range(40)], axis=0)


def slopes(predict, table=TABLE, rows=ROWS, discrete=(False, False, False)):
    return over_seeds(local_slopes, predict, table, rows, np.array(discrete))


def returns(seen, reading):
    slope = contrasts(dict.fromkeys(seen.response.channels, 0.0), ["marginal_roi"])
    return effects(READINGS[reading].response(seen, None), slope).estimate


def test_local_slopes_match_the_package():
    assert_allclose(slopes(bumpy), KEY["unbinned"], rtol=0.01)


def test_bin_weights_match_the_package():
    assert_allclose(over_seeds(bin_weights, stepped, TABLE, ROWS), KEY["binned_steps"], atol=0.15)
    # Within a quartile it draws from a truncated normal, where we draw values that were seen.
    assert_allclose(over_seeds(bin_weights, bumpy, TABLE, ROWS), KEY["binned"], rtol=0.1)


def test_the_slope_of_a_parabola_is_taken_between_the_row_and_the_mean():
    """Standard normal draws times a kernel about z are normal, with mean z / (1 + width²)."""
    centre, spread = TABLE.mean(axis=0), TABLE.std(axis=0)
    between = (ROWS - centre) / spread / (1 + 3 * WIDTH**2)
    assert_allclose(slopes(lambda x: (((x - centre) / spread) ** 2).sum(axis=1)), 2 * between, atol=0.03)


def test_a_bin_weight_of_a_line_is_the_gap_to_the_other_bins():
    x = TABLE[:, 0]
    quartile = np.searchsorted(np.quantile(x, (0.25, 0.5, 0.75)), x)
    gaps = [x[quartile == own].mean() - x[quartile != own].mean() for own in quartile[: len(ROWS)]]
    found = over_seeds(bin_weights, lambda rows: 3 * rows[:, 0], TABLE, ROWS)
    assert_allclose(found, np.outer(gaps, [3, 0, 0]), atol=0.08)


def test_draws_keep_to_what_a_column_can_be():
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.exponential(size=50), rng.integers(2, size=50), np.full(50, 0.1)])

    def predict(x):
        assert (x[:, 0] >= 0).all()
        assert np.isin(x[:, 1], (0, 1)).all()
        return x @ [2, 5, 7]

    found = slopes(predict, table, table[:1], (False, True, False))
    assert_allclose(found[0], [2, 5, 0] * table.std(axis=0), atol=1e-9)


def test_slopes_read_a_line_s_returns_and_bins_read_none(make_data):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.normal(100, 1, 200), "b": rng.normal(100, 20, 200)})
    data = make_data(table.eval("y = 50 + 3 * a + b / 2"), channels=("a", "b"))
    seen = view_of(model_named("linear")(data), data)
    assert returns(seen, "lime_slope") == pytest.approx([3, 0.5])
    assert returns(seen, "lime_binned") == pytest.approx([0, 0], abs=0.15)


def test_slopes_count_the_carry_over(write):
    nodes = "  a: uniform(50, 150)\n  b: uniform(50, 150)\n  y: normal(adstock(a, 0.6) + 2 * b, 1)"
    world = adworlds.load_world(write(f"periods: 300\nchannels: [a, b]\noutcome: y\nnodes:\n{nodes}"))
    data = Dataset.of(world.simulate(), world.graph_file)
    for model in ("media_mix", "xgboost_tuned"):
        seen = view_of(model_named(model)(data), data)
        assert returns(seen, "lime_slope") == pytest.approx([1, 2], rel=0.2)


def test_a_response_without_rows_gives_no_answer(make_data):
    data = make_data("carryover")
    with pytest.raises(NoAnswer, match="row by row"):
        returns(View(model_named("linear")(data), data), "lime_slope")
