"""LIME (Ribeiro, Singh and Guestrin, 2016): a weighted regression of predictions on made-up rows, for each row.

As in the `lime` package, columns are drawn independently and about their means, whichever row is explained. So
all rows can share one set of draws, and differ only in how they weigh it.
"""

from collections.abc import Callable

import numpy as np

from adworlds.arrays import Array, Flags
from adworlds.errors import NoAnswer
from adworlds.readings.smoothing import line
from adworlds.readings.view import RowWiseView, View
from adworlds.response.plans import Response

DRAWS = 5000
# The kernel's width, over the square root of the number of columns.
WIDTH = 0.75
# The mean is over at most this many rows, spread evenly through the table.
ROWS = 250

Predict = Callable[[Array], Array]


def local_slopes(
    predict: Predict, table: Array, rows: Array, discrete: Flags, rng: np.random.Generator
) -> Array:
    """rows × columns: the slope of the prediction near each row, per SD of the column.

    Draws are normal, and stop at zero in a column that is never negative. `discrete` columns take seen values.
    """
    centre, spread = table.mean(axis=0), _spread(table)
    normal = rng.normal(centre, table.std(axis=0), (DRAWS, len(centre)))
    floor = np.where(table.min(axis=0) >= 0, 0, -np.inf)
    draws = np.where(discrete, _resampled(table, rng), np.maximum(normal, floor))
    predictions, standard = predict(draws), (draws - centre) / spread
    return np.array([_surrogate(standard - row, predictions) for row in (rows - centre) / spread])


def bin_weights(predict: Predict, table: Array, rows: Array, rng: np.random.Generator) -> Array:
    """rows × columns: what the prediction gains when the column lies in the row's own quartile, and not another."""
    quartiles, draws = np.quantile(table, (0.25, 0.5, 0.75), axis=0), _resampled(table, rng)
    drawn, own = ((each[:, None] > quartiles).sum(axis=1) for each in (draws, rows))
    predictions = predict(draws)
    return np.array([_surrogate((drawn == bins) - 1.0, predictions) for bins in own])


def _surrogate(offsets: Array, predictions: Array) -> Array:
    """Weighted least squares on the draws' offsets d from one row, with weights exp(−|d|² / 2 width²)."""
    distances = np.einsum("ij,ij->i", offsets, offsets)
    weights = np.exp((distances.min() - distances) / (2 * WIDTH**2 * offsets.shape[1]))
    weights /= weights.sum()
    centred = offsets - weights @ offsets
    weighted = centred.T * weights
    return np.linalg.lstsq(weighted @ centred, weighted @ (predictions - weights @ predictions))[0]


def _resampled(table: Array, rng: np.random.Generator) -> Array:
    return np.take_along_axis(table, rng.integers(len(table), size=(DRAWS, table.shape[1])), axis=0)


def _spread(table: Array) -> Array:
    """Each column's SD, but infinite for a constant one, which so gets no slope."""
    return np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), np.inf)


def mean_lime(view: View, binned: bool) -> Response:
    """A channel's mean LIME weight, over its SD, is taken as a constant return. Those of its lags add up."""
    if not isinstance(view, RowWiseView):
        raise NoAnswer("LIME needs a model that predicts row by row")
    fit, inputs, rng = view.fit, view.fit.inputs, np.random.default_rng(view.data.seed)
    table = inputs.matrix
    if not np.isfinite(table).all():
        raise NoAnswer("LIME needs inputs without blanks")
    rows = table[np.linspace(0, len(table) - 1, min(ROWS, len(table))).astype(int)]
    if binned:
        weights = bin_weights(fit.evaluate, table, rows, rng)
    else:
        discrete = (table == table.round()).all(axis=0) & ~inputs.membership.any(axis=0)
        weights = local_slopes(fit.evaluate, table, rows, discrete, rng)
    # One more unit spent adds its weights to each of a channel's columns, and to the exposure that lines are of.
    carried = np.array([np.sum(column.weights) for column in inputs.columns])
    returns = inputs.membership @ (carried * weights.mean(axis=0) / _spread(table))
    return view.summed(list(map(line, returns / [np.sum(each) for each in view.carry_over.weights])))
