import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from adworlds.shapley.game import Game, solve

sizes, seeds = st.integers(2, 7), st.integers(0, 2**32)


def game_of(table, **more):
    """`table` has a line for each coalition, whose number has bit i set if player i is in it."""
    players = len(table).bit_length() - 1
    return Game(lambda flags: table[flags @ (1 << np.arange(players))], players, table.shape[1], 1, **more)


def random_table(players, seed, rows=2):
    return np.random.default_rng(seed).normal(size=(2**players, rows))


@given(sizes, seeds, st.sampled_from([None, 4]))
def test_efficiency(players, seed, orders):
    table = random_table(players, seed)
    found = solve(game_of(table), orders=orders)
    assert_allclose(found.base, table[0])
    assert_allclose(found.values.sum(axis=1), table[-1] - table[0], atol=1e-12)


@given(sizes, seeds)
def test_symmetry(players, seed):
    sets = np.arange(2**players)
    values = solve(game_of(random_table(players, seed)[np.where(sets % 4 == 2, sets - 1, sets)])).values
    assert_allclose(values[:, 0], values[:, 1], atol=1e-12)


@given(sizes, seeds, st.sampled_from([None, 4]))
def test_dummy(players, seed, orders):
    table = np.repeat(random_table(players - 1, seed), 2, axis=0)
    assert_allclose(solve(game_of(table), orders=orders).values[:, 0], 0, atol=1e-12)


@given(sizes, seeds, st.sampled_from([None, 4]))
def test_additivity(players, seed, orders):
    a, b = random_table(players, seed), random_table(players, seed + 1)
    first, second, both = (solve(game_of(table), orders=orders).values for table in (a, b, a + b))
    assert_allclose(first + second, both, atol=1e-12)


def test_pandeys_three_channels():
    revenue = np.array([[0, 3000, 1000, 8000, 1000, 8000, 2000, 10000]], float).T
    assert_allclose(solve(game_of(revenue)).values, [[6000, 2000, 2000]])


@pytest.mark.parametrize("edges", [[], [(0, 1), (2, 1), (2, 3)], [(4, 0), (0, 2), (4, 2)]])
def test_every_allowed_order_counts_alike(edges, by_orders):
    precedes = np.zeros((5, 5), bool)
    for edge in edges:
        precedes[edge] = True
    game = game_of(random_table(5, 0), precedes=precedes)
    expected = by_orders(
        lambda flags: game.worth(flags[None])[0], 5, lambda o: all(o.index(a) < o.index(b) for a, b in edges)
    )
    assert_allclose(solve(game).values, expected)
    sampled = solve(game, orders=3000)
    assert (np.abs(sampled.values - expected) <= 4 * sampled.errors + 1e-12).all()


@pytest.mark.parametrize("interactions", [False, True])
def test_standard_errors_match_the_errors(interactions):
    game = game_of(random_table(6, 0, rows=200))
    exact = solve(game, interactions).values
    runs = [solve(game, interactions, orders=100, seed=seed) for seed in range(12)]
    assert np.std([(run.values - exact) / run.errors for run in runs]) == pytest.approx(1, abs=0.1)


def test_many_players_are_sampled_and_pairing_is_exact_for_pairwise_games():
    terms = np.random.default_rng(0).normal(size=(20, 20))
    terms += terms.T
    game = Game(lambda flags: np.einsum("ki,ij,kj->k", flags, terms, flags)[:, None], 20, 1, 1)
    found = solve(game, interactions=True, orders=4)
    assert_allclose(found.values[0], terms, atol=1e-10)
    assert_allclose(solve(game).errors, 0, atol=1e-10)


@pytest.mark.parametrize("orders", [None, 4])
def test_a_lone_player_gets_everything(orders):
    assert_allclose(solve(game_of(np.array([[1.0], [4.0]])), True, orders).values, [[[3]]])
