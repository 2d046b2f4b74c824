"""Panels, and the graph that a world gives its analyst."""

import numpy as np
import pytest

import adworlds
from adworlds import workflow
from adworlds.data.dataset import Dataset
from adworlds.errors import InputError, NoAnswer
from adworlds.response.plans import Plans, Window
from adworlds.world import truth
from adworlds.world.noise import Noise

REGIONS = {"group": "region", "groups": "{north: {size: 1, gain: 3}, south: {size: 4, gain: 1}}"}
DATED = {"start": "2024-01-01", **REGIONS}


def test_a_table_goes_by_group_then_date_and_shares_only_shared_noise(world_of):
    nodes = "t: trend(); tv: size * lognormal(1, 0.3); x: size * lognormal(1, 0.3); y: tv + x"
    world = world_of(nodes, "tv, x", periods=5, shared="[tv]", **DATED)
    table = world.simulate(3, replicate=1)
    north, south = (rows.reset_index() for _, rows in table.groupby("region"))
    assert list(table) == ["date", "region", "t", "tv", "x", "y"]
    assert table["region"].tolist() == ["north"] * 5 + ["south"] * 5
    assert north[["date", "t"]].equals(south[["date", "t"]])
    assert south["tv"].tolist() == (4 * north["tv"]).tolist()
    assert not np.isclose(south["x"], 4 * north["x"]).any()
    assert world.samples(Noise(3, [0, 1]))[1].equals(table)
    assert world.response(3, [1]).spend.tolist() == table[["tv", "x"]].to_numpy().tolist()
    assert world.graph_file.settings.group == "region"
    assert adworlds.describe(world)["adjustment_set"] == []


def test_a_group_s_draws_do_not_depend_on_the_others(world_of):
    two, three = (
        world_of("x: ar1(0.5, 1); y: x", group="shop", groups=names).simulate().query("shop == 'b'")["x"]
        for names in ("[a, b]", "[b, c, a]")
    )
    assert two.tolist() == three.tolist()


def test_the_truth_weighs_each_group_by_its_spend(world_of):
    world = world_of("x: size * uniform(0, 2); y: gain * adstock(x, 0.6)", today=10, **REGIONS)
    found = adworlds.describe(world)
    assert found["truth"]["x"] == pytest.approx({"ate": 2, "marginal_roi": 1.4, "roi": 1.4}, rel=1e-4)
    assert found["step"]["x"] == pytest.approx(0.25)
    assert found["adjustment_set"] == ["region"]
    assert truth.true_curve(world, "x", np.array([0.0, 1, 2])).value == pytest.approx([-2, 0, 2])


def test_the_best_budget_is_over_all_groups(world_of):
    # Profit is 0.44 × (3 + 2) × 5 √m − 5 m over both groups.
    world = world_of("x: size; y: 5 * gain * sqrt(x)", margin=0.44, **REGIONS)
    assert truth.best_budgets(world)["free"] == pytest.approx([1.1**2], abs=0.005)


def test_shared_noise_is_shared_in_the_truth_too(world_of):
    world = world_of("x: lognormal(1, 1); z: lognormal(1, 1); y: x + z", "x, z", shared="x", **REGIONS)
    spend = truth.fresh_response(world, 500, "truth").spend.reshape(-1, 2, world.averaging_clock.periods, 2)
    assert (spend[:, 0, :, 0] == spend[:, 1, :, 0]).all()
    assert (spend[:, 0, :, 1] != spend[:, 1, :, 1]).all()


def test_a_plan_for_some_rows_of_one_group_against_a_loop(world_of):
    world = world_of("x: lognormal(size, 0.5); y: gain * sqrt(x + lag(x))", periods=6, **REGIONS)
    response, rows = world.response(1, [0, 1]), np.isin(np.arange(12), [3, 4, 8])
    today, planned = response.outcomes(Plans.scaling([[1], [2]], Window(rows)))
    x, moved = response.spend[:, 0], response.spend[:, 0] * (1 + np.tile(rows, 2))
    for row in (row for row in range(24) if row % 6):
        rise = np.sqrt(moved[row] + moved[row - 1]) - np.sqrt(x[row] + x[row - 1])
        assert planned[row] - today[row] == pytest.approx((3, 1)[row // 6 % 2] * rise)


def test_a_loop_runs_within_each_group(world_of):
    table = world_of("x: 0.1 * lag(y); y: size + gain * x", **REGIONS).simulate()
    assert table["y"].tolist() == pytest.approx([1 / 0.7] * 60 + [4 / 0.9] * 60)


def test_compare_scores_a_panel(world_of):
    nodes = "x: size * lognormal(10, 0.4); y: normal(100 * size + 2 * x, size)"
    world = world_of(nodes, today=30, **DATED)
    rows = adworlds.compare(world, 2, models=["linear", "recommended"], jobs=1).estimates
    direct = rows.query("features == 'causal' and reading == 'marginal_effect' and estimand == 'roi'")
    assert direct["estimate"].tolist() == pytest.approx([2] * 4, abs=0.6)
    assert rows["failure"].isna().all()


@pytest.mark.parametrize("model", ["dml", "xgboost_tuned"])
def test_models_that_fold_by_rows_have_no_answer_on_a_panel(model):
    rows = adworlds.compare("regions", 1, models=[model], features=["causal"], readings=[], jobs=1).estimates
    assert set(rows.query("model == @model")["failure"]) == {"no answer: it does not fit a panel"}


def test_show_gives_the_groups_today_and_the_analyst_s_graph(world_of):
    world = world_of("u: size; x: u; y: x + u", hidden="u", analyst_graph="{y: x}", today=9, **REGIONS)
    for words in ("2 groups, by region", "the last 9 periods", "x from region; y from x, region"):
        assert words in repr(adworlds.show(world))
    assert adworlds.describe(world.changed(periods=5))["today"] == "all"


def test_a_panel_has_no_true_shapley_values(world_of):
    with pytest.raises(NoAnswer, match="panel"):
        adworlds.explain(world_of("x: lognormal(size, 1); y: x", **REGIONS), kind="zero_spend")


CONFOUNDED = (
    "u: normal(0, 1); price: normal(0, 1); x: lognormal(exp(0.3 * u), 0.3); y: normal(x + u + price, 1)"
)


def test_the_analyst_s_graph_hides_a_confounder_that_the_truth_has(world_of):
    world = world_of(CONFOUNDED, hidden="u", analyst_graph="{y: [x, price]}")
    assert set(world.graph_file.graph.arrows.edges) == {("x", "y"), ("price", "y")}
    assert not workflow.held_channels(Dataset.of(world.simulate(), world.graph_file))
    assert adworlds.describe(world)["adjustment_set"] is None


def test_a_revealed_node_is_a_control_on_the_same_draws(world_of):
    world = world_of(CONFOUNDED, hidden="u", analyst_graph="{y: [x, price]}")
    told = world.revealing("u")
    assert told.simulate(2).drop(columns="u").equals(world.simulate(2))
    assert set(told.graph_file.graph.arrows.successors("u")) == {"x", "y"}
    with pytest.raises(InputError, match="unknown hidden node 'price'"):
        world.revealing("price")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"groups": "[a, b]"}, "need `group`"),
        ({"shared": "x"}, "need `group`"),
        ({"group": "shop", "groups": "[a]"}, "at least two"),
        ({"group": "shop", "groups": "[a, a]"}, "distinct names"),
        ({"group": "x", "groups": "[a, b]"}, "already the name"),
        ({"group": "shop", "groups": "{a: {size: 1}, b: {}}"}, "'a' sets 'size' and 'b' does not"),
        ({"group": "shop", "groups": "{a: {x: 1}, b: {x: 2}}"}, "already has that name"),
        (REGIONS | {"parameters": "{size: 1}"}, "also under `parameters`"),
        (REGIONS | {"shared": "z"}, "shared: unknown node 'z'"),
        (REGIONS | {"periods": 3_000_000}, "past the limit of 2,500,000"),
        ({"analyst_graph": "{y: [x, z]}"}, "analyst_graph: unknown node 'z'"),
        ({"analyst_graph": "{x: []}"}, "should list the parents of 'y'"),
        ({"analyst_graph": "{y: x, x: y}"}, "is in a loop"),
    ],
)
def test_bad_keys_are_refused(world_of, keys, message):
    with pytest.raises(InputError, match=message):
        world_of("x: 1; y: x", **keys)


def test_carry_over_cannot_differ_by_group(world_of):
    with pytest.raises(InputError, match="the same in every group"):
        world_of("x: 1; y: adstock(x, 1 / (1 + size))", **REGIONS)
