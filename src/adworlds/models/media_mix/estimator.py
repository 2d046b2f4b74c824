"""The media-mix model as a scikit-learn regressor."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from adworlds import transforms
from adworlds.arrays import Array, Indices
from adworlds.data.timeline import Spacing, dates_of
from adworlds.errors import InputError, unknown, within
from adworlds.models.inputs import Column, numbers
from adworlds.models.media_mix.equation import SATURATIONS
from adworlds.models.media_mix.fit import Form
from adworlds.models.media_mix.panel import best_sized
from adworlds.models.media_mix.summaries import effect_table, response_curve, shape_table


class MediaMixModel(RegressorMixin, BaseEstimator):
    """Carry-over, then saturation, for each of `channels`; every other column is a linear control.

    Dates, from a datetime column or the index, add a trend and seasonality. Without them, rows must be
    in time order. `group` names the column that tells the regions of a panel apart.

    After `fit`, `fit_` is the fitted response, and `shapes_` a table of each channel's curve.
    """

    def __init__(
        self,
        channels: Sequence[str],
        saturation: str = "hill",
        carryover: bool = True,
        group: str | None = None,
    ) -> None:
        self.channels, self.saturation, self.carryover, self.group = channels, saturation, carryover, group

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        dates = dates_of(_table(X))
        form = self._form(X, dates)
        self.feature_names_in_, self.n_features_in_ = X.columns.to_numpy(object), X.shape[1]
        self.groups_ = _labels(X, form.group).unique() if form.group else pd.Index([])
        self.spacing_ = Spacing("D", 1) if dates is None else Spacing.of(dates)
        table, order, self.ticks_ = self._arranged(X, form)
        self.fit_ = best_sized(table, _target(y, X)[order], form)
        self.shapes_ = shape_table(self.fit_)
        return self

    def inputs_of(self, X: pd.DataFrame) -> Array:
        """The matrix that `fit_.evaluate` takes, with a row for each of X's, in the same order."""
        check_is_fitted(self)
        fit, form = self.fit_, self.fit_.form
        table, order, ticks = self._arranged(_table(X), form)
        matrix = fit.matrix_of(table)
        for rows in form.series(table):
            trained = form.series(fit.table)[table[form.group].iloc[rows.start] if form.group else 0]
            before = self._adstock_before(trained, ticks[rows.start])
            for index, (channel, decay) in enumerate(zip(form.channels, fit.equation.decay, strict=True)):
                spend = table[channel].to_numpy()[rows]
                matrix[rows, index] = transforms.adstock(spend, decay, before=before[index])
        return matrix[np.argsort(order)]

    def predict(self, X: pd.DataFrame) -> Array:
        matrix = self.inputs_of(X)
        return self.fit_.evaluate(matrix)

    def contributions(self, X: pd.DataFrame) -> pd.DataFrame:
        """The `baseline`, which is the prediction with no spend, and what each channel adds to it."""
        matrix = self.inputs_of(X)
        media = self.fit_.contributions(matrix)
        parts = np.column_stack([self.fit_.evaluate(matrix) - media.sum(axis=1), media])
        return pd.DataFrame(parts, index=X.index, columns=["baseline", *self.fit_.channels])

    def effects(self, step: float | Mapping[str, float] | None = None) -> pd.DataFrame:
        """Each channel's ate, marginal_roi and roi on the training rows, with 95% intervals.

        `step` is the ATE's extra spend in each row: by default, 10% of the channel's mean.
        """
        check_is_fitted(self)
        return effect_table(self.fit_, step)

    def response_curves(self, points: int = 41) -> pd.DataFrame:
        """Each channel's mean `lift` at steady levels of `spend`, up to the most seen, with 95% intervals."""
        check_is_fitted(self)
        curves = [response_curve(self.fit_, channel, points) for channel in self.fit_.channels]
        return pd.concat(curves, ignore_index=True)

    def _form(self, X: pd.DataFrame, dates: pd.Series | None) -> Form:
        channels = (self.channels,) if isinstance(self.channels, str) else tuple(self.channels)
        if not channels or len({*channels, self.group}) <= len(channels):
            raise InputError("name at least one channel, each once, and none of them as the group")
        if self.saturation not in SATURATIONS:
            raise unknown("saturation", self.saturation, SATURATIONS)
        date = None if dates is None else dates.name or "date"
        others = X.select_dtypes(exclude=["datetime", "datetimetz"]).columns
        if date in others:
            raise InputError(f"the index holds the dates, so no column may be named {date!r}")
        controls = tuple(Column(name, name) for name in others if name not in (*channels, self.group))
        return Form(channels, controls, date, self.saturation, self.carryover, self.group)

    def _arranged(self, X: pd.DataFrame, form: Form) -> tuple[pd.DataFrame, Indices, Array]:
        """The needed columns by group and then time; where each row came from; and its place in time."""
        names = [*form.channels, *(column.node for column in form.controls)]
        table = pd.DataFrame({name: numbers(X, name) for name in names})
        ticks = X.index.to_numpy(float) if X.index.dtype.kind in "iu" else np.full(len(X), np.nan)
        if form.date:
            if (dates := dates_of(X)) is None:
                raise InputError("the model was fitted with dates, and this table has none")
            table[form.date], ticks = dates, self.spacing_.ticks(dates).astype(float)
        if form.group:
            labels = _labels(X, form.group)
            table[form.group] = codes = self.groups_.get_indexer(labels)
            if codes.min() < 0:
                raise unknown(form.group, labels[codes.argmin()], self.groups_)
        table = table.sort_values([key for key in (form.group, form.date) if key], kind="stable")
        for rows in form.series(table) if form.date else []:
            with within(labels[table.index[rows.start]]) if form.group else nullcontext():
                self.spacing_.check(table[form.date].iloc[rows])
        return table, table.index.to_numpy(), ticks[table.index]

    def _adstock_before(self, trained: slice, first: float) -> Array:
        """That of the training row which `first` directly follows, or else the training rows' mean spend."""
        previous = np.flatnonzero(self.ticks_[trained] == first - self.spacing_.step)
        if len(previous) and first != self.ticks_[trained][0]:
            return self.fit_.inputs.matrix[trained][previous[-1]]
        return self.fit_.spend[trained].mean(axis=0)


def _table(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        raise InputError(f"X must be a DataFrame, since columns are read by name; got {type(X).__name__}")
    if X.empty:
        raise InputError("X is empty")
    return X


def _target(y: ArrayLike, X: pd.DataFrame) -> Array:
    values = np.asarray(y)
    if values.shape not in ((len(X),), (len(X), 1)):
        raise InputError(f"y must hold one value for each of the {len(X)} rows; its shape is {values.shape}")
    return numbers(pd.DataFrame({"y": values.ravel()}, index=X.index).infer_objects(), "y")


def _labels(X: pd.DataFrame, group: str) -> pd.Index:
    if group not in X.columns:
        raise unknown("column", group, X.columns)
    if X[group].isna().any():
        raise InputError(f"column {group!r} is blank in row {X.index[X[group].isna()][0]}")
    return pd.Index(X[group].to_numpy())
