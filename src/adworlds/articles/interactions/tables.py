"""The interaction screen of a book chapter, on worlds with planted pairs and on their additive twins."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from adworlds.arrays import Array
from adworlds.articles.cases import Context, less_reference, replicated, study_world, summary
from adworlds.articles.interactions import screen
from adworlds.articles.interactions.screen import Pair
from adworlds.articles.interactions.screen_data import screened_data
from adworlds.shapley import attribute
from adworlds.study.probes.probe import Tables
from adworlds.study.replication import Series, run_series
from adworlds.study.trial import Replicate, Row, fill, filling
from adworlds.world.noise import Noise
from adworlds.world.world import World

WORLDS = ("planted_sales", "planted_purchases")
REPLICATES, QUICK = 30, 2
MODEL_REPLICATES = 10
# Enumerating coalitions takes rows × background predictions for each.
EXPLAINED_ROWS, BACKGROUND_ROWS, TRUTH_DRAWS = 40, 100, 64
MODELS = {
    "xgboost": screen.boosted,
    "linear": lambda X, y: LinearRegression().fit(X, y),
    "quadratic": lambda X, y: make_pipeline(StandardScaler(), PolynomialFeatures(2), LinearRegression()).fit(
        X, y
    ),
}


def interactions(context: Context) -> Tables:
    planted = [study_world(name) for name in WORLDS]
    limits = {world.name: _calibrated(world, context) for world in planted}
    worlds = [each for world in planted for each in (world, additive(world))]
    count = QUICK if context.quick else REPLICATES
    rows = replicated(context, partial(_record, limits=limits), worlds, count, "interactions")
    keys, of_pair = ["world", "variant", "score"], rows["pair"].notna()
    # Precision means nothing where no pair was kept.
    ruled = rows[~of_pair & ~((rows["measure"] == "precision") & (rows["kept"] == 0))]
    over_one_fit = less_reference(ruled, [*keys, "unit", "measure", "replicate"], "fits", "one_fit")
    models = replicated(context, _of_models, planted[:1], min(count, MODEL_REPLICATES), "other models")
    return {
        "interactions": summary(
            ruled.assign(over_one_fit=over_one_fit), [*keys, "unit", "fits", "measure"], ["over_one_fit"]
        ),
        "scores": summary(rows[of_pair], [*keys, "pair", "role"]),
        "limits": pd.DataFrame({"world": list(limits), "limit": list(limits.values())}),
        "models": summary(models, ["world", "model", "pair", "role"]),
        **screened_data(context),
    }


def planted_pairs(world: World) -> list[Pair]:
    return [pair for pair in screen.pairs_of(world.channels) if world.settings.parameters.get("_".join(pair))]


def additive(world: World) -> World:
    return world.changed(**{"_".join(pair): 0 for pair in planted_pairs(world)})


def judged(kept: list[Pair], planted: list[Pair]) -> dict[str, float]:
    """How a set of kept pairs compares with the planted ones. An additive world has nothing to recall."""
    hits = len(set(kept) & set(planted))
    false = {"false_pairs": len(kept) - hits, "any_false_pair": float(len(kept) > hits)}
    return false | ({"precision": hits / max(len(kept), 1), "recall": hits / len(planted)} if planted else {})


def _calibrated(world: World, context: Context) -> float:
    """The unit-free cut-off. A quick run uses the same one, so that its results can be set beside a full run's."""
    twins = Series((additive(world), context.seed), range(screen.ADDITIVE_WORLDS))
    (scores,) = run_series(context.workers, _highest_by_chance, [twins], "calibration")
    return max(scores)


def _highest_by_chance(world: World, seed: int, index: int) -> float:
    """The top score in an additive world with noise of its own, and other strengths for its channels."""
    rng = np.random.default_rng([seed, index])
    world = world.changed(
        **{name: size * rng.uniform(0.5, 1.5) for name, size in world.settings.parameters.items()}
    )
    return screen.highest_score(*_arrays(world, world.samples(Noise(seed, [index], "calibration"))[0]))


def _arrays(world: World, table: pd.DataFrame) -> tuple[Array, Array]:
    return table[list(world.channels)].to_numpy(float), table[world.outcome].to_numpy(float)


def _pair_rows(world: World, keys: Row) -> list[Row]:
    planted = planted_pairs(world)
    return [
        keys | {"pair": " × ".join(pair), "role": "planted" if pair in planted else "none"}
        for pair in screen.pairs_of(world.channels)
    ]


def _record(replicate: Replicate, limits: dict[str, float]) -> list[Row]:
    world = replicate.world
    pairs, planted = screen.pairs_of(world.channels), planted_pairs(world)
    matrix, y = _arrays(world, replicate.table)
    keys: Row = {"variant": "planted" if planted else "additive"}
    measures = [*judged([], planted), "glm_gain"]
    by_rule = {
        rule: [keys | rule._asdict() | {"measure": measure} for measure in measures]
        for rule in screen.rules_for(y)
    }
    by_score = {
        score: _pair_rows(world, keys | {"score": score}) for score in ("signed", "absolute", "unit_free")
    }
    best = keys | {"score": "truth", "measure": "glm_gain"}
    rows = [row for each in (*by_rule.values(), [best], *by_score.values()) for row in each]
    with filling(rows):
        found = screen.fold_scores(matrix, y, replicate.seed_for("folds"))
        both = pd.concat([replicate.table, replicate.fresh_table], ignore_index=True)
        glm = screen.HeldOut(both[list(world.channels)], both[world.outcome].to_numpy(float), len(y))
        for rule, each in by_rule.items():
            kept = screen.kept(rule, found, pairs, limits[world.name])
            fill(
                each,
                estimate=[*judged(kept, planted).values(), glm.gain(kept)[0]],
                kept=[len(kept)] * len(each),
            )
        best["estimate"] = glm.gain(planted)[0]
        for score, each in by_score.items():
            fill(each, estimate=found["one_fit"][0][score])
    return rows


def _of_models(replicate: Replicate) -> list[Row]:
    """Each pair's mean |interventional interaction value|, for trees, other models and the world itself."""
    world = replicate.world
    matrix, y = _arrays(world, replicate.table)

    def size(values: Array) -> Array:
        return np.abs(screen.by_pair(values[:EXPLAINED_ROWS])).mean(axis=0)

    truth = attribute(
        world,
        kind="causal",
        interactions=True,
        seed=replicate.seed,
        replicate=replicate.index,
        draws=TRUTH_DRAWS,
    )
    rows: list[Row] = []
    for model, fitted in MODELS.items():
        each = _pair_rows(world, {"model": model})
        fill(each, truth=size(truth.values))
        with filling(each):
            found = attribute(
                fitted(matrix, y),
                matrix[:EXPLAINED_ROWS],
                background=matrix[-BACKGROUND_ROWS:],
                interactions=True,
            )
            fill(each, estimate=size(found.values))
        rows += each
    return rows
