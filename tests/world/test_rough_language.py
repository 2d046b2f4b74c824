"""Dated events, walks, held noise and heavy tails, against plain loops and closed forms."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import adworlds
from adworlds.errors import InputError
from adworlds.world.clock import Clock
from adworlds.world.evaluation import Evaluator
from adworlds.world.noise import Noise

BLACK_FRIDAYS = [datetime.date(2022, 11, 25), datetime.date(2023, 11, 24), datetime.date(2024, 11, 29)]
EASTERS = [datetime.date(2023, 4, 9), datetime.date(2024, 3, 31)]
EVENTS = {
    'during("2023-03-15", "2023-05-02")': lambda day: "2023-03-15" <= str(day) <= "2023-05-02",
    'during("2023-07-05")': lambda day: str(day) >= "2023-07-05",
    'during("12-20", "01-02")': lambda day: (
        (day.month, day.day) >= (12, 20) or (day.month, day.day) <= (1, 2)
    ),
    'during("02-29", "02-29")': lambda day: (day.month, day.day) == (2, 29),
    'around("Black Friday", -2, 3)': lambda day: any(-2 <= (day - each).days <= 3 for each in BLACK_FRIDAYS),
    'around("Easter")': lambda day: day in EASTERS,
    "month_days(1, 3)": lambda day: day.day <= 3,
    "month_days(28, 2)": lambda day: not 2 < day.day < 28,
}


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize(("frequency", "periods"), [("daily", 740), ("weekly", 106), ("monthly", 25)])
def test_an_event_is_the_share_of_a_row_s_days(world_of, event, frequency, periods):
    nodes = f"e: {event}; x: lognormal(1, 1); y: adstock(x, 0.5) + e"
    table = world_of(nodes, periods=periods, start="2022-11-27", frequency=frequency).simulate()

    def days(date):
        if frequency == "monthly":
            return pd.date_range(date.replace(day=1), periods=date.days_in_month).date
        return pd.date_range(date, periods=7 if frequency == "weekly" else 1).date

    shares = [np.mean([EVENTS[event](day) for day in days(date)]) for date in table["date"]]
    assert table["e"].tolist() == pytest.approx(shares)
    assert max(shares) > 0


def test_a_walk_starts_at_zero_and_takes_independent_steps(world_of):
    x = world_of("x: walk(2); y: x", periods=20_000).simulate()["x"]
    assert x[0] == 0
    assert x.diff().std() == pytest.approx(2, rel=0.03)
    assert abs(x.diff().autocorr()) < 0.03


def test_held_noise_changes_only_when_a_spell_ends(world_of):
    x = world_of("x: held(13, 3, first=5); y: x", periods=26_000).simulate()["x"]
    assert np.flatnonzero(x.diff().fillna(0)).tolist() == list(range(5, 26_000, 13))
    assert x.std() == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize("noise", ["walk(1)", "held(4, 1, first=3)", "held(2.5, 1)", "student(0, 1, 3)"])
def test_no_draw_depends_on_the_warm_up_or_the_length(world_of, noise):
    mechanism = world_of(f"x: {noise}; y: x").mechanism
    short, long = (
        mechanism.run(Evaluator(Clock(periods, warmup, None, "weekly"), Noise(1, [0]), False), ["x"])["x"][0]
        for periods, warmup in ((10, 6), (30, 15))
    )
    assert short.tolist() == long[9:25].tolist()


def test_student_has_its_distribution_and_its_mean_in_the_truth(world_of):
    world = world_of("x: student(5, 2, 3); y: x * student(1.5, 1, 2)", periods=5000)
    assert stats.kstest(world.simulate()["x"], stats.t(3, 5, 2).cdf).pvalue > 0.01
    assert adworlds.describe(world)["truth"]["x"]["roi"] == pytest.approx(1.5)


def test_the_truth_of_a_walk_is_over_the_world_s_own_periods(world_of):
    world = world_of("level: walk(0.3); x: 1; y: x * level ** 2", periods=20)
    assert adworlds.describe(world)["truth"]["x"]["roi"] == pytest.approx(0.09 * 19 / 2, rel=0.01)


def test_nodes_and_parameters_may_have_the_names_of_functions(world_of):
    nodes = "walk: held + student; during: walk; around: during; x: around; y: x + walk(0) + month_days"
    world = world_of(nodes, parameters="{held: 1, student: 2, month_days: 4}")
    assert set(world.simulate()["y"]) == {7}


def test_today_s_truth_and_best_budget_are_those_of_the_last_periods(world_of):
    nodes = 'late: during("2024-10-07"); x: 1 + 3 * late; old: 1 - late; y: 4.4 * sqrt(x) + old'
    found = adworlds.describe(world_of(nodes, "x, old", start="2024-01-01", today=20))
    assert found["step"]["x"] == 0.4
    assert found["truth"]["x"]["roi"] == pytest.approx(2.2)
    assert found["truth"]["x"]["ate"] == pytest.approx(4.4 * (4.4**0.5 - 2) / 0.4)
    assert found["truth"]["old"]["roi"] is None
    assert found["best_budget"]["free"] == pytest.approx({"x": 2.2**2 / 4, "old": 1}, abs=0.005)


@pytest.mark.parametrize(
    ("equation", "message"),
    [
        ("during(2024-11-15)", 'needs first in quotes, as "2024-11-15"'),
        ("during(2024-03-05)", "write a date in quotes"),
        ('during("2023-02-29")', "is no date"),
        ('during("15/03/2024")', "is no date"),
        ('during("2024-W01-1")', "is no date"),
        ('during("12-20")', "needs a last day"),
        ('during("12-20", "2024-12-24")', "a year in both of its dates"),
        ('during("2024-12-24", "2024-12-20")', "no later than its last"),
        ('around("Eastr")', "unknown feast 'Eastr'"),
        ('around("Easter", 3, -1)', "first to be at most last"),
        ("month_days(0, 3)", "from 1 to 31"),
        ('x * during("2024-01-01")', "a node of its own"),
        ("student(0, 1, 1)", "df to be above 1"),
        ("held(0.5, 1)", "periods to be 1 or more"),
        ("walk(x)", "sd to be a number or a parameter"),
    ],
)
def test_bad_equations_are_refused(world_of, equation, message):
    with pytest.raises(InputError, match=message):
        world_of(f"x: 1; e: {equation}; y: x + e", start="2024-01-01")


def test_an_event_needs_dates(world_of):
    with pytest.raises(InputError, match=r"around\(\) needs dates"):
        world_of('x: around("Easter"); y: x')
