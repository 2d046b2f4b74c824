"""The interaction screen of a book chapter, on worlds with planted pairs and on their additive twins.

It is also run on the chapter's own data sets, where no truth is known.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from adworlds.arrays import Array
from adworlds.articles import cases
from adworlds.articles.cases import Context, replicated, summary
from adworlds.articles.interactions import screen
from adworlds.articles.interactions.screen import Pair
from adworlds.articles.outside import local
from adworlds.errors import InputError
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
# For the chapter's own data sets.
TRAINING_SHARE, ADDITIVE_ROUNDS = 0.8, 400
QUICK_ROWS, QUICK_WORLDS = 600, 1


def interactions(context: Context) -> Tables:
    planted = [cases.study_world(name) for name in WORLDS]
    limits = {world.name: _calibrated(world, context) for world in planted}
    worlds = [each for world in planted for each in (world, additive(world))]
    count = QUICK if context.quick else REPLICATES
    rows = replicated(context, partial(_record, limits=limits), worlds, count, "interactions")
    keys, of_pair = ["world", "variant", "score"], rows["pair"].notna()
    # Precision means nothing where no pair was kept.
    ruled = rows[~of_pair & ~((rows["measure"] == "precision") & (rows["kept"] == 0))]
    over_one_fit = cases.less_reference(ruled, [*keys, "unit", "measure", "replicate"], "fits", "one_fit")
    ruled = ruled.assign(over_one_fit=over_one_fit)
    models = replicated(context, _of_models, planted[:1], min(count, MODEL_REPLICATES), "other models")
    return {
        "interactions": summary(ruled, [*keys, "unit", "fits", "measure"], ["over_one_fit"]),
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
    strengths = {name: size * rng.uniform(0.5, 1.5) for name, size in world.settings.parameters.items()}
    world = world.changed(**strengths)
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
        rule: [keys | rule._asdict() | {"measure": each} for each in measures] for rule in screen.rules_for(y)
    }
    by_score = {
        name: _pair_rows(world, keys | {"score": name}) for name in ("signed", "absolute", "unit_free")
    }
    best = keys | {"score": "truth", "measure": "glm_gain"}
    rows = [row for each in (*by_rule.values(), [best], *by_score.values()) for row in each]
    with filling(rows):
        found = screen.fold_scores(matrix, y, replicate.seed_for("folds"))
        both = pd.concat([replicate.table, replicate.fresh_table], ignore_index=True)
        glm = screen.HeldOut(both[list(world.channels)], both[world.outcome].to_numpy(float), len(y))
        for rule, each in by_rule.items():
            kept = screen.kept(rule, found, pairs, limits[world.name])
            estimates = [*judged(kept, planted).values(), glm.gain(kept)[0]]
            fill(each, estimate=estimates, kept=[len(kept)] * len(each))
        best["estimate"] = glm.gain(planted)[0]
        for score, each in by_score.items():
            fill(each, estimate=found["one_fit"][0][score])
    return rows


def _of_models(replicate: Replicate) -> Iterator[Row]:
    """Each pair's mean |interventional interaction value|, for trees, other models and the world itself."""
    world = replicate.world
    matrix, y = _arrays(world, replicate.table)

    def size(values: Array) -> Array:
        return np.abs(screen.by_pair(values[:EXPLAINED_ROWS])).mean(axis=0)

    truth = cases.true_attribution(replicate, "causal", interactions=True, draws=TRUTH_DRAWS)
    explained, background = matrix[:EXPLAINED_ROWS], matrix[-BACKGROUND_ROWS:]
    for model, fitted in MODELS.items():
        each = _pair_rows(world, {"model": model})
        fill(each, truth=size(truth.values))
        with filling(each):
            found = attribute(fitted(matrix, y), explained, background=background, interactions=True)
            fill(each, estimate=size(found.values))
        yield from each


def cars(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Used cars and their prices in rupees. Torque is left out: its text mixes units."""
    # A repeated listing could fall on both sides of a split.
    table = pd.read_csv(path).drop_duplicates()
    for name in ("mileage", "engine", "max_power"):
        table[name] = table[name].str.extract(r"([\d.]+)")[0].astype(float)
    table["brand"] = table["name"].str.split().str[0]
    return table.drop(columns=["name", "torque", "selling_price"]), table["selling_price"]


def coupons(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Whether a driver takes a coupon. Three columns are left out: nearly blank, constant, and a mirror."""
    table = pd.read_csv(path).drop_duplicates()
    return table.drop(columns=["car", "toCoupon_GEQ5min", "direction_opp", "Y"]), table["Y"]


DATA_SETS = {"cars": ("car_details_v3.csv", cars), "coupons": ("coupons.csv", coupons)}


def screened_data(context: Context) -> Tables:
    """`data_rules` and `data_pairs`, for the data sets that can be had."""
    wanted = []
    for name, (file, read) in DATA_SETS.items():
        try:
            wanted.append(Series((name, *read(local(file)), context.seed, context.quick), range(1)))
        except (InputError, LookupError, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
            cause = error if isinstance(error, InputError) else f"{file} does not have the expected columns"
            context.notes.append(f"interactions: the {name} data were not screened: {cause}")
    found = [tables for (tables,) in run_series(context.workers, _screened, wanted, "outside data")]
    names = ("data_rules", "data_pairs") if found else ()
    return {name: pd.DataFrame([row for tables in found for row in tables[name]]) for name in names}


def additive_outcomes(matrix: Array, y: Array, count: int, rng: np.random.Generator) -> list[Array]:
    """Outcomes for the same rows with no interaction: a fit by stumps, plus noise like the data's."""
    mean = screen.boosted(matrix, y, 1, ADDITIVE_ROUNDS).inplace_predict(matrix)
    if screen.is_binary(y):
        return [(rng.random(len(y)) < mean).astype(float) for _ in range(count)]
    # Flipping signs keeps each row's own spread, which grows with price.
    return [mean + rng.choice([-1, 1], len(y)) * (y - mean) for _ in range(count)]


def _screened(
    name: str, X: pd.DataFrame, outcome: pd.Series, seed: int, quick: bool, _index: int
) -> dict[str, list[Row]]:
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(X))[: QUICK_ROWS if quick else None]
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category")).iloc[order]
    y, training = outcome.to_numpy(float)[order], int(TRAINING_SHARE * len(order))
    matrix, known, pairs = screen.coded(X)[:training], y[:training], screen.pairs_of(X)

    additive = additive_outcomes(matrix, known, QUICK_WORLDS if quick else screen.ADDITIVE_WORLDS, rng)
    limit = max(screen.highest_score(matrix, each) for each in additive)
    found, glm = screen.fold_scores(matrix, known, seed), screen.HeldOut(X, y, training)
    rules = []
    for rule in screen.rules_for(y):
        kept = screen.kept(rule, found, pairs, limit)
        gain, se = glm.gain(kept)
        counts = {"pairs": len(pairs), "kept": len(kept), "glm_gain": gain, "glm_gain_se": se}
        rules.append({"data": name, **rule._asdict(), **counts})
    names = pd.DataFrame(pairs, columns=["first", "second"])
    scores = names.assign(**found["one_fit"][0], limit=limit).sort_values("absolute", ascending=False)
    scores.insert(0, "data", name)
    return {"data_rules": rules, "data_pairs": scores.to_dict("records")}
