"""A world's lift tests, against closed forms."""

import numpy as np
import pytest

import adworlds
from adworlds.errors import InputError

# One unit of spend brings 2 × 0.5^(k + 1), k weeks later.
CARRIED = "periods: 30\nchannels: [a]\noutcome: y\nnodes:\n  a: uniform(50, 150)\n"
CARRIED += "  y: normal(1000 + 2 * adstock(a, 0.5), 10)"
PANEL = """
periods: 20
start: 2024-01-01
today: 5
group: shop
groups: {small: {size: 1}, large: {size: 3}, other: {size: 2}}
channels: [a, b]
outcome: y
nodes:
  a: size * (100 + 44 * during("2024-04-15"))
  b: a / 2
  y: size * sqrt(a / size) + b
"""


@pytest.mark.parametrize(("start", "cool_down"), [(10, 0), (10, 3), (27, 0), (25, 2)])
def test_the_true_lift_is_that_of_the_measured_periods_alone(write, start, cool_down):
    world = adworlds.load_world(write(CARRIED))
    cut = -0.5 * world.simulate(4)["a"].to_numpy()[start - 1 : start + 3]
    weekly = np.convolve(cut, 0.5 ** np.arange(9))[: 4 + cool_down]
    total, each = (
        world.experiment("a", -0.5, start, start + 3, cool_down, by_period=by, seed=4) for by in (False, True)
    )
    assert each["true_lift"].to_numpy() == pytest.approx(weekly)
    assert each["spend_change"].to_numpy() == pytest.approx(np.append(cut, np.zeros(cool_down)))
    assert each["test"].nunique() == 1
    assert total.loc[0, ["start", "end", "measured_until"]].tolist() == [
        start,
        start + 3,
        start + 3 + cool_down,
    ]
    for column in ("spend_change", "lift", "true_lift"):
        assert total[column].item() == pytest.approx(each[column].sum())


def test_an_increase_in_some_groups_is_a_share_of_their_spend_today_and_moves_no_other_channel(write):
    world = adworlds.load_world(write(PANEL))
    test = world.experiment("a", 44 / 144, "2024-01-08", "2024-01-22", groups=["small", "large"]).iloc[0]
    assert test["spend_change"] == pytest.approx(3 * 4 * 44)
    assert test["true_lift"] == pytest.approx(3 * 4 * (12 - 10))
    assert test["se"] == pytest.approx(0.02 * world.simulate()["y"].sum() / 20 * np.sqrt(3))


@pytest.mark.parametrize("by_period", [False, True])
@pytest.mark.parametrize(
    ("text", "when", "groups"),
    [(CARRIED, (9, 12), None), (PANEL, ("2024-01-08", "2024-01-22"), ["small", "other"])],
)
def test_analyze_takes_the_rows_as_they_are(write, text, when, groups, by_period):
    world = adworlds.load_world(write(text.replace("a / 2", "uniform(1, 9)")))
    test = world.experiment("a", -1, *when, 2, groups, by_period)
    found = adworlds.analyze(world.simulate(), world, experiments=test)
    assert not [note for note in found.notes if "is not read" in note]


def test_the_noise_is_seeded_and_as_large_as_stated(write):
    world = adworlds.load_world(write(CARRIED))
    tests = [world.experiment("a", 1, 3, 6, 2, noise=0.05, seed=seed).iloc[0] for seed in (0, *range(200))]
    assert tests[0].equals(tests[1])
    z = np.array([(each["lift"] - each["true_lift"]) / each["se"] for each in tests])
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.2)
    assert tests[0]["se"] == pytest.approx(0.05 * world.simulate()["y"].mean() * np.sqrt(6))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"channel": "y"}, "unknown channel"),
        ({"change": -1.5}, "change: should be"),
        ({"change": 0}, "change: should be"),
        ({"noise": 0}, "noise: should be"),
        ({"cool_down": -1}, "cool_down: should be"),
        ({"cool_down": 25}, "does not fit within the table"),
        ({"start": 40, "end": 44}, "no row lies in that window"),
        ({"groups": ["north"]}, "unknown group"),
    ],
)
def test_a_test_that_cannot_be_run_is_refused(write, changes, message):
    with pytest.raises(InputError, match=message):
        adworlds.load_world(write(CARRIED)).experiment(
            **{"channel": "a", "change": -1, "start": 3, "end": 6} | changes
        )
