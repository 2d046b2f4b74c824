"""Lift tests from a user's table to the advice, and the next test."""

import html
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import adworlds
from adworlds.analysis.experiments import disputed_returns
from adworlds.cli import app
from adworlds.report.own_data.advice import column_uses

COLUMNS = {"outcome": "y", "channels": ["a", "b"], "date": "date", "margin": 1}
HIDDEN = "outcome: y\nchannels: [a]\ndate: date\nhidden: [u]\nparents: {a: [u], y: [a, u]}\n"
NAME = "=<i>Spring"


@pytest.fixture(scope="module")
def table():
    """`a` follows a hidden demand: it brings 0.5, and its history says about 2.5."""
    rng = np.random.default_rng(9000)
    demand, own, b, noise = rng.normal(size=(4, 104))
    table = pd.DataFrame({"a": 1000 + 150 * (demand + own), "b": 800 + 200 * b})
    table["y"] = 20_000 + table @ [0.5, 1.5] + 600 * demand + 100 * noise
    return table.assign(date=pd.date_range("2023-01-02", periods=104, freq="7D"))


@pytest.fixture(scope="module")
def increase(table):
    start, end = table["date"][[90, 95]]
    test = {"test": NAME, "channel": "a", "start": start, "end": end}
    return pd.DataFrame([test | {"spend_change": 1500, "lift": 750, "se": 50}])


@pytest.fixture(scope="module")
def found(table, increase):
    return adworlds.analyze(table, experiments=increase, **COLUMNS)


def test_the_advice_follows_the_test_and_says_so(found):
    assert found.estimated("marginal_roi")["estimate"].iloc[0] == pytest.approx(0.5, abs=0.5)
    assert found.agreement[["test", "disagrees"]].to_numpy().tolist() == [[NAME, True]]
    said = found.answers[-2]
    assert "the test found 0.50 in y per unit spent, where the history alone predicts" in said
    assert "The advice follows the test. There is no test of b, whose history may be as far off." in said


def test_the_checks_of_the_history_say_what_they_leave_out(found):
    assert found.sensitivity.query("kind == 'channel'")["name"].tolist() == ["b"]
    assert "without the lift tests" in found.figure("holdout").caption
    assert "with lift tests" in {name: why for name, _, why in column_uses(found)}["a"]


def test_cuts_and_increases_do_not_cancel_in_a_return():
    rows = {
        "channel": "a",
        "spend_change": [-10, 10],
        "lift": [-4, 6],
        "history": [-20, 20],
        "disagrees": True,
    }
    assert disputed_returns(pd.DataFrame(rows)).loc["a"].tolist() == [0.5, 2, 2]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (
            {},
            "The best next test is to pause a for 4 weeks, and keep measuring for 1 week more: it should add",
        ),
        ({}, "about 900 to profit .* cost about 200 while it runs, .* standard error of 50 in y"),
        ({}, "a default noise of 2% of y, which --test-noise replaces"),
        ({"change": 0.5, "groups": "x; y", "cool_down": 0}, "raise a by 50% in x; y for 4 weeks:"),
        ({"change": -0.5, "cost": 0}, "cut a by 50% .* cost nothing while"),
        ({"groups": "north; " * 20}, "in the groups that next_test.csv names"),
        ({"net": -1}, "^No lift test is worth its cost"),
    ],
)
def test_the_next_test_is_one_sentence(found, row, said):
    usual = {"channel": "a", "change": -1, "periods": 4, "cool_down": 1, "groups": "", "se": 50}
    usual |= {"value": 900, "cost": 200, "net": 700, "noise_from": "default"}
    sentence = replace(found, next_test=pd.DataFrame([usual | row])).answers[-1]
    assert pd.Series(sentence).str.contains(said).all()
    assert ". " not in sentence


def test_a_channel_with_no_estimate_is_sent_to_a_test_and_gets_one_from_it(table, increase, write):
    before = adworlds.analyze(table, write(HIDDEN), test_noise=0.005)
    assert "--experiments" in before.notes[0]
    assert before.agreement.empty
    assert before.answers[0].startswith("Keep the budget")
    assert "the test noise that you gave" in before.answers[1]
    assert "at which today's spend breaks even" in before.answers[1]
    after = adworlds.analyze(table, write(HIDDEN), experiments=increase)
    assert not after.held
    assert after.estimated("marginal_roi")["estimate"].item() == pytest.approx(0.5, abs=0.5)
    assert after.sensitivity.empty


def test_the_command_writes_both_tables_and_keeps_names_as_text(table, increase, found, tmp_path):
    table.to_csv(tmp_path / "in.csv", index=False)
    increase.to_csv(tmp_path / "tests.csv", index=False)
    options = f"--outcome y --channels a,b --date date --margin 1 --test-noise 0.01 --out {tmp_path}".split()
    arguments = ["analyze", str(tmp_path / "in.csv"), "--experiments", str(tmp_path / "tests.csv"), *options]
    run = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert found.answers[-2] in run.stdout
    assert pd.read_csv(tmp_path / "agreement.csv")["test"].tolist() == [f"'{NAME}"]
    ranked = pd.read_csv(tmp_path / "next_test.csv")
    assert ranked["net"].is_monotonic_decreasing
    assert set(ranked["noise_from"]) == {"given"}
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert html.escape(NAME) in page
    assert "<i>" not in page
    assert "Which test to run next" in page


def test_a_panels_next_test_names_its_groups(table, increase):
    names = ["north", "south", "east", "west"]
    noise = np.random.default_rng(9001).normal(0, 100, (4, len(table)))
    panel = pd.concat(
        table.assign(area=name, y=table["y"] + own) for name, own in zip(names, noise, strict=True)
    )
    found = adworlds.analyze(panel, group="area", experiments=increase.assign(groups="west"), **COLUMNS)
    assert found.data.experiments[0].groups == (found.data.levels["area"].index("west"),)
    assert set(found.next_test["groups"].str.split("; ").explode()) <= {"", *names}


@pytest.mark.parametrize("spend", [0.0, 1000.0])
def test_spend_that_never_varied_has_a_test_and_no_history(table, increase, spend):
    found = adworlds.analyze(table.assign(a=spend), experiments=increase, **COLUMNS)
    assert not found.held
    assert found.agreement["history"].isna().all()
    assert "disagree" not in " ".join(found.answers)
    assert ("Tested spend on a brought about 0.50" in found.answers[-2]) == (not spend)
    assert found.twin


@pytest.mark.parametrize(("paused", "today"), [(slice(91, 104), 13), (slice(70, 83), 52)])
def test_a_pause_in_the_table_is_no_part_of_todays_spend(table, paused, today):
    rows = table.index[paused]
    cut = table["b"].where(table.index.isin(rows), 0)
    test = {"channel": "b", "start": table["date"][rows[0]], "end": table["date"][rows[-1]], "in_table": True}
    tests = pd.DataFrame([test | {"spend_change": -cut.sum(), "lift": -1.5 * cut.sum(), "se": 500}])
    seen = table.assign(b=table["b"] - cut, y=table["y"] - 1.5 * cut)
    found = adworlds.analyze(seen, experiments=tests, today=today, **COLUMNS)
    assert found.today.spend == pytest.approx(table.drop(rows).tail(today)[["a", "b"]].mean())
    assert found.estimated("marginal_roi")["estimate"].iloc[1] == pytest.approx(1.5, abs=0.5)
    assert not any("unfinished" in note for note in found.notes)


def test_a_test_that_shows_nothing_changes_nothing(table, increase):
    found = adworlds.analyze(table, experiments=increase.assign(se=1e5), **COLUMNS)
    assert found.answers == adworlds.analyze(table, **COLUMNS).answers
    assert any("too noisy" in note for note in found.notes)


def test_tests_that_contradict_each_other_are_named(table, increase):
    other = increase.assign(test="again", start=table["date"][60], end=table["date"][65], lift=7500)
    found = adworlds.analyze(table, experiments=pd.concat([increase, other]), **COLUMNS)
    assert "The lift tests of a contradict each other" in found.answers[-2]


def test_a_margin_is_asked_for_where_nothing_says_what_breaks_even(table):
    stopped = table.assign(a=1000.0, b=table["b"].where(table.index < 40, 0))
    assert "give --margin" in adworlds.analyze(stopped, **COLUMNS | {"margin": None}).answers[-2]


def test_the_model_takes_the_same_table(table, increase):
    model = adworlds.MediaMixModel(["a", "b"]).fit(table.drop(columns="y"), table["y"], experiments=increase)
    roi = model.effects().query("estimand == 'marginal_roi' and channel == 'a'")["estimate"].item()
    assert roi == pytest.approx(0.5, abs=0.5)


def test_the_results_never_replace_the_experiments(table, increase, tmp_path):
    increase.to_csv(path := tmp_path / "agreement.csv")
    with pytest.raises(adworlds.InputError, match="would replace this file"):
        adworlds.analyze(table, out=tmp_path, experiments=path, **COLUMNS)


@pytest.mark.parametrize("noise", [0, -0.1, 2, np.nan, True, "2%"])
def test_the_noise_is_a_share(noise):
    with pytest.raises(adworlds.InputError, match="test noise: should be a share"):
        adworlds.analyze("example", test_noise=noise)


def test_a_faulty_file_is_refused_before_any_modelling_library_loads(write):
    path = write("channel,start,end,spend_change,lift,se\ntv,2023-01-02,2023-01-09,5,5,0", "tests.csv")
    code = (
        "import sys, adworlds\n"
        "try: adworlds.analyze('example', experiments=sys.argv[1])\n"
        "except adworlds.InputError as error: print(error, {'xgboost', 'statsmodels', 'sklearn'} & set(sys.modules))"
    )
    said = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True).stdout
    assert said.endswith("row 2: '0' is not positive, as a standard error must be set()\n")


def test_a_burst_that_was_a_test_is_not_read_as_a_slip(table):
    burst = table.assign(b=table["b"].where(table.index != 60, 9000))
    test = {"channel": "b", "start": table["date"][60], "end": table["date"][60], "in_table": True}
    tests = pd.DataFrame([test | {"spend_change": 8200, "lift": 500, "se": 800}])
    assert any("slip" in note for note in adworlds.analyze(burst, **COLUMNS).notes)
    assert not any("slip" in note for note in adworlds.analyze(burst, experiments=tests, **COLUMNS).notes)
