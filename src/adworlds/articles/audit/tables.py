"""The audit's two rates: how often it flags a SHAP plot whose budget loses, and passes one whose budget gains.

Each random world gives one table, to which several teams fit a model. The audit sees the table, the analyst's graph
and the model. Only the true gain of the plot's budget comes from the world.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from adworlds import workflow
from adworlds.articles.audit.models import TeamModel
from adworlds.articles.cases import Context
from adworlds.response.budgets import PROBLEMS, Problem
from adworlds.response.plans import Uncertain
from adworlds.study.measures import grouped, ratio
from adworlds.study.probes.probe import Tables
from adworlds.study.random_worlds import random_world
from adworlds.study.replication import Series, run_series
from adworlds.study.trial import Replicate, Row, filling
from adworlds.workflow.audit import verdicts
from adworlds.workflow.audit.plot import plot_of
from adworlds.workflow.spending import Today

WORLDS, QUICK = 180, 3
MODELS_A_WORLD = 3
# A budget clearly loses or gains if it differs from keeping by this much, in percent of spend.
CLEAR = 2.0
# What is taken for the verdict on a model: that on its budget, or that every channel is trusted.
VERDICTS = ("budget", "channels")


def audit(context: Context) -> Tables:
    wanted = Series((context.seed,), range(QUICK if context.quick else WORLDS))
    (results,) = run_series(context.workers, _rows, [wanted], "audit")
    rows = pd.DataFrame([row for each in results for row in each]).rename(columns={"estimate": "gain_pct"})
    keys = ["world", "identified", "model", "features", "history", "tuning", "calendar", "log", "problem"]
    rows = rows.reindex(columns=[*keys, "gain_pct", "priced_pct", *VERDICTS, "failure"])
    return {"rates": rates(rows), "models": rows.round(2)}


def _rows(seed: int, index: int) -> list[Row]:
    drawn = random_world(seed, index)
    return [{"world": index} | row for row in _record(Replicate.drawn(drawn.world, drawn.seed, 0))]


def _record(replicate: Replicate) -> Iterator[Row]:
    data, rng = replicate.dataset("causal"), np.random.default_rng(replicate.seed_for("team"))
    held = [channel in workflow.held_channels(data) for channel in data.channels]

    @cache
    def fitted() -> tuple[Today, Uncertain]:
        fit = workflow.recommended(data)
        return workflow.today(data, fit), fit

    for number in range(MODELS_A_WORLD):
        team = TeamModel.drawn(rng)
        rows = [
            vars(team) | {"identified": not any(held), "model": number, "problem": each} for each in PROBLEMS
        ]
        with filling(rows):
            (today, fit), plot, settings = fitted(), plot_of(*team.fitted(data), data), data.settings
            problems = [
                Problem.of(each, today.response(fit), settings.bounds, settings.margin or 1)
                for each in PROBLEMS
            ]
            found = verdicts.audit(plot, today, fit, [each.holding(held) for each in problems])
            for row, problem in zip(rows, problems, strict=True):
                plan = verdicts.BY_SLOPE[problem.name]
                # A team that follows its plot also moves the channels that the workflow would hold.
                budget = verdicts.slope_budget(plot, today, problem) if any(held) else found.budgets[plan][1]
                kept, moved = problem.profit(replicate.truth, np.array([problem.today, budget]))
                row["estimate"] = 100 * (moved - kept) / problem.total
                row["priced_pct"] = 100 * found.promises[plan].profit / problem.total
                row["budget"] = float(verdicts.passes(found.promises[plan]))
                row["channels"] = float(found.table["trusted"].all())
        yield from rows


def rates(rows: pd.DataFrame) -> pd.DataFrame:
    """The share of the `losing` models that are `flagged`, and of the `gaining` ones that are `passed`.

    The models of one world share its table, so each share is a ratio of sums over worlds, with the MCSE of one.
    """
    found = []
    for worlds, chosen in (("all", rows), ("identified", rows[rows["identified"]])):
        for (problem,), own in grouped(chosen, ["problem"]):
            loses, gains = own["gain_pct"] < -CLEAR, own["gain_pct"] > CLEAR
            for verdict in VERDICTS:
                passed = own[verdict] == 1
                counted = {
                    "losing": loses,
                    "flagged": loses & ~passed,
                    "gaining": gains,
                    "passed": gains & passed,
                }
                sums = pd.DataFrame(counted).groupby(own["world"]).sum()
                found.append(
                    {"worlds": worlds, "problem": problem, "verdict": verdict}
                    | ratio("flagged", sums["flagged"], sums["losing"])
                    | ratio("passed", sums["passed"], sums["gaining"])
                    | {"losing": loses.sum(), "gaining": gains.sum(), "models": len(own)}
                    | {"replicates": len(sums), "failed": own["failure"].count()}
                )
    return pd.DataFrame(found)
