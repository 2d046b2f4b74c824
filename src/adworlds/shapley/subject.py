"""A model and its tables, read into the arrays that every kind works on."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from adworlds.arrays import Array, Indices
from adworlds.data.columns import Column
from adworlds.errors import InputError, within
from adworlds.models.adapters import WrapsResponse, reads_series
from adworlds.models.fit import RowWise
from adworlds.shapley.columns import Encoding, Grouping, Players, selected
from adworlds.shapley.estimators import Estimator
from adworlds.shapley.predictor import Predictor, linked

# This many of the caller's rows, spread evenly, are tried on the model itself, with any that are blank.
CHECKED_ROWS = 32
# What a model raises for rows that it cannot read. LightGBM's and CatBoost's errors are plain Exceptions.
Unreadable = Exception


@dataclass(frozen=True, eq=False)
class Subject:
    """`rows` and `background` hold the predictor's columns. `nodes[j]` is the node that column j measures.

    `fit` is the model, if it is one of ours. A model that `reads_series` is only ever given whole tables.
    `witness` has the numbers of some rows, and the model's own predictions for them, in the outcome's units.
    """

    predictor: Predictor
    columns: Encoding
    nodes: tuple[str, ...]
    players: Players
    rows: Array
    background: Array
    fit: RowWise | None
    witness: tuple[Indices, Array]
    reads_series: bool = False
    estimator: Estimator | None = None


def subject_of(
    model: Any, X: Any, background: Any, grouping: Grouping, missing: float | None = None
) -> Subject:
    if type(model).__name__ == "CVBooster":
        raise InputError("a CVBooster holds a model for each fold; pass one of its `boosters`")
    if isinstance(model, RowWise) and missing is None:
        return _of_fit(model, None, X, background, grouping)
    estimator = Estimator.of(model, missing)
    is_ours = isinstance(inner := estimator.inner, WrapsResponse) and inner.predicts_by_its_response()
    if is_ours and isinstance(fit := inner.fitted_response(), RowWise):
        return _of_fit(fit, inner, X, background, grouping)
    if X is None:
        raise InputError("pass X, the rows to explain")
    return _of_estimator(estimator, X, background, grouping)


def _read_both[T](read: Callable[[Any], T], X: Any, background: Any) -> tuple[T, T]:
    def checked(name: str, table: Any) -> T:
        with within(name):
            if isinstance(table, pd.Series):
                raise InputError("pass a table, not a Series; for one row, use X.iloc[[i]]")
            if isinstance(table, pd.DataFrame | np.ndarray) and table.shape[:1] == (0,):
                raise InputError("has no rows")
            return read(table)

    rows = checked("X", X)
    return rows, rows if background is None or background is X else checked("background", background)


def _of_fit(
    fit: RowWise, wrapper: WrapsResponse | None, X: Any, background: Any, grouping: Grouping
) -> Subject:
    inputs = _columns_of(fit)
    columns, nodes = Encoding(tuple(each.name for each in inputs)), tuple(each.node for each in inputs)
    predictor = _predictor_of(fit, columns)

    def read(table: Any) -> Array:
        matrix = (
            _inputs_of(fit, columns, table) if wrapper is None or table is None else wrapper.inputs_of(table)
        )
        if table is not None:
            _check_predictable(predictor, columns, matrix)
        return np.ascontiguousarray(matrix)

    rows, others = _read_both(read, X, background)
    checked = _checked_rows(rows)
    witness = checked, fit.evaluate(rows[checked, : len(fit.inputs.columns)])
    return Subject(
        predictor, columns, nodes, Players.of(columns.names, nodes, grouping), rows, others, fit, witness
    )


def _of_estimator(estimator: Estimator, X: Any, background: Any, grouping: Grouping) -> Subject:
    if estimator.booster and estimator.booster.categorical:
        # Only a table can hold labels beside numbers.
        X, background = (
            pd.DataFrame(each, columns=estimator.names(each))
            if isinstance(each, np.ndarray) and each.shape[1:] == (estimator.booster.n_features,)
            else each
            for each in (X, None if background is X else background)
        )
    columns, named = estimator.encoding(X, background), estimator.takes_names(X)
    predictor = estimator.predictor(columns, named)
    is_known = bool(predictor.forest or predictor.additive or estimator.booster)
    if not is_known and (codes := _whole_only(estimator, columns, named, X)):
        columns = Encoding.of(columns.names, [X, background], codes)
        predictor = estimator.predictor(columns, named)

    def read(table: Any) -> tuple[Array, bool]:
        matrix = np.ascontiguousarray(columns.matrix(table))
        is_series = not is_known and _reads_series(estimator, named, columns.indexed_as(table), matrix)
        if not is_series:
            _check_predictable(predictor, columns, matrix)
        return matrix, is_series

    (rows, is_series), (others, others_are_series) = _read_both(read, X, background)
    if is_series := is_series or others_are_series:
        columns = columns.indexed_as(X)
        predictor = estimator.predictor(columns, named)
    checked = np.arange(len(rows)) if is_series else _checked_rows(rows)
    with within("X"):
        witness = checked, _own_predictions(estimator, columns, named, X, rows, checked)
    players = Players.of(columns.names, columns.names, grouping)
    return Subject(
        predictor, columns, columns.names, players, rows, others, None, witness, is_series, estimator
    )


def _whole_only(estimator: Estimator, columns: Encoding, named: bool, X: Any) -> list[str]:
    """The columns of whole numbers in which the model tells 1 from 1.0. They are labels, and have no fractions."""
    whole = [name for name, kind in columns.types.items() if not pd.api.types.is_float_dtype(kind)]

    def changes(names: list[str]) -> bool:
        try:
            return not np.allclose(
                estimator.predict(table.astype(dict.fromkeys(names, float))), own, equal_nan=True
            )
        except Unreadable:
            return True

    if not whole or not named or not isinstance(X, pd.DataFrame):
        return []
    try:
        table = selected(X.iloc[:CHECKED_ROWS], columns.names)
        own = estimator.predict(table.copy())
    except Unreadable:
        return []
    return [name for name in whole if changes([name])] if changes(whole) else []


def _checked_rows(matrix: Array) -> Indices:
    spread = np.linspace(0, len(matrix) - 1, CHECKED_ROWS).astype(np.intp)
    return np.union1d(spread, _odd_rows(matrix))


def _odd_rows(matrix: Array) -> Indices:
    """The first row, and the first with a blank or an infinity in each column."""
    odd = ~np.isfinite(matrix)
    return np.unique([0, *odd.argmax(axis=0)]) if odd.any() else np.zeros(1, np.intp)


def _own_predictions(
    estimator: Estimator, columns: Encoding, named: bool, X: Any, rows: Array, checked: Indices
) -> Array:
    """For rows of the caller's own table, with its types, and not for our copy of them."""
    if isinstance(X, pd.DataFrame) and (named or columns.labels):
        table = selected(X.iloc[checked], columns.names)
    elif isinstance(X, np.ndarray) and X.dtype.kind in "iu" and not named:
        table = X[checked]
    else:
        table = columns.given(rows[checked], named)
    try:
        return estimator.predict(table)
    except InputError:
        raise
    except Unreadable as error:
        raise _refusal(columns, rows, error) from None


def _reads_series(estimator: Estimator, named: bool, columns: Encoding, matrix: Array) -> bool:
    def predict(table: pd.DataFrame) -> Array:
        return estimator.predict(table if named or columns.labels else table.to_numpy())

    try:
        return reads_series(predict, columns.frame(matrix))
    except Unreadable:
        # A table that the model cannot read is reported next, by its column.
        return False


def _check_predictable(predictor: Predictor, columns: Encoding, matrix: Array) -> None:
    if not len(matrix):
        raise InputError("has no rows")
    try:
        if not np.isfinite(predictor(matrix[_odd_rows(matrix)])).all():
            raise ValueError("its prediction is not finite")
    except InputError:
        raise
    except Unreadable as error:
        raise _refusal(columns, matrix, error) from None


def _refusal(columns: Encoding, matrix: Array, error: Exception) -> InputError:
    """Why the model cannot predict these rows: the likeliest column, and the model's own words."""
    reason, odd = (str(error).strip() or repr(error)).splitlines()[0], ~np.isfinite(matrix).all(axis=0)
    if isinstance(error, KeyError):
        reason = f"it looks for {reason}"
    texts = [name for name, known in columns.labels.items() if not isinstance(known, pd.Categorical)]
    if odd.any() and re.search("nan|inf|finite|missing", reason, re.IGNORECASE):
        name = columns.names[odd.argmax()]
        return InputError(f"column {name!r} is blank or not finite in some row, and the model needs a number")
    if texts and re.search("convert|dtype|categor", reason) and "unknown categories" not in reason:
        known = columns.labels[texts[0]]
        return InputError(
            f"column {texts[0]!r} holds text, such as {str(known[0])[:40]!r}; the model says: {reason}"
        )
    return InputError(f"the model cannot predict these rows: {reason}")


def _columns_of(fit: RowWise) -> list[Column]:
    """The inputs, then any channel that is none of them, so that it gets a value of 0 and does not vanish."""
    return [*fit.inputs.columns, *(Column(fit.channels[c], fit.channels[c]) for c in _idle(fit))]


def _predictor_of(fit: RowWise, columns: Encoding) -> Predictor:
    if fit.estimator is not None:
        estimator = Estimator.of(fit.estimator)
        f = estimator.predictor(columns, estimator.takes_names(fit.inputs.frame(fit.inputs.matrix[:0])))
        return f if f.forest or f.additive or f.link != "identity" else replace(f, additive=fit.additive)
    return linked(
        lambda matrix: fit.margin(matrix[:, : len(fit.inputs.columns)]), fit.link, additive=fit.additive
    )


def _inputs_of(fit: RowWise, columns: Encoding, table: Any) -> Array:
    """The training rows; or inputs as they stand; or those worked out from a table in time order."""
    if table is not None and not isinstance(table, pd.DataFrame):
        return columns.matrix(table)
    if table is not None and set(columns.names) <= set(table.columns):
        Encoding.of(columns.names, [table]).refuse_labels("the model takes numbers")
        return columns.matrix(table)
    matrix = fit.inputs.matrix if table is None else fit.matrix_of(table)
    return np.hstack([matrix, fit.spend[:, idle]]) if (idle := _idle(fit)) else matrix


def own_nodes(fit: RowWise | None) -> dict[str, bool]:
    """The nodes that a model adds to those of the graph, and whether each is a cause of the others."""
    if fit is None:
        return {}
    data = fit.inputs.data
    added = (column.node for column in fit.inputs.columns if column.node not in data.graph.arrows)
    return {node: node in (data.settings.date, data.settings.group) for node in added}


def _idle(fit: RowWise) -> list[int]:
    return np.flatnonzero(~fit.inputs.membership.any(axis=1)).tolist()
