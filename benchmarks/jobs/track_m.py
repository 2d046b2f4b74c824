"""The regret of `analyze` on practice worlds of causaldyn-bench's Track M v2, and the time that lift tests add.

The task is next quarter's steady split of the last year's mean total, each channel within half and twice its own.
Regret is the best split's sales less the chosen one's, over the quarter's budget.
"""

import tempfile
from itertools import permutations
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

import adworlds
from adworlds import workflow
from adworlds.articles.outside import local
from adworlds.errors import InputError
from benchmarks.processes import timed
from benchmarks.rows import BenchmarkError, Row

CHANNELS, BOUNDS, TODAY, HORIZON = ["pla", "meta", "tv"], [0.5, 2], 52, 13
GRAPH = f"""
outcome: sales
channels: {CHANNELS}
date: date
margin: 1
bounds: {BOUNDS}
parents:
  pla: [promo, price]
  meta: [promo, price]
  tv: [promo, price]
  sales: [pla, meta, tv, promo, price]
"""
KEEPING = "Keeping the budget"
# For each case, the benchmark's own published figure on 200 other worlds, and our target.
CASES = {
    KEEPING: ("Keeping, published", 0.209, None),
    "No tests": ("", None, None),
    "Each test's total": ("Meridian, published", 0.120, 0.06),
    "Each test's weekly readings": ("PyMC-Marketing, published", 0.048, 0.048),
}


def worlds():
    """For each world, its history, its tests and its true curves."""
    try:
        tables = [
            pd.read_parquet(local(f"track_m/{name}.parquet")) for name in ("histories", "tests", "truth")
        ]
    except InputError as error:
        raise BenchmarkError(str(error)) from None
    return [
        [each[each["world"] == world].drop(columns="world") for each in tables]
        for world in tables[0]["world"].unique()
    ]


def weekly(tests):
    """An experiments table. The true gap is zero before a test, so those weeks give the noise."""
    before = tests["phase"] == "before"
    rows, se = tests[~before], np.sqrt(np.mean(tests.loc[before, "gap"].astype(float) ** 2))
    name = rows["channel"] + " " + rows["test"].astype(str)
    dates = {"start": rows["date"], "end": rows["date"]}
    return rows[["channel", "spend_change"]].assign(test=name, **dates, lift=rows["gap"], se=se)


def totals(tests):
    rows = weekly(tests)
    rows = rows.assign(measured_until=rows["end"], end=rows["end"].where(tests["phase"] == "dark"))
    last, summed = (
        dict.fromkeys(["end", "measured_until"], "max"),
        dict.fromkeys(["spend_change", "lift"], "sum"),
    )
    return (
        rows.groupby(["test", "channel"])
        .agg({"start": "min", **last, **summed, "se": np.linalg.norm})
        .reset_index()
    )


def analysis(history, experiments):
    with tempfile.TemporaryDirectory() as name:
        (graph := Path(name) / "graph.yaml").write_text(GRAPH)
        return adworlds.analyze(history, graph, today=TODAY, horizon=HORIZON, experiments=experiments)


def splits(today):
    """Multipliers that keep the total: two channels on a grid that holds the bounds, and the third with the rest."""
    grid, found = np.linspace(*BOUNDS, 151), []
    for *pair, last in permutations(range(3)):
        budgets = np.zeros((len(grid) ** 2, 3))
        budgets[:, pair] = np.reshape(np.meshgrid(grid, grid), (2, -1)).T
        budgets[:, last] = (today.sum() - budgets @ today) / today[last]
        found.append(budgets[(BOUNDS[0] <= budgets[:, last]) & (budgets[:, last] <= BOUNDS[1])])
    return np.vstack(found)


def regrets(history, tests, truth):
    """Of each of CASES."""
    today, budgets = history[CHANNELS].tail(TODAY).mean().to_numpy(float), [np.ones(3)]
    for experiments in (None, totals(tests), weekly(tests)):
        advice = analysis(history, experiments).budget.query("problem == 'fixed'").set_index("channel")
        # As multipliers, since `analyze` may leave an odd last week out of today's spend.
        budget = (advice["recommended"] / advice["current"])[CHANNELS].to_numpy()
        budgets.append(budget * today.sum() / (budget @ today))
    curves = [
        CubicSpline(*truth.loc[truth["channel"] == name, ["weekly_spend", "sales"]].to_numpy(float).T)
        for name in CHANNELS
    ]

    def sales(multipliers):
        return sum(curve(spend) for curve, spend in zip(curves, (multipliers * today).T, strict=True))

    return (sales(splits(today)).max() - sales(np.array(budgets))) / (HORIZON * today.sum())


def analyzing(tested):
    """With twelve tests read week by week, and the planner; or with neither."""
    history, tests, _ = worlds()[0]
    if tested:
        return lambda: len(analysis(history, weekly(tests)).next_test)
    mock.patch.object(workflow, "next_tests", return_value=[]).start()
    return lambda: len(analysis(history, None).next_test)


def run():
    found = pd.DataFrame([regrets(*world) for world in worlds()], columns=list(CASES))
    for case, (against, theirs, target) in CASES.items():
        note = f"SE {found[case].sem():.3f}, over {len(found)} practice worlds"
        yield Row(case, found[case].mean(), against, theirs, "of the budget", under=target, note=note)
    (plain,), (tested,) = (timed(analyzing, [{"tested": each}]) for each in (False, True))
    if plain.answer or not tested.answer:
        raise BenchmarkError("the planner should run on one side alone")
    note = f"From {plain.seconds:.2f} s to {tested.seconds:.2f} s"
    yield Row(
        "Time that twelve tests and the planner add", tested.seconds - plain.seconds, under=2, note=note
    )
