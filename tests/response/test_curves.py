import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.inspection import partial_dependence

from adworlds.models.adapters import Adapted
from adworlds.response.curves import curves, spend_grid


def test_pdp_and_ice_equal_scikit_learn_by_brute_force(make_data):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"x": rng.uniform(0, 9, 80), "z": rng.normal(size=80)}).eval("y = x * z + x")
    fit = Adapted(GradientBoostingRegressor(n_estimators=20))(make_data(table))
    ours = curves(fit, "x")
    theirs = partial_dependence(
        fit.estimator, table[["x", "z"]], ["x"], custom_values={"x": ours.grid}, method="brute", kind="both"
    )
    assert ours.pdp == pytest.approx(theirs["average"][0])
    assert pytest.approx(theirs["individual"][0]) == ours.ice.T


def test_ale_equals_a_loop_over_bins(formula):
    rng = np.random.default_rng(2)
    x = rng.uniform(0, 1, 400)
    other = x + rng.normal(0, 0.05, 400)
    found = curves(formula(np.c_[x, other], lambda s: s[..., 0] * s[..., 1]), "c0", np.linspace(0, 1, 6))
    rises = [0.2 * other[(low < x) & (x <= low + 0.2)].mean() for low in found.grid[:-1]]
    assert np.diff(found.ale) == pytest.approx(rises)
    assert np.diff(found.pdp) == pytest.approx(0.2 * other.mean())


def test_ale_is_the_pdp_of_an_additive_response_even_with_an_empty_bin(formula):
    response = formula([[1.0, 4], [1.5, 2], [9.0, 7]], lambda s: np.sqrt(s).sum(axis=-1))
    found = curves(response, "c0", np.array([0.0, 2, 5, 7, 10]))
    assert found.ale == pytest.approx(found.pdp)


def test_the_grid_of_mostly_zero_whole_spend_has_zero_and_spans_the_rest():
    grid = spend_grid(np.array([0] * 97 + [100, 200, 300]))
    assert grid[0] == 0
    assert grid[1:].min() >= 100
    assert grid[-1] == pytest.approx(298)
    assert len(grid) == 16
