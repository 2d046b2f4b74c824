"""`report.html`: one self-contained page about one world."""

from pathlib import Path

import pandas as pd

from adworlds.files.settings import Settings
from adworlds.graph.adjustment import adjustment_set
from adworlds.graph.features import NOT_IDENTIFIED
from adworlds.report import names
from adworlds.report.figures.selection import direct
from adworlds.report.html import embedded, render
from adworlds.report.style import Published
from adworlds.study.probes.regret import KEEP, NONE
from adworlds.study.run import Results


def write_page(results: Results, figures: list[Published], folder: Path) -> None:
    """The figures are read from `folder`/figures, and embedded."""
    world = results.study.scenarios[0].world
    effects, _ = direct(results, "effects")
    page = render(
        "compare.html",
        world=world,
        answers=answers(results),
        results=results,
        figures=[(each, embedded(folder / "figures" / f"{each.name}.png")) for each in figures],
        effects=effects.to_dict("records"),
    )
    (folder / "report.html").write_text(page, encoding="utf-8")


def answers(results: Results) -> list[str]:
    """What a comparison found, in plain words."""
    world = results.study.scenarios[0].world
    settings, said = world.settings, []
    if adjustment_set(world.graph) is None:
        said.append(
            f"The effect of spend is {NOT_IDENTIFIED}: no set of observed columns is valid. Here, causal features "
            "are the observed nodes that descend from no channel, and may be biased."
        )
    effects, _ = direct(results, "effects")
    if "regret" in results.tables and effects["rmse"].notna().any():
        for problem, rows in results.tables["regret"].groupby("problem", sort=False):
            if problem == "free" or len(settings.channels) > 1:
                said.append(_budget_answer(settings, problem, rows.dropna(subset="regret_pct")))
    for channel, rows in effects.dropna(subset="rmse").groupby("channel", sort=False):
        rows = _causal_first(rows)
        best, worst = rows.loc[rows["rmse"].idxmin()], rows.loc[rows["rmse"].idxmax()]
        said.append(
            f"One more unit spent on {names.node(settings, channel)} truly brings {names.number(best['truth'])} in "
            f"{names.node(settings, settings.outcome)}. Closest is {names.method(best)}, typically off by "
            f"{names.number(best['rmse'])}; furthest is {names.method(worst)}, off by {names.number(worst['rmse'])}."
        )
    return said


def _causal_first(rows: pd.DataFrame) -> pd.DataFrame:
    """Feature sets that coincide tie exactly, and the graph's choice is the one to name."""
    return rows.sort_values("features", key=lambda each: each != "causal", kind="stable")


def _budget_answer(settings: Settings, problem: str, rows: pd.DataFrame) -> str:
    """The range over the methods, and no winner: at a bound many tie, the misreadings among them."""
    keeping = _loses(settings, rows[rows["reading"] == KEEP].iloc[0])
    lines = [f"With {names.PROBLEMS[problem]}, keeping today's budget loses {keeping}."]
    for reading, how in (
        ("marginal_effect", "the marginal effect"),
        ("shap_slope", "the slope of the SHAP plot"),
    ):
        part = rows[(rows["reading"] == reading) & (rows["features"] == "causal")].sort_values("regret_pct")
        losses = [f"{max(row.regret_pct, 0):.1f}% with {names.model(row.model)}" for row in part.itertuples()]
        if losses:
            lines.append(f"On causal features, a budget from {how} loses {names.listing(losses)}.")
    fitted = _causal_first(rows[rows["model"] != NONE])
    if len(fitted) and fitted["regret_pct"].max() > 0.05:
        worst = fitted.loc[fitted["regret_pct"].idxmax()]
        method = f"{names.method(worst)}, {names.reading(worst['reading'])}"
        lines.append(f"The costliest advice (such as from {method}) loses {_loses(settings, worst)}.")
    return " ".join(lines)


def _loses(settings: Settings, row: "pd.Series") -> str:
    return (
        f"{names.money(settings, max(row['per_year'], 0))} a year, {max(row['regret_pct'], 0):.1f}% of spend"
    )
