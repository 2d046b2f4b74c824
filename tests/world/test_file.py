"""World files as people write them, and what is said of those that cannot be used."""

import re

import pytest
from pandas.testing import assert_frame_equal

from adworlds import InputError, load_world
from adworlds.files.bundled import bundled
from adworlds.files.documents import read_text
from adworlds.graph.causal import Timing
from adworlds.graph.features import adjustment_set
from adworlds.world.functions import FUNCTIONS
from adworlds.world.template import commented

GOOD = "periods: 50\nchannels: [spend]\noutcome: sales\nnodes:\n  spend: uniform(1, 9)\n  sales: 2 * spend\n"

BAD_EQUATIONS = [
    ("2 * spnd", "unknown name 'spnd'; did you mean 'spend'?"),
    ("Normal(spend, 1)", "unknown function 'Normal'; did you mean 'normal'?"),
    ("", "the equation is empty"),
    ("2 spend", "cannot read the equation '2 spend'"),
    ("print('hello')", "unknown function 'print'"),
    ("np.exp(spend)", "'np.exp(spend)' is not allowed"),
    ("spend[0]", "'spend[0]' is not allowed"),
    ("spend + True", "'True' is not allowed"),
    ("spend ^ 2", "write ** for a power"),
    ("1 if spend else 0", "write where(test, a, b)"),
    ("spend > 1 and spend < 3", "multiply tests"),
    ("1 < normal(0, 1) < 2", "b must be a name"),
    ("normal(100,000)", "100,000 is ambiguous: write 100000"),
    ("min(spend, 1,500)", "1,500 is ambiguous: write 1500"),
    ("10,500 + spend", "write numbers without commas"),
    ("normal(spend)", "normal(mean, sd): missing a required argument: 'sd'"),
    ("normal(spend, sd=1, sd=2)", "gives an argument twice"),
    ("normal(spend, -1)", "needs sd to be 0 or more, but got -1"),
    ("bernoulli(spend)", "needs p to be from 0 to 1"),
    ("poisson(-spend)", "needs mean to be 0 or more"),
    ("gamma(spend, 0)", "needs cv to be above 0"),
    ("uniform(spend, 2)", "needs low to be at most high"),
    ("ar1(1, 1)", "needs rho to be between -1 and 1"),
    ("hill(spend, 0)", "needs half to be above 0"),
    ("adstock(spend, 1)", "below 1, unless it has a length"),
    ("adstock(spend, spend)", "needs decay to be a number or a parameter"),
    ("adstock(spend, 0.5, delay=1e300)", "needs delay to be from 0 to 10,000"),
    ("lag(spend, 0)", "needs k to be a whole number from 1 to 10,000"),
    ("in_months(13)", "a whole number from 1 to 12"),
    ("in_months(6)", "give the world a `start`"),
    ("spend * trend()", "trend() needs a node of its own"),
    ("spend + 1 / 0", "1 / 0 is not a finite number"),
    ("9 ** 9 ** 9", "is not a finite number"),
    ("0x" + "f" * 3900, "is not a finite number"),
    ("log(spend - 5)", "not finite in some period"),
    ("exp(1000 * spend)", "not finite in some period"),
    ("lag(sales) + spend", "still remembers its start after 10,000 periods"),
    ("3 * lag(sales) + spend", "feedback that grows without end"),
    ("adstock(spend, 0.9999)", "the limit is 10,000"),
    ("spend" + " + 1" * 1001, "the limit is 4,000"),
    ("spend" + " + 1" * 150, "nested more than 100 deep"),
    ("-" * 3000 + "spend", "nested more than 100 deep"),
    ("(1" + "+1" * 1500 + ").real", "is not allowed"),
]

BAD_FILES = [
    (GOOD + "margn: 2", "unknown key 'margn'; did you mean 'margin'?"),
    (GOOD + "periods: 9", "line 7: 'periods' is repeated from line 1"),
    (GOOD + "  spend: 3", "line 7: 'spend' is repeated from line 5"),
    (GOOD + "  z = 3\nmargin: 2", "line 7: not valid YAML"),
    (GOOD + "description: Lesson: none", "put the value in quotes"),
    (GOOD.replace("periods: 50", ""), "the key 'periods' is required"),
    (GOOD.replace("50", "0"), "periods: should be greater than or equal to 1"),
    (GOOD.replace("50", "1,000"), "periods: should be a whole number, without commas"),
    (GOOD.replace("[spend]", "[Spend]"), "channels: unknown node 'Spend'; did you mean 'spend'?"),
    (GOOD.replace("[spend]", "spend, tv"), "in square brackets, as [spend, tv]"),
    (GOOD.replace("[spend]", "[spend, spend]"), "'spend' is listed twice"),
    (GOOD.replace("[spend]", "[sales]"), "both a channel and the outcome"),
    (GOOD.replace("uniform(1, 9)", "sales"), "spend -> sales -> spend; only lag() may close a loop"),
    (GOOD.replace("uniform(1, 9)", "adstock(sales, 0.5)"), "only lag() may close a loop"),
    (GOOD.split("nodes")[0] + "nodes: {spend: normal(5, 1), sales: spend}", "every comma ends an entry"),
    (GOOD + "parameters: {a: 10,000}", "every comma ends an entry"),
    (GOOD + "parameters: {a: nan}", "parameters: a: should be a finite number"),
    (GOOD + "parameters: {spend: 1}", "a node or a key already has that name"),
    (GOOD + "hidden: [spend]", "'spend' cannot be hidden"),
    (GOOD + "step: {sales: 1}", "step: unknown channel 'sales'"),
    (GOOD + "step: -1", "step: should be greater than 0"),
    (GOOD + "margin: 30%", "margin: should be a plain number"),
    (GOOD + "bounds: [1.2, 2]", "two multipliers around today's spend"),
    (GOOD + "start: 01/02/2024", "start: should be a date as year-month-day"),
    (GOOD + "frequency: hourly", "should be 'daily', 'weekly' or 'monthly'"),
    (GOOD + "  web visits: 1", "put display names under `labels`"),
    (GOOD + "  date: 1", "that name is reserved"),
    (GOOD.replace("50", "1e9"), "1,000,000,000 is past the limit of 5,000,000"),
    (GOOD.replace("50", "200000") + "  z: 0.5 * lag(z)", "past the limit of 100,000"),
    (GOOD.replace("50", "3e6") + "".join(f"  n{i}: 1\n" for i in range(48)), "past the limit of 2,000,000"),
    (GOOD.replace("50", "1e6") + "start: 2024-01-01", "run past the year 9999"),
    (GOOD + "".join(f"  n{i}: 1\n" for i in range(199)), "has 201 nodes; the limit is 200"),
    # Spend steadies these sales, which never settle once a plan holds the spend.
    (
        GOOD.replace("uniform(1, 9)", "99 - lag(sales) / 2").replace("2 * spend", "lag(sales) + spend - 5"),
        "node 'sales': its loop still remembers its start",
    ),
]


def message_of(path):
    with pytest.raises(InputError) as caught:
        load_world(path).simulate()
    message = str(caught.value)
    assert len(message) < len(str(path)) + 250
    return message


@pytest.mark.parametrize(("equation", "fault"), BAD_EQUATIONS, ids=lambda text: text[:24])
def test_a_bad_equation_names_its_file_node_and_fault(write, equation, fault):
    path = write(GOOD.replace("2 * spend", equation))
    message = message_of(path)
    assert message.startswith(f"{path}: node 'sales': ")
    assert fault in message


@pytest.mark.parametrize(("text", "fault"), BAD_FILES, ids=[fault[:30] for _, fault in BAD_FILES])
def test_a_bad_file_names_itself_and_its_fault(write, text, fault):
    path = write(text)
    message = message_of(path)
    assert message.startswith(f"{path}: ")
    assert fault in message


def test_names_that_yaml_or_the_equations_use_are_free(world_of):
    nodes = "on: 2; n: 3; time: trend(); trend: 5; 广告: 7; y: on * n * trend * 广告 + 0 * time"
    world = world_of(nodes, "on, 广告")
    assert (world.simulate().y == 210).all()
    assert world.graph.observed == ["on", "n", "time", "trend", "广告", "y"]


def test_the_graph_is_read_from_the_equations(world_of):
    graph = world_of("s: season(9); t: trend(); x: 5 + s; y: adstock(lag(x, 2), 0.5) + t + lag(t)").graph
    assert set(graph.arrows.edges) == {("time", "s"), ("time", "t"), ("s", "x"), ("x", "y"), ("t", "y")}
    assert graph.timing("x", "y") == Timing(frozenset({2}), carries=True)
    assert graph.timing("t", "y") == Timing(frozenset({0, 1}))
    assert adjustment_set(graph) == ("t",)


def test_a_changed_world_leaves_the_first_as_it_was(world_of):
    world = world_of("x: 1; y: a * x", parameters="{a: 1e3}")
    assert world.changed(a=2, periods=3).simulate().y.tolist() == [2, 2, 2]
    assert world.simulate().y.tolist() == [1000] * 60
    with pytest.raises(InputError, match="did you mean 'periods'"):
        world.changed(period=3)


@pytest.mark.parametrize("name", bundled("world"))
def test_a_commented_copy_is_the_same_world(write, name):
    world = load_world(name)
    text = commented(read_text(world.path))
    assert load_world(write(text)).settings == world.settings
    assert commented(text) == text


def test_a_commented_copy_lists_every_function_and_its_examples_work(write):
    text = commented(GOOD)
    assert all(re.search(rf"\b{name}\b", text) for name in FUNCTIONS)
    filled = load_world(write(re.sub(r"(?m)^# (?=[a-z]+: )", "", text)))
    assert filled.settings.step == 1000
    assert_frame_equal(filled.simulate().drop(columns="date"), load_world(write(GOOD)).simulate())
