"""A model's SHAP plot, and the response to spend that its dependence plots imply."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from adworlds.arrays import Array, Indices
from adworlds.data.columns import Column
from adworlds.data.dataset import Dataset
from adworlds.errors import InputError, NoAnswer
from adworlds.models.boosting import DEFAULT_ROUNDS, BoostedFit, base_settings
from adworlds.models.fit import Inputs
from adworlds.readings.smoothing import smooth
from adworlds.response.carry_over import Additive, CarryOver
from adworlds.response.plans import Plans
from adworlds.shapley import Attribution, attribute
from adworlds.shapley.subject import subject_of
from adworlds.workflow.audit.sources import Origin, sources_of

# A plot of more points shows no more.
MOST_ROWS = 2000
BACKGROUND_ROWS = 50
# Predictions are of something else if their mean is off by this share of the outcome's, and by its SD too.
MOST_BIAS = 0.25


@dataclass(frozen=True, eq=False)
class Plot:
    """`values` are the SHAP values of the rows `explained`, in `unit`, and `shown` the features that they belong to.

    One unit of SHAP value is worth `worth` of the outcome, in each row of `data`. `fit` is the share of the
    outcome's variance that the model explains. As a response, a channel brings the sum of
    the smoothed dependence plots of all the features that are made from it.
    """

    data: Dataset
    values: pd.DataFrame
    shown: pd.DataFrame
    explained: Indices
    sources: dict[str, Origin]
    unit: str
    worth: Array
    fit: float

    @property
    def channels(self) -> tuple[str, ...]:
        return self.data.channels

    @property
    def spend(self) -> Array:
        return self.data.spend

    def outcomes(self, plans: Plans) -> Array:
        return self._sum.outcomes(self._of_features(plans))

    def means(self, plans: Plans) -> Array:
        return self._sum.means(self._of_features(plans))

    def features_of(self, node: str) -> list[str]:
        return [name for name, source in self.sources.items() if source.node == node]

    @cached_property
    def used(self) -> list[str]:
        """The features that change some prediction."""
        sizes = self.values.abs().max()
        return sizes.index[sizes > 1e-9 * sizes.max()].tolist()

    @property
    def lacks(self) -> list[bool]:
        """For each channel, whether no feature is made from it."""
        return [not self.features_of(each) for each in self.channels]

    @property
    def untraced(self) -> list[str]:
        """The features in use that come from no one column of the graph."""
        return [name for name in self.used if name not in self.sources]

    @property
    def importance(self) -> Array:
        """Each channel's mean absolute value, with its features counted as one."""
        return np.array(
            [self.values[self.features_of(each)].sum(axis=1).abs().mean() for each in self.channels]
        )

    @property
    def points(self) -> pd.DataFrame:
        """A row for each feature of each explained row."""
        names = np.tile(self.values.columns, len(self.values))
        columns = {"value": self.shown.to_numpy().ravel(), "shap": self.values.to_numpy().ravel()}
        return pd.DataFrame({"feature": names, **columns})

    @cached_property
    def _moved(self) -> dict[str, Origin]:
        return {name: each for name, each in self.sources.items() if each.node in self.channels}

    @cached_property
    def _owners(self) -> list[int]:
        return [self.channels.index(each.node) for each in self._moved.values()]

    def _of_features(self, plans: Plans) -> Plans:
        return Plans(plans.scale[:, self._owners], plans.shift[:, self._owners], plans.window)

    @cached_property
    def _sum(self) -> Additive:
        sources = self._moved.values()
        values, weights = (
            np.column_stack([each.values for each in sources]),
            [each.weights for each in sources],
        )
        curves = [
            *map(smooth, values[self.explained].T, self.values[[*self._moved]].to_numpy().T, strict=True)
        ]
        sizes = np.column_stack([self.worth, np.ones(values.shape)]) if (self.worth != 1).any() else None
        carried = CarryOver(values, self.spend[:, self._owners], weights, self.data.series)
        return Additive(tuple(self._moved), carried, curves, sizes)


def default_trees(data: Dataset) -> BoostedFit:
    """XGBoost on every column of the graph. A regression even of a 0/1 outcome, so that values are in its units."""
    names = [*data.features.names, *filter(None, [data.settings.group])]
    settings = base_settings(data) | {"objective": "reg:squarederror"}
    return BoostedFit(Inputs.of(data, [Column(name, name) for name in names]), settings, DEFAULT_ROUNDS)


def plot_of(model: Any, features: pd.DataFrame, data: Dataset, columns: dict[str, str] | None = None) -> Plot:
    """`features` has the rows of `data`, under the model's names. `columns` gives the table's, where they differ."""
    found, explained, is_series = _attribution(model, features)
    names = [(columns or {}).get(name, name) for name in found.players]
    values, shown = (pd.DataFrame(each, columns=names) for each in (found.values, found.data))
    table = features.rename(columns=columns or {})
    if len(explained) == len(table):
        table = table.assign(**{name: shown[name].to_numpy() for name in data.channels if name in shown})
    raw = (name for name in data.channels if is_series and name in shown)
    credits = {name: values[name].to_numpy() for name in raw if np.allclose(table[name], data.values(name))}
    sources = sources_of(table[[name for name in names if name in table]], data, credits)
    if not any(each.node in data.channels for each in sources.values()):
        raise InputError(
            f"none of its features is a channel ({', '.join(data.channels)}) or is seen to be made from one; "
            "list those that are under `derived` in the graph file"
        )
    unit, predicted, worth = _scale(found, data.y[explained], data.graph.outcome)
    # A row that is not explained is worth as much as the nearest of its group that is.
    known = pd.Series(worth, explained).reindex(range(len(table))).groupby(data.groups).ffill()
    worth = known.groupby(data.groups).bfill().fillna(worth.mean()).to_numpy()
    fit = 1 - np.var(predicted - data.y[explained]) / data.y[explained].var()
    return Plot(data, values, shown, explained, sources, unit, worth, float(fit))


def _attribution(model: Any, features: pd.DataFrame) -> tuple[Attribution, Indices, bool]:
    """Tree-path values, which shap gives by default, where the model has them; else interventional ones.

    Then the rows explained, and whether the model carries spend over by itself, and so needs them all in order.
    """
    rows = np.arange(len(features))
    try:
        subject = subject_of(model, features, None, None)
    except InputError:
        # A model that takes no blanks was fitted without the first rows of its lags.
        rows = np.flatnonzero(features.notna().all(axis=1))
        if not len(features) / 2 < len(rows) < len(features):
            raise
        subject = subject_of(model, features.iloc[rows], None, None)
    is_whole = subject.reads_series or subject.fit is not None
    is_series = subject.reads_series and len(rows) == len(features)
    shuffled = np.random.default_rng(0).permutation(rows)
    some = rows if is_whole else np.sort(shuffled[:MOST_ROWS])
    with suppress(NoAnswer):
        return attribute(model, features.iloc[some], "tree_path"), some, is_series
    background = None if is_whole else features.iloc[shuffled[:BACKGROUND_ROWS]]
    return attribute(model, features.iloc[some], background=background), some, is_series


def _scale(found: Attribution, y: Array, outcome: str) -> tuple[str, Array, Array]:
    """The unit of the values, the predicted outcome, and its slope in the sum of the values.

    A model may have been fitted to the logarithm of the outcome, which only its predictions show.
    """
    total = found.base + found.values.sum(axis=1)
    grown = np.exp(np.minimum(total, 200))
    scales = [("outcome", total, np.ones(len(y))), ("log", grown, grown), ("log", grown - 1, grown)]
    if found.scale == "log":
        scales = scales[1:2]
    elif found.scale == "log-odds":
        if y.min() < 0 or y.max() > 1:
            raise InputError(
                f"is a classifier, and {outcome!r} is an amount; it must be a regression of that column"
            )
        scales = [("log-odds", expit(total), expit(total) * expit(-total))]
    best = min(scales, key=lambda scale: np.abs(scale[1] - y).mean())
    if abs(best[1].mean() - y.mean()) > max(
        MOST_BIAS * abs(y.mean()), min(y.std(), abs(y.mean()) / 2), y.std() / 4
    ):
        raise InputError(
            f"its predictions average {scales[0][1].mean():,.4g}, and {outcome!r} averages {y.mean():,.4g}; "
            "it must predict that column, in the same units, or its natural logarithm"
        )
    return best
