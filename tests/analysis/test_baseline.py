"""The report names the events, steps and odd rows that the model found."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import adworlds
from adworlds.cli import app

COLUMNS = {"outcome": "sales", "channels": ["tv", "search"], "date": "date"}


def shop(seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.gamma(8, 1000, (156, 2)), columns=["tv", "search"])
    table["sales"] = table @ [2, 1.5] + rng.normal(200_000, 3000, 156)
    return table.assign(date=pd.date_range("2022-01-03", periods=156, freq="7D"))


def unfinished(table):
    table.loc[155, ["tv", "search", "sales"]] *= 2 / 7
    return table


def test_a_half_finished_last_week_is_named_and_is_no_part_of_today(tmp_path):
    unfinished(shop()).to_csv(file := tmp_path / "in.csv", index=False)
    options = "--outcome sales --channels tv,search --date date --today 4"
    run = CliRunner().invoke(app, ["analyze", str(file), "--out", str(tmp_path), *options.split()])
    assert "in the last week, 2024-12-23, which may be unfinished" in run.stderr
    assert "4 weeks from 2024-11-25 to 2024-12-16" in run.stdout
    current = pd.read_csv(tmp_path / "budget.csv")["current"]
    assert current.tolist() == pytest.approx(shop()[["tv", "search"]][-5:-1].mean().tolist())
    assert pd.read_csv(tmp_path / "baseline.csv")["when"][0] == "2024-12-23"


def test_a_panels_half_finished_week_is_no_part_of_today():
    table = pd.concat(unfinished(shop(seed)).assign(place=f"p{seed}") for seed in range(4))
    found = adworlds.analyze(table, **COLUMNS, group="place")
    assert "to 2024-12-16" in found.answers[0]


def test_a_step_and_an_odd_row_are_in_the_notes_and_on_the_page(tmp_path):
    table = shop()
    table.loc[80:, "sales"] += 60_000
    table.loc[20, "sales"] -= 90_000
    found = adworlds.analyze(table, **COLUMNS, out=tmp_path)
    assert found.baseline[["kind", "when"]].to_numpy().tolist() == [
        ["odd row", "2022-05-23"],
        ["step", "2023-07-17"],
    ]
    assert found.baseline["size"].tolist() == pytest.approx([-90_000, 60_000], rel=0.15)
    assert "steps at 2023-07-17 (+" in found.notes[-2]
    assert "far from the usual at 2022-05-23 (-" in found.notes[-1]
    assert "to 2024-12-23" in found.answers[0]
    assert '<td class="text">Step</td><td class="text">2023-07-17</td>' in (
        tmp_path / "report.html"
    ).read_text("utf-8")


def test_a_tidy_table_has_nothing_to_name():
    found = adworlds.analyze(shop(), **COLUMNS)
    assert found.baseline.empty
    assert len(found.notes) == 1
