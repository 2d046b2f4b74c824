"""The media-mix model as a scikit-learn regressor."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from adworlds.arrays import Array, Indices
from adworlds.data.columns import numbers
from adworlds.data.dataset import Dataset
from adworlds.data.placement import experiments_of
from adworlds.data.tables.experiments import read_experiments
from adworlds.data.timeline import Spacing, dates_of
from adworlds.errors import InputError, unknown, within
from adworlds.graph.file import GraphSettings, graph_of
from adworlds.models.media_mix.equation import SATURATIONS
from adworlds.models.media_mix.fit import MediaMixFit, best_sized
from adworlds.models.media_mix.slips import mended
from adworlds.models.media_mix.summaries import effect_table, response_curve, shape_table
from adworlds.models.media_mix.units import Form
from adworlds.response.plans import Window

_OUTCOME = "(outcome)"


class MediaMixModel(RegressorMixin, BaseEstimator):
    """A media-mix model as a scikit-learn regressor: adstock, then saturation, on a baseline that may wander.

    Dates, from a datetime column or the index, add a trend, steps, seasons and recurring events.
    Without them, rows must be in time order.

    Parameters
    ----------
    channels : list of str
        The columns of spend. Every other column is a linear control.
    saturation : {"hill", "exponential"}
    carryover : bool
        False for rows that are not periods of time.
    group : str, optional
        The column that tells the regions of a panel apart.
    holidays : str, optional
        A country's ISO code, such as "US" or "DE-BY". Its public holidays join the events that are looked for.

    Attributes
    ----------
    shapes_ : DataFrame
        By channel: decay, half saturation, slope, the lift at mean spend, and the lag of the peak.
    baseline_ : DataFrame
        The events, steps and odd rows that were found.
    fit_ : MediaMixFit
        The fitted response.

    Examples
    --------
    >>> data = adworlds.load_world("carryover").simulate()
    >>> X = data[["date", "tv", "radio", "banners"]]
    >>> model = adworlds.MediaMixModel(["tv", "radio", "banners"]).fit(X, data["sales"])
    >>> model.shapes_["decay"].round(1).tolist()
    [0.7, 0.4, 0.0]
    """

    def __init__(
        self,
        channels: Sequence[str],
        saturation: str = "hill",
        carryover: bool = True,
        group: str | None = None,
        holidays: str | None = None,
    ) -> None:
        self.channels, self.saturation, self.carryover, self.group = channels, saturation, carryover, group
        self.holidays = holidays

    def fit(
        self, X: pd.DataFrame, y: ArrayLike, experiments: str | Path | pd.DataFrame | None = None
    ) -> Self:
        """Fit the model to the rows, and to any lift tests.

        Parameters
        ----------
        X : DataFrame
            Columns are read by name, and rows may come in any order if they have dates.
        y : array-like
            The outcome of each row.
        experiments : DataFrame, str or Path, optional
            Results of lift tests within X's periods: `channel`, `start`, `end`, `spend_change`, `lift` and `se`,
            and optionally `measured_until`, `groups`, `test` and `in_table`.

        Returns
        -------
        MediaMixModel
            Itself.

        Examples
        --------
        >>> data = adworlds.load_world("carryover").simulate()
        >>> X = data[["date", "tv", "radio", "banners"]]
        >>> model = adworlds.MediaMixModel(["tv", "radio", "banners"]).fit(X, data["sales"])
        >>> model.score(X, data["sales"]) > 0.8
        True
        """
        dates = dates_of(_table(X))
        self.settings_ = settings = self._settings(X, dates)
        tests = None if experiments is None else read_experiments(experiments, settings)
        self.feature_names_in_, self.n_features_in_ = X.columns.to_numpy(object), X.shape[1]
        self.groups_ = _labels(X, self.group).unique() if self.group else pd.Index([])
        self.spacing_ = None if dates is None else Spacing.of(dates)
        table, order = self._arranged(X, dates)
        data = Dataset.of(table.assign(**{_OUTCOME: _target(y, X)[order]}), graph_of("X", settings))
        data = replace(data, levels={self.group: list(self.groups_)} if self.group else {})
        controls = tuple(data.columns(data.features.controls))
        form = Form(_OUTCOME, data.channels, controls, self.saturation, self.carryover)
        data = replace(data, experiments=experiments_of(tests, data)) if tests else data
        data, notes = mended(data, lambda each: best_sized(each, form).criterion)
        for note in [*notes, *(tests.notes if tests else ())]:
            warnings.warn(note, stacklevel=2)
        self.fit_ = best_sized(data, form)
        self.shapes_, self.baseline_ = shape_table(self.fit_), self.fit_.found
        return self

    def predicts_by_its_response(self) -> bool:
        """False for a subclass that predicts in a way of its own."""
        return type(self).predict is MediaMixModel.predict

    def fitted_response(self) -> MediaMixFit:
        """`fit_`, for `compare` and `explain`."""
        check_is_fitted(self)
        return self.fit_

    def response_to(self, data: Dataset) -> MediaMixFit:
        """The fitted form, fitted again to a dataset of which X was a part."""
        form, named = self.fitted_response().form, {column.name: column for column in data.feature_columns}
        if form.sizes:
            raise InputError("a world has no groups; leave out `group`")
        controls = tuple(named[column.name] for column in form.controls)
        return MediaMixFit(data, replace(form, node=data.graph.outcome, controls=controls))

    def inputs_of(self, X: pd.DataFrame) -> Array:
        """Give the matrix that `fit_.evaluate` takes.

        Parameters
        ----------
        X : DataFrame
            Columns are read by name, and rows may come in any order if they have dates.

        Returns
        -------
        ndarray
            A row for each of X's, in the same order. Adstocked spend comes first.

        Examples
        --------
        >>> data = adworlds.load_world("carryover").simulate()
        >>> X = data[["date", "tv", "radio", "banners"]]
        >>> model = adworlds.MediaMixModel(["tv", "radio", "banners"]).fit(X, data["sales"])
        >>> bool((model.fit_.evaluate(model.inputs_of(X)) == model.predict(X)).all())
        True
        """
        fit, (table, order) = self.fitted_response(), self._arranged(_table(X), dates_of(X))
        return fit.matrix_of(table)[np.argsort(order)]

    def predict(self, X: pd.DataFrame) -> Array:
        """Predict the outcome. Carry-over goes on from the training rows into rows that follow them.

        Parameters
        ----------
        X : DataFrame
            Columns are read by name, and rows may come in any order if they have dates.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> data = adworlds.load_world("carryover").simulate()
        >>> X = data[["date", "tv", "radio", "banners"]]
        >>> model = adworlds.MediaMixModel(["tv", "radio", "banners"]).fit(X, data["sales"])
        >>> model.predict(X).shape
        (208,)
        """
        return self.fitted_response().evaluate(self.inputs_of(X))

    def contributions(self, X: pd.DataFrame) -> pd.DataFrame:
        """Split each prediction among the baseline and the channels.

        Parameters
        ----------
        X : DataFrame
            Columns are read by name, and rows may come in any order if they have dates.

        Returns
        -------
        DataFrame
            The `baseline`, which is the prediction with no spend, and what each channel adds to it.

        Examples
        --------
        >>> data = adworlds.load_world("carryover").simulate()
        >>> X = data[["date", "tv", "radio", "banners"]]
        >>> model = adworlds.MediaMixModel(["tv", "radio", "banners"]).fit(X, data["sales"])
        >>> list(model.contributions(X))
        ['baseline', 'tv', 'radio', 'banners']
        """
        matrix = self.inputs_of(X)
        media = self.fit_.contributions(matrix)
        parts = np.column_stack([self.fit_.evaluate(matrix) - media.sum(axis=1), media])
        return pd.DataFrame(parts, index=X.index, columns=["baseline", *self.fit_.channels])

    def effects(
        self,
        step: float | Mapping[str, float] | None = None,
        start: Any = None,
        end: Any = None,
        groups: Collection[Any] | None = None,
    ) -> pd.DataFrame:
        """Estimate the return on the spend within a window of the training rows, until its carry-over dies out.

        Parameters
        ----------
        step : float or mapping by channel, optional
            The ATE's extra spend in each row; by default, 10% of the channel's mean.
        start, end : date, optional
            The window's first and last period; by default, the table's. Without dates, periods count from 1.
        groups : list, optional
            The window's groups; by default, all.

        Returns
        -------
        DataFrame
            Each channel's ate, marginal_roi and roi, with standard errors and 95% intervals.

        Examples
        --------
        >>> data = adworlds.load_world("carryover").simulate()
        >>> X = data[["date", "tv", "radio", "banners"]]
        >>> model = adworlds.MediaMixModel(["tv", "radio", "banners"]).fit(X, data["sales"])
        >>> model.effects(start="2024-01-01")["estimand"].tolist()[:3]
        ['ate', 'marginal_roi', 'roi']
        """
        fit = self.fitted_response()
        return effect_table(fit, step, Window(fit.data.rows_in(start, end, groups)))

    def response_curves(self, points: int = 41) -> pd.DataFrame:
        """Trace each channel's mean lift at steady levels of spend, up to the most seen.

        Parameters
        ----------
        points : int
            Levels for each channel.

        Returns
        -------
        DataFrame
            `channel`, `spend`, `lift`, and its 95% interval from `low` to `high`.

        Examples
        --------
        >>> data = adworlds.load_world("carryover").simulate()
        >>> X = data[["date", "tv", "radio", "banners"]]
        >>> model = adworlds.MediaMixModel(["tv", "radio", "banners"]).fit(X, data["sales"])
        >>> len(model.response_curves(points=5))
        15
        """
        fit = self.fitted_response()
        return pd.concat(
            [response_curve(fit, channel, points) for channel in fit.channels], ignore_index=True
        )

    def _settings(self, X: pd.DataFrame, dates: pd.Series | None) -> GraphSettings:
        """Those of a graph in which every column causes the outcome."""
        channels = [self.channels] if isinstance(self.channels, str) else list(self.channels)
        if not channels or len({*channels, self.group}) <= len(channels):
            raise InputError("name at least one channel, each once, and none of them as the group")
        if self.saturation not in SATURATIONS:
            raise unknown("saturation", self.saturation, SATURATIONS)
        if not isinstance(self.holidays, str | None):
            raise InputError(f"holidays must be a country's ISO code, such as 'US'; got {self.holidays!r}")
        date = None if dates is None else dates.name or "date"
        others = X.select_dtypes(exclude=["datetime", "datetimetz"]).columns
        if date in others:
            raise InputError(f"the index holds the dates, so no column may be named {date!r}")
        parents = {_OUTCOME: [*channels, *(name for name in others if name not in (*channels, self.group))]}
        return GraphSettings.model_construct(
            channels=channels,
            outcome=_OUTCOME,
            parents=parents,
            date=date,
            group=self.group,
            holidays=self.holidays,
        )

    def _arranged(self, X: pd.DataFrame, dates: pd.Series | None) -> tuple[pd.DataFrame, Indices]:
        """The needed columns by group and then time, and where each row came from."""
        date, group = self.settings_.date, self.settings_.group
        table = pd.DataFrame({name: numbers(X, name) for name in self.settings_.parents[_OUTCOME]})
        if date:
            if dates is None:
                raise InputError("the model was fitted with dates, and this table has none")
            table[date] = dates
        if group:
            labels = _labels(X, group)
            table[group] = codes = self.groups_.get_indexer(labels)
            if codes.min() < 0:
                raise unknown(group, labels[codes.argmin()], self.groups_)
        table = table.sort_values([key for key in (group, date) if key], kind="stable")
        if self.spacing_:
            for code, own in table[date].groupby(table[group]) if group else [(0, table[date])]:
                with within(self.groups_[code]) if group else nullcontext():
                    self.spacing_.check(own, allow_folds=True, hint="" if group else ", or name the `group`")
        # Rows without dates are placed in time by an index of whole numbers.
        order = table.index.to_numpy()
        return table.set_axis(X.index[order]) if X.index.dtype.kind in "iu" else table, order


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
