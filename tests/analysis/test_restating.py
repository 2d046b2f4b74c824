"""A control that restates the outcome or a channel is refused, and a strong honest one is not."""

import numpy as np
import pandas as pd
import pytest

import adworlds
from adworlds.analysis.restating import check_controls
from adworlds.data.dataset import Dataset
from adworlds.files.bundled import bundled
from adworlds.graph.file import graph_from
from adworlds.workflow.identification import strategy_for

COLUMNS = {"outcome": "sales", "channels": ["tv", "search"], "date": "date"}
WEEKS = np.arange(156)


def noise(sd, seed=1):
    return np.random.default_rng(seed).normal(1, sd, len(WEEKS))


def shop(seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.gamma(6, 2000, (len(WEEKS), 2)), columns=["tv", "search"])
    table["sales"] = (
        200_000 + 20_000 * np.sin(WEEKS / 8.3) + table @ [2, 1.5] + rng.normal(0, 5000, len(WEEKS))
    )
    return table.assign(date=pd.date_range("2022-01-03", periods=len(WEEKS), freq="7D"))


def notes_on(data):
    return check_controls(data, strategy_for(data), ())


@pytest.mark.parametrize(
    ("column", "restated"),
    [
        (lambda t: t.sales / 50, "outcome 'sales'"),
        (lambda t: (t.sales / 5000).round(), "outcome 'sales'"),
        (lambda t: t.sales / 50 * noise(0.015), "outcome 'sales'"),
        (lambda t: 0.3 * t.sales - 60_000, "outcome 'sales'"),
        (lambda t: t.tv * 120, "channel 'tv'"),
        (lambda t: t.search * 120 * noise(0.06), "channel 'search'"),
    ],
)
@pytest.mark.parametrize("date", ["date", None])
def test_a_copy_is_refused_with_what_to_do(column, restated, date):
    with pytest.raises(adworlds.InputError, match=f"'extra' restates the {restated}.* leave it out"):
        adworlds.analyze(shop().assign(extra=column), **COLUMNS | {"date": date}, controls="extra")


def test_a_copy_is_refused_in_a_panel():
    parts = [shop(size).eval(f"sales = sales * {size}").assign(place=f"p{size}") for size in (1, 5, 30)]
    with pytest.raises(adworlds.InputError, match="'orders' restates the outcome"):
        adworlds.analyze(
            pd.concat(parts).eval("orders = sales // 50"), **COLUMNS, controls="orders", group="place"
        )


def test_a_rougher_copy_gets_a_note():
    found = adworlds.analyze(
        shop().assign(orders=shop().sales / 50 * noise(0.028)), **COLUMNS, controls="orders"
    )
    assert any("'orders' may restate the outcome 'sales'" in note for note in found.notes)


@pytest.mark.parametrize(
    "parents",
    [{"sales": ["tv", "search"], "orders": ["sales"]}, {"sales": ["views", "search"], "views": ["tv"]}],
)
def test_a_copy_that_the_graph_calls_an_effect_passes(parents):
    table = shop().assign(orders=shop().sales / 50, views=shop().tv * 120 * noise(0.02))
    found = adworlds.analyze(table, graph_from("", COLUMNS | {"parents": parents}))
    assert found.estimated("marginal_roi")["estimate"].tolist() == pytest.approx([2, 1.5], abs=0.3)


@pytest.mark.parametrize("driver", [2 + np.sin(WEEKS / 8.3), noise(0.3)], ids=["season", "demand"])
def test_a_cause_of_nearly_all_the_outcome_passes(driver):
    table = shop().assign(driver=driver, sales=shop().sales + 1e6 * driver)
    assert table["driver"].corr(table["sales"]) > 0.99
    found = adworlds.analyze(table, **COLUMNS, controls="driver")
    assert not any("restate" in note for note in found.notes)


def test_a_panels_population_passes():
    parts = []
    for seed, growth in enumerate((-0.004, 0.003, 0.01)):
        people = 10**seed * np.exp(growth * WEEKS)
        parts.append(shop(seed).assign(place=seed, people=people, sales=1e5 * people * noise(0.02, seed)))
    parents = {"sales": ["tv", "search", "people"]}
    source = graph_from("", COLUMNS | {"parents": parents, "group": "place"})
    assert notes_on(Dataset.of(pd.concat(parts, ignore_index=True), source)) == []


@pytest.mark.parametrize("name", bundled("world"))
def test_every_bundled_worlds_columns_pass(name):
    world = adworlds.load_world(name)
    assert notes_on(Dataset.of(world.simulate(), world.graph_file)) == []


def test_robyns_impressions_are_refused_and_its_competitors_pass(outside_data):
    file = outside_data("robyn_weekly.csv")
    columns = {"outcome": "revenue", "channels": ["tv_S", "facebook_S"], "date": "DATE"}
    with pytest.raises(adworlds.InputError, match="'facebook_I' restates the channel 'facebook_S'"):
        adworlds.analyze(file, **columns, controls=["competitor_sales_B", "facebook_I"])
    found = adworlds.analyze(file, **columns, controls=["competitor_sales_B", "newsletter"])
    assert not any("restate" in note for note in found.notes)
