"""The command, the files that it writes, and the twin world."""

import html
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import adworlds
from adworlds.cli import app
from adworlds.files.bundled import FOLDER
from adworlds.report.own_data.page import FIGURES

CHANNELS = ["<b>", "=1+1", "Cost $ (net $)", "date", "_idle, unused"]
OPTIONS = ["--outcome", "売上", "--controls", "class", "--date", "Week", "--margin", "0.5"]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """A run with no graph on a table with awkward names: its table, its results and what it printed."""
    folder, rng = tmp_path_factory.mktemp("odd"), np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 200, (60, 5)) * [1, 1, 1, 1, 0], columns=CHANNELS)
    table["売上"] = 900 + table @ [4, 3, 1, 0, 0] + rng.normal(0, 20, 60)
    table["class"] = rng.choice(["x", "y", "<i>"], 60)
    table.assign(Week=pd.date_range("2024-01-01", periods=60, freq="7D")).to_csv(
        folder / "in.csv", index=False
    )
    names = ",".join(f'"{name}"' for name in CHANNELS)
    arguments = [str(folder / "in.csv"), "--out", str(folder / "out"), "--channels", names, *OPTIONS]
    run = CliRunner().invoke(app, ["analyze", *arguments, "--what-if", "=1+1=+20%"], catch_exceptions=False)
    return folder / "in.csv", folder / "out", run


def test_a_partial_result_succeeds_and_says_so(odd):
    _, out, run = odd
    assert run.exit_code == 0
    assert "_idle, unused cannot be estimated: it was never used" in run.stderr
    assert "this assumes that every control" in run.stderr
    assert "raise <b> by" in run.stdout
    assert {path.stem for path in (out / "figures").glob("*.png")} == set(FIGURES)


def test_names_stay_text(odd):
    _, out, _ = odd
    effects, budget = (pd.read_csv(out / name) for name in ("effects.csv", "budget.csv"))
    assert list(effects)[:5] == ["channel", "estimand", "estimate", "low", "high"]
    assert list(budget) == ["problem", "channel", "current", "recommended"]
    assert budget["channel"].tolist() == 2 * [name.replace("=", "'=") for name in CHANNELS]
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert all(html.escape(name) in page for name in CHANNELS)
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}


def test_the_twin_has_the_tables_returns_and_runs_under_compare(odd):
    table, out, _ = odd
    twin = adworlds.load_world(out / "twin.yaml")
    assert [twin.settings.labels[name] for name in twin.channels] == CHANNELS[:4]
    simulated = twin.simulate(periods=2000)[twin.outcome]
    assert simulated.mean() == pytest.approx(pd.read_csv(table)["売上"].mean(), rel=0.03)
    summary = adworlds.compare(twin, 2, models=["linear"], features=["causal"], readings=[], jobs=1).summary
    truth = summary[summary["estimand"] == "roi"].set_index("channel")["truth"]
    assert truth[list(twin.channels)].tolist() == pytest.approx([4, 3, 1, 0], abs=0.4)


def test_the_starter_graph_gives_the_same_answer_and_is_safe_once_edited(odd):
    table, out, _ = odd
    again = adworlds.analyze(table, out / "graph.yaml")
    assert np.allclose(again.budget["recommended"], pd.read_csv(out / "budget.csv")["recommended"])
    with (out / "graph.yaml").open("a") as file:
        file.write("currency: $\n")
    before = files(out)
    with pytest.raises(adworlds.InputError, match="has been edited"):
        adworlds.analyze(table, out=out, outcome="売上", channels="date")
    assert files(out) == before


def test_a_failed_run_leaves_the_input_and_earlier_output_whole(odd, monkeypatch):
    table, out, _ = odd
    before = files(table.parent)
    with pytest.raises(adworlds.InputError, match="would replace this file"):
        adworlds.analyze(out / "budget.csv", out / "graph.yaml", out)
    monkeypatch.setitem(FIGURES, "budget", lambda found, words: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        adworlds.analyze("example", out=out)
    assert files(table.parent) == before


def test_a_report_with_no_estimate_replaces_all_earlier_results(tmp_path):
    table = pd.DataFrame({"a": 5.0, "y": np.random.default_rng(0).normal(100, 5, 40)})
    adworlds.analyze(table.assign(a=np.arange(40.0)), out=tmp_path, outcome="y", channels="a")
    assert (tmp_path / "twin.yaml").exists()
    (tmp_path / "figures" / "shap.png").write_text("the user's own")
    copy = table.copy()
    adworlds.analyze(table, out=tmp_path, outcome="y", channels="a")
    assert "no estimate for any channel" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not (tmp_path / "twin.yaml").exists()
    assert (tmp_path / "figures" / "shap.png").read_text() == "the user's own"
    assert table.equals(copy)


@pytest.mark.parametrize("name", ["graph", "curves"])
def test_long_names_do_not_run_into_each_other(name):
    channels = [f"Paid social, prospecting and retargeting, in all markets: {each}" for each in "ABC"]
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 200, (40, 3)), columns=channels)
    table["y"] = table.sum(axis=1) + rng.normal(900, 10, 40)
    figure = adworlds.analyze(table, outcome="y", channels=channels).figure(name).figure
    figure.draw_without_rendering()
    texts = [text for axes in figure.axes for text in (axes.title, *axes.texts) if "Paid" in text.get_text()]
    assert [text.get_text()[-1] for text in texts] == [*"ABC"]
    boxes = [text.get_window_extent() for text in texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1, 1, 1]


def test_the_example_is_its_worlds_data():
    simulated = adworlds.load_world("carryover").simulate(seed=0).drop(columns="date")
    assert np.allclose(pd.read_csv(FOLDER / "data/example.csv").drop(columns="date"), simulated)


def test_an_edited_twin_is_not_replaced(tmp_path):
    table = pd.DataFrame({"a": np.arange(40.0), "y": np.random.default_rng(0).normal(100, 5, 40)})
    adworlds.analyze(table, out=tmp_path, outcome="y", channels="a")
    shutil.rmtree(tmp_path / ".adworlds")
    adworlds.analyze(table, out=tmp_path, outcome="y", channels="a")
    shutil.rmtree(tmp_path / ".adworlds")
    with (tmp_path / "twin.yaml").open("a") as file:
        file.write("currency: $\n")
    before = files(tmp_path)
    with pytest.raises(adworlds.InputError, match=r"twin\.yaml: has been edited"):
        adworlds.analyze(table, out=tmp_path, outcome="y", channels="a")
    assert files(tmp_path) == before
