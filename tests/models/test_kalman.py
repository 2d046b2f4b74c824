"""The filter, the kernels and the event columns, each against a slow and plain twin."""

import datetime
from itertools import pairwise

import numpy as np
import pytest

from adworlds import transforms
from adworlds.data.events import ALWAYS, MONTHLY, YEARLY, Event, candidates
from adworlds.models.media_mix import kalman
from adworlds.models.media_mix.equation import SATURATIONS, Equation
from adworlds.models.media_mix.kalman import KEPT, LEVEL, SLOPE, STATES
from adworlds.models.media_mix.noise import Disturbance

PERIODS = 25
LAGS = np.subtract.outer(np.arange(PERIODS), np.arange(PERIODS))
# Periods × periods × states: what a unit shock in the second period adds to the first.
REACH = (LAGS >= 0)[..., None] * np.where(
    np.arange(STATES) == SLOPE, LAGS[..., None], KEPT ** np.abs(LAGS)[..., None]
)


@pytest.fixture(params=["whole", "gaps"])
def noise(request):
    rng = np.random.default_rng(0)
    seen = np.ones((2, PERIODS), bool)
    if request.param == "gaps":
        seen[0, [7, 8, 20]] = seen[1, :4] = seen[1, -2:] = False
    first = Disturbance.first(seen, in_time=True, wanders=True)
    shocks = rng.exponential(1, first.shocks.shape) * (rng.random(first.shocks.shape) < 0.1)
    return Disturbance(seen, first.profiles, first.sizes, first.doubts, shocks, np.array([0.5, 2]))


def covariances(noise):
    for variances, seen in zip(noise.variances, noise.seen, strict=True):
        yield np.einsum("its,ts,jts->ij", REACH[seen], variances, REACH[seen])


def test_innovations_are_the_values_over_the_cholesky_factor(noise):
    values = np.random.default_rng(1).normal(size=(2, PERIODS, 3))
    found = kalman.innovations(*noise.gains, values)
    for white, own, seen, covariance in zip(found, values, noise.seen, covariances(noise), strict=True):
        np.testing.assert_allclose(white[seen], np.linalg.solve(np.linalg.cholesky(covariance), own[seen]))
        assert not white[~seen].any()


def test_the_log_determinant_leaves_out_each_first_row(noise):
    expected = sum(np.linalg.slogdet(each)[1] - np.log(each[0, 0]) for each in covariances(noise))
    assert noise.log_determinant == pytest.approx(expected)


@pytest.mark.parametrize("columns", [0, 3])
def test_scores_and_information_are_those_of_generalised_least_squares(noise, columns):
    values = np.random.default_rng(1).normal(size=(2, PERIODS, columns + 1))
    white = noise.whitened(values)
    basis = np.linalg.qr(white[:, 1:])[0]
    residuals = white[:, 0] - basis @ (basis.T @ white[:, 0])
    found = kalman.scores(*noise.gains, residuals.reshape(2, PERIODS), basis.reshape(2, PERIODS, columns))

    series = np.nonzero(noise.seen)[0]
    inverse = np.zeros((len(series), len(series)))
    for index, covariance in enumerate(covariances(noise)):
        inverse[np.ix_(series == index, series == index)] = np.linalg.inv(covariance)
    y, X = values[noise.seen][:, 0], values[noise.seen][:, 1:]
    inverse -= inverse @ X @ np.linalg.solve(X.T @ inverse @ X, X.T @ inverse)
    for index, seen in enumerate(noise.seen):
        own, reach = series == index, REACH[seen]
        score = np.einsum("its,i->ts", reach, (inverse @ y)[own])
        information = np.einsum("its,ij,jts->ts", reach, inverse[np.ix_(own, own)], reach)
        np.testing.assert_allclose([found[0][index], found[1][index]], [score, information], atol=1e-7)


def test_the_level_and_the_passing_noise_add_up_to_the_values(noise):
    values = np.random.default_rng(1).normal(size=(2, PERIODS, 1))
    white = kalman.innovations(*noise.gains, values)
    score, _ = kalman.scores(*noise.gains, white[..., 0].copy(), np.zeros((2, PERIODS, 0)))
    level, passing = noise.trend(score)[0], noise.passing(score)
    np.testing.assert_allclose((level + passing)[noise.seen], values[noise.seen, 0], atol=1e-7)
    shocks = (noise.variances * score)[..., LEVEL:]
    np.testing.assert_allclose(level, np.einsum("its,gts->gi", REACH[..., LEVEL:], shocks), atol=1e-9)


def kernels(memory, delay):
    return Equation(SATURATIONS["hill"], 1, 6, np.array([1, memory, 0, 0, delay, 0.0])).kernels[0]


@pytest.mark.parametrize("delay", [0, 0.3, 2, 7.5])
@pytest.mark.parametrize("decay", [0, 0.2, 0.7, 0.97])
def test_kernels_hold_the_weights_of_adstock(decay, delay):
    found, expected = kernels(-np.log1p(-decay), delay)[0], transforms.adstock_weights(decay, None, delay)
    # A decay of 0 is taken as a tiny one, so that it has derivatives.
    tolerance = 1e-9 if decay else 1e-4
    np.testing.assert_allclose(found, np.pad(expected, (0, len(found) - len(expected))), atol=tolerance)


@pytest.mark.parametrize(("memory", "delay"), [(0.3, 0.4), (1.2, 2.6)])
def test_kernels_hold_the_derivatives_of_those_weights(memory, delay):
    for found, step in zip(kernels(memory, delay)[1:], 1e-6 * np.eye(2), strict=True):
        above, below = (kernels(*(sign * step + [memory, delay]))[0] for sign in (1, -1))
        np.testing.assert_allclose(found, (above - below) / 2e-6, atol=1e-6)


EPOCH = datetime.date(1970, 1, 1)
IS_ANCHOR = {
    "Black Friday": lambda day: day.month == 11 and day.weekday() == 4 and 23 <= day.day <= 29,
    "Easter": lambda day: str(day) in ("2022-04-17", "2023-04-09", "2024-03-31", "2025-04-20"),
    "Christmas": lambda day: (day.month, day.day) == (12, 25),
    MONTHLY: lambda day: day.day == 1,
    YEARLY: lambda day: (day.month, day.day) == (3, 1),
}
ANCHORS = {each.name: each for each in ALWAYS}


def days_in(event, start, end):
    offsets = range(event.first, event.first + event.length)
    dates = (EPOCH + datetime.timedelta(day - offset) for day in range(start, end) for offset in offsets)
    return sum(map(IS_ANCHOR[event.anchor.name], dates))


@pytest.mark.parametrize("spacing", [1, 7, 28])
@pytest.mark.parametrize(("first", "length"), [(0, 1), (-3, 5), (4, 10)])
@pytest.mark.parametrize("name", IS_ANCHOR)
def test_an_events_column_counts_its_days_in_each_row(name, first, length, spacing):
    event, edges = Event(ANCHORS[name], first, length), np.arange(19_300, 20_100, spacing)
    expected = [days_in(event, *pair) / min(length, spacing) for pair in pairwise(edges.tolist())]
    np.testing.assert_allclose(event.column(edges[:-1] * 1.0, edges[1:] * 1.0), expected)


def test_candidates_count_the_same_days():
    edges = range(19_300, 20_100, 7)
    offered = candidates(ALWAYS, tuple(map(float, edges)))
    for index in range(0, len(offered.start), 97):
        assert offered.days(index).tolist() == [
            days_in(offered.event(index), *pair) for pair in pairwise(edges)
        ]


@pytest.mark.parametrize(
    ("name", "first", "length", "words"),
    [
        ("Easter", 0, 1, "Easter"),
        ("Black Friday", 0, 4, "Black Friday to 3 days after Black Friday"),
        ("Christmas", -7, 7, "7 days before to 1 day before Christmas"),
        (MONTHLY, 0, 3, "days 1 to 3 of each month"),
        (YEARLY, 305, 2, "31 December to 1 January"),
    ],
)
def test_an_event_is_named(name, first, length, words):
    assert str(Event(ANCHORS[name], first, length)) == words
