"""What can be read from a forest. Everything is on the scale of its margin."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from adworlds.arrays import Array, Flags, Indices
from adworlds.errors import InputError
from adworlds.trees import kernel, long_paths
from adworlds.trees.forest import Forest, Leaves, Singles
from adworlds.trees.threads import allowed_threads

# Transposing this many rows at a time keeps them in the processor's cache.
_BLOCK = 2048
# Below this many rows × leaves, which take some 20 ms, threads save nothing.
_THREADED_WORK = 50_000_000
# Likewise for the values that are ranked or looked up before the leaves see them.
_THREADED_READS = 1_000_000
# The most numbers in other threads' copies of the output, and in the 0/1 columns of sets of categories.
_SPARE_VALUES, _SET_VALUES = 1 << 26, 1 << 22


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
    # Zeros that are never written take no memory, and many pairs share no path.
    for i, j in zip(*np.tril_indices(len(sums), -1), strict=True):
        if (half := sums[i, j]).any():
            sums[j, i] = half
            sums[i, i] -= half
            sums[j, j] -= half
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
    columns, moved = _sample(forest, rows, "rows"), np.zeros((np.size(grid), forest.n_features))
    moved[:, feature] = np.ravel(grid)
    # Between two players, the main effect of the first is v(first) − v(∅).
    others = (np.arange(forest.n_features) != feature).astype(np.intp)
    sums, base = _added_up(forest, columns_of(forest, moved, "grid"), columns, others, (2, 2))
    return base + sums[0, 0] - sums[1, 0]


def _sums(
    forest: Forest, rows: Array, background: Array | None, players: Indices | None, pairs: bool
) -> tuple[Array, float]:
    width = forest.n_features
    columns = columns_of(forest, rows, "rows")
    if background is None:
        absent = np.empty((width, 0), np.float32)
    else:
        absent = columns if background is rows and len(rows) else _sample(forest, background, "background")
    players = np.arange(width) if players is None else np.asarray(players)
    if players.shape != (width,) or players.dtype.kind not in "iu" or players.min() < 0:
        raise InputError(f"players must hold a whole number, from 0 up, for each of the {width} features")
    count = int(players.max()) + 1
    return _added_up(forest, columns, absent, players.astype(np.intp), (count, count if pairs else 1))


def _added_up(
    forest: Forest, rows: Singles, background: Singles, players: Indices, shape: tuple[int, int]
) -> tuple[Array, float]:
    """Each thread takes a share of the leaves, and adds them to an output of its own."""
    n_leaves, n_rows = len(forest.leaves.value), rows.shape[1] + background.shape[1]
    threads = allowed_threads() if n_leaves * n_rows >= _THREADED_WORK else 1
    threads = min(threads, 1 + _SPARE_VALUES // (1 + shape[0] * shape[1] * rows.shape[1]))
    each = 1 + len(forest.sets) * n_rows // _SET_VALUES
    edges = np.linspace(0, n_leaves, threads * each + 1).astype(int)

    def share(thread: int) -> tuple[Array, float]:
        sums, base = np.zeros((*shape, rows.shape[1])), 0.0
        for part in range(thread * each, (thread + 1) * each):
            leaves = forest.leaves.part(edges[part], edges[part + 1])
            base += _add(*_with_sets(forest, leaves, players, rows, background), sums)
        return sums, base

    with ThreadPoolExecutor(threads) as pool:
        others = pool.map(share, range(1, threads))
        sums, base = share(0)
        for more, more_base in others:
            sums += more
            base += more_base
    return sums, forest.intercept + base


def _with_sets(
    forest: Forest, leaves: Leaves, players: Indices, rows: Singles, background: Singles
) -> tuple[Leaves, Indices, Singles, Singles]:
    """Just the columns that these leaves read, with one of 0 and 1 for each set of categories."""
    if not forest.sets:
        return leaves, players, rows, background
    used, feature = np.unique(leaves.feature, return_inverse=True)
    plain = used[used < forest.n_features]
    sets = [forest.sets[place] for place in used[len(plain) :] - forest.n_features]
    sources = [each.feature for each in sets]

    def widened(columns: Singles) -> Singles:
        codes = {source: columns[source].astype(np.intp) for source in set(sources)}
        wide = np.empty((len(used), columns.shape[1]), np.float32)
        wide[: len(plain)] = columns[plain]
        for column, (source, members) in zip(wide[len(plain) :], sets, strict=True):
            members.astype(np.float32).take(codes[source], out=column, mode="clip")
        return wide

    wide = widened(rows)
    absent = wide if background is rows else widened(background)
    return leaves._replace(feature=feature), players[[*plain, *sources]], wide, absent


def _add(leaves: Leaves, players: Indices, rows: Singles, background: Singles, sums: Array) -> float:
    has_missing = _has_missing(rows) | _has_missing(background)
    base, long = kernel.add_values(leaves, players, rows, background, has_missing, sums)
    for leaf in long:
        base += long_paths.add_leaf(leaves.part(leaf, leaf + 1), players, rows, background, sums)
    return base


def _sample(forest: Forest, rows: Array, what: str) -> Singles:
    """The columns of rows that are to be averaged over."""
    columns = columns_of(forest, rows, what)
    if not len(rows):
        raise InputError(f"{what} must hold at least one row")
    return columns


def columns_of(forest: Forest, rows: Array, what: str) -> Singles:
    """[features, rows], as the leaves see them: in float32, with NaN for the model's own missing value."""
    rows = np.asarray(rows)
    if rows.ndim != 2 or rows.shape[1] != forest.n_features:
        raise InputError(f"{what} must have the model's {forest.n_features} columns, not shape {rows.shape}")
    columns = np.empty(rows.shape[::-1], np.float32)
    with np.errstate(over="ignore"):
        for first in range(0, len(rows), _BLOCK):
            columns[:, first : first + _BLOCK] = rows[first : first + _BLOCK].T
    if not np.isnan(forest.missing):
        columns[columns == np.float32(forest.missing)] = np.nan

    def read(feature: int) -> None:
        columns[feature] = forest.readers[feature](np.asarray(rows[:, feature], dtype=float))

    threads = allowed_threads() if len(rows) * len(forest.readers) >= _THREADED_READS else 1
    with ThreadPoolExecutor(threads) as pool:
        list((pool.map if threads > 1 else map)(read, forest.readers))
    return columns


def _has_missing(columns: Singles) -> Flags:
    return np.isnan(columns.max(axis=1, initial=0))
