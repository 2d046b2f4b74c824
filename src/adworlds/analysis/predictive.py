"""What XGBoost on every column of the graph, read through SHAP, would have advised."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from xgboost import DMatrix

from adworlds.analysis.effects import estimates
from adworlds.arrays import Array
from adworlds.data.columns import Column
from adworlds.models.boosting import DEFAULT_ROUNDS, BoostedFit, base_settings
from adworlds.models.fit import Inputs
from adworlds.readings.reading import READINGS
from adworlds.readings.view import RowWiseView, View
from adworlds.response.budgets import Problem
from adworlds.response.estimands import contrasts
from adworlds.response.plans import Response
from adworlds.workflow.spending import Today

# A plot of more points shows no more.
MOST_ROWS = 2000
KIND = "tree_path"


@dataclass(frozen=True)
class Predictive:
    """`shap` has a row for each feature of each explained row. `returns` is each channel's marginal ROI by
    the slope of its dependence plot. `budgets` solve the problem of the fixed total by two readings."""

    fit: BoostedFit
    shap: pd.DataFrame
    returns: dict[str, float]
    budgets: dict[str, Array]


class _TreePathView(RowWiseView):
    """`shapley.attribute` gives the same values, but compiles its kernel for several seconds on first use."""

    def __init__(self, fit: BoostedFit, today: Today) -> None:
        super().__init__(fit, fit, today.data)
        self.today = today
        self.explained = np.sort(np.random.default_rng(0).permutation(len(self.data.table))[:MOST_ROWS])
        self.matrix = fit.inputs.matrix[self.explained]
        contributions = fit.estimator.predict(DMatrix(self.matrix, nthread=1), pred_contribs=True)
        self.values = contributions[:, :-1].astype(float)

    def explain(self, kind: str) -> Array:
        return self.values[:, : len(self.data.channels)]

    def read(self, reading: Callable[[View, str | None], Response], kind: str | None) -> Response:
        return self.today.response(super().read(reading, kind))


def predictive(today: Today, held: Collection[str], problem: Problem) -> Predictive:
    """`problem` is that of the fixed total."""
    data = today.data
    names = [*data.features.names, *filter(None, [data.settings.group])]
    # A regression even of a 0/1 outcome, so that its SHAP values are in the outcome's units.
    settings = base_settings(data) | {"objective": "reg:squarederror"}
    fit = BoostedFit(Inputs.of(data, [Column(name, name) for name in names]), settings, DEFAULT_ROUNDS)
    view = _TreePathView(fit, today)
    shap = pd.DataFrame({"feature": np.tile(names, len(view.matrix))})
    shap["value"], shap["shap"] = view.matrix.ravel(), view.values.ravel()

    wanted = contrasts(dict.fromkeys(data.channels, 0.0), ["marginal_roi"])
    slopes = estimates(today, view.summed(view.dependence(KIND)), wanted)["estimate"].tolist()
    returns = {name: slope for name, slope in zip(data.channels, slopes, strict=True) if name not in held}
    # No margin changes how a fixed total is best shared. This one suits the optimiser's tolerances.
    problem = replace(problem, margin=problem.total / float(data.y.std()) or 1.0)
    budgets = {name: READINGS[name].budget(view, KIND, problem) for name in ("shap_importance", "shap_slope")}
    return Predictive(fit, shap, returns, budgets)
