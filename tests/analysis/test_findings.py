"""Effects and budgets, against tables whose truth is written out here or known from elsewhere."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import adworlds
from adworlds.files.bundled import FOLDER
from adworlds.graph.causal import CausalGraph
from adworlds.graph.file import graph_from
from adworlds.models.media_mix.fit import MediaMixFit
from adworlds.response.estimands import change
from adworlds.response.plans import Plans
from adworlds.workflow import recommended
from adworlds.workflow.confounding import robustness_value
from adworlds.workflow.identification import identifies
from adworlds.world.truth import best_budgets

RETURNS = {"a": 3.0, "b": 1.5, "c": 0.5}


def shop(rows=120, seed=0, frequency="7D"):
    """Straight returns, and a `z` that drives both `a` and `y`."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(0, 200, (rows, 3)), columns=[*RETURNS]).assign(z=rng.uniform(size=rows))
    table["a"] += 100 * table["z"]
    table["y"] = 1000 + 500 * table["z"] + table[[*RETURNS]] @ pd.Series(RETURNS) + rng.normal(0, 10, rows)
    return table.assign(day=pd.date_range("2015-01-31", periods=rows, freq=frequency))


def graph(**changes):
    document = {"outcome": "y", "channels": [*RETURNS], "parents": {"y": [*RETURNS, "z"], "a": ["z"]}}
    return graph_from("shop", document | changes)


def estimates(found, estimand="marginal_roi"):
    return found.effects[found.effects["estimand"] == estimand].set_index("channel")


def multipliers(found, problem="fixed"):
    rows = found.budget[found.budget["problem"] == problem].set_index("channel")
    return rows["recommended"] / rows["current"]


@pytest.fixture(scope="module")
def plain():
    return adworlds.analyze(shop(), graph())


@pytest.mark.parametrize(("frequency", "period", "a_year"), [("D", "day", 365.25), ("ME", "month", 12)])
def test_days_and_calendar_months_give_the_true_returns(frequency, period, a_year):
    found = adworlds.analyze(shop(frequency=frequency), graph(date="day"))
    assert estimates(found)["estimate"].to_dict() == pytest.approx(RETURNS, abs=0.15)
    assert (found.data.period, found.data.periods_a_year) == (period, a_year)


def test_without_a_margin_there_is_a_break_even_margin_and_no_free_budget(plain):
    assert set(plain.budget["problem"]) == {"fixed"}
    assert estimates(plain).loc["a", "break_even_margin"] == pytest.approx(1 / 3, rel=0.05)
    assert plain.budget["recommended"].sum() == pytest.approx(shop()[[*RETURNS]].mean().sum())
    assert multipliers(plain)["a"] > 1.4
    assert multipliers(plain)["c"] == pytest.approx(0.5, abs=0.02)


def test_the_baseline_share_is_the_true_one(plain):
    table, (share, low, high) = shop(), plain.baseline_share
    assert low < share < high
    assert share == pytest.approx((1000 + 500 * table["z"]).sum() / table["y"].sum(), abs=0.03)
    assert plain.contributions["contribution"].sum() == pytest.approx(table["y"].sum(), rel=1e-3)


def test_the_gain_is_the_true_one(plain):
    true = (plain.budget["recommended"] - plain.budget["current"]) @ np.array([*RETURNS.values()])
    gain = plain.gains.set_index("plan").loc["fixed"]
    assert gain["gain"] == pytest.approx(true, rel=0.1)
    assert 0 < gain["low"] < gain["gain"] < gain["high"]


@pytest.mark.parametrize(("outcome", "money", "margin"), [(1e-4, 1, None), (1e3, 100, 0.01)])
def test_the_fixed_budget_depends_on_no_unit_or_margin(outcome, money, margin):
    table = shop().assign(y=lambda each: each["y"] + np.random.default_rng(1).normal(0, 400, 120))
    scaled = table.assign(y=table["y"] * outcome, **{name: table[name] * money for name in RETURNS})
    expected = multipliers(adworlds.analyze(table, graph()))
    assert 1 < expected["a"] < 1.45
    assert np.allclose(multipliers(adworlds.analyze(scaled, graph(), margin=margin)), expected, atol=1e-3)


def test_noisy_returns_far_above_break_even_are_all_raised():
    table = shop().assign(y=lambda each: each["y"] + np.random.default_rng(1).normal(0, 60, 120))
    assert np.allclose(multipliers(adworlds.analyze(table, graph(), margin=60), "free"), 1.5, atol=0.02)


def test_bounds_for_each_channel_another_total_and_own_plans():
    today = shop()[[*RETURNS]].mean()
    plans = ["a=+20%", "A = -10; b=50"]
    bounded = graph(bounds={"a": [1, 1.1], "c": [0, 1]}, margin=1)
    found = adworlds.analyze(shop(), bounded, total=330, what_if=plans)
    assert multipliers(found) @ today == pytest.approx(330)
    assert multipliers(found)["a"] == pytest.approx(1.1, abs=0.01)
    assert 1.3 < multipliers(found)["b"] <= 1.5
    assert multipliers(found, "free")["c"] < 0.4
    priced = found.gains.set_index("plan").loc[plans]
    extra = np.array([[0.2 * today["a"], 0], [-10, 50 - today["b"]]])
    assert priced["extra_spend"].tolist() == pytest.approx(extra.sum(axis=1))
    assert priced["profit"].tolist() == pytest.approx(extra @ [2, 0.5], rel=0.15)


def test_a_chosen_budget_is_not_credited_with_its_luck():
    """Every return is break-even, so no budget gains anything."""
    channels, gains = [*"abcdefgh"], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.gamma(4, 250, (150, 8)), columns=channels)
        table["y"] = table.sum(axis=1) + rng.normal(20_000, 1500, 150)
        gains.append(adworlds.analyze(table, outcome="y", channels=channels, margin=1).gains)
    free = pd.concat(gains).query("plan == 'free'")
    assert (free["profit_low"] <= 0).all()
    assert free["luck"].sum() > free["profit"].sum() > 0


def test_wide_bounds_are_searched_as_finely_as_narrow_ones():
    """At a margin of 1, the best multiplier of a steady 100 is 1.44."""
    rng = np.random.default_rng(0)
    table = shop(300).assign(b=rng.uniform(50, 150, 300))
    table["y"] = 1000 + 24 * np.sqrt(table["b"]) + rng.normal(0, 1, 300)
    found = adworlds.analyze(table, graph(bounds=[0, 100], margin=1))
    assert multipliers(found, "free")["b"] == pytest.approx(1.44, abs=0.2)


@pytest.mark.parametrize(("bound", "rounding"), [(0.5, -3e-8), (1.5, 3e-8)])
def test_a_total_may_be_a_bound_as_the_message_rounds_it(bound, rounding):
    total = bound * (1 + rounding) * shop()[[*RETURNS]].mean().sum()
    assert np.allclose(multipliers(adworlds.analyze(shop(), graph(), total=total)), bound)


def test_a_plan_of_no_change_and_a_tiny_gain_are_said_as_they_are():
    found = adworlds.analyze(shop().eval("y = y / 1e12"), graph(date="day"), what_if="a=+0%")
    assert found.answers[-1] == "Your plan is a=+0%. That changes nothing."
    assert "rise by about 0.0000000001" in found.answers[0]


@pytest.mark.parametrize("more", [{}, {"group": "place"}])
def test_rows_without_dates_give_one_answer_in_any_order(more):
    table = shop().assign(place=60 * ["north", "south"])
    table["y"] += np.random.default_rng(1).normal(0, 100, 120)
    first, by_outcome = (adworlds.analyze(each, graph(**more)) for each in (table, table.sort_values("y")))
    assert estimates(by_outcome)["estimate"].to_dict() == pytest.approx(RETURNS, abs=0.5)
    pd.testing.assert_frame_equal(by_outcome.effects, first.effects)
    pd.testing.assert_frame_equal(by_outcome.budget, first.budget)
    assert by_outcome.holdout["actual"].is_monotonic_increasing
    assert first.notes[-1].startswith("with no `date`")


def test_a_group_with_no_spend_or_outcome_is_left_out_with_a_note():
    parts = [shop(60, seed).assign(place=f"p{seed}") for seed in range(3)]
    for part, size in zip(parts, (0, 1, 100), strict=True):
        part[[*RETURNS, "y"]] *= size
    panel = graph(date="day", group="place")
    found, without = (adworlds.analyze(pd.concat(each), panel) for each in (parts, parts[1:]))
    pd.testing.assert_frame_equal(found.effects, without.effects)
    assert "left out 'p0'" in found.notes[-1]


def test_a_world_takes_bounds_for_each_channel(write):
    nodes = "nodes:\n  a: uniform(5, 9)\n  b: uniform(5, 9)\n  y: normal(3 * a + 2 * b, 1)"
    world = adworlds.load_world(
        write(f"periods: 50\nchannels: [a, b]\noutcome: y\nbounds: {{a: [1, 3]}}\n{nodes}")
    )
    assert best_budgets(world)["free"] == pytest.approx([3, 1.5])


@pytest.mark.parametrize(
    ("change", "held", "reason"),
    [
        (lambda t: t.assign(y=t.y - 0.5 * t.c, c=0.0), ["c"], "never used"),
        (lambda t: t.assign(y=t.y - 0.5 * t.c, c=80.0), ["c"], "never varies"),
        (lambda t: t.assign(y=t.y - 0.5 * t.c, c=80.0 * (t.index == 9)), ["c"], "only 1 of"),
        (lambda t: t.assign(y=t.y - 0.5 * t.c, c=t.b / 4), ["b", "c"], "lockstep with b"),
        (lambda t: t.assign(y=t.y - 0.5 * t.c, c=(t.b / 4).round()), ["b", "c"], "lockstep with b"),
        (lambda t: t.assign(y=t.y - 0.5 * t.c, c=50 * t.z), ["c"], "lockstep with z"),
    ],
)
def test_a_channel_with_no_variation_of_its_own_is_named_and_held(change, held, reason):
    found = adworlds.analyze(change(shop()), graph(margin=1), what_if="c=+10%")
    assert list(found.held) == held
    assert any(note.startswith("c cannot be estimated") and reason in note for note in found.notes)
    assert found.effects.set_index("channel").loc[held, ["estimate", "low", "high"]].isna().all(axis=None)
    rows = found.budget[found.budget["channel"].isin(held)]
    assert rows["recommended"].tolist() == rows["current"].tolist()
    assert (len(found.budget), found.what_ifs) == (6, [])
    assert estimates(found).loc["a", "estimate"] == pytest.approx(3, rel=0.05)


def test_a_hidden_confounder_costs_only_its_own_channel():
    found = adworlds.analyze(shop(600).drop(columns="z"), graph(hidden=["z"]))
    assert estimates(found)["status"].tolist() == ["not identified", "estimated", "estimated"]
    assert "measures z" in found.notes[0]
    assert multipliers(found)["a"] == 1
    assert estimates(found).loc["b", "low"] < 1.5 < estimates(found).loc["b", "high"]


@pytest.mark.parametrize("seed", range(60))
def test_what_is_called_identified_has_no_bias_in_a_linear_world(seed):
    """The regression's slope, from the exact covariance, against the sum over causal paths."""
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.uniform(0.5, 1.5, (6, 6)) * (rng.random((6, 6)) < 0.5), 1)
    weights[2, 5] = weights[3, 5] = 1
    arrows = nx.relabel_nodes(nx.from_numpy_array(weights, create_using=nx.DiGraph), str)
    inputs = [2, 3, *(node for node in (0, 1, 4) if rng.random() < 0.5)]
    total = np.linalg.inv(np.eye(6) - weights)
    covariance = total.T @ total
    slopes = np.linalg.solve(covariance[np.ix_(inputs, inputs)], covariance[inputs, 5])
    weights[:, [2, 3]] = 0
    unbiased = np.isclose(slopes[:2], np.linalg.inv(np.eye(6) - weights)[[2, 3], 5])
    equations = {"5": tuple(map(str, inputs))}
    assert [identifies(CausalGraph(arrows, ("2", "3"), "5"), equations, each) for each in "23"] == [*unbiased]


def test_a_mediator_that_drives_other_spend_gets_an_equation():
    table = shop(300)
    rng = np.random.default_rng(1)
    table["m"] = 2 * table["b"] + rng.normal(0, 30, 300)
    table["y"] += table["m"] + 0.5 * table["m"] / 4
    table["c"] += table["m"] / 4
    parents = {"y": [*RETURNS, "z", "m"], "a": ["z"], "m": ["b"], "c": ["m"]}
    assert estimates(adworlds.analyze(table, graph(parents=parents))).loc["b", "estimate"] == pytest.approx(
        3.5, rel=0.06
    )
    partly = adworlds.analyze(table, graph(parents=parents, hidden=["z"]))
    assert list(partly.held) == ["a"]


def test_a_text_control_removes_its_confounding():
    table = shop()
    third = (3 * table["z"]).astype(int)
    table = table.assign(y=table["y"] + 500 * (np.array([0, 2, 1])[third] - table["z"]))
    found = adworlds.analyze(table.assign(z=np.array(["low", "mid", "high"])[third]), graph())
    assert estimates(found).loc["a", "estimate"] == pytest.approx(3, rel=0.05)


def test_a_shuffled_panel_of_very_different_groups():
    parts, true = [], 0
    for seed, size in enumerate((1, 30, 1000)):
        part = shop(80, seed)
        carried = part["b"].ewm(alpha=0.5, adjust=False).mean()
        part["y"] += 400 * carried / (carried + 100) - 1.5 * part["b"]
        true += size * (400 * carried * 100 / (carried + 100) ** 2).mean()
        parts.append(part.assign(place=f"p{size}", **{name: size * part[name] for name in (*RETURNS, "y")}))
    table = pd.concat(parts).sample(frac=1, random_state=0)
    found = adworlds.analyze(table, graph(date="day", group="place"), today="all")
    spend = table.groupby("day")[[*RETURNS]].sum().mean()
    assert found.budget["current"].tolist() == pytest.approx(spend.tolist())
    assert estimates(found).loc["b", "estimate"] == pytest.approx(true / spend["b"], rel=0.1)
    assert found.holdout_errors["recommended"] < 0.02
    assert not found.independence["contradicted"].any()


def test_a_shared_design_prices_plans_as_whole_inputs_do(plain):
    quick = recommended(plain.data)
    # One plan that moves a control makes every plan of its batch build its own design.
    slow = MediaMixFit(quick.data, replace(quick.form, levers=(*RETURNS, "z")))
    scale = np.array([[1, 0, 2, 1], [0.5, 1, 1, 1], [1, 1, 1, 2]])
    plans = Plans(scale, np.array([[0, 40, 0, 0], [5, 0, 0.0, 0], [0, 0, 0, 0]]))
    of_spend = Plans(plans.scale[:2, :3], plans.shift[:2, :3])
    assert np.allclose(quick.outcomes(of_spend), slow.outcomes(plans)[:2])
    assert np.allclose(change(quick.gradient(of_spend)), change(slow.gradient(plans)[:2]))


def test_a_forgotten_arrow_is_found_and_a_right_graph_passes(plain):
    assert len(plain.independence) == 5
    assert not plain.independence["contradicted"].any()
    found = adworlds.analyze(shop(), graph(parents={"y": [*RETURNS], "a": ["z"]}))
    assert "z and y" in found.notes[0].replace("y and z", "z and y")
    # The fit alone would not have shown that the return is wrong.
    assert estimates(found).loc["a", "estimate"] > 3.5
    assert found.holdout_errors["recommended"] < 0.1


def test_held_out_outcomes_do_not_reach_the_fit(plain):
    table = shop()
    table.loc[96:, "y"] *= 3
    changed = adworlds.analyze(table, graph())
    assert plain.holdout["held_out"].sum() == 24
    assert np.allclose(changed.holdout[["recommended", "xgboost"]], plain.holdout[["recommended", "xgboost"]])


def test_a_confounder_of_the_stated_strength_removes_the_estimate():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    y = 0.4 * x + rng.normal(size=200)
    short = sm.OLS(y, sm.add_constant(x)).fit()
    share = robustness_value(short.tvalues[1], short.df_resid)
    axes = np.linalg.qr(np.column_stack([np.ones(200), x, y, rng.normal(size=200)]))[0][:, 1:]
    axes *= np.sign([x @ axes[:, 0], y @ axes[:, 1], 1])
    hidden = axes @ [np.sqrt(share), np.sqrt((1 - share) * share), 1 - share]
    assert np.corrcoef(hidden, x)[0, 1] ** 2 == pytest.approx(share)
    long = sm.OLS(y, sm.add_constant(np.column_stack([x, hidden]))).fit()
    assert 1 - long.ssr / short.ssr == pytest.approx(share)
    assert long.params[1] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("table", "changes", "options", "message"),
    [
        (shop(), {"parents": {"y": [*RETURNS, "zz"]}}, {}, "unknown column 'zz'; did you mean 'z'"),
        (shop(12), {}, {}, "12 rows are too few"),
        (shop().assign(y=5), {}, {}, "'y' never varies"),
        (shop().assign(a=-1 - shop().a), {}, {}, "'a' adds up to 0 or less"),
        (shop().assign(z=[f"id {k}" for k in range(120)]), {}, {}, "120 different words"),
        (shop().assign(z=shop().day), {}, {}, "name the column as the `date`"),
        (shop().drop(7), {"date": "day"}, {}, "2015-03-21 is missing"),
        (shop(), {"parents": {"y": ["z"], "z": [], "a": [], "b": [], "c": []}}, {}, "no arrow leads"),
        (shop(), {}, {"total": 9000}, "total: 9,000 is out of reach"),
        (shop(), {}, {"margin": -1}, "margin: should be greater than 0"),
        (shop(), {}, {"what_if": "d=+5%"}, "unknown channel 'd'"),
        (shop(), {}, {"what_if": "a=20%"}, "needs a sign"),
        (shop(), {}, {"what_if": "a=1,000"}, "no thousands marks"),
        (shop(), {}, {"what_if": "a=-120%"}, "below zero"),
        (shop(), {}, {"today": 0}, "today: should be a number of periods"),
        (shop(), {}, {"today": "year"}, "such as 52, or all; not 'year'"),
        (shop(), {"date": "day"}, {"today": 121}, "today: the table has only 120 weeks"),
        (shop(), {}, {"horizon": 0}, "horizon: should be a number of periods"),
        (shop(), {}, {"horizon": 2.5}, "horizon: should be a number of periods"),
        (shop(), {}, {"horizon": 10**9}, "too far for a table of 120 periods"),
        (shop(), {}, {"outcome": "y"}, "leave out --outcome"),
    ],
)
def test_bad_input_is_named(table, changes, options, message):
    with pytest.raises(adworlds.InputError, match=message):
        adworlds.analyze(table, graph(**changes), **options)


def test_the_edtech_interval_holds_the_truth_and_roi_is_an_extrapolation():
    found = adworlds.analyze(FOLDER / "data/edtech_sales.csv", FOLDER / "data/edtech_sales.yaml")
    effects = found.effects.set_index("estimand")
    assert effects.loc["ate", "low"] < 1.15 < effects.loc["ate", "high"]
    assert effects["extrapolation"].to_dict() == {"ate": False, "marginal_roi": False, "roi": True}


def test_robyns_file_runs_as_it_is(outside_data):
    file, channels = outside_data("robyn_weekly.csv"), ["tv_S", "ooh_S", "print_S", "search_S", "facebook_S"]
    found = adworlds.analyze(file, outcome="revenue", channels=channels, controls="events", date="DATE")
    assert found.budget["recommended"].sum() == pytest.approx(
        pd.read_csv(file)[channels].tail(52).mean().sum()
    )
    assert not found.held


def test_kueblers_data(outside_data):
    found = adworlds.analyze(
        outside_data("mmm.csv"), outcome="Sales", channels=["TV", "Radio", "Banners"], date="Date"
    )
    assert estimates(found, "roi")["estimate"].tolist() == pytest.approx([0.763, 0.655, 1.268], rel=0.05)
    assert multipliers(found)["Banners"] > 1.05


def test_pymc_marketings_data(outside_data):
    found = adworlds.analyze(
        outside_data("pymc_roas.csv"), outcome="y", channels=["x1", "x2"], controls="z", date="date"
    )
    roi, true = estimates(found, "roi"), np.array([93.39, 171.41])
    assert (roi["estimate"] / true - 1).abs().mean() < 0.25
    assert ((roi["low"] < true) & (true < roi["high"])).all()
