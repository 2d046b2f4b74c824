"""Conditional values beside shapiq's Gaussian imputer at equal error, and conditional and causal values alone.

shapiq explains one row at a time, so it is timed on a few rows and scaled up to the table.
"""

from itertools import product
from math import comb

import numpy as np

from benchmarks.processes import timed
from benchmarks.rows import BenchmarkError, Row

ROWS, FEATURES, CHECKED_ROWS = 2_000, 10, 8
# Draws for each coalition of the reference.
DRAWS = 400
# shapiq's coalitions, and its draws for each.
BUDGETS, SAMPLES = (32, 64, 128, 256), (30, 100, 300)
# Half of what the first release took.
SECONDS = 3.5
MODELS = {"xgboost": "XGBoost", "network": "a neural network"}


def problem(name):
    """Normal features, each of which drives the next; a model of them; and its quickest way to predict."""
    rng = np.random.default_rng(9000)
    x = rng.normal(size=(ROWS, FEATURES))
    for j in range(1, FEATURES):
        x[:, j] = 0.6 * x[:, j - 1] + 0.8 * x[:, j]
    if name == "network":
        inner, outer = rng.normal(size=(FEATURES, 32)) / 3, rng.normal(size=32)

        def network(rows):
            return np.maximum(rows @ inner, 0) @ outer

        return x, network, network
    import xgboost

    y = x @ rng.normal(size=FEATURES) + x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + rng.normal(0, 0.3, ROWS)
    model = xgboost.XGBRegressor(n_jobs=1).fit(x, y)
    return x, model, model.get_booster().inplace_predict


def reference(name):
    """Shapley's formula over every coalition, with draws from the normal distribution given its columns."""
    x, _, predict = problem(name)
    rng, mean, covariance = np.random.default_rng(9001), x.mean(axis=0), np.cov(x.T)
    rows, values = x[:CHECKED_ROWS], np.zeros((CHECKED_ROWS, FEATURES))
    for present in map(np.array, product((False, True), repeat=FEATURES)):
        size = present.sum()
        slopes = np.linalg.solve(covariance[present][:, present], covariance[present])
        # A coalition counts for more the fewer there are of its size, and so gets more draws.
        count = DRAWS * max(1, 40 // comb(FEATURES, size))
        draws = rng.multivariate_normal(mean, covariance, (CHECKED_ROWS, count))
        draws += (rows[:, None] - draws)[..., present] @ slopes
        draws = np.where(present, rows[:, None], draws)
        worth = predict(draws.reshape(-1, FEATURES)).reshape(CHECKED_ROWS, -1).mean(axis=1)
        weights = [(1 if has else -1) / FEATURES / comb(FEATURES - 1, size - has) for has in present]
        values += np.outer(worth, weights)
    return values


def ours(name, **options):
    import adworlds

    x, model, _ = problem(name)
    graph = {f"x{j}": [f"x{j - 1}"] for j in range(1, FEATURES)}
    return lambda: adworlds.explain(model, x, graph=graph, **options).values[:CHECKED_ROWS]


def shapiq(name, budget, samples):
    from shapiq import KernelSHAP
    from shapiq.imputer import GaussianImputer

    x, _, predict = problem(name)
    imputer = GaussianImputer(predict, x, sample_size=samples, random_state=0)

    def work():
        kernel = KernelSHAP(FEATURES, pairing_trick=True, random_state=0)
        found = [kernel.approximate(budget, imputer.fit(row)) for row in x[:CHECKED_ROWS]]
        return np.array([[each[(j,)] for j in range(FEATURES)] for each in found])

    return work


def _race(name):
    """Against shapiq's quickest setting that errs no more than we do, or else its most accurate."""
    truth = reference(name)

    def error(side):
        return np.linalg.norm(side.answer - truth) / np.linalg.norm(truth)

    (own,) = timed(ours, [{"name": name, "kind": "conditional", "dependence": "gaussian"}])
    cases = [{"name": name, "budget": budget, "samples": each} for budget, each in product(BUDGETS, SAMPLES)]
    tried = zip(cases, timed(shapiq, cases, "trees"), strict=True)
    case, peer = min(tried, key=lambda each: (max(error(each[1]), error(own)), each[1].seconds))
    if max(error(own), error(peer)) > 0.2:
        raise BenchmarkError(f"we miss the reference by {error(own):.0%}, and shapiq by {error(peer):.0%}")
    note = (
        f"error {error(own):.1%}; shapiq's {error(peer):.1%}, "
        f"from {case['budget']} coalitions of {case['samples']} draws"
    )
    seconds = peer.seconds * ROWS / CHECKED_ROWS
    return Row(f"conditional, Gaussian, {MODELS[name]}", own.seconds, "shapiq", seconds, faster=10, note=note)


def run():
    yield from map(_race, MODELS)
    cases = [{"name": "xgboost", "kind": kind} for kind in ("conditional", "causal")]
    for case, own in zip(cases, timed(ours, cases), strict=True):
        yield Row(f"{case['kind']}, by default, XGBoost", own.seconds, under=SECONDS)
