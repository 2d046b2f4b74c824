"""The commands, run as a user runs them."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import adworlds
from adworlds.files.bundled import FOLDER, bundled

SHOP = """
description: <script>alert(1)</script>
start: 2024-01-01
periods: 80
channels: [tv, search]
outcome: sales
currency: $
labels: {tv: <b>TV</b>, search: Cost $ (net $)}
nodes:
  tv: lognormal(100, 0.4)
  search: lognormal(50, 0.4)
  visits: normal(3 * tv, 30)
  sales: normal(1000 + 0.5 * visits + 0.5 * search, 20)
"""


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_worlds_lists_each_with_its_lesson(command):
    status, out, _ = command("worlds")
    assert status == 0
    assert [line.split()[0] for line in out.splitlines() if len(line.split()) > 5] == list(bundled("world"))


def test_show_gives_the_truth_as_json(command):
    found = json.loads(command("show", "edtech", "--json")[1])
    assert found["adjustment_set"] == ["summer"]
    assert found["truth"]["spend"] == pytest.approx({"ate": 1.15, "marginal_roi": 1.15, "roi": 1.15})
    assert found["best_budget"] == {"fixed": {"spend": 1.0}, "free": {"spend": 1.1}}


def test_show_says_when_nothing_is_valid(command):
    assert json.loads(command("show", "hidden_demand", "--json")[1])["adjustment_set"] is None
    assert "not identified by adjustment" in command("show", "hidden_demand")[1]
    assert "none is needed" in command("show", "m_bias")[1]


def test_show_reads_and_draws_a_graph_file(command, tmp_path):
    out = command("show", FOLDER / "data" / "edtech_sales.yaml", "--json", "--figure", tmp_path / "dag.svg")[
        1
    ]
    assert json.loads(out)["roles"] == {"X": "channel", "S": "precision", "W": "mediator", "Y": "outcome"}
    assert "<svg" in (tmp_path / "dag.svg").read_text()


@pytest.mark.parametrize("options", [("--from", "funnel"), ("--random", 4)])
def test_new_writes_a_working_world_and_never_overwrites(command, tmp_path, options):
    path = tmp_path / "mine.yaml"
    assert command("new", path, *options)[0] == 0
    assert len(adworlds.load_world(path).simulate()) > 100
    before = path.read_bytes()
    assert command("new", path)[0] == 2
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "read"),
    [("d.csv", lambda path: pd.read_csv(path, engine="pyarrow")), ("d.parquet", pd.read_parquet)],
)
def test_simulate_writes_the_observed_nodes_to_every_digit(command, tmp_path, name, read):
    assert (
        command("simulate", "hidden_demand", "--out", tmp_path / name, "--seed", 3, "--periods", 20)[0] == 0
    )
    table, expected = read(tmp_path / name), adworlds.load_world("hidden_demand").simulate(3, 20)
    assert list(table) == ["date", "searches", "spend", "sales"]
    assert str(table["date"][1]).startswith("2021-01-11")
    assert table.drop(columns="date").equals(expected.drop(columns="date"))


def test_compare_gives_the_same_bytes_on_one_and_two_workers(write, tmp_path):
    world, program = write(SHOP, "=shop.yaml"), Path(sys.executable).parent / "adworlds"
    for jobs in "12":
        options = [
            "--replicates",
            "12",
            "--models",
            "linear,xgboost",
            "--readings",
            "shap_slope",
            "--jobs",
            jobs,
        ]
        subprocess.run(
            [program, "compare", world, "--out", tmp_path / jobs, *options], check=True, capture_output=True
        )
    assert files(tmp_path / "1") == files(tmp_path / "2")
    assert len(list((tmp_path / "1" / "figures").glob("*.png"))) == 8

    summary = pd.read_csv(tmp_path / "1" / "summary.csv")
    assert " ".join(summary.columns[:15]) == (
        "world channel estimand features model reading kind truth mean bias bias_mcse rmse coverage replicates failed"
    )
    assert set(summary["world"]) == {"'=shop"}
    tv = summary.query(
        "channel == 'tv' and estimand == 'ate' and model == 'linear' and reading == 'marginal_effect'"
    )
    assert tv["mean"].tolist() == pytest.approx([1.5, 1.5, 0], abs=0.2)
    assert " ".join(pd.read_csv(tmp_path / "1" / "regret.csv").columns[:10]) == (
        "world problem features model reading kind regret_pct regret_pct_mcse replicates failed"
    )
    page = (tmp_path / "1" / "report.html").read_text()
    assert "&lt;b&gt;TV&lt;/b&gt;" in page
    assert "<script>" not in page


def test_reproduce_adds_to_a_folder_and_checks_agreement(command, write, tmp_path):
    text = "worlds: m_bias\nmethods: [{models: linear}]\nreplicates: 20\nquick: 3"
    full, quick = tmp_path / "full", tmp_path / "quick"
    for name in ("first.yaml", "second.yaml"):
        assert command("reproduce", write(text, name), "--out", full, "--jobs", 1)[0] == 0
    manifest = json.loads((full / "manifest.json").read_text())["studies"]
    assert list(manifest) == ["first", "second"]
    assert all((full / table).exists() for table in manifest["first"]["tables"])
    assert (full / "figures" / "first_estimates.png").exists()
    out = command(
        "reproduce", tmp_path / "first.yaml", "--out", quick, "--quick", "--against", full, "--jobs", 1
    )[1]
    assert "All 9 means agree" in out
    assert set(pd.read_csv(quick / "tables" / "first_effects.csv")["replicates"]) == {3}
    before = files(full)
    status, _, err = command(
        "reproduce", tmp_path / "first.yaml", "--out", full, "--against", full / ".." / "full"
    )
    assert (status, files(full)) == (2, before)
    assert "would replace the tables that it is checked against" in err


@pytest.mark.parametrize("target", ["link", "absent"])
def test_a_link_that_leads_nowhere_is_named(command, tmp_path, target):
    (tmp_path / "link").symlink_to(target)
    status, _, err = command("simulate", "edtech", "--out", tmp_path / "link" / "a.csv")
    assert (status, err) == (2, f"error: {tmp_path / 'link'}: is a link that leads nowhere\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show edteck", "did you mean 'edtech'"),
        ("show missing.yaml", "missing.yaml: no such file"),
        (
            "simulate BAD --out OUT/d.csv",
            "bad.yaml: node 'sales': unknown name 'visit'; did you mean 'visits'",
        ),
        ("compare BAD --out OUT", "bad.yaml: node 'sales'"),
        ("simulate edtech --out OUT/d.txt", "should end in .csv or .parquet"),
        ("simulate edtech --out OUT/d.csv --periods 10000000000", "past the limit"),
        ("compare edtech --out OUT --replicates 0", "replicates: should be greater than or equal to 1"),
        ("compare edtech --out OUT --models xgbost", "did you mean 'xgboost'"),
        ("compare edtech --out OUT --jobs 0", "jobs: should be from 1"),
        ("compare edtech --out BAD/under", "is a file, but a folder is needed"),
        ("reproduce rieke reike --out OUT", "unknown study 'reike'"),
    ],
)
def test_bad_input_gives_one_line_status_2_and_no_output(command, write, tmp_path, arguments, message):
    bad = write(SHOP.replace("0.5 * visits", "0.5 * visit"), "bad.yaml")
    words = [
        word.replace("BAD", str(bad)).replace("OUT", str(tmp_path / "out")) for word in arguments.split()
    ]
    status, out, err = command(*words)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert list(tmp_path.iterdir()) == [bad]


def test_importing_the_package_loads_no_library():
    code = "import sys, adworlds; print({'numpy', 'pandas', 'shap'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
