"""Each function of an equation against its formula."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from adworlds.world.noise import Noise

FORMULAS = {
    "2 + 3 * x - z / 4": lambda x, z: 2 + 3 * x - z / 4,
    "-x ** 2 + (+z) ** -0.5": lambda x, z: -(x**2) + z**-0.5,
    "(x + 1) * (x + 1) - (1 - z) / (x * 2)": lambda x, z: (x + 1) ** 2 - (1 - z) / (2 * x),
    "(x > z) + (x >= z) + (x != z)": lambda x, z: 2.0 * (x > z) + 1,
    "(x < z) - (x <= x) - (x == z)": lambda x, z: (x < z) - 1.0,
    "1 < x < 2": lambda x, z: (x > 1) & (x < 2),
    "hill(x, 2)": lambda x, z: x / (x + 2),
    "hill(x, slope=2.5, half=z)": lambda x, z: x**2.5 / (x**2.5 + z**2.5),
    "saturate(x, 2)": lambda x, z: 1 - np.exp(-x / 2),
    "exp(x) + log(z) + sqrt(x)": lambda x, z: np.exp(x) + np.log(z) + x**0.5,
    "logistic(x - z)": lambda x, z: 1 / (1 + np.exp(z - x)),
    "min(x, z, 2) + max(x, 1.5)": lambda x, z: np.min([x, z, 2 + 0 * x], axis=0) + np.clip(x, 1.5, None),
    "where(x > 2, log(x - 2), z)": lambda x, z: [np.log(a - 2) if a > 2 else b for a, b in np.c_[x, z]],
    "1e2 * x + 1_000": lambda x, z: 100 * x + 1000,
}


@pytest.mark.parametrize("equation", FORMULAS)
def test_plain_functions(world_of, equation):
    data = world_of(f"x: uniform(0.5, 3); z: uniform(1, 2); y: {equation}").simulate()
    assert_allclose(data.y, FORMULAS[equation](data.x, data.z), rtol=1e-12)


@pytest.mark.parametrize(
    ("equation", "law"),
    [
        ("normal(5, 2)", stats.norm(5, 2)),
        ("uniform(-1, 3)", stats.uniform(-1, 4)),
        ("uniform(10,100)", stats.uniform(10, 90)),
        ("lognormal(5, 0.7)", stats.lognorm(0.7, scale=5)),
        ("gamma(6, 0.5)", stats.gamma(4, scale=1.5)),
        ("poisson(2.5)", stats.poisson(2.5)),
        ("bernoulli(0.3)", stats.bernoulli(0.3)),
        ("normal(0, 3) + normal(0, 4)", stats.norm(0, 5)),
    ],
)
def test_noise_has_its_law_and_is_fresh_each_period(world_of, equation, law):
    y = world_of(f"x: 1; y: {equation}", periods=20_000).simulate().y
    points = law.ppf(np.linspace(0.01, 0.99, 30))
    assert_allclose([(y <= point).mean() for point in points], law.cdf(points), atol=0.012)
    assert abs(y.autocorr()) < 0.025


def test_noise_at_the_ends_of_its_range(world_of):
    data = world_of("x: normal(3, 0); a: bernoulli(0); b: bernoulli(1); y: poisson(0)").simulate()
    assert (data == [3, 0, 1, 0]).all(axis=None)


@pytest.mark.parametrize("rho", [0.95, -0.6])
def test_ar1_is_stationary_from_the_warm_up_on(world_of, rho):
    world = world_of(f"x: ar1({rho}, 2); y: lag(x, 3)", periods=6)
    values = world.response(0, range(6000)).today["x"][:, :9]
    apart = np.abs(np.subtract.outer(np.arange(9), np.arange(9)))
    assert_allclose(values.mean(axis=0), 0, atol=0.1)
    assert_allclose(np.cov(values.T), 4 * rho**apart, atol=0.25)


@pytest.mark.parametrize(
    ("decay", "length", "delay"),
    [(0.6, None, 0), (0.6, 4, 0), (0.5, 8, 2), (0.4, None, 1.5), (1, 3, 0), (0, None, 0)],
)
def test_adstock_is_a_weighted_mean_of_lags(world_of, decay, length, delay):
    data = world_of(f"x: uniform(0, 9); y: adstock(x, {decay}, {length}, {delay})", periods=100).simulate()
    weights = [decay ** abs(lag - delay) for lag in range(70 if length is None else length + 1)]
    expected = sum(weight * data.x.shift(lag) for lag, weight in enumerate(weights)) / sum(weights)
    assert_allclose(data.y[70:], expected[70:], rtol=1e-9)


def test_adstock_is_exactly_zero_once_a_flight_has_passed(world_of):
    world = world_of("x: 7.3 * bernoulli(0.3); y: hill(adstock(x, 0.3, 4), 5, 2.5)")
    for data in world.samples(Noise(0, range(20))):
        assert ((data.y == 0) == (data.x.rolling(5).sum() < 1))[4:].all()


def test_lag(world_of):
    data = world_of("x: normal(0, 1); y: lag(x) + 10 * lag(x, k=3)").simulate()
    assert_allclose(data.y[3:], (data.x.shift(1) + 10 * data.x.shift(3))[3:])


def test_calendar_functions_count_from_the_first_row(world_of):
    data = world_of("x: trend(); s: season(7, peak=2); a: lag(s, 3); y: lag(x, 3)", periods=20).simulate()
    t = np.arange(20)
    assert_allclose(data.x, t / 20)
    assert_allclose(data.y, np.maximum(t - 3, 0) / 20)
    assert_allclose([data.s, data.a], np.cos(2 * np.pi * np.array([t - 2, t - 5]) / 7))
