"""The waterfall of one demand forecast, beside what the price and the promotion really do in that week.

A model learns from the first three years. The week explained is drawn from the fourth year's promotions.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from adworlds.articles.cases import Context, by_player, replicated, summary, true_attribution
from adworlds.models.boosting import xgboost
from adworlds.models.fit import RowWise
from adworlds.shapley import Attribution, attribute
from adworlds.study.probes.probe import Tables
from adworlds.study.trial import Replicate, Row, fill, filling
from adworlds.world.evaluation import Evaluator
from adworlds.world.expressions import expected
from adworlds.world.noise import Noise
from adworlds.world.world import load_world

WORLD = "retail_demand"
TRAINING = 156
REPLICATES, QUICK = 60, 2
KINDS = ("tree_path", "interventional", "conditional", "causal")
METHODS = (*(("xgboost", kind) for kind in KINDS), ("truth", "causal"))
# What a reader may ask, and the bars read for the answer. A promotion also moves the price and the leaflets.
QUESTIONS = (
    ("price_vs_average", ("price",)),
    ("promotion_vs_none", ("promo",)),
    ("promotion_vs_average", ("promo",)),
    ("promotion_vs_average", ("promo", "price", "leaflets")),
)
ORDERS = 8
TRUTH_DRAWS = 32


class Forecast:
    """One replicate's forecast for the chosen week."""

    def __init__(self, replicate: Replicate) -> None:
        self.replicate, self.past = replicate, replicate.table.iloc[:TRAINING]
        promotions = TRAINING + np.flatnonzero(replicate.table["promo"].iloc[TRAINING:])
        self.week = int(np.random.default_rng(replicate.seed_for("week")).choice(promotions))

    @cached_property
    def fit(self) -> RowWise:
        data = self.replicate.dataset("predictive")
        return xgboost(replace(data, table=self.past))

    def explained(self, kind: str, orders: int | None = None) -> Attribution:
        row, seed = self.replicate.table.iloc[[self.week]], self.replicate.seed_for("shapley")
        fit, world = self.fit, self.replicate.world
        return attribute(fit, row, kind, self.past, graph=world, seed=seed, draws=TRAINING, orders=orders)

    def bars(self, model: str, kind: str) -> pd.Series:
        """The week's Shapley values, of the model or of the world itself."""
        if model == "truth":
            return by_player(true_attribution(self.replicate, kind, draws=TRUTH_DRAWS)).iloc[self.week]
        return by_player(self.explained(kind)).iloc[0]

    def true_mean(self, **settings: float) -> float:
        """The week's true expected outcome with these nodes set. All that follows from them responds."""
        world, noise = self.replicate.world, Noise(self.replicate.seed, [self.replicate.index])
        mechanism, period = world.mechanism, world.clock.warmup + self.week
        evaluator = Evaluator(world.clock, noise, keep_draws=True)
        seen = mechanism.run(evaluator, mechanism.equations)
        given = {node: seen[node].astype(float) for node in settings}
        for node, value in settings.items():
            given[node][0, period] = value
        values = mechanism.run(evaluator, mechanism.equations, given)
        mean = expected(mechanism.equations[world.outcome])
        return float(mechanism.evaluated(evaluator, world.outcome, mean, values)[0, period])

    def true_effects(self) -> dict[str, float]:
        """Units gained by the week's price and promotion. The average week has a promotion part of the time."""
        actual = self.true_mean()
        promotion = actual - self.true_mean(promo=0)
        return {
            "price_vs_average": actual - self.true_mean(price=self.past["price"].mean()),
            "promotion_vs_none": promotion,
            "promotion_vs_average": promotion * (1 - self.past["promo"].mean()),
        }


def waterfall(context: Context) -> Tables:
    world = load_world(WORLD)
    rows = replicated(context, _record, [world], QUICK if context.quick else REPLICATES, "waterfall")
    keys, answers = ["question", "bars", "model", "kind"], rows[rows["question"].notna()]
    first = Forecast(Replicate.drawn(world, context.seed, 0))
    found = first.explained("tree_path")
    bars = pd.DataFrame({"player": found.players, "input": found.data[0], "value": found.values[0]})
    date = first.replicate.table["date"].iloc[first.week]
    return {
        "waterfall": summary(answers, keys),
        "sampling": summary(rows[rows["question"].isna()], ["sampled"]),
        "forecast": bars.assign(date=date, base=found.base[0], true_mean=first.true_mean()),
        "week": answers.loc[answers["replicate"] == 0, [*keys, "estimate", "truth"]],
    }


def _record(replicate: Replicate) -> Iterator[Row]:
    forecast = Forecast(replicate)
    truth = forecast.true_effects()
    for model, kind in METHODS:
        answers: list[Row] = [
            {"question": name, "bars": " ".join(bars), "model": model, "kind": kind, "truth": truth[name]}
            for name, bars in QUESTIONS
        ]
        with filling(answers):
            values = forecast.bars(model, kind)
            fill(answers, estimate=[values[list(bars)].sum() for _, bars in QUESTIONS])
        yield from answers
    sampled: Row = {"sampled": f"{ORDERS} orders"}
    with filling([sampled]):
        exact, rough = (forecast.explained("interventional", orders).values for orders in (None, ORDERS))
        sampled["estimate"] = 100 * np.abs(rough - exact).sum() / np.abs(exact).sum()
    yield sampled
