"""Adjustment sets against dagitty, and against regression in linear worlds with random coefficients."""

import json
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from adworlds.data.dataset import Dataset
from adworlds.graph.causal import CausalGraph
from adworlds.graph.features import Features, _Criterion, adjustment_set
from adworlds.workflow.identification import strategy_for


def is_valid(graph, controls):
    """The criterion itself, for any set. A loop counts as one node, so a set must hold all of it or none."""
    criterion = _Criterion(graph)
    names = {criterion.name[node] for node in controls}
    return all({*controls} >= {*criterion.members[name]} for name in names) and criterion.holds(names)


def subsets_of(graph):
    others = sorted(set(graph.observed) - {*graph.channels, graph.outcome})
    return [frozenset(each) for size in range(len(others) + 1) for each in combinations(others, size)]


def test_dagitty_lists_the_same_valid_sets(keys):
    key = json.loads((keys / "dagitty_key.json").read_text())
    cases = {name: case for name, case in key.items() if isinstance(case, dict)}
    assert len(cases) > 10
    for name, case in cases.items():
        arrows = nx.DiGraph(map(tuple, case["edges"]))
        graph = CausalGraph(arrows, (case["exposure"],), case["outcome"], frozenset(case["latent"]))
        valid, chosen = set(map(frozenset, case["all_total_observed"])), adjustment_set(graph)
        assert {each for each in subsets_of(graph) if is_valid(graph, each)} == valid, name
        assert frozenset(chosen) in valid if valid else chosen is None, name


class LinearWorld:
    """A random DAG over nodes "0" to "6", in causal order, with its exact covariance and true effects."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        weights = np.triu(rng.uniform(0.5, 1.5, (7, 7)) * (rng.random((7, 7)) < rng.uniform(0.2, 0.6)), 1)
        self.y = int(rng.integers(4, 7))
        others = rng.permutation([node for node in range(7) if node != self.y]).tolist()
        self.x, hidden = others[: rng.integers(1, 4)], others[6 - rng.integers(3) :]
        arrows = nx.relabel_nodes(nx.DiGraph(weights), str)
        self.graph = CausalGraph(arrows, tuple(map(str, self.x)), str(self.y), frozenset(map(str, hidden)))
        reach = np.linalg.inv(np.eye(7) - weights)
        self.covariance = reach.T @ np.diag(rng.uniform(0.5, 2, 7)) @ reach
        self.truth = self.effects(weights)

    def effects(self, weights):
        levered = weights * ~np.isin(np.arange(7), self.x)
        return np.linalg.inv(np.eye(7) - levered)[self.x, self.y]

    def regression(self, target, columns):
        """Population slopes, and their variances times the sample size."""
        inverse = np.linalg.inv(self.covariance[np.ix_(columns, columns)])
        slopes = inverse @ self.covariance[columns, target]
        return slopes, np.diag(inverse) * (
            self.covariance[target, target] - slopes @ self.covariance[columns, target]
        )

    def adjusted(self, controls):
        return [each[: len(self.x)] for each in self.regression(self.y, [*self.x, *map(int, controls)])]


@pytest.fixture(scope="module")
def worlds():
    return [LinearWorld(seed) for seed in range(400)]


def test_a_set_is_valid_just_when_regression_on_it_gives_every_true_effect(worlds):
    seen = Counter()
    for seed, world in enumerate(worlds):
        graph = world.graph
        unbiased = {
            each for each in subsets_of(graph) if np.allclose(world.adjusted(each)[0], world.truth, 0, 1e-9)
        }
        valid = {each for each in subsets_of(graph) if is_valid(graph, each)}
        # A consequence of an outcome that no channel moves is harmless, but is refused all the same.
        harmless = nx.descendants(graph.arrows, graph.outcome) if not world.truth.any() else set()
        assert valid <= unbiased, seed
        assert all(each & harmless for each in unbiased - valid), seed
        chosen = adjustment_set(graph)
        assert frozenset(chosen) in valid if valid else chosen is None, seed
        seen[len(world.x) > 1, None if chosen is None else bool(chosen)] += 1
    assert len(seen) == 6
    assert min(seen.values()) >= 10


def test_with_nothing_hidden_no_valid_set_is_more_precise(worlds):
    compared = 0
    for world in worlds:
        graph, chosen = world.graph, adjustment_set(world.graph)
        if chosen is not None and not graph.hidden and world.truth.all():
            for other in subsets_of(graph):
                if is_valid(graph, other):
                    compared += 1
                    assert (world.adjusted(chosen)[1] <= world.adjusted(other)[1] + 1e-9).all()
    assert compared > 50


def strategy_of(graph):
    return strategy_for(Dataset(None, graph, None, Features(graph.channels)))


def test_the_workflow_finds_the_effect_of_every_channel_that_it_does_not_hold(worlds):
    beyond = 0
    for world in worlds:
        strategy, weights = strategy_of(world.graph), np.zeros((7, 7))
        for node, inputs in strategy.equations.items():
            if columns := [int(each) for each in inputs]:
                weights[columns, int(node)] = world.regression(int(node), columns)[0]
        kept = [str(each) not in strategy.held for each in world.x]
        np.testing.assert_allclose(world.effects(weights)[kept], world.truth[kept], atol=1e-9)
        beyond += any(kept) and adjustment_set(world.graph) is None
    assert beyond > 20


@pytest.mark.parametrize(
    ("edges", "channels", "hidden", "chosen", "identified"),
    [
        ("X>M M>Y", "X", "", (), True),
        ("U>X U>Y X>Y", "X", "U", None, False),
        ("I>X X>Y Z>X Z>P P>Y Q>Y", "X", "", ("P", "Q"), True),
        ("I>X X>Y Z>X Z>P P>Y Q>Y", "X", "P", ("I", "Z", "Q"), True),
        ("X>M M>Y S>M", "X", "", ("S",), True),
        ("X>V V>W V>Y W>Y", "XW", "", None, True),
        ("X>V V>W V>Y W>Y U>V U>Y", "XW", "U", None, False),
        ("X>Y Y1X", "X", "", None, False),
        ("X>Y X1X", "X", "", None, False),
        ("X>Y Y1Y Z>X Z>Y", "X", "", ("Z",), True),
        ("X>Y Y>M M1Y Z>X Z>M", "X", "", ("Z",), True),
        ("X>Y A>B B1A A>X B>Y", "X", "", ("A", "B"), True),
        ("X>Y A>B B1A A>X B>Y", "X", "A", None, True),
        ("X>Y Z1X Z~Y", "X", "", ("Z",), True),
    ],
)
def test_the_chosen_set(graph_of, edges, channels, hidden, chosen, identified):
    graph = graph_of(edges, channels, hidden)
    assert adjustment_set(graph) == chosen
    assert (not strategy_of(graph).held) == identified


def test_a_mediator_its_consequence_and_half_a_loop_are_refused(graph_of):
    graph = graph_of("X>M M>Y M>D A>B B1A A>Y")
    assert [is_valid(graph, each) for each in ["", "AB", "M", "D", "A"]] == [True, True, False, False, False]
