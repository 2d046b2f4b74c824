"""Mark Rieke's analysis, on his own data set, and an answer to his challenge.

The article is "All my homies hate Shapley values" (2026). The data set was redrawn in R with his seed.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from adworlds.articles.cases import Context, by_player
from adworlds.data.dataset import Dataset
from adworlds.files.bundled import FOLDER
from adworlds.graph.features import feature_set
from adworlds.graph.file import load_graph
from adworlds.models.fit import RowWise
from adworlds.readings.smoothing import smooth
from adworlds.readings.view import view_of
from adworlds.response.estimands import Contrast, effects
from adworlds.shapley import attribute
from adworlds.study.methods import model_named
from adworlds.study.probes.fit import rmse
from adworlds.study.probes.probe import Tables
from adworlds.world.truth import true_effects
from adworlds.world.world import load_world

GRAPH_FILE = FOLDER / "data" / "edtech_sales.yaml"
STEP = 10_000
DAYS = (1, 101, 201, 301)
# His table: the ATE and the in-sample RMSE, as printed.
PUBLISHED = {
    ("linear", "spend_only"): (1.17, 8219.53),
    ("linear", "causal"): (1.18, 7032.48),
    ("linear", "predictive"): (0.76, 4896.56),
    ("xgboost", "causal"): (1.19, 6143.54),
    ("xgboost", "predictive"): (0.62, 2282.53),
}


def his_data() -> pd.DataFrame:
    """X is ad spend, S summer, W web traffic and Y sales."""
    return pd.read_csv(FOLDER / "data" / "edtech_sales.csv", parse_dates=["date"])


def rieke(context: Context) -> Tables:
    data, source = his_data(), load_graph(GRAPH_FILE)
    truth = true_effects(load_world("edtech"), [Contrast("spend", "ate", STEP)]).value[0]
    datasets = {
        name: replace(Dataset.of(data, source), features=feature_set(source.graph, name))
        for _, name in PUBLISHED
    }
    fits: dict[tuple[str, str], Any] = {
        (model, name): model_named(model)(datasets[name]) for model, name in PUBLISHED
    }
    rows = []
    for (model, name), fit in fits.items():
        effect = effects(fit, [Contrast("X", "ate", STEP)])
        method = {"model": model, "features": name, "columns": " ".join(datasets[name].features.names)}
        ate = {"truth": truth, "ate": effect.estimate[0], "low": effect.low[0], "high": effect.high[0]}
        checks = {"outside": effect.outside[0], "rmse": rmse(fit.predict(data), data["Y"])}
        published = dict(zip(("published_ate", "published_rmse"), PUBLISHED[model, name], strict=True))
        rows.append(method | ate | checks | published)

    # Like him, explain the causal XGBoost by conditional values.
    explained = fits["xgboost", "causal"]
    found = attribute(explained, kind="conditional", seed=context.seed)
    shap = data.assign(
        day=np.arange(1, len(data) + 1), base=found.base, **by_player(found).add_prefix("shap_")
    )
    challenge = _challenge(shap, explained, datasets["causal"], truth)
    return {"table": pd.DataFrame(rows), "shap": shap, "challenge": challenge}


def _challenge(shap: pd.DataFrame, fit: RowWise, data: Dataset, truth: float) -> pd.DataFrame:
    """From his SHAP values and the spend that they belong to: what does another 10,000 a day bring?"""
    x, values = shap["X"].to_numpy(), shap["shap_X"].to_numpy()
    curve = view_of(fit, data).summed([smooth(x, values)])
    slopes = {
        "straight line through the values": np.polyfit(x, values, 1)[0],
        "shap_slope": effects(curve, [Contrast("X", "ate", STEP)]).estimate[0],
        "shap_mean": values.mean() / x.mean(),
        "truth": truth,
    }
    table = pd.DataFrame({"reading": list(slopes), "return": list(slopes.values())})
    advice = np.where(table["return"] > 1, "spend more", "spend less")
    return table.assign(advice=advice, step=STEP, revenue_change=STEP * table["return"])
