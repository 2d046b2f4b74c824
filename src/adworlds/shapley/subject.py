"""A model and its tables, read into the arrays that every kind works on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.data.columns import Column
from adworlds.errors import InputError, within
from adworlds.models.adapters import WrapsResponse, reads_series, unwrapped
from adworlds.models.fit import RowWise
from adworlds.shapley.columns import Encoding, Grouping, Players
from adworlds.shapley.predictor import Predictor, column_names, linked, of_estimator
from adworlds.trees.parsing import is_xgboost


@dataclass(frozen=True, eq=False)
class Subject:
    """`rows` and `background` hold the predictor's columns. `nodes[j]` is the node that column j measures.

    `fit` is the model, if it is one of ours. A model that `reads_series` is only ever given whole tables.
    """

    predictor: Predictor
    columns: Encoding
    nodes: tuple[str, ...]
    players: Players
    rows: Array
    background: Array
    fit: RowWise | None
    reads_series: bool = False


def subject_of(model: Any, X: Any, background: Any, grouping: Grouping) -> Subject:
    inner = unwrapped(model)
    # Asking for the names also refuses what is no model, or is not fitted.
    names = () if isinstance(model, RowWise) else column_names(model, X)
    is_ours = isinstance(inner, WrapsResponse) and inner.predicts_by_its_response()
    fit = inner.fitted_response() if is_ours else model
    if isinstance(fit, RowWise):
        inputs = _columns_of(fit)
        columns, nodes = Encoding(tuple(each.name for each in inputs)), tuple(each.node for each in inputs)
        predictor = _predictor_of(fit, columns)
    elif X is None:
        raise InputError("pass X, the rows to explain")
    else:
        columns, nodes, fit = Encoding.of(names, [X, background]), tuple(names), None
        predictor = of_estimator(model, columns)

    def read(name: str, table: Any) -> tuple[Array, bool]:
        with within(name):
            if isinstance(table, pd.Series):
                raise InputError("pass a table, not a Series; for one row, use X.iloc[[i]]")
            if isinstance(table, pd.DataFrame) and table.empty:
                raise InputError("has no rows")
            if fit is None:
                matrix = columns.matrix(table)
            else:
                matrix = (
                    _inputs_of(fit, columns, table)
                    if fit is model or table is None
                    else inner.inputs_of(table)
                )
            is_known = fit or predictor.forest or predictor.additive or is_xgboost(model)
            if not (is_series := not is_known and _reads_series(model, columns.indexed_as(table), matrix)):
                _check_predictable(predictor, columns, matrix)
        return np.ascontiguousarray(matrix), is_series

    rows, others = (
        [read("X", X)] * 2
        if background is None or background is X
        else (read("X", X), read("background", background))
    )
    if is_series := rows[1] or others[1]:
        columns = columns.indexed_as(X)
        predictor = of_estimator(model, columns)
    players = Players.of(columns.names, nodes, grouping)
    return Subject(predictor, columns, nodes, players, rows[0], others[0], fit, is_series)


def _reads_series(model: Any, columns: Encoding, matrix: Array) -> bool:
    def predict(table: pd.DataFrame) -> Array:
        return of_estimator(model, columns.indexed_as(table))(columns.matrix(table))

    try:
        return reads_series(predict, columns.frame(matrix))
    except (TypeError, ValueError):
        # A table that the model cannot read is reported next, by its column.
        return False


def _check_predictable(predictor: Predictor, columns: Encoding, matrix: Array) -> None:
    """Try one row, and the first with a blank or an infinity in each column."""
    if not len(matrix):
        raise InputError("has no rows")
    odd = ~np.isfinite(matrix)
    try:
        if np.isfinite(predictor(matrix[np.unique([0, *odd.argmax(axis=0)])])).all():
            return
        reason = "its prediction is not finite"
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        reason = str(error).splitlines()[0]
    if odd.any():
        name = columns.names[odd.any(axis=0).argmax()]
        raise InputError(f"column {name!r} is blank or not finite in some row, and the model needs a number")
    columns.refuse_labels(f"the model cannot read it: {reason}")
    raise InputError(f"the model cannot predict these rows: {reason}")


def _columns_of(fit: RowWise) -> list[Column]:
    """The inputs, then any channel that is none of them, so that it gets a value of 0 and does not vanish."""
    return [*fit.inputs.columns, *(Column(fit.channels[c], fit.channels[c]) for c in _idle(fit))]


def _predictor_of(fit: RowWise, columns: Encoding) -> Predictor:
    if fit.estimator is not None:
        f = of_estimator(fit.estimator, columns)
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
