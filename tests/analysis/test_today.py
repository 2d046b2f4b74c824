"""Today's spend, and plans for the periods after the table, against means and loops that are written out here."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import adworlds
from adworlds import workflow
from adworlds.cli import app
from adworlds.graph.file import graph_from
from adworlds.response.carry_over import Additive, CarryOver
from adworlds.response.estimands import change, contrasts, effects
from adworlds.response.plans import Plans
from adworlds.workflow.spending import Today, running_since

RETURNS = {"tv": 0.5, "search": 1.5, "social": 3.0}
COLUMNS = {"outcome": "sales", "channels": [*RETURNS], "date": "date"}


def firm(seed=0, size=1.0, weeks=156):
    """TV stopped 30 weeks ago, search has tripled over the years, and social began 26 weeks ago."""
    rng, ago = np.random.default_rng(seed), np.arange(weeks)[::-1]
    levels = np.column_stack([1000 * (ago >= 30), np.linspace(500, 1500, weeks), 800 * (ago < 26)])
    table = pd.DataFrame(size * levels * rng.uniform(0.5, 1.5, (weeks, 3)), columns=[*RETURNS])
    table["sales"] = table @ pd.Series(RETURNS) + size * rng.normal(20_000, 50, weeks)
    return table.assign(date=pd.date_range("2022-01-03", periods=weeks, freq="7D"))


def panel():
    return pd.concat([firm(seed, size).assign(place=f"p{seed}") for seed, size in enumerate((1, 4))])


def as_it_runs(table):
    weekly = table.groupby("date")[[*RETURNS]].sum()
    return np.array([0, weekly["search"].tail(52).mean(), weekly["social"].tail(26).mean()])


def current(found):
    return found.budget.drop_duplicates("channel")["current"].to_numpy()


@pytest.fixture(scope="module")
def found():
    return adworlds.analyze(firm(), **COLUMNS, margin=1, what_if=["social=+100", "tv=400", "tv=+10%"])


def test_a_channel_that_began_or_stopped_counts_as_it_now_runs(found):
    assert current(found) == pytest.approx(as_it_runs(firm()))
    assert (found.plans.query("channel == 'tv' and plan != 'tv=400'")["planned"] == 0).all()
    assert "tv by" not in " ".join(found.answers)
    for said in (
        "52 weeks from 2024-01-01 to 2024-12-23",
        "0 for tv, which last ran on 2024-05-27",
        "on 2024-07-01",
    ):
        assert said in found.answers[0]


def test_late_invoices_do_not_move_the_date_when_a_channel_last_ran():
    table = firm().assign(tv=lambda each: each["tv"].clip(lower=2))
    assert "0 for tv, which last ran on 2024-05-27" in adworlds.analyze(table, **COLUMNS).answers[0]


def test_a_group_that_closed_within_today_is_noted():
    def notes(table, **options):
        found = adworlds.analyze(table, **COLUMNS, group="place", **options)
        return [note for note in found.notes if "opened or closed" in note]

    closed = panel().iloc[:-20]
    (note,) = notes(closed)
    assert "% less" in note
    assert "--today 20 " in note
    assert not notes(closed, today=20)
    assert not notes(panel())


def test_every_gain_is_that_of_a_period_from_today(found):
    moves = found.plans.eval("move = planned - current").pivot(index="plan", columns="channel", values="move")
    gains = found.gains.set_index("plan")
    assert moves.loc["social=+100", "social"] == pytest.approx(100)
    assert moves.loc["free", "social"] == pytest.approx(as_it_runs(firm())[2] / 2)
    assert gains["extra_spend"].to_dict() == pytest.approx(moves.sum(axis=1).to_dict(), abs=1e-3)
    true = (moves @ pd.Series(RETURNS))[gains.index]
    assert true.between(gains["low"], gains["high"]).all()
    assert gains.loc["free", "gain"] == pytest.approx(true["free"], rel=0.1)
    assert "'tv=+10%' is not priced: tv spends nothing today" in found.notes[-1]


def test_a_retired_channel_keeps_its_returns_over_the_table(found):
    effects = found.effects.set_index(["channel", "estimand"])
    assert effects.loc["tv", "estimate"].tolist() == pytest.approx([0.5] * 3, abs=0.1)
    assert list(effects.query("over == 'today'").index) == [
        ("search", "marginal_roi"),
        ("social", "marginal_roi"),
    ]
    whole = adworlds.analyze(firm(), **COLUMNS, today="all")
    assert current(whole) == pytest.approx(firm()[[*RETURNS]].mean())
    rows = found.effects["estimand"] != "marginal_roi"
    pd.testing.assert_frame_equal(whole.effects[rows], found.effects[rows])


def test_the_curves_and_the_twin_start_from_today(found, write):
    level = found.curves[found.curves["lift"] == 0].groupby("channel")["spend"].max()
    assert level[[*RETURNS]].tolist() == pytest.approx(as_it_runs(firm()))
    twin = adworlds.load_world(write(found.twin))
    assert twin.channels == ("search", "social")
    assert twin.simulate(periods=2000)[[*RETURNS]].mean().tolist() == pytest.approx(
        as_it_runs(firm()), rel=0.05
    )


def test_the_total_and_the_bounds_are_of_todays_spend():
    today = as_it_runs(firm())
    found = adworlds.analyze(firm(), **COLUMNS, total=1.5 * today.sum())
    assert found.budget["recommended"].tolist() == pytest.approx(1.5 * today)


def test_the_marginal_return_is_at_todays_spend():
    table = firm().assign(
        sales=lambda each: each["sales"] - 1.5 * each["search"] + 200 * each["search"] ** 0.5
    )
    for today, spend in ((20, table["search"].tail(20)), ("all", table["search"])):
        rows = adworlds.analyze(table, **COLUMNS, today=today).estimated("marginal_roi").set_index("channel")
        assert rows.loc["search", "estimate"] == pytest.approx(
            100 * (spend**0.5).sum() / spend.sum(), rel=0.06
        )


@pytest.mark.parametrize(
    ("pattern", "since"),
    [
        ("1" * 100, 0),
        ("1" * 100 + "00", 0),
        ("1" * 100 + "000", 103),
        ("0" * 80 + "1" * 20, 80),
        ("0" * 60 + "1100" * 10, 60),
        ("0" * 60 + "1" * 20 + "0" * 20, 100),
        ("1" * 60 + "0" * 20 + "1" * 20, 80),
        ("111100000000" * 8 + "00", 0),
        ("111100000000" * 8 + "0" * 12, 108),
        (("0" * 44 + "1" * 8) * 2, 0),
        (("1" * 8 + "0" * 44) * 2, 0),
        ("1" * 8 + "0" * 44 + "1" * 8, 0),
        ("0" * 50, 50),
    ],
)
def test_an_ordinary_gap_is_no_break(pattern, since):
    assert running_since(np.array([*pattern], float), 3) == since


def test_a_trickle_of_late_invoices_does_not_keep_a_channel_running():
    assert running_since(np.r_[np.full(80, 5000.0), np.tile([0, 3.0], 10)], 3) == 100


@pytest.mark.parametrize(("frequency", "rows", "year"), [("D", 500, 365), ("ME", 40, 12), ("7D", 40, 40)])
def test_today_is_the_last_year_or_all_that_there_is(make_data, frequency, rows, year):
    table = pd.DataFrame({"x": np.arange(rows) + 100.0, "y": 1.0})
    data = make_data(table.assign(date=pd.date_range("2020-01-31", periods=rows, freq=frequency)))
    assert Today.of(data).spend == pytest.approx([table["x"].tail(year).mean()])
    assert Today.of(make_data(table)).spend == pytest.approx([table["x"].mean()])


@pytest.mark.parametrize("horizon", [None, 1, 13])
def test_plans_from_today_agree_with_a_loop(horizon):
    """Two regions, each with carry-over in from the table and out beyond the plan."""
    found = adworlds.analyze(panel(), **COLUMNS, group="place", horizon=horizon)
    decays, scale, counts = np.array([0.8, 0.5, 0.7]), np.array([1.2, 0.6, 1.4]), np.array([52, 52, 26])

    def curve(carried):
        return carried / (carried + 900)

    def by_hand(multipliers):
        total = np.zeros(3)
        for _, rows in panel().groupby("place"):
            spend, level = rows[[*RETURNS]].to_numpy(), as_it_runs(rows)
            carried, path = spend.mean(axis=0), np.vstack([spend, np.tile(level, (200, 1))])
            path[slice(156, 156 + horizon) if horizon else slice(104, 156)] *= np.where(
                level > 0, multipliers, 1
            )
            for each in path:
                carried = decays * carried + (1 - decays) * each
                total += curve(carried)
        return (total / (horizon or counts)).sum()

    weights = [(1 - decay) * decay ** np.arange(200) for decay in decays]
    model = Additive(
        found.data.channels, CarryOver.of(found.data.spend, weights, found.data.series), [curve] * 3
    )
    gain = change(found.today.response(model).outcomes(Plans.scaling(scale).after_today()))
    assert 2 * gain.item() == pytest.approx(by_hand(scale) - by_hand(1), rel=1e-4)
    assert current(found) == pytest.approx(as_it_runs(panel()))
    assert found.estimated("marginal_roi")["estimate"].tolist() == pytest.approx(
        [*RETURNS.values()], abs=0.25
    )


def test_a_horizon_is_followed_through_a_mediator():
    rng, table = np.random.default_rng(1), firm()
    table["visits"] = 2 * table["social"] + rng.normal(5000, 100, 156)
    table["search"] += table["visits"] / 4
    table["sales"] += table["visits"] * (1 + 1.5 / 4)
    parents = {"sales": [*RETURNS, "visits"], "visits": ["social"], "search": ["visits"]}
    found = adworlds.analyze(
        table, graph_from("", COLUMNS | {"parents": parents}), horizon=8, what_if="social=+100"
    )
    assert list(found.strategy.equations) == ["visits", "sales"]
    row = found.gains.iloc[-1]
    assert 400 < row["low"] < row["gain"] == pytest.approx(500, rel=0.1)
    assert "steady spend in the 8 weeks after 2024-12-23" in found.answers[0]


def test_a_window_after_the_table_gives_the_same_return_and_error():
    found = adworlds.analyze(firm(), **COLUMNS, horizon=13)
    wanted = contrasts({"search": 0, "social": 0}, ["marginal_roi"])
    direct = effects(workflow.recommended(found.data), wanted, found.today.window)
    rows = found.effects[found.effects["over"] == "today"]
    assert rows["estimate"].tolist() == pytest.approx(direct.estimate)
    assert rows["se"].tolist() == pytest.approx(direct.se)


def test_with_every_channel_stopped_there_is_nothing_to_move(tmp_path):
    found = adworlds.analyze(firm(), out=tmp_path, outcome="sales", channels="tv", date="date", margin=1)
    assert found.answers[0].startswith(
        "Keep the budget: no channel that has an estimate spends anything today."
    )
    assert (found.budget["recommended"] == 0).all()


def test_the_options_reach_the_starter_graph_and_replace_a_graphs(tmp_path):
    firm().to_csv(table := tmp_path / "in.csv", index=False)
    options = "--outcome sales --channels tv,search,social --date date --today 13 --horizon 4 --holidays US"
    run = CliRunner().invoke(app, ["analyze", str(table), "--out", str(tmp_path), *options.split()])
    assert "13 weeks from 2024-09-30" in run.stdout
    assert "in the 4 weeks after" in run.stdout
    again = adworlds.analyze(table, tmp_path / "graph.yaml")
    assert (again.data.settings.today, again.data.settings.holidays) == (13, "US")
    assert current(again) == pytest.approx(firm()[[*RETURNS]].tail(13).mean())
    replaced = adworlds.analyze(table, tmp_path / "graph.yaml", today="all", holidays="DE")
    assert (replaced.data.settings.today, replaced.data.settings.holidays) == ("all", "DE")


def test_a_plan_leaves_alone_what_a_channel_spent_before_it_resumed():
    table = firm()
    paused = table.index.isin(range(138, 146))
    table["sales"] -= RETURNS["search"] * table["search"] * paused
    found = adworlds.analyze(table.assign(search=table["search"] * ~paused), **COLUMNS)
    assert current(found)[1] == pytest.approx(table["search"].tail(10).mean())
    returns = found.estimated("marginal_roi").set_index("channel")["estimate"]
    assert returns["search"] == pytest.approx(RETURNS["search"], rel=0.1)
