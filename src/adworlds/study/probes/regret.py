"""`regret`: the true profit of the best budget, less that of the budget that each method advises."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from adworlds import workflow
from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.response.budgets import PROBLEMS
from adworlds.response.optimiser import best_budget
from adworlds.study.measures import NO_ANSWER, grouped, summary
from adworlds.study.methods import CAUTIOUS
from adworlds.study.probes.probe import METHOD, Probe, ProbeOptions, Tables
from adworlds.study.trial import Replicate, Row, Trial
from adworlds.world.truth import SEARCH_ROWS, best_budgets, fresh_response, problem_of
from adworlds.world.world import World

KEEP, EQUAL = "keep_budget", "equal_split"
# The features and model of a yardstick, which has neither.
NONE = "none"
PRICING_ROWS = 2000
# Losing more than this share of spend against today's budget, in percent, is harm.
HARM = 1.0
# Each method is set against the ones that differ from it only in these ways.
RIVALS = {
    "against_marginal_effect": {"reading": "marginal_effect", "kind": ""},
    "against_interventional": {"kind": "interventional"},
    "against_causal_features": {"features": "causal"},
    "against_media_mix": {"model": "media_mix"},
}
_PERIODS_A_YEAR = {"daily": 365.25, "weekly": 365.25 / 7, "monthly": 12}


class _Pricing:
    """Prices budgets on fresh rows of the world. Each replicate has its own, so their error averages out.

    Without the world's `best` budgets, it prices them on the data set's own rows, against the best for those.
    """

    def __init__(self, replicate: Replicate, best: dict[str, Array] | None) -> None:
        world, settings, seed = replicate.world, replicate.world.settings, replicate.seed_for("pricing")
        self.response = fresh_response(world, PRICING_ROWS, "pricing", seed) if best else replicate.truth
        self.problems = {name: problem_of(world, name, self.response) for name in PROBLEMS}
        best = best or {name: best_budget(self.response, each) for name, each in self.problems.items()}
        self.most = {name: self.profit(name, budget) for name, budget in best.items()}
        self.today = self.profit("free", self.problems["free"].today)
        # Profit is a mean over all rows, of which only today's are moved.
        self.year = _PERIODS_A_YEAR[settings.frequency] * world.clock.series / world.today.share

    def profit(self, name: str, budget: Array) -> float:
        # Multipliers that keep one data set's total miss that of other rows slightly, and could gain by it.
        problem = self.problems[name]
        return problem.profit(self.response, problem.nearest(budget))[0]

    def price(self, name: str, budget: Array) -> Row:
        profit = self.profit(name, budget)
        lost, percent = self.most[name] - profit, 100 / self.problems[name].total
        return {
            "estimate": lost * percent,
            "per_year": lost * self.year,
            "budget": dict(zip(self.response.channels, budget.round(2).tolist(), strict=True)),
            "against_keeping": (self.today - profit) * percent,
        }


class Regret(Probe):
    def __init__(self, world: World, options: ProbeOptions) -> None:
        self.world, self.own_rows, self.problems = world, options.own_rows, list(PROBLEMS)
        try:
            rows = PRICING_ROWS if options.pooled else SEARCH_ROWS
            self.best = None if self.own_rows else best_budgets(world, rows)
        except InputError as error:
            self.problems, self.notes = [], (f"{error}; so no budget is priced",)

    @lru_cache(maxsize=1)  # noqa: B019  Holds one replicate, until the next.
    def _pricing(self, replicate: Replicate) -> _Pricing:
        return _Pricing(replicate, self.best)

    def record(self, trial: Trial) -> Iterator[Row]:
        for name in self.problems:
            for reading, kind in trial.arm.readings:
                answers = name in trial.arm.known[reading].problems
                row: Row = {"problem": name, "reading": reading, "kind": kind, "answers": answers}
                if answers:
                    with trial.filling([row]):
                        row |= self._advice(trial, name, reading, kind) | trial.ledger
                    row["answers"] = not row.get("failure", "").startswith(NO_ANSWER)
                yield row

    def yardsticks(self, replicate: Replicate) -> Iterator[Row]:
        """Keeping today's budget, and splitting it equally."""
        for name in self.problems:
            pricing = self._pricing(replicate)
            problem = pricing.problems[name]
            for reading, budget in ((KEEP, problem.today), (EQUAL, problem.shared(problem.today))):
                keys = {"problem": name, "features": NONE, "model": NONE, "reading": reading, "answers": True}
                yield keys | pricing.price(name, budget)

    def _advice(self, trial: Trial, name: str, reading: str, kind: str | None) -> Row:
        """The price of the budget; and on a data set's own rows, what the workflow says of it."""
        view, pricing = trial.view, self._pricing(trial.replicate)
        problem = problem_of(self.world, name, view.response)
        problem = problem.holding([channel in trial.inestimable for channel in view.response.channels])
        budget = trial.arm.known[reading].budget(view, kind, problem)
        if not (self.own_rows and reading == CAUTIOUS):
            return pricing.price(name, budget)
        said = workflow.promise(view.data, view.response, problem, budget)
        promised = 100 * said.profit / problem.total
        words = {"says_very_likely": float(said.very_likely), "says_keep": float(said.keep)}
        return pricing.price(name, budget) | {"promised": promised} | words

    @staticmethod
    def tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
        return {"regret": regret_table(estimates, scenario, ["per_year"])}


def regret_table(estimates: pd.DataFrame, groups: list[str], more: Sequence[str] = ()) -> pd.DataFrame:
    """Mean regret in percent of spend, and its paired differences from keeping the budget and from RIVALS.

    A reading that cannot answer a problem has `answers` false.
    """
    same_data = [*dict.fromkeys([*groups, "world"]), "replicate", "problem"]
    lost, harm = estimates["estimate"], estimates["against_keeping"]
    measures = {"regret_pct": lost, **{name: estimates[name] for name in more}, "against_keeping": harm}
    for name, rival in RIVALS.items():
        is_rival = np.all([estimates[key] == value for key, value in rival.items()], axis=0)
        alike = same_data + [key for key in METHOD if key not in rival]
        rivals = grouped(estimates.assign(rival=lost.where(is_rival)), alike)["rival"]
        measures[name] = lost - rivals.transform("max")
    for name, limit in (("worse_than_keeping", 1e-6), ("harmful", HARM)):
        measures[name] = (harm > limit).astype(float).where(harm.notna())
    keys = [*groups, "problem", *METHOD, "answers"]
    answers = grouped(estimates.astype({"answers": bool}), keys[:-1])["answers"].transform("any")
    rows = estimates.assign(**measures, answers=answers)
    table = summary(rows, keys, list(measures))
    ranked = table.sort_values("problem", key=lambda names: names.map(PROBLEMS.index), kind="stable")
    return ranked.reset_index(drop=True)
