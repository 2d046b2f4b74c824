"""A game (coalitions in, values out) and its Shapley values: exact, or from sampled orders."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import comb

from adworlds.arrays import Array, Flags, Indices
from adworlds.errors import InputError

EXACT_PLAYERS = 12
DEFAULT_ORDERS = 32
MAX_PREDICTIONS = 200_000_000
MAX_VALUES = 200_000_000
BATCH_NUMBERS = 1_000_000


@dataclass(frozen=True)
class Game:
    """One game for each row. `worth` maps coalitions × players (True: present) to coalitions × rows.

    `cost` is the number of predictions that one coalition takes. `precedes[i, j]` says that player i comes
    before player j in every order.
    """

    worth: Callable[[Flags], Array]
    players: int
    rows: int
    cost: int
    exact_up_to: int = EXACT_PLAYERS
    precedes: Flags | None = None


@dataclass(frozen=True)
class Solution:
    """`values` is rows × players, or rows × players × players. Each row's values add up from its `base`."""

    values: Array
    base: Array
    errors: Array | None = None


def averaged(estimates: Iterable[Solution]) -> Solution:
    """The mean of independent estimates, with its standard error. Only one is held at a time."""
    count, mean, squares, base = 0, np.zeros(()), np.zeros(()), np.zeros(())
    for count, estimate in enumerate(estimates, start=1):
        step = estimate.values - mean
        mean, squares = mean + step / count, squares + step**2 * (1 - 1 / count)
        base = base + (estimate.base - base) / count
    return Solution(mean, base, np.sqrt(squares / (count - 1) / count))


def batches(count: int, numbers_each: int) -> Iterator[slice]:
    """Slices of range(count) that are small enough to keep memory bounded."""
    size = max(1, BATCH_NUMBERS // numbers_each)
    return (slice(start, start + size) for start in range(0, count, size))


class TooMuchWork(InputError):
    """A game would take more predictions than the limit."""


def check_work(predictions: int) -> None:
    if predictions > MAX_PREDICTIONS:
        raise TooMuchWork(
            f"this would take {predictions:,} predictions, and the limit is {MAX_PREDICTIONS:,}; explain "
            "fewer rows, group columns with `players`, or pass a smaller `background`, `draws` or `orders`"
        )


def check_size(rows: int, players: int, interactions: bool) -> None:
    if (size := rows * players ** (1 + interactions)) > MAX_VALUES:
        raise InputError(
            f"the answer would hold {size:,} values, and the limit is {MAX_VALUES:,}; explain fewer rows"
        )


def with_main_effects(values: Array, pairs: Array) -> Array:
    """shap's layout: [i, j] is half of the pair's interaction index, and [i, i] is the rest of value i."""
    each = np.arange(values.shape[1])
    matrix = pairs / 2
    matrix[:, each, each] = 0
    matrix[:, each, each] = values - matrix.sum(axis=2)
    return matrix


@dataclass(frozen=True, eq=False)
class Attribution:
    """Shapley values as plain arrays, with their labels.

    Attributes
    ----------
    values : ndarray
        rows × players, or rows × players × players.
    base : ndarray
        What each row's values add up from.
    errors : ndarray or None
        Standard errors of `values`, where orders, shifts or worlds were sampled.
    players : tuple of str
    data : ndarray
        rows × players: the value of the column that stands for each player.
    scale : str
        "outcome", "probability", "log", "log-odds", or "score" for a classifier that gives no probability.
    shown : ndarray or None
        `data` with labels in place of their codes, if some column holds labels.

    Examples
    --------
    >>> from adworlds.shapley import attribute
    >>> attribute(adworlds.load_world("funnel"), kind="zero_spend").values.shape
    (208, 2)
    """

    values: Array
    base: Array
    errors: Array | None
    players: tuple[str, ...]
    data: Array
    scale: str
    shown: NDArray[np.object_] | None = None


def solve(game: Game, interactions: bool = False, orders: int | None = None, seed: int = 0) -> Solution:
    """φ_i = the mean, over the allowed orders, of v(those before i, and i) − v(those before i).

    Exact up to the game's `exact_up_to` players, unless a number of `orders` to sample is given.
    """
    if interactions and game.precedes is not None:
        raise InputError("asymmetric values have no interaction values; pass kind='conditional' or 'causal'")
    if orders is not None or game.players > game.exact_up_to:
        return _sampled(game, interactions, orders or DEFAULT_ORDERS, np.random.default_rng(seed))
    precedes = np.zeros((game.players, game.players), bool) if game.precedes is None else game.precedes
    coalitions, weights = _value_weights(tuple(map(tuple, precedes.tolist())))
    check_work(len(coalitions) * game.cost)
    if interactions:
        weights = np.hstack([weights, _pair_weights(coalitions)])

    base = game.worth(coalitions[:1])[0]
    sums = np.zeros((game.rows, weights.shape[1]))
    for part in batches(len(coalitions) - 1, game.rows):
        sums += (game.worth(coalitions[1:][part]) - base).T @ weights[1:][part]
    values, pairs = np.hsplit(sums, [game.players])
    if interactions:
        values = with_main_effects(values, pairs.reshape(game.rows, game.players, game.players))
    return Solution(values, base)


@lru_cache(maxsize=32)
def _value_weights(precedes: tuple[tuple[bool, ...], ...]) -> tuple[Flags, Array]:
    """The coalitions that begin an allowed order, the empty one first, and weights with φ = v @ weights.

    The step from S to S + i lies on (ways to reach S) × (ways to finish from S + i) orders. With no
    constraint, that is Shapley's |S|! (n − |S| − 1)!.
    """
    players = len(precedes)
    bits = 1 << np.arange(players)
    needs = bits @ np.array(precedes)
    sets = np.arange(1 << players)
    start, joiner = np.nonzero(sets[:, None] & (needs | bits) == needs)
    end, size = start | bits[joiner], np.bitwise_count(start)

    reach, finish = np.zeros(len(sets)), np.zeros(len(sets))
    reach[0] = finish[-1] = 1
    for level in range(players):
        up, down = size == level, size == players - 1 - level
        np.add.at(reach, end[up], reach[start[up]])
        np.add.at(finish, start[down], finish[end[down]])

    share = reach[start] * finish[end] / reach[-1]
    weights = np.zeros((len(sets), players))
    weights[end, joiner], weights[start, joiner] = share, -share
    return sets[reach > 0, None] & bits > 0, weights[reach > 0]


def _pair_weights(coalitions: Flags) -> Array:
    """Weights, coalitions × players², of the Shapley interaction index:

    I_ij = Σ over S without i and j of [v(S+i+j) − v(S+i) − v(S+j) + v(S)] / ((n − 1) × C(n − 2, |S|)).
    """
    players = coalitions.shape[1]
    inside = coalitions[:, :, None].astype(int) + coalitions[:, None, :]
    others = coalitions.sum(axis=1)[:, None, None] - inside
    ways = (players - 1) * comb(players - 2, np.arange(players + 1))
    # The floor only touches i = j, which is no pair and is overwritten.
    return (np.where(inside == 1, -1, 1) / np.maximum(ways[others], 1)).reshape(len(coalitions), -1)


def _sampled(game: Game, interactions: bool, orders: int, rng: np.random.Generator) -> Solution:
    """The mean over pairs of orders. Pairs are independent, so their spread gives the standard error."""
    pairs, players = math.ceil(orders / 2), game.players
    check_work(2 * pairs * max(1, players - 1) * (1 + players * interactions) * game.cost)
    ends = game.worth(np.array([[False] * players, [True] * players]))
    return averaged(
        Solution(np.mean([_along(game, order, ends, interactions) for order in pair], axis=0), ends[0])
        for pair in _paired_orders(game, pairs, rng)
    )


def _along(game: Game, order: Indices, ends: Array, interactions: bool) -> Array:
    """What each player adds to those before it; for I_ij, how much more i adds with j than without."""
    place = np.argsort(order)
    leading = place < np.arange(game.players + 1)[:, None]
    between = [game.worth(leading[1:-1])] if game.players > 1 else []
    gains = np.diff(np.vstack([ends[0], *between, ends[1]]), axis=0)[place].T
    if not interactions:
        return gains
    pairs = np.empty((game.rows, game.players, game.players))
    for j, flip in enumerate(np.eye(game.players, dtype=bool)):
        flipped = np.diff(game.worth(leading ^ flip), axis=0)[place].T
        pairs[:, :, j] = np.where(place < place[j], flipped - gains, gains - flipped)
    return with_main_effects(gains, (pairs + pairs.swapaxes(1, 2)) / 2)


def _paired_orders(game: Game, pairs: int, rng: np.random.Generator) -> Indices:
    """pairs × 2 × players. An order and its reverse are exact for a game with only pairwise terms."""
    if game.precedes is not None and game.precedes.any():
        # The reverse of an allowed order is not allowed, so these partners are independent.
        return _allowed_orders(game.precedes, 2 * pairs, rng).reshape(pairs, 2, -1)
    orders = rng.permuted(np.tile(np.arange(game.players), (pairs, 1)), axis=1)
    return np.stack([orders, orders[:, ::-1]], axis=1)


def _allowed_orders(precedes: Flags, count: int, rng: np.random.Generator) -> Indices:
    """Orders drawn evenly from those allowed, by swapping unrelated neighbours at random.

    Picking a free player at each step would be simpler, and would favour some orders over others.
    """
    players = len(precedes)
    orders = np.tile(np.argsort(precedes.sum(axis=0)), (count, 1))
    for sweep in range(math.ceil(4 * players**2 * math.log(players))):
        first, second = orders[:, sweep % 2 : -1 : 2], orders[:, sweep % 2 + 1 :: 2]
        swap = ~precedes[first, second] & (rng.random(first.shape) < 0.5)
        first[swap], second[swap] = second[swap], first[swap]
    return orders
