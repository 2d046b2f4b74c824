"""Graph files."""

import pytest

from adworlds import InputError, load_graph
from adworlds.graph.features import adjustment_set

GOOD = "outcome: y\nchannels: [tv]\nparents:\n  y: [tv, price]\n"


def test_names_may_hold_spaces_commas_and_any_script(write):
    text = """
    outcome: Umsatz (€)
    channels: [TV spend, 广告]
    date: Woche
    parents:
      Umsatz (€): [TV spend, 广告, "price, net", 2020, no]
      TV spend: погода
      погода: ~
      广告:
    """
    loaded = load_graph(write(text))
    assert loaded.graph.channels == ("TV spend", "广告")
    assert list(loaded.graph.arrows.predecessors("TV spend")) == ["погода"]
    assert not list(loaded.graph.arrows.predecessors("погода"))
    assert adjustment_set(loaded.graph) == ("price, net", "2020", "no")
    assert (loaded.name, loaded.settings.date, loaded.settings.margin) == ("mine", "Woche", None)


@pytest.mark.parametrize(
    ("more", "fault"),
    [
        ("  tv: [y]", "node 'tv' is in a loop: tv -> y -> tv"),
        ("  tv: a, b", "parents: tv: write several names in square brackets, as [a, b]"),
        ("  y: [tv]", "line 5: 'y' is repeated from line 4"),
        ("hidden: [prize]", "hidden: unknown node 'prize'; did you mean 'price'?"),
        ("groups: region", "unknown key 'groups'; did you mean 'group'?"),
        ("date: tv", "date: 'tv' cannot also be a channel, the outcome or hidden"),
        ("date: week\ngroup: week", "'week' cannot be both the date and the group"),
        (f"  price: {list(range(198))}", "has 201 nodes; the limit is 200"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_graph_names_its_file_and_fault(write, more, fault):
    path = write(GOOD + more)
    with pytest.raises(InputError) as caught:
        load_graph(path)
    assert str(caught.value) == f"{path}: {fault}"
