"""`explain` on each library's models: beside the fastest peer, on a first call, and on two threads."""

import sys
import time

from benchmarks.jobs.tree_shap import KINDS, draw, pickled, races, training_rows
from benchmarks.processes import timed_command
from benchmarks.rows import Row, check_agreement
from benchmarks.timing import repeated

# Many rows get fewer trees, since the peers are slow.
TREES_AT_ROWS = {2_000: 50, 50_000: 15}
NAMES = {
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "histograms": "HistGradientBoosting",
    "forest": "RandomForest",
}
# The process starts in a new empty folder, so numba finds nothing compiled there.
_FIRST_CALL = """import os, time
os.environ["NUMBA_CACHE_DIR"] = os.getcwd()
import numpy, xgboost
rows = numpy.random.default_rng(0).normal(size=(2_000, 10))
model = xgboost.XGBRegressor().fit(rows, rows.sum(axis=1))
start = time.perf_counter()
import shap
from adworlds import explain
imported = time.perf_counter()
explain(model, rows)
print(imported - start, time.perf_counter() - imported)"""


def fitted(library, trees):
    """Boosters have their library's default shape of tree."""
    import catboost
    import lightgbm
    import xgboost
    from sklearn import ensemble

    model = {
        "xgboost": xgboost.XGBRegressor(n_estimators=trees, n_jobs=1),
        "lightgbm": lightgbm.LGBMRegressor(n_estimators=trees, n_jobs=1, verbose=-1),
        "catboost": catboost.CatBoostRegressor(trees, thread_count=1, verbose=0, allow_writing_files=False),
        "histograms": ensemble.HistGradientBoostingRegressor(max_iter=trees),
        "forest": ensemble.RandomForestRegressor(trees // 5, max_depth=8, random_state=0),
    }[library]
    return model.fit(*training_rows(10))


def _cases(n_rows, trees):
    for library in NAMES:
        model = {"maker": library, "saved": pickled(fitted(library, trees)), "n_features": 10}
        yield from (model | {"n_rows": n_rows, "kind": kind} for kind in KINDS[:2])


def _takes(makers, kinds=KINDS):
    return lambda case: case["maker"] in makers and case["kind"] in kinds


def _is_rightly_read(case):
    """For CatBoost's path values, woodelf gives NaN and shapiq differs from CatBoost and shap."""
    return (case["maker"], case["kind"]) != ("catboost", "path")


def run():
    tiny = list(_cases(50, 5))
    cases = [case for size in TREES_AT_ROWS.items() for case in _cases(*size)]
    labels = [f"{NAMES[case['maker']]}, {case['kind']}, {case['n_rows']:,} rows" for case in cases]
    rivals = {
        "woodelf": _is_rightly_read,
        "catboost": _takes(["catboost"]),
        "woodelf_simple": _is_rightly_read,
        "xgboost": _takes(["xgboost"], ["path"]),
        "lightgbm": _takes(["lightgbm"], ["path"]),
        "shapiq": _is_rightly_read,
        "shap": _takes(NAMES),
    }
    return races(tiny + cases, [""] * len(tiny) + labels, "explain", rivals)


def first_call():
    output = timed_command(sys.executable, "-c", _FIRST_CALL, once=True).answer
    imports, call = map(float, output.split()[-2:])
    note = f"Importing adworlds and shap takes {imports:.1f} s more"
    yield Row("XGBoost, 100 trees, 2,000 rows", call, under=3, note=note)


def threads():
    """In wall time, under the limit that a user would set."""
    from threadpoolctl import threadpool_limits

    from adworlds import explain

    rows = draw(200_000, 10, offset=1)

    def under(limit, model):
        with threadpool_limits(limit):
            return repeated(lambda: {"values": explain(model, rows).values}, time.perf_counter)

    for library in ("xgboost", "lightgbm"):
        model = fitted(library, 100)
        explain(model, rows[:50])
        (one, alone), (two, shared) = under(1, model), under(2, model)
        check_agreement("one thread", shared, alone, values=1e-9)
        yield Row(f"{NAMES[library]}, 100 trees, 200,000 rows", two, "one thread", one, faster=1.7)
