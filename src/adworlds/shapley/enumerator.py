"""Shapley values of any game: exact over all coalitions, or from sampled orders."""

import math
from functools import lru_cache

import numpy as np
from scipy.special import comb

from adworlds.arrays import Array, Indices
from adworlds.errors import InputError
from adworlds.shapley.game import Flags, Game, Solution, averaged, batches, check_work, with_main_effects


def solve(game: Game, interactions: bool = False, orders: int | None = None, seed: int = 0) -> Solution:
    """φ_i = the mean, over the allowed orders, of v(those before i, and i) − v(those before i).

    Exact up to the game's `exact_up_to` players, unless a number of `orders` to sample is given.
    """
    if interactions and game.precedes is not None:
        raise InputError("asymmetric values have no interaction values; pass kind='conditional' or 'causal'")
    if orders is not None or game.players > game.exact_up_to:
        return sampled(game, interactions, orders or DEFAULT_ORDERS, np.random.default_rng(seed))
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


DEFAULT_ORDERS = 32


def sampled(game: Game, interactions: bool, orders: int, rng: np.random.Generator) -> Solution:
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
