"""Other people's models under the contract: a scikit-learn regressor, or a plain function of a dataset."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from sklearn.base import clone

from adworlds.arrays import Array, Indices
from adworlds.data.dataset import Dataset
from adworlds.errors import InputError
from adworlds.models.fit import Inputs, Predicts, RowWise
from adworlds.response.plans import Plans, Response

Predict = Callable[[pd.DataFrame], Any]
# How many periods, at most, a series is carried on before or after its table.
MOST_PADDING = 1000
SWAPS = 2000


@runtime_checkable
class WrapsResponse(Protocol):
    """An estimator whose fit is a response already, as `MediaMixModel`'s is."""

    def predicts_by_its_response(self) -> bool: ...

    def fitted_response(self) -> RowWise: ...

    def inputs_of(self, X: pd.DataFrame) -> Array: ...

    def response_to(self, data: Dataset) -> RowWise:
        """The same model, fitted to a dataset, whose plans and tables it then answers for."""


def unwrapped(estimator: Any) -> Any:
    """The estimator that predicts for a fitted search, a FrozenEstimator, or a pipeline of one step."""
    if type(estimator).__name__ == "FrozenEstimator":
        return unwrapped(estimator.estimator)
    if len(getattr(estimator, "steps", ())) == 1:
        return unwrapped(estimator[0])
    return unwrapped(estimator.best_estimator_) if hasattr(estimator, "best_estimator_") else estimator


def splits_of(estimator: Any) -> Iterator[tuple[Any, Any]]:
    """Each way to cut a pipeline into its first steps and the rest, shortest first. Anything else has none."""
    if hasattr(estimator, "steps"):
        *first, (_, last) = estimator.steps
        steps = [step for _, step in first + getattr(last, "steps", [("", last)])]
        flat = type(estimator)([(f"step{place}", step) for place, step in enumerate(steps)])
        yield from ((flat[:count], unwrapped(flat[count:])) for count in range(1, len(flat)))


def reads_series(predict: Predict, table: pd.DataFrame) -> bool:
    """Whether a row's prediction depends on the other rows, or on the index. The test is a shuffled half."""
    whole, half = _predicted(predict, table), np.random.default_rng(0).permutation(len(table))[::2]
    try:
        apart = _predicted(predict, table.iloc[half].reset_index(drop=True))
    except ValueError, TypeError, LookupError, AttributeError:
        return True
    # Single precision may round differently in another batch.
    return not np.allclose(apart, whole[half], rtol=1e-6, atol=1e-5 * np.nanstd(whole), equal_nan=True)


def _predicted(predict: Predict, table: pd.DataFrame) -> Array:
    found = np.asarray(predict(table.copy()), dtype=float)
    if found.size != len(table):
        raise InputError(f"the model gave {found.size:,} predictions for {len(table):,} rows")
    return found.reshape(-1)


@runtime_checkable
class HasCarrier(Protocol):
    carrier: Response


class RowFit(RowWise):
    """A prediction function that was found to treat each row alone."""

    def __init__(self, predict: Predict, inputs: Inputs) -> None:
        self.function, self.inputs = predict, inputs

    @cached_property
    def additive(self) -> bool:  # type: ignore[override]
        """By trial: swapping some columns between two rows leaves the sum of their predictions as it was."""
        rng, matrix = np.random.default_rng(0), self.inputs.matrix
        first, second = matrix[rng.integers(len(matrix), size=(2, SWAPS))]
        swap = rng.random(first.shape) < 0.5
        rows = np.vstack([first, second, np.where(swap, second, first), np.where(swap, first, second)])
        values = self.evaluate(rows).reshape(4, -1)
        return bool(np.abs([1, 1, -1, -1] @ values).max() < 1e-9 * values.std())

    def evaluate(self, matrix: Array) -> Array:
        return _predicted(self.function, self.inputs.frame(matrix))


class RegressorFit(RowFit):
    def __init__(self, estimator: Any, inputs: Inputs) -> None:
        super().__init__(estimator.predict, inputs)
        self.estimator = estimator

    def refitted(self, rows: Indices) -> RegressorFit:
        data = self.inputs.data
        return RegressorFit(clone(self.estimator).fit(data.X.iloc[rows], data.y[rows]), self.inputs)


class SeriesFit:
    """A prediction function that reads its rows as a series. It sees one plan at a time, in time order.

    `carrier` is the response from which its carry-over is best read.
    """

    def __init__(self, predict: Predict, data: Dataset, carrier: Response | None = None) -> None:
        self.carrier = carrier or self
        self.function, self.data, self.channels, self.spend = predict, data, data.channels, data.spend
        self._X, self._padding = data.X, min(len(data.table), MOST_PADDING)
        self._today = _predicted(predict, self._X)
        if not np.isfinite(self._today).all():
            raise InputError(
                f"the model's prediction for row {np.isfinite(self._today).argmin()} is not finite"
            )

    def predict(self, table: pd.DataFrame) -> Array:
        return _predicted(self.function, self.data.frame(table))

    def outcomes(self, plans: Plans) -> Array:
        """Periods of mean spend go after the table, to follow a window; or before it, for a plan without one."""
        count, ends = len(self._X), (0, self._padding) if plans.window else (self._padding, 0)
        both, own = plans.after_today(), slice(ends[0], ends[0] + count)
        matrix, index = np.pad(self._X.to_numpy(), (ends, (0, 0)), mode="edge"), self._index(*ends)
        changes = np.empty((len(both), len(matrix)))
        for place in range(len(both)):
            level, spend = self.spend.mean(axis=0, keepdims=True), matrix[:, : len(self.channels)]
            spend[:] = level if plans.window else both[place : place + 1].applied(level)[0]
            spend[own] = both[place : place + 1].applied(self.spend)[0]
            try:
                changes[place] = _predicted(self.function, pd.DataFrame(matrix, index, self._X.columns))
            except ValueError as error:
                raise InputError(
                    f"the model must predict a longer table, with other spend: {error}"
                ) from None
        changes = changes[1:] - changes[0]
        changes[:, own.stop - 1] += changes[:, own.stop :].sum(axis=1)
        return self._today + changes[:, own]

    def _index(self, before: int, after: int) -> pd.Index:
        places = np.arange(-before, len(self._X) + after)
        if not self.data.settings.date:
            return pd.Index(places)
        spacing, first = self.data.spacing, self._X.index[0]
        if spacing.unit == "M":
            return pd.DatetimeIndex(
                [first + pd.DateOffset(months=k) for k in places.tolist()], name=self._X.index.name
            )
        return (first + pd.to_timedelta(places * spacing.step, "D")).rename(self._X.index.name)


def _carrier(estimator: Any, data: Dataset) -> Response | None:
    """The sum of what a pipeline's first steps make, if they carry spend over and keep one column for each.

    Trees that come after them would blur the impulse response.
    """
    for first, _ in splits_of(estimator):
        if np.shape(first.transform(data.X)) == data.X.shape:

            def total(X: pd.DataFrame, first: Any = first) -> Array:
                return np.asarray(first.transform(X).sum(axis=1), dtype=float)

            if reads_series(total, data.X):
                return SeriesFit(total, data)
    return None


@dataclass(frozen=True)
class Adapted:
    """A user's model: a regressor, or a function from a dataset to a response, an estimator or a `predict`.

    A regressor is copied, and any `random_state` left unset gets the dataset's seed.
    """

    model: Any

    def __call__(self, data: Dataset) -> Response:
        if is_regressor := hasattr(self.model, "get_params"):
            unset = (name for name, value in self.model.get_params().items() if value is None)
            seeds = {name: data.seed for name in unset if name.endswith("random_state")}
            fitted = clone(self.model).set_params(**seeds)
            fitted.fit(data.X, data.y.copy())
        else:
            # Every method is given the same table, so none may change it.
            fitted = self.model(replace(data, table=data.table.copy()))
        if isinstance(fitted, Response):
            if tuple(fitted.channels) != data.channels:
                raise InputError(f"the model's response should have the channels {', '.join(data.channels)}")
            return fitted
        predict = fitted.predict if isinstance(fitted, Predicts) else fitted
        if not callable(predict):
            raise InputError(
                f"the model should return a function from a table to predictions, not {fitted!r:.40}"
            )
        same = inner.response_to(data) if isinstance(inner := unwrapped(fitted), WrapsResponse) else None
        # It may have been fitted to other rows, or to another outcome.
        if same and np.allclose(same.predict(data.table), predict(data.X), rtol=1e-7):
            return same
        if reads_series(predict, data.X):
            return SeriesFit(predict, data, _carrier(inner, data))
        return RegressorFit(fitted, Inputs.of(data)) if is_regressor else RowFit(predict, Inputs.of(data))


def random_forest(data: Dataset) -> Response:
    from sklearn.ensemble import RandomForestRegressor

    return Adapted(RandomForestRegressor(n_estimators=50, max_depth=8))(data)
