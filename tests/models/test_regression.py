import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from adworlds.errors import InputError
from adworlds.models.adapters import Adapted
from adworlds.models.bootstrap import Bootstrapped
from adworlds.models.covariance import long_run
from adworlds.models.fit import Inputs
from adworlds.models.rank import inestimable
from adworlds.models.regression import glm, linear
from adworlds.response.estimands import contrasts, effects

ATE = contrasts({"x": 1.0}, ["ate"])


@pytest.fixture
def table():
    rng = np.random.default_rng(3)
    z = rng.normal(size=300)
    x = 10 + z + rng.normal(size=300)
    # Alternating signs keep the residuals' autocorrelation below zero, where the error is plain HC3.
    noise = np.abs(rng.normal(size=300)) * (-1) ** np.arange(300)
    return pd.DataFrame({"x": x, "z": z, "y": 50 + 2 * x + 3 * z + noise * x / 5})


def test_linear_equals_ols_with_robust_errors(make_data, table):
    theirs = sm.OLS(table["y"], sm.add_constant(table[["x", "z"]])).fit(cov_type="HC3")
    ours = effects(linear(make_data(table)), ATE)
    assert ours.estimate[0] == pytest.approx(theirs.params["x"])
    assert ours.se[0] == pytest.approx(theirs.bse["x"], rel=1e-3)


@pytest.mark.parametrize(
    ("outcome", "family"),
    [
        ("y", sm.families.Gamma(sm.families.links.Log())),
        ("y // 4", sm.families.Poisson()),
        ("(y - 65) * (y > 65)", sm.families.Poisson()),
        ("(y > 70) * 1.0", sm.families.Binomial()),
        ("y - 70", sm.families.Gaussian()),
    ],
)
def test_glm_suits_the_outcome_and_answers_in_its_units(make_data, table, outcome, family):
    table["y"] = table.eval(outcome, engine="python")
    design = sm.add_constant(table[["x", "z"]])
    theirs = sm.GLM(table["y"], design, family).fit(tol=1e-12)
    fit = glm(make_data(table))
    moved = theirs.predict(design.assign(x=design["x"] + 1)) - theirs.predict(design)
    assert effects(fit, ATE).estimate[0] == pytest.approx(moved.mean(), rel=1e-5)


@pytest.mark.parametrize("unit", [1e-4, 1.0, 1e7])
def test_the_delta_method_matches_the_bootstrap_in_any_unit(make_data, table, unit):
    data = make_data(table.assign(x=table["x"] * unit, y=table["y"] * unit))
    fit, wanted = glm(data), contrasts({"x": unit})
    assert effects(fit, wanted).se == pytest.approx(
        effects(Bootstrapped(fit, None, data, 150), wanted).se, rel=0.2
    )


def test_intervals_cover_when_rows_depend_on_each_other(make_data):
    rng, covered = np.random.default_rng(4), []
    for _ in range(300):
        x, noise = lfilter([1], [1, -0.7], rng.normal(size=(2, 256)))[:, 48:]
        found = effects(linear(make_data(pd.DataFrame({"x": x, "y": 2 * x + noise}))), ATE)
        covered.append(found.low[0] <= 2 <= found.high[0])
    assert 0.9 <= np.mean(covered) <= 0.98


def test_without_autocorrelation_the_long_run_variance_is_the_sum_of_squares():
    influence = np.random.default_rng(5).normal(size=(2, 40))
    centred = influence - influence.mean(axis=1, keepdims=True)
    loadings = long_run(influence, 0).loadings
    assert loadings @ loadings.T == pytest.approx(centred @ centred.T)


def test_a_squared_term_moves_with_its_spend(make_data, table):
    table["y"] = table["x"] ** 2
    fit = Adapted(make_pipeline(PolynomialFeatures(2), LinearRegression()))(make_data(table))
    assert effects(fit, ATE).estimate[0] == pytest.approx(2 * table["x"].mean() + 1)


def test_a_cubic_in_dollars_keeps_its_digits(make_data, table):
    size = 1e5 + 5e3 * table["z"]
    table = table.assign(z=size, z2=size**2, z3=size**3, y=2 * table["x"] + 1e-9 * (size - 1e5) ** 3)
    assert effects(linear(make_data(table)), ATE).estimate[0] == pytest.approx(2)


def test_twin_and_unused_channels_are_named_and_the_rest_are_estimated(make_data, table):
    table = table.assign(a=table["z"] * 3, b=table["z"] * 6 + 1, unused=0.0).drop(columns="z")
    data = make_data(table, channels=("x", "a", "b", "unused"))
    reasons = inestimable(Inputs.of(data))
    assert list(reasons) == ["a", "b", "unused"]
    assert "never varies" in reasons["unused"]
    assert effects(linear(data), ATE).estimate[0] == pytest.approx(2, abs=0.3)


def test_a_constant_control_does_not_replace_or_remove_the_intercept(make_data, table):
    with_constant, without = (linear(make_data(each)) for each in (table.assign(flat=0.0), table))
    assert with_constant.predict(table.assign(flat=0.0)) == pytest.approx(without.predict(table))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.nan, "'x' is blank or not finite in row 7"),
        ("$100,000", r"'x' holds text, such as '\$100,000' in row 7"),
    ],
)
def test_blanks_and_text_are_refused_not_dropped_or_coded(make_data, table, value, message):
    table["x"] = [value if row == 7 else x for row, x in enumerate(table["x"])]
    with pytest.raises(InputError, match=message):
        glm(make_data(table))


def test_glm_intervals_allow_for_which_rows_were_seen(make_data):
    """With little noise, most of the error in a mean effect comes from the rows, not the coefficients."""
    rng, covered = np.random.default_rng(6), []
    truth = np.expm1(0.1) * np.exp(1 + (0.1**2 + 0.4**2) / 2)
    for _ in range(200):
        x, z = rng.normal(10, 1, 150), rng.normal(size=150)
        table = pd.DataFrame(
            {"x": x, "z": z, "y": np.exp(0.1 * x + 0.4 * z) * rng.gamma(2500, 1 / 2500, 150)}
        )
        found = effects(glm(make_data(table)), ATE)
        covered.append(found.low[0] <= truth <= found.high[0])
    assert 0.9 <= np.mean(covered) <= 0.985
