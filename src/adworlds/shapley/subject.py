"""A model and its tables, read into the arrays that every kind works on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.errors import InputError, within
from adworlds.models.fit import Fit
from adworlds.shapley import fits
from adworlds.shapley.columns import Encoding
from adworlds.shapley.players import Grouping, Players
from adworlds.shapley.predictor import Predictor, column_names, of_estimator


@dataclass(frozen=True, eq=False)
class Subject:
    """`rows` and `background` hold the predictor's columns. `nodes[j]` is the node that column j measures.

    `fit` is the model, if it is one of ours.
    """

    predictor: Predictor
    columns: Encoding
    nodes: tuple[str, ...]
    players: Players
    rows: Array
    background: Array
    fit: Fit | None


def subject_of(model: Any, X: Any, background: Any, grouping: Grouping) -> Subject:
    fit = model if isinstance(model, Fit) else getattr(model, "fit_", None)
    if isinstance(fit, Fit):
        inputs = fits.columns_of(fit)
        columns, nodes = Encoding(tuple(each.name for each in inputs)), tuple(each.node for each in inputs)
        predictor = fits.predictor_of(fit, columns)
    elif X is None:
        raise InputError("pass X, the rows to explain")
    else:
        columns = Encoding.of(column_names(model, X), [X, background])
        nodes, predictor, fit = columns.names, of_estimator(model, columns), None

    def read(name: str, table: Any) -> Array:
        with within(name):
            if isinstance(table, pd.Series):
                raise InputError("pass a table, not a Series; for one row, use X.iloc[[i]]")
            if isinstance(table, pd.DataFrame) and table.empty:
                raise InputError("has no rows")
            if fit is None:
                matrix = columns.matrix(table)
            elif fit is model or table is None:
                matrix = fits.inputs_of(fit, columns, table)
            else:
                matrix = model.inputs_of(table)
            _check_predictable(predictor, columns, matrix)
        return np.ascontiguousarray(matrix)

    rows = read("X", X)
    others = rows if background is None or background is X else read("background", background)
    return Subject(predictor, columns, nodes, Players.of(columns.names, nodes, grouping), rows, others, fit)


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
