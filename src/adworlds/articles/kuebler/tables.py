"""Robert Kübler's media-mix model, beside ours and beside the truth behind his data.

The article is "An Upgraded Marketing Mix Modeling in Python". It does not say how its data were made;
the recipe here is inferred, and gives all 200 of its sales to the cent.
"""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline

from adworlds import transforms
from adworlds.arrays import Array
from adworlds.articles.cases import Context
from adworlds.models.media_mix.estimator import MediaMixModel
from adworlds.models.transformers import Adstock, Saturation
from adworlds.response.carry_over import Additive, CarryOver
from adworlds.response.estimands import contrasts, effects
from adworlds.response.plans import Plans, Response
from adworlds.study.probes.probe import Tables

WEEKS = 200
# The mean and SD of a week's spend, and the chance that there is any.
SPENDING = {"TV": (10_000, 2_000, 0.3), "Radio": (5_000, 1_000, 0.5), "Banners": (2_000, 200, 0.8)}
CHANNELS = tuple(SPENDING)
BASE, SCALE, NOISE = 5_000, 10_000, 500
# The most that a channel can add, its decay, and the length of its carry-over.
TRUE = {"TV": (10_000, 0.5, 3), "Radio": (8_000, 0.2, 1), "Banners": (14_000, 0.0, 0)}

# Strength, length and a, as the article prints them.
DEFAULTS = dict.fromkeys(CHANNELS, (0.5, 1, 1.0))
TUNED = {
    "TV": (0.5248878517291329, 4, 1.4649722346562529e-05),
    "Radio": (0.45523455448406197, 0, 0.0001974038926379962),
    "Banners": (0.3340342963936898, 0, 0.007256873558015173),
}
PUBLISHED_COEFFICIENTS = {
    "TV": 27926.6810003,
    "Radio": 4114.46117033,
    "Banners": 2537.18883927,
    "intercept": 5348.966158957056,
}
PUBLISHED_R2 = {"plain": 0.72, "kuebler_default": 0.55, "kuebler_tuned": 0.866}


def mix(spend: Array, shapes: Iterable[tuple[float, float, int, float]]) -> Additive:
    """The response Σ height × (1 − exp(−adstock / scale)), with no spend before the first week.

    `shapes` gives each channel's height, decay, length and scale.
    """

    def curve(height: float, scale: float) -> Callable[[Array], Array]:
        return lambda carried: height * transforms.saturate(carried, scale)

    heights, decays, lengths, scales = zip(*shapes, strict=True)
    weights = list(map(transforms.adstock_weights, decays, lengths, strict=True))
    carried = np.column_stack(list(map(transforms.filtered, spend.T, weights, strict=True)))
    carry_over = CarryOver(carried, spend, weights, [slice(0, len(spend))])
    return Additive(CHANNELS, carry_over, list(map(curve, heights, scales, strict=True)))


def true_mix(spend: Array) -> Additive:
    return mix(spend, [(*shape, SCALE) for shape in TRUE.values()])


def expected_sales(spend: Array) -> Array:
    return BASE + true_mix(spend).outcomes(Plans.scaling(np.ones(len(CHANNELS))))[0]


def kuebler_data() -> pd.DataFrame:
    """His table: spend by channel and `Sales`, indexed by `Date`."""
    rng = np.random.RandomState(0)
    draws = [rng.normal(mean, sd, WEEKS) * rng.binomial(1, p, WEEKS) for mean, sd, p in SPENDING.values()]
    spend = np.column_stack(draws).clip(0)
    sales = expected_sales(spend) + NOISE * rng.standard_normal(WEEKS)
    dates = pd.date_range("2018-01-07", periods=WEEKS, freq="7D", name="Date")
    return pd.DataFrame(spend, dates, CHANNELS).assign(Sales=sales).round(2)


def his_pipeline(settings: Mapping[str, tuple[float, int, float]]) -> Pipeline:
    """Unnormalised carry-over and exponential saturation for each channel, then least squares."""
    steps = [
        (channel, make_pipeline(Adstock(strength, length, normalize=False), Saturation(1 / a)), [channel])
        for channel, (strength, length, a) in settings.items()
    ]
    return make_pipeline(ColumnTransformer(steps), LinearRegression())


def kuebler(context: Context) -> Tables:
    """Tables `r2`, `coefficients`, `effects`, `curves` and `contributions`. A full run is already quick."""
    data = kuebler_data()
    X, y = data[list(CHANNELS)], data["Sales"]
    ours = MediaMixModel(CHANNELS).fit(X, y)
    regression = his_pipeline(TUNED).fit(X, y)[-1]
    # Scaling the weights to sum to 1 divides adstock by their sum, and so the scale too.
    shapes = [
        (height, strength, length, transforms.adstock_weights(strength, length)[0] / a)
        for height, (strength, length, a) in zip(regression.coef_, TUNED.values(), strict=True)
    ]
    mixes = {"truth": true_mix(X.to_numpy()), "kuebler_tuned": mix(X.to_numpy(), shapes)}
    coefficients = pd.DataFrame(PUBLISHED_COEFFICIENTS.items(), columns=["term", "published"])
    parts = ours.contributions(X).assign(sales=y).rename_axis("date").reset_index()
    return {
        "r2": _r2(X, y, expected_sales(X.to_numpy())),
        "coefficients": coefficients.assign(reproduced=[*regression.coef_, regression.intercept_]),
        "effects": _effects(ours, mixes),
        "curves": _curves(ours, mixes),
        "contributions": parts.melt(["date", "sales"], var_name="part", value_name="contribution"),
    }


def _r2(X: pd.DataFrame, y: pd.Series, truth: Array) -> pd.DataFrame:
    """Mean R² on later weeks. His nested search takes minutes, so only its published score is given."""
    folds = TimeSeriesSplit(5)
    models = {
        "plain": LinearRegression(),
        "kuebler_default": his_pipeline(DEFAULTS),
        "media_mix": MediaMixModel(CHANNELS),
    }
    scores = {name: cross_val_score(model, X, y, cv=folds).mean() for name, model in models.items()}
    scores["truth"] = np.mean([r2_score(y.iloc[later], truth[later]) for _, later in folds.split(X)])
    names = ["plain", "kuebler_default", "kuebler_tuned", "media_mix", "truth"]
    return pd.DataFrame({"r2": scores, "published": PUBLISHED_R2}, index=names).reset_index(names="model")


def _effects(ours: MediaMixModel, mixes: Mapping[str, Additive]) -> pd.DataFrame:
    wanted = contrasts(dict.fromkeys(CHANNELS, 0.0), ["roi", "marginal_roi"])
    names = pd.DataFrame(wanted)[["channel", "estimand"]]
    tables = []
    responses: dict[str, Response] = {**mixes, "media_mix": ours.fit_}
    for model, response in responses.items():
        found = effects(response, wanted)
        tables.append(names.assign(model=model, estimate=found.estimate, low=found.low, high=found.high))
    return pd.concat(tables, ignore_index=True)


def _curves(ours: MediaMixModel, mixes: Mapping[str, Additive]) -> pd.DataFrame:
    """The weekly lift of spending the same every week, once carry-over has built up."""
    fitted = ours.response_curves()
    tables = []
    for model, response in mixes.items():
        for channel, curve in zip(CHANNELS, response.curves, strict=True):
            rows = fitted.loc[fitted["channel"] == channel, ["channel", "spend"]]
            tables.append(rows.assign(model=model, lift=curve(rows["spend"])))
    return pd.concat([*tables, fitted.assign(model="media_mix")], ignore_index=True)
