"""Which of the graph's columns each feature of a model was made from, and how, as the table itself shows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.stats import rankdata

from adworlds import transforms
from adworlds.arrays import Array, Indices
from adworlds.data.calendar import YEAR
from adworlds.data.columns import days
from adworlds.data.dataset import Dataset
from adworlds.errors import InputError

# The share of a feature's variance that may be left unexplained: by rounding; and if the graph file vouches for it.
EXACT, VOUCHED = 1e-3, 0.1
# The sum of an inexact filter's weights, over that of their sizes.
LEAST_NET = 0.9
REACHES = (0, 2, 8, 14, 31, 53, 92)
DECAYS = np.arange(0.02, 0.97, 0.02)
WINDOWS = (2, 3, 4, 5, 6, 7, 8, 12, 13, 14, 26, 28, 30, 52)
# Rows enough to tell one filter from another, and those that a regression needs beyond its columns.
MOST_ROWS, SPARE_ROWS = 600, 12
_DATE_PARTS = ("year", "quarter", "month", "day", "day_of_week", "day_of_year")


@dataclass(frozen=True, eq=False)
class Origin:
    """A feature is a function of `values`, which are Σ weights[k] × `node`, k periods earlier.

    `misfit` is the share of the feature's variance that this leaves unexplained.
    """

    node: str
    values: Array
    weights: Array = field(default_factory=lambda: np.ones(1))
    misfit: float = 0.0


def sources_of(features: pd.DataFrame, data: Dataset, credits: dict[str, Array]) -> dict[str, Origin]:
    """The features that are a column of the graph, the date or the group, or are made from one of those alone.

    `credits` are the SHAP values of channels that the model carries over by itself, which show how it does.
    """
    tracer = _Tracer(data)
    found = {name: tracer.source(name, features[name]) for name in features}
    found |= {
        name: tracer.filter(z, name) for name, z in credits.items() if data.varies(name) and z.std() > 0
    }
    return {name: source for name, source in found.items() if source}


class _Tracer:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.age = np.concatenate([np.arange(rows.stop - rows.start) for rows in data.series])
        # The first rows of a series depend on how the user started their adstock.
        self.rows = _spread(np.flatnonzero(self.age >= min(self.age.max() // 8, REACHES[-1])))
        varying = (each for each in data.graph.observed if each not in data.levels and data.varies(each))
        self.numbers = {each: data.values(each) for each in varying}

    def source(self, name: str, column: pd.Series) -> Origin | None:
        data, is_number = self.data, pd.api.types.is_numeric_dtype(column)
        z = column.to_numpy(float, na_value=np.nan) if is_number else pd.factorize(column)[0].astype(float)
        if node := data.settings.derived.get(name):
            return self._vouched(name, z, node)
        if name in data.table:
            return self._of_node(name, z)
        if len(np.unique(z[np.isfinite(z)])) < 2:
            return None
        if same := next((node for node, values in self.numbers.items() if np.allclose(z, values)), None):
            return self._of_node(same, z)
        for node, labels, firsts in self._labels:
            is_function = len(firsts) < len(z) / 2 and np.allclose(z, z[firsts][labels], equal_nan=True)
            if is_function or np.array_equal(z - np.min(z), labels):
                return Origin(node, z)
        if data.settings.date and self._is_calendar(z):
            return Origin(data.settings.date, z)
        nearest = sorted(self.numbers, key=lambda node: self._monotone(z, node)[0])[:2] if is_number else ()
        return next((each for node in nearest if (each := self.filter(z, node)).misfit < EXACT), None)

    def _of_node(self, node: str, z: Array) -> Origin:
        data = self.data
        if node in data.channels:
            # A model that carries spend over by itself shows the carried spend under the channel's name.
            if node in self.numbers and not np.allclose(z, data.values(node)):
                carried = self.filter(z, node)
                if carried.misfit < VOUCHED:
                    return carried
            return Origin(node, data.values(node))
        # A graph may give a channel's own adstock as a node, which is then no mediator.
        parents = [*data.graph.arrows.pred[node]] if node in self.numbers else []
        if (
            node != data.graph.outcome
            and len(parents) == 1
            and parents[0] in {*data.channels} & {*self.numbers}
        ):
            found = self.filter(z, parents[0])
            if found.misfit < EXACT:
                return found
        return Origin(node, z)

    def _is_calendar(self, z: Array) -> bool:
        """Whether it is a trend and waves of the year, nearly enough for a year of 52 weeks."""
        known = np.isfinite(z[self.rows])
        years = days(self.data.table[self.data.settings.date])[self.rows][known] / YEAR
        angles = 2 * np.pi * np.outer(years, np.arange(1, 5))
        design, z = np.column_stack([years, np.sin(angles), np.cos(angles)]), z[self.rows][known]
        if len(z) < design.shape[1] + SPARE_ROWS:
            return False
        return _least_squares(design - design.mean(axis=0), z - z.mean())[1] < 10 * EXACT * float(z.var())

    def _vouched(self, name: str, z: Array, node: str) -> Origin:
        if not (node in self.data.channels and node in self.numbers):
            return Origin(node, z if node not in self.data.channels else self.data.values(node))
        if len(np.unique(z[np.isfinite(z)])) < 2 or not (found := self.filter(z, node)).misfit < VOUCHED:
            raise InputError(
                f"derived: column {name!r} does not follow from {node!r}. It should be a lag, a moving mean or an "
                "adstock of that channel alone, or a rising function of one"
            )
        return found

    @cached_property
    def _labels(self) -> list[tuple[str, Indices, Indices]]:
        """For the group, each text column and each part of the date: each row's label, and each label's first row."""
        columns = [(node, self.data.table[node]) for node in self.data.levels]
        if date := self.data.settings.date:
            dates = self.data.table[date].dt
            columns += [(date, getattr(dates, part)) for part in _DATE_PARTS]
            columns += [(date, dates.isocalendar().week), (date, (dates.day_of_year - 1) // 7)]
        found = [np.unique(each.to_numpy(int), return_index=True, return_inverse=True) for _, each in columns]
        return [(node, labels, firsts) for (node, _), (_, firsts, labels) in zip(columns, found, strict=True)]

    def filter(self, z: Array, node: str) -> Origin:
        """The shortest linear filter that gives z; else the best of those, and of the monotone functions."""
        tried = []
        for found in self._linear(z, node):
            if found.misfit < EXACT / 10:
                return found
            # An inexact filter with weights of both signs has fitted noise.
            if found.misfit < EXACT or found.weights.sum() > LEAST_NET:
                tried.append(found)
        misfit, place = self._monotone(z, node)
        weights = self._usual_weights[place]
        known = np.isfinite(z)
        starts = [self._carried(node, weights, is_warm) for is_warm in (False, True)]
        values = min(starts, key=lambda each: np.abs(rankdata(each[known]) - rankdata(z[known])).sum())
        bent = Origin(node, values, weights, misfit)
        return min([bent, *tried], key=lambda each: each.misfit)

    def _linear(self, z: Array, node: str) -> Iterator[Origin]:
        """Least squares of z[t] on x[t], ..., x[t − reach]; then with z[t − 1] too, which makes an adstock exact."""
        x, known = self.numbers[node], np.isfinite(z)
        for reach in REACHES:
            rows = _spread(np.flatnonzero((self.age > reach) & known & np.roll(known, 1)))
            if len(rows) < reach + SPARE_ROWS:
                return
            lags = x[rows[:, None] - np.arange(reach + 1)]
            for own in (np.empty((len(rows), 0)), z[rows - 1, None]):
                design, target = (each - each.mean(axis=0) for each in (np.hstack([own, lags]), z[rows]))
                slopes, left = _least_squares(design, target)
                whole = _least_squares(design[:, : own.shape[1]], target)[1]
                decay, first = slopes[: own.shape[1]].sum(), slopes[own.shape[1] :]
                if not (whole > 1e-12 * z[rows].var() > 0 and 0 <= decay < 0.995 and first.any()):
                    continue
                tail = np.zeros(transforms.adstock_reach(decay))
                weights = lfilter([1], [1, -decay], np.append(first, tail))
                size = np.abs(weights).sum() * (np.sign(weights.sum()) or 1)
                level = (z[rows].mean() - decay * z[rows - 1].mean() - lags.mean(axis=0) @ first) / (
                    1 - decay
                )
                found = Origin(node, (z - level) / size, weights / size, left / whole)
                yield replace(found, values=np.where(known, found.values, self._carried(node, found.weights)))

    def _monotone(self, z: Array, node: str) -> tuple[float, int]:
        """1 − Spearman's ρ², for the usual filter that z follows most closely; and which one that is."""
        known = np.isfinite(z[self.rows])
        ranks, own = self._ranks[node][known], rankdata(z[self.rows][known])
        own, spreads = (
            own - own.mean(),
            np.einsum("ij,ij->j", ranks, ranks) - ranks.sum(axis=0) ** 2 / len(own),
        )
        shares = (own @ ranks) ** 2 / np.maximum((own @ own) * spreads, 1e-12)
        return 1 - float(shares.max()), int(shares.argmax())

    def _carried(self, node: str, weights: Array, is_warm: bool = False) -> Array:
        """Before the table there was no spend; or if it `is_warm`, that of the first row."""
        x = self.numbers[node]
        levels = [(x[rows], x[rows.start] * is_warm) for rows in self.data.series]
        return np.concatenate(
            [transforms.filtered(own - level, weights) + level * weights.sum() for own, level in levels]
        )

    @cached_property
    def _usual_weights(self) -> list[Array]:
        lags = [np.eye(lag + 1)[lag] for lag in range(min(REACHES[-1], self.age.max() // 2) + 1)]
        means = [np.full(width, 1 / width) for width in WINDOWS]
        return [*lags, *means, *(transforms.adstock_weights(decay) for decay in DECAYS)]

    @cached_property
    def _ranks(self) -> dict[str, Array]:
        """For each node, rows × usual filters."""
        return {
            node: rankdata([self._carried(node, each)[self.rows] for each in self._usual_weights], axis=1).T
            for node in self.numbers
        }


def _spread(rows: Indices) -> Indices:
    return np.sort(np.random.default_rng(0).permutation(rows)[:MOST_ROWS])


def _least_squares(design: Array, target: Array) -> tuple[Array, float]:
    """The slopes of centred columns, and the unbiased variance of what they leave."""
    sizes = np.linalg.norm(design, axis=0) + 1e-300
    slopes = np.linalg.lstsq(design / sizes, target)[0] / sizes
    return slopes, float(np.sum((target - design @ slopes) ** 2)) / (len(target) - design.shape[1] - 1)
