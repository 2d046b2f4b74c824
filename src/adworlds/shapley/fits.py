"""What is known about adworlds' own fitted models."""

from typing import Any

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.models.fit import Fit
from adworlds.models.inputs import Column, matrix_of, numbers
from adworlds.models.media_mix.fit import MediaMixFit
from adworlds.models.regression import Regression
from adworlds.models.structural import RESIDUALS, StructuralFit
from adworlds.shapley.columns import Encoding
from adworlds.shapley.predictor import Predictor, linked, of_estimator


def columns_of(fit: Fit) -> list[Column]:
    """The inputs, then any channel that is none of them, so that it gets a value of 0 and does not vanish."""
    return [*fit.inputs.columns, *(Column(fit.channels[c], fit.channels[c]) for c in _idle(fit))]


def predictor_of(fit: Fit, columns: Encoding) -> Predictor:
    if isinstance(fit, Regression):
        link = type(fit.family.link).__name__.lower()
        return linked(lambda matrix: fit.basis.design(matrix) @ fit.coefficients, link, additive=True)
    if hasattr(fit, "estimator"):
        return of_estimator(fit.estimator, columns)
    # In a panel, the size of the group multiplies every other term.
    additive = isinstance(fit, StructuralFit) or (isinstance(fit, MediaMixFit) and not fit.form.group)
    return Predictor(lambda matrix: fit.evaluate(matrix[:, : len(fit.inputs.columns)]), additive=additive)


def inputs_of(fit: Fit, columns: Encoding, table: Any) -> Array:
    """The training rows; or inputs as they stand; or those worked out from a table in time order."""
    if table is None or (isinstance(fit, StructuralFit) and _is_training_table(fit, table)):
        return np.hstack([fit.inputs.matrix, fit.spend[:, _idle(fit)]])
    if not isinstance(table, pd.DataFrame):
        return columns.matrix(table)
    if set(columns.names) <= set(table.columns):
        Encoding.of(columns.names, [table]).refuse_labels("the model takes numbers")
        return columns.matrix(table)
    if isinstance(fit, StructuralFit):
        raise InputError("the graph model explains only the rows that it was fitted to; leave this out")
    return fit.matrix_of(table) if isinstance(fit, MediaMixFit) else matrix_of(table, fit.inputs.columns)


def own_nodes(fit: Fit | None) -> dict[str, bool]:
    """The nodes that a model adds to those of the graph, and whether each is a cause of the others."""
    named = (fit.form.date, fit.form.group) if isinstance(fit, MediaMixFit) else ()
    return {} if fit is None else {"date": True, RESIDUALS: False} | {node: True for node in named if node}


def _idle(fit: Fit) -> list[int]:
    return np.flatnonzero(~fit.inputs.membership.any(axis=1)).tolist()


def _is_training_table(fit: Fit, table: Any) -> bool:
    return (
        isinstance(table, pd.DataFrame)
        and np.array_equal(np.column_stack([numbers(table, channel) for channel in fit.channels]), fit.spend)
        and np.allclose(fit.predict(table), fit.evaluate(fit.inputs.matrix))
    )
