"""Who gets the credit: every kind of Shapley value, of models that see mediators and confounders.

`zero_spend` is set against the world's own `zero_spend` values, and every other kind against its
do-Shapley values.
"""

import numpy as np
import pandas as pd

from adworlds.arrays import Indices
from adworlds.articles.cases import Context, replicated, summary
from adworlds.graph.features import feature_set
from adworlds.models.fit import Fit
from adworlds.models.registry import model_named
from adworlds.shapley import KINDS, Attribution, attribute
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


def _record(replicate: Replicate) -> list[Row]:
    world = replicate.world
    explained = np.linspace(0, len(replicate.table) - 1, EXPLAINED_ROWS).astype(np.intp)
    do_values, from_zero = (
        _frame(attribute(world, kind=kind, seed=replicate.seed, replicate=replicate.index)).iloc[explained]
        for kind in ("causal", "zero_spend")
    )
    task = replicate.task(feature_set(world.graph, "predictive"))
    fits: dict[str, Fit] = {}
    rows: list[Row] = []
    for model, kinds in MODELS.items():
        for kind in kinds:
            truth = from_zero if kind == "zero_spend" else do_values
            error: Row = {"model": model, "kind": kind}
            players = [error | {"player": player} for player in truth]
            true_size = truth.abs().mean()
            fill(players, truth=true_size, true_share=100 * true_size / true_size.sum())
            with filling([*players, error]):
                if model not in fits:
                    fits[model] = model_named(model)(task)
                values = _values(fits[model], kind, explained, replicate)[truth.columns]
                size = values.abs().mean()
                fill(players, estimate=size, signed=values.mean(), share=100 * size / size.sum())
                misses = np.abs(values.to_numpy() - truth.to_numpy())
                error["estimate"] = 100 * misses.mean() / true_size.mean()
            rows += [*players, error]
    return rows


def _values(fit: Fit, kind: str, explained: Indices, replicate: Replicate) -> pd.DataFrame:
    inputs, seed = fit.inputs.frame(), replicate.seed_for("shapley")
    return _frame(attribute(fit, inputs.iloc[explained], kind, inputs, graph=replicate.world, seed=seed))


def _frame(found: Attribution) -> pd.DataFrame:
    return pd.DataFrame(found.values, columns=list(found.players))
