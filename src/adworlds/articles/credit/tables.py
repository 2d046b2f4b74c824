"""Who gets the credit: every kind of Shapley value, of models that see mediators and confounders.

`zero_spend` is set against the world's own `zero_spend` values, and every other kind against its
do-Shapley values.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from adworlds.articles.cases import Context, by_player, replicated, summary, true_attribution
from adworlds.shapley import KINDS, attribute
from adworlds.study.methods import model_named
from adworlds.study.probes.probe import Tables
from adworlds.study.trial import Replicate, Row, fill, filling
from adworlds.world.world import load_world

WORLDS = ("edtech", "funnel", "branded_search")
MODELS = {"xgboost": list(KINDS), "linear": [kind for kind in KINDS if kind != "tree_path"]}
REPLICATES, QUICK = 30, 2
EXPLAINED_ROWS = 70


def credit(context: Context) -> Tables:
    worlds = [load_world(name) for name in WORLDS]
    rows = replicated(context, _record, worlds, QUICK if context.quick else REPLICATES, "credit")
    keys, of_player = ["world", "model", "kind"], rows["player"].notna()
    return {
        "credit": summary(rows[of_player], [*keys, "player"], ["signed", "share", "true_share"]),
        "errors": summary(rows[~of_player], keys),
    }


def _record(replicate: Replicate) -> Iterator[Row]:
    explained = np.linspace(0, len(replicate.table) - 1, EXPLAINED_ROWS).astype(np.intp)
    do_values = by_player(true_attribution(replicate, "causal")).iloc[explained]
    from_zero = by_player(true_attribution(replicate, "zero_spend")).iloc[explained]
    data, seed = replicate.dataset("predictive"), replicate.seed_for("shapley")

    @cache
    def fitted(model: str) -> Any:
        return model_named(model)(data)

    for model, kinds in MODELS.items():
        for kind in kinds:
            truth = from_zero if kind == "zero_spend" else do_values
            error: Row = {"model": model, "kind": kind}
            players = [error | {"player": player} for player in truth]
            true_size = truth.abs().mean()
            fill(players, truth=true_size, true_share=100 * true_size / true_size.sum())
            with filling([*players, error]):
                fit, inputs = fitted(model), fitted(model).inputs.frame()
                found = attribute(fit, inputs.iloc[explained], kind, inputs, graph=replicate.world, seed=seed)
                values = by_player(found)[truth.columns]
                size = values.abs().mean()
                fill(players, estimate=size, signed=values.mean(), share=100 * size / size.sum())
                misses = np.abs(values.to_numpy() - truth.to_numpy())
                error["estimate"] = 100 * misses.mean() / true_size.mean()
            yield from [*players, error]
