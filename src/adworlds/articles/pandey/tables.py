"""Anurag Pandey's analysis of the ISLR advertising data (2021), and checks of what he reads from it.

The data are not ours to ship, so no table holds their rows: only Shapley values, and means over bands.
"""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import GammaRegressor, LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from statsmodels.regression.linear_model import OLS

from adworlds.arrays import Array
from adworlds.articles.cases import Context, less_reference, summary
from adworlds.articles.outside import fetched
from adworlds.errors import InputError
from adworlds.readings.smoothing import smooth
from adworlds.readings.threshold import flattening, seen_range
from adworlds.shapley import attribute
from adworlds.shapley.game import Game, solve
from adworlds.study.probes.fit import rmse
from adworlds.study.probes.probe import Tables
from adworlds.study.replication import Series, run_series
from adworlds.study.trial import Row, filling

URL = (
    "https://raw.githubusercontent.com/JWarmenhoven/ISLR-python/"
    "4100e941914519eea18385daadc9b3dab99ca8e2/Notebooks/Data/Advertising.csv"
)
SHA256 = "69104adc017e75d7019f61fe66ca2eb4ab014ee6f2a9b39b452943f209352010"
CHANNELS = ["TV", "Radio", "Newspaper"]
HIS_SPLIT, HIS_ROW, HIS_REVERSAL = 0, 134, 150
# The revenue of each coalition of his game, indexed by TV + 2 × radio + 4 × print.
WORTH = np.array([0, 3000, 1000, 8000, 1000, 8000, 2000, 10000], dtype=float)
PUBLISHED = {
    ("game_value", "TV"): 6000,
    ("game_value", "Radio"): 2000,
    ("game_value", "Print"): 2000,
    ("base_tree_path", ""): 1429.31875,
    ("row_value", "TV"): -563.6,
    ("row_value", "Radio"): 164.7,
    ("row_value", "Newspaper"): 25.96,
}
SPLITS, QUICK = 100, 4
BANDS = {"TV": np.linspace(0, 300, 13), "Radio": np.linspace(0, 50, 11)}
Quantity = tuple[str, str, float, float]


def pandey(context: Context) -> Tables:
    game = solve(Game(lambda coalitions: WORTH[coalitions @ [1, 2, 4], None], 3, 1, 1)).values[0]
    found = [_exact("game_value", *each) for each in zip(("TV", "Radio", "Print"), game, strict=True)]
    try:
        data = pd.read_csv(fetched("Advertising.csv", URL, SHA256))
    except InputError as error:
        context.notes.append(f"pandey: only his game was worked out: {error}")
        return {"pandey": _table(found)}

    X, y = data[CHANNELS], (100 * data["Sales"]).round()
    train, _, known, _ = _split(X, y, HIS_SPLIT)
    forest = _models()["random_forest"].fit(train, known)
    explained = attribute(forest, train, "tree_path")
    values = pd.DataFrame(explained.values, train.index, CHANNELS)
    interactions = attribute(forest, train, "tree_path", interactions=True).values
    pairs = pd.DataFrame(np.abs(interactions).mean(axis=0), CHANNELS, CHANNELS)
    found += [
        _exact("base_tree_path", "", explained.base[0]),
        _exact("base_interventional", "", attribute(forest, train).base[0]),
        _exact("mean_prediction", "", forest.predict(train).mean()),
        *(_exact("row_value", channel, values.loc[HIS_ROW, channel]) for channel in CHANNELS),
        *(_exact("importance", channel, values[channel].abs().mean()) for channel in CHANNELS),
        *(
            _exact("interaction_size", " × ".join(pair), pairs.loc[pair])
            for pair in combinations(CHANNELS, 2)
        ),
        *(each for channel in BANDS for each in _thresholds(channel, train[channel], values[channel])),
        _product_term("product_below_150", X, y, X["TV"] < HIS_REVERSAL),
        _product_term("product_above_150", X, y, X["TV"] >= HIS_REVERSAL),
    ]
    levels = train.apply(pd.qcut, q=3, labels=["low", "middle", "high"]).melt(value_name="level")["level"]
    swarm = values.melt(var_name="channel").assign(level=levels.astype(str))
    bands = [_banded(train[name], values[name], edges).assign(channel=name) for name, edges in BANDS.items()]
    return {
        "pandey": _table(found),
        "accuracy": _accuracy(X, y, context),
        "values": swarm.sort_values(["channel", "value"], ignore_index=True),
        "dependence": pd.concat(bands),
        "reversal": _reversal(train, {"shap": values["TV"], "prediction": forest.predict(train)}),
    }


def crossing(spend: Array, values: Array) -> float:
    """Halfway between the highest spend with a negative value and the next spend above it."""
    last = spend[values < 0].max()
    return (last + spend[spend > last].min()) / 2


def _models() -> dict[str, Any]:
    return {
        "random_forest": RandomForestRegressor(n_estimators=20, max_depth=5, random_state=0),
        "linear": LinearRegression(),
        "glm": make_pipeline(StandardScaler(), GammaRegressor(alpha=0)),
        "quadratic": make_pipeline(StandardScaler(), PolynomialFeatures(2), LinearRegression()),
    }


def _split(X: pd.DataFrame, y: pd.Series, seed: int) -> list[Any]:
    return train_test_split(X, y, test_size=0.2, random_state=seed)


def _exact(quantity: str, channel: str, value: float) -> Quantity:
    return quantity, channel, value, np.nan


def _table(found: list[Quantity]) -> pd.DataFrame:
    table = pd.DataFrame(found, columns=["quantity", "channel", "value", "se"])
    # Nine digits are published, and a table keeps eight, so the difference is taken here.
    published = pd.Series([PUBLISHED.get(each[:2], np.nan) for each in found])
    return table.assign(published=published, difference=(table["value"] - published).round(6) + 0)


def _last_coefficient(columns: pd.DataFrame | pd.Series, y: pd.Series) -> tuple[float, float]:
    fit = OLS(y.to_numpy(), np.column_stack([np.ones(len(y)), columns])).fit()
    return fit.params[-1], fit.bse[-1]


def _thresholds(channel: str, spend: pd.Series, values: pd.Series) -> list[Quantity]:
    x, y = spend.to_numpy(), values.to_numpy()
    zero = crossing(x, y)
    sides = {"slope_below_crossing": x < zero, "slope_above_crossing": x > zero}
    return [
        _exact("zero_crossing", channel, zero),
        _exact("mean_spend", channel, x.mean()),
        _exact("flattening", channel, flattening(smooth(x, y), seen_range(x), zero)),
        *((name, channel, *_last_coefficient(spend[rows], values[rows])) for name, rows in sides.items()),
    ]


def _product_term(quantity: str, X: pd.DataFrame, y: pd.Series, rows: pd.Series) -> Quantity:
    columns = X.assign(product=X["TV"] * X["Radio"])
    return quantity, "TV × Radio", *_last_coefficient(columns[rows], y[rows])


def _banded(spend: pd.Series, values: pd.Series, edges: Array) -> pd.DataFrame:
    bands = pd.cut(spend, edges, labels=(edges[1:] + edges[:-1]) / 2, include_lowest=True).astype(float)
    table = values.groupby(bands.rename("band_centre")).agg(value="mean", se="sem", rows="size")
    return table.reset_index()


def _reversal(train: pd.DataFrame, measures: dict[str, Any]) -> pd.DataFrame:
    """Each measure by band of TV spend, for the lower and the upper half of radio spend."""
    upper = train["Radio"] > train["Radio"].median()
    return pd.concat(
        _banded(train["TV"][rows], pd.Series(values, train.index)[rows], BANDS["TV"][::2]).assign(
            measure=measure, radio=half
        )
        for measure, values in measures.items()
        for half, rows in (("low", ~upper), ("high", upper))
    )


def _accuracy(X: pd.DataFrame, y: pd.Series, context: Context) -> pd.DataFrame:
    """Test RMSE on his split, and over random splits. Their MCSE holds these 200 rows fixed."""
    splits = Series((X, y, context.seed), range(1 + (QUICK if context.quick else SPLITS)))
    ((his, *others),) = run_series(context.workers, _errors, [splits], "pandey")
    rows = pd.DataFrame([row for each in others for row in each])
    rows["over_forest"] = less_reference(rows, ["split"], "model", "random_forest")
    return summary(rows, ["model"], ["over_forest"]).assign(his_split=[row["estimate"] for row in his])


def _errors(X: pd.DataFrame, y: pd.Series, study_seed: int, index: int) -> list[Row]:
    """Each model's test RMSE on one split. The first is his."""
    seed = int(np.random.SeedSequence(study_seed).generate_state(index)[-1]) if index else HIS_SPLIT
    train, test, known, unknown = _split(X, y, seed)
    rows: list[Row] = [{"split": seed, "model": name} for name in _models()]
    for row, model in zip(rows, _models().values(), strict=True):
        with filling([row]):
            row["estimate"] = rmse(model.fit(train, known).predict(test), unknown)
    return rows
