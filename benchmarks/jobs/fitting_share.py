"""The share of a study's CPU time that XGBoost spends fitting, which no change here can lower."""

import time
from functools import wraps

from benchmarks.jobs.studies import budgets, write
from benchmarks.processes import timed
from benchmarks.rows import Row

WORLDS = 12


def studying(document):
    import xgboost

    from adworlds.study.file import load_study
    from adworlds.study.run import run_study
    from adworlds.study.workers import Workers

    fitting = []
    # Training data is binned in the first update, so this one method is all of fitting.
    update = getattr(xgboost.Booster.update, "__wrapped__", xgboost.Booster.update)

    @wraps(update)
    def clocked(*arguments, **keywords):
        start = time.process_time()
        update(*arguments, **keywords)
        fitting.append(time.process_time() - start)

    xgboost.Booster.update = clocked
    write(".", study=document)

    def work():
        fitting.clear()
        start = time.process_time()
        run_study(load_study("study.yaml"), Workers(jobs=1))
        return sum(fitting) / (time.process_time() - start)

    return work


def run():
    methods = [{"models": ["linear", "xgboost"]}]
    edtech = {"worlds": ["edtech"], "methods": methods, "estimands": ["ate"], "replicates": 30, "seed": 9000}
    studies = {
        "warm": budgets(1) | {"seed": 9001},
        f"`budgets`, {WORLDS} worlds": budgets(WORLDS),
        "`edtech`, 30 replicates: ATEs by `linear` and `xgboost`": edtech,
    }
    found = timed(studying, [{"document": document} for document in studies.values()])
    for label, each in list(zip(studies, found, strict=True))[1:]:
        yield Row(label, 100 * each.answer, unit="%", note=f"Of {each.seconds:.1f} CPU seconds")
