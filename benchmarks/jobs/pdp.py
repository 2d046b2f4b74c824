"""The PDP of every channel of a default XGBoost fit, on the grid that the studies use.

woodelf always traces every feature, so here every feature is a channel. Reading the trees counts for all.
"""

import numpy as np

from benchmarks.jobs.tree_explainers import regressor
from benchmarks.processes import timed
from benchmarks.rows import check_agreement, race

SIZES = ((2_000, 3), (50_000, 3), (2_000, 10))


def _fit(rows):
    import pandas as pd

    from adworlds.data.dataset import Dataset
    from adworlds.graph.file import graph_from
    from adworlds.models.boosting import DEFAULT_ROUNDS, BoostedFit
    from adworlds.models.fit import Inputs

    names = [f"f{index}" for index in range(rows.shape[1])]
    sales = (
        np.sqrt(rows).sum(axis=1) + rows[:, 0] * rows[:, 1] + np.random.default_rng(1).normal(size=len(rows))
    )
    graph = graph_from("pdp", {"outcome": "sales", "channels": names, "parents": {"sales": names}})
    data = Dataset.of(pd.DataFrame(rows, columns=names).assign(sales=sales), graph)
    return BoostedFit(Inputs.of(data), {"nthread": 1}, DEFAULT_ROUNDS)


def ours(rows, saved, grids):
    from copy import copy

    from adworlds.response.curves import curves

    fitted = _fit(rows)

    def work():
        # A fit keeps its parsed trees, so each run takes one that has not been read yet.
        fit = copy(fitted)
        return {
            "pdp": [curves(fit, channel, grid).pdp for channel, grid in zip(fit.channels, grids, strict=True)]
        }

    return work


def scikit_learn(rows, saved, grids):
    """By brute force: its recursion takes only its own trees, and is another quantity."""
    from sklearn.inspection import partial_dependence

    model = regressor(saved)

    def trace(column):
        return partial_dependence(model, rows, [column], custom_values={column: grids[column]})["average"][0]

    return lambda: {"pdp": [trace(column) for column in range(len(grids))]}


def woodelf(rows, saved, grids, deep):
    import pandas as pd
    from woodelf.pdp import woodelf_fast_pdp

    model, table, points = regressor(saved), pd.DataFrame(rows), pd.DataFrame(grids.T)

    def work():
        found = woodelf_fast_pdp(model, points, table, centered=False, use_woodelfhd=deep, verbose=False)
        return {"pdp": [found[column] for column in table]}

    return work


def run():
    from adworlds.response.curves import spend_grid

    cases = []
    for size in SIZES:
        rows = np.random.default_rng(0).lognormal(0, 0.5, size).astype(np.float32).astype(float)
        grids = np.array([spend_grid(column) for column in rows.T])
        cases.append({"rows": rows, "saved": _fit(rows).estimator.save_raw(), "grids": grids})
    found = {"scikit-learn": timed(scikit_learn, cases)}
    for name, deep in (("woodelf", False), ("woodelf (HD)", True)):
        found[name] = timed(woodelf, [case | {"deep": deep} for case in cases], "trees")
    for place, ((rows, channels), own) in enumerate(zip(SIZES, timed(ours, cases), strict=True)):
        peers = {name: each[place] for name, each in found.items()}
        for name, peer in peers.items():
            check_agreement(name, own.answer, peer.answer, pdp=1e-4)
        yield race(f"{rows:,} rows, {channels} channels", own, peers, faster=4)
