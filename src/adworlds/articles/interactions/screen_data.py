"""The interaction screen on the chapter's own data sets, where no truth is known."""

from pathlib import Path

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.articles.cases import Context
from adworlds.articles.interactions import screen
from adworlds.articles.outside import local
from adworlds.errors import InputError
from adworlds.study.probes.probe import Tables
from adworlds.study.replication import Series, run_series
from adworlds.study.trial import Row

TRAINING_SHARE = 0.8
QUICK_ROWS, QUICK_WORLDS = 600, 1
ADDITIVE_ROUNDS = 400


def cars(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Used cars and their prices in rupees. Torque is left out: its text mixes units."""
    # A repeated listing could fall on both sides of a split.
    table = pd.read_csv(path).drop_duplicates()
    measures = {
        name: table[name].str.extract(r"([\d.]+)")[0].astype(float)
        for name in ("mileage", "engine", "max_power")
    }
    table = table.assign(brand=table["name"].str.split().str[0], **measures)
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
