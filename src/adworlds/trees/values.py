"""What can be read from a forest. Everything is on the scale of its margin."""

import numpy as np

from adworlds.arrays import Array, Flags, Indices
from adworlds.errors import InputError
from adworlds.trees import kernel
from adworlds.trees.forest import Forest, Singles

# Transposing this many rows at a time keeps them in the processor's cache.
_BLOCK = 2048


def shapley_values(
    forest: Forest, rows: Array, background: Array | None = None, players: Indices | None = None
) -> tuple[Array, float]:
    """Compute exact Shapley values of the margin.

    Parameters
    ----------
    forest : Forest
    rows : ndarray
        In the model's column order.
    background : ndarray, optional
        Absent features come from the whole of it. Without one, they follow the trees' cover.
    players : array of int, optional
        The player that each feature belongs to, counted from 0. By default each is its own.

    Returns
    -------
    values : ndarray
        rows × players.
    base : float
        What they add up from.

    Examples
    --------
    >>> from xgboost import XGBRegressor
    >>> from adworlds import trees
    >>> rows = [[0.0, 1.0], [1.0, 0.0], [2.0, 1.0], [3.0, 0.0]]
    >>> forest = trees.parse(XGBRegressor().fit(rows, [0, 0, 4, 4]))
    >>> trees.shapley_values(forest, rows)[0][:, 0].round(1)
    array([-2., -2.,  2.,  2.])
    """
    sums, base = _sums(forest, rows, background, players, pairs=False)
    return sums[:, 0].T, base


def interaction_values(
    forest: Forest, rows: Array, background: Array | None = None, players: Indices | None = None
) -> tuple[Array, float]:
    """Compute exact Shapley interaction values of the margin.

    Parameters
    ----------
    forest : Forest
    rows : ndarray
        In the model's column order.
    background : ndarray, optional
        Absent features come from the whole of it. Without one, they follow the trees' cover.
    players : array of int, optional
        The player that each feature belongs to, counted from 0. By default each is its own.

    Returns
    -------
    values : ndarray
        rows × players × players. As in shap, [i, j] and [j, i] each hold half of the pair's Shapley interaction
        index, and [i, i] holds what is left of player i's Shapley value.
    base : float

    Examples
    --------
    >>> from xgboost import XGBRegressor
    >>> from adworlds import trees
    >>> rows = [[0.0, 1.0], [1.0, 0.0], [2.0, 1.0], [3.0, 0.0]]
    >>> forest = trees.parse(XGBRegressor().fit(rows, [0, 0, 4, 4]))
    >>> trees.interaction_values(forest, rows)[0].shape
    (4, 2, 2)
    """
    sums, base = _sums(forest, rows, background, players, pairs=True)
    kernel.split_pairs(sums)
    return sums.T, base


def partial_dependence(forest: Forest, rows: Array, feature: int, grid: Array) -> Array:
    """Compute the mean margin over the rows, with one column set to each value of a grid in turn.

    Parameters
    ----------
    forest : Forest
    rows : ndarray
    feature : int
        The column's number.
    grid : ndarray

    Returns
    -------
    ndarray

    Examples
    --------
    >>> from xgboost import XGBRegressor
    >>> from adworlds import trees
    >>> rows = [[0.0, 1.0], [1.0, 0.0], [2.0, 1.0], [3.0, 0.0]]
    >>> forest = trees.parse(XGBRegressor().fit(rows, [0, 0, 4, 4]))
    >>> trees.partial_dependence(forest, rows, 0, [0.5, 2.5]).round(1)
    array([0., 4.])
    """
    if not 0 <= feature < forest.n_features:
        raise InputError(f"feature must be a column number from 0 to {forest.n_features - 1}, not {feature}")
    columns = _sample(forest, rows, "rows")
    values = _as_xgboost_sees(np.reshape(grid, (-1, 1)), forest.missing)
    curve = kernel.dependence(forest.leaves, columns, _has_missing(columns), feature, values)
    return forest.intercept + curve


def _sums(
    forest: Forest, rows: Array, background: Array | None, players: Indices | None, pairs: bool
) -> tuple[Array, float]:
    width = forest.n_features
    columns = _columns(forest, rows, "rows")
    if background is None:
        absent = np.empty((width, 0), np.float32)
    else:
        absent = columns if background is rows else _sample(forest, background, "background")
    players = np.arange(width) if players is None else np.asarray(players)
    if players.shape != (width,) or players.dtype.kind not in "iu" or players.min() < 0:
        raise InputError(f"players must hold a whole number, from 0 up, for each of the {width} features")
    n_players = int(players.max()) + 1
    sums = np.zeros((n_players, n_players if pairs else 1, len(rows)))
    has_missing = _has_missing(columns) | _has_missing(absent)
    base = kernel.add_values(forest.leaves, players.astype(np.intp), columns, absent, has_missing, sums)
    return sums, forest.intercept + base


def _sample(forest: Forest, rows: Array, what: str) -> Singles:
    """The columns of rows that are to be averaged over."""
    columns = _columns(forest, rows, what)
    if not len(rows):
        raise InputError(f"{what} must hold at least one row")
    return columns


def _columns(forest: Forest, rows: Array, what: str) -> Singles:
    rows = np.asarray(rows)
    if rows.ndim != 2 or rows.shape[1] != forest.n_features:
        raise InputError(f"{what} must have the model's {forest.n_features} columns, not shape {rows.shape}")
    return _as_xgboost_sees(rows, forest.missing)


def _as_xgboost_sees(rows: Array, missing: float) -> Singles:
    """[features, rows] in float32, with NaN for the model's own missing value."""
    columns = np.empty(rows.shape[::-1], np.float32)
    for first in range(0, len(rows), _BLOCK):
        columns[:, first : first + _BLOCK] = rows[first : first + _BLOCK].T
    if not np.isnan(missing):
        columns[columns == np.float32(missing)] = np.nan
    return columns


def _has_missing(columns: Singles) -> Flags:
    return np.isnan(columns.max(axis=1, initial=0))
