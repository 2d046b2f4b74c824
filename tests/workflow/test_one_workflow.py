"""The studies score the advice that `analyze` gives."""

import numpy as np
import pytest

import adworlds
from adworlds.files.bundled import bundled
from adworlds.study.probes import regret


def budgets_scored(world, monkeypatch):
    """What `compare` prices for the recommended workflow, to every digit."""
    found, price = {}, regret._Pricing.price

    def noted(self, problem, budget):
        found.setdefault(problem, budget)
        return price(self, problem, budget)

    monkeypatch.setattr(regret._Pricing, "price", noted)
    study = {"models": ["recommended"], "features": ["causal"], "readings": ["cautious"]}
    monkeypatch.setattr("adworlds.api.compare.DIRECT", "cautious")
    monkeypatch.setattr("adworlds.study.methods.DIRECT", "cautious")
    monkeypatch.setattr("adworlds.api.compare._RECORD", ["regret"])
    monkeypatch.setattr("adworlds.api.compare._FIGURES", [])
    adworlds.compare(world, 1, jobs=1, **study)
    return found


def budgets_advised(world, graph):
    table = adworlds.analyze(world.simulate(), graph).budget
    return {
        problem: (rows["recommended"] / rows["current"]).fillna(1).to_numpy()
        for problem, rows in table.groupby("problem")
    }


def graph_file(world, write):
    """As a user would write it, with no lags."""
    import yaml

    settings, found = world.settings, adworlds.describe(world)
    document = {key: found[key] for key in ("channels", "outcome", "hidden", "parents")}
    document |= {"parents": settings.analyst_graph, "hidden": []} if settings.analyst_graph else {}
    document |= {
        "group": settings.group,
        "margin": settings.margin,
        "bounds": settings.bounds,
        "today": settings.today,
        "date": "date" if settings.start else None,
    }
    return write(yaml.safe_dump({key: value for key, value in document.items() if value}, sort_keys=False))


@pytest.mark.parametrize("name", bundled("world"))
def test_compare_and_analyze_give_the_same_budget(name, write, monkeypatch):
    world = adworlds.load_world(name)
    scored = budgets_scored(world, monkeypatch)
    advised = budgets_advised(world, world if world.graph.looped else graph_file(world, write))
    assert set(scored) == set(advised) == {"fixed", "free"}
    for problem in scored:
        np.testing.assert_allclose(advised[problem], scored[problem], atol=1e-6)


def test_returns_far_from_break_even_are_not_shrunk_to_it(monkeypatch):
    assert budgets_scored(adworlds.load_world("conversions"), monkeypatch)["free"] == pytest.approx(
        [1.5, 1.5]
    )


def test_a_study_moves_the_channel_that_is_identified_and_holds_the_other(write, monkeypatch):
    text = "periods: 300\nchannels: [a, b]\noutcome: y\nhidden: [u]\nnodes:\n  u: normal(0, 1)\n"
    text += "  a: normal(100 + 10 * u, 10)\n  b: normal(100, 20)\n  y: normal(a + 3 * b + 30 * u, 5)"
    assert budgets_scored(adworlds.load_world(write(text)), monkeypatch)["free"] == pytest.approx([1, 1.5])


def test_a_worlds_own_today_is_the_same_in_a_study(write, monkeypatch):
    text = "periods: 120\nstart: 2022-01-03\ntoday: 26\nchannels: [a, b]\noutcome: y\nnodes:\n"
    text += "  age: trend()\n  a: lognormal(50 + 100 * age, 0.3)\n  b: lognormal(100, 0.3)\n"
    text += "  y: normal(1000 + 500 * hill(adstock(a, 0.6), 100) + 250 * hill(b, 100), 5)"
    world = adworlds.load_world(write(text))
    scored, advised = budgets_scored(world, monkeypatch), budgets_advised(world, world)
    for problem in ("fixed", "free"):
        assert np.abs(scored[problem] - 1).max() > 0.01
        np.testing.assert_allclose(advised[problem], scored[problem], atol=1e-6)
