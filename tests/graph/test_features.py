"""Each node's role, and the columns that a model is given."""

import pytest

from adworlds import InputError
from adworlds.graph.causal import Timing, roles
from adworlds.graph.features import feature_set


@pytest.mark.parametrize(
    ("edges", "channels", "expected"),
    [
        ("X>A A>Y", "X", "mediator"),
        ("X>A A>W A>Y W>Y", "XW", "mediator and confounder"),
        ("A>X A>Y X>Y", "X", "confounder"),
        ("Z>X Z>A A>Y X>Y", "X", "confounder"),
        ("Z>A A>X Z>Y X>Y", "X", "confounder"),
        ("A>X X>Y", "X", "instrument"),
        ("A>X A>W X>Y W>Y", "XW", "instrument"),
        ("A>Y X>Y", "X", "precision"),
        ("A>M X>M M>Y", "X", "precision"),
        ("X>A Y>A X>Y", "X", "collider"),
        ("U>X U>A V>A V>Y X>Y", "X", "collider"),
        ("X>Y Y>A", "X", "consequence"),
        ("X>Y X>A", "X", "consequence"),
        ("Z>X Z>Y Z>A X>Y", "X", "bystander"),
    ],
)
def test_roles(graph_of, edges, channels, expected):
    found = roles(graph_of(edges, channels))
    assert [found[node] for node in "AXY"] == [expected, "channel", "outcome"]


def test_the_three_feature_sets(graph_of):
    graph = graph_of("Z>X Z>Y X>M M>Y I>X H>Y", hidden="H")
    assert feature_set(graph, "spend_only").names == ("X",)
    assert feature_set(graph, "causal").names == ("X", "Z", "I")
    assert feature_set(graph, "predictive").names == ("X", "Z", "M", "I")
    with pytest.raises(InputError, match="did you mean 'causal'"):
        feature_set(graph, "casual")


def test_without_a_valid_set_causal_features_descend_from_no_channel(graph_of):
    assert feature_set(graph_of("U>X U>Y U>P X>M M>Y Y>C", hidden="U"), "causal").controls == ("P",)


@pytest.mark.parametrize(
    ("edges", "lags", "carries"),
    [
        ("Z>X Z1Y X>Y", {0, 1}, False),
        ("Z>X Z~Y X>Y", {0}, True),
        ("Z1M X>M M2Y", {0, 3}, False),
        ("Z>X Z>Y X>Y Y1Y", {0}, True),
    ],
)
def test_a_control_brings_the_history_through_which_it_acts(graph_of, edges, lags, carries):
    assert feature_set(graph_of(edges), "causal").history == (("Z", Timing(frozenset(lags), carries)),)


def test_a_channels_own_carry_over_brings_no_history_of_a_control(graph_of):
    assert feature_set(graph_of("Z>X Z>Y X~Y"), "causal").history == ()
