"""Figures of the money that each method's budget loses."""

import textwrap

import pandas as pd
from matplotlib.colors import TwoSlopeNorm

from adworlds.graph.features import NOT_IDENTIFIED
from adworlds.report import names
from adworlds.report.figures.charts import heat_grid
from adworlds.report.figures.selection import first_setting
from adworlds.report.style import Drawing, Z, finished, panels
from adworlds.study.pooling import EVERY_WORLD, WORKFLOW
from adworlds.study.probes.regret import EQUAL, KEEP, NONE
from adworlds.study.run import Results

NO_ANSWER = "no answer"
_IN_A_SENTENCE = {
    "truth": "the true response",
    "linear": "a linear model",
    "glm": "a GLM",
    "xgboost": "default XGBoost",
    "xgboost_tuned": "tuned XGBoost",
    "media_mix": "a media-mix model",
}


def _first_scenario(results: Results) -> pd.DataFrame:
    """All the random worlds, or else the study's first world."""
    rows = results.tables["regret"]
    if results.study.settings.random_worlds:
        return rows[rows["identification"] == EVERY_WORLD]
    return first_setting(results, rows[rows["world"] == rows["world"].iloc[0]])[0]


def is_workflow(rows: pd.DataFrame) -> "pd.Series":
    return (rows["model"] == WORKFLOW[1]) & (rows["reading"] == WORKFLOW[2])


def with_interval(value: float, mcse: float, sign: str = "") -> str:
    text = f"{round(value, 1) + 0:{sign}.1f}".replace("-", "−")
    return text if pd.isna(mcse) else f"{text} ±{Z * mcse:.1f}"


def _box_text(row: "pd.Series") -> str:
    if not row["answers"]:
        return NO_ANSWER
    if pd.isna(row["regret_pct"]):
        return "failed"
    lost = with_interval(row["regret_pct"], row["regret_pct_mcse"]) + "†" * bool(row["failed"])
    return f"{lost}\n({row['worse_than_keeping']:.0%})"


def _method_grid(rows: pd.DataFrame) -> pd.DataFrame:
    several = rows.groupby("reading")["kind"].transform("nunique") > 1
    kinds = (", " + rows["kind"].str.replace("_", " ")).where(several, "")
    columns = (rows["reading"].map(names.reading) + kinds).map(
        lambda text: textwrap.fill(text, 11, break_long_words=False)
    )
    labels = [
        names.model(row.model) + f", {row.features.replace('_', ' ')}" * (row.model != "truth")
        for row in rows.itertuples()
    ]
    return rows.assign(
        row=labels, column=columns, value=rows["against_keeping"], text=rows.apply(_box_text, axis=1)
    )


def regret(results: Results) -> Drawing:
    return _grids(results, _first_scenario(results))


def regret_by_problem(results: Results) -> dict[str, Drawing]:
    """A figure for each problem, short enough for a slide. With one channel, `fixed` leaves no choice."""
    rows = _first_scenario(results)
    one_channel = len(results.study.worlds[rows["world"].iloc[0]].channels) == 1
    problems = ["free"] if one_channel else ["free", "fixed"]
    return {f"regret_{name}": _grids(results, rows[rows["problem"] == name]) for name in problems}


def _grids(results: Results, rows: pd.DataFrame) -> Drawing:
    methods = rows[(rows["model"] != NONE) & (rows["model"] != WORKFLOW[1])]
    methods = methods.sort_values("model", key=lambda each: each != "truth", kind="stable")
    count = len(methods.drop_duplicates(["features", "model"]))
    figure, axes = panels(rows["problem"].nunique(), 1, 0.4 * count + 1.0)
    for panel, (problem, group) in zip(axes, rows.groupby("problem", sort=False), strict=True):
        table = _method_grid(methods[methods["problem"] == problem])
        keeping = max(group.loc[group["reading"] == KEEP, "regret_pct"].iloc[0], 0.5)
        heat_grid(panel, table, TwoSlopeNorm(0, -1.5 * keeping, 1.5 * keeping), "RdBu_r", size=8.5)
        panel.xaxis.tick_top()
        panel.tick_params(length=0)
        yardsticks = group[group["reading"].isin([KEEP, EQUAL]) | is_workflow(group)]
        notes = [
            f"{'Recommended' if row.reading == WORKFLOW[2] else names.reading(row.reading)}: "
            + with_interval(row.regret_pct, row.regret_pct_mcse)
            for row in yardsticks.itertuples()
        ]
        panel.set_title(names.words(names.PROBLEMS[problem]), loc="left", weight="bold")
        panel.set_xlabel(".   ".join(notes), size=9.5)
    failed = "  † Some fits failed." if methods["failed"].any() else ""
    figure.supxlabel(
        "Profit lost against the best budget, in percent of spend, with 95% Monte Carlo interval.\n"
        f"In brackets: how often it is worse than keeping today's budget. Blue beats keeping it.{failed}\n"
        + _basis(results, rows),
        size=9.5,
    )
    return finished(
        figure,
        rows,
        _regret_title(methods, rows),
        "Each cell is a model (row) read in one way (column), on the same simulated data sets. "
        "A perfect method loses 0. The title gives causal features.",
    )


def _basis(results: Results, rows: pd.DataFrame) -> str:
    count = rows["replicates"].max()
    if results.study.settings.random_worlds:
        table = results.tables["regret"]
        unidentified = (
            table.loc[table["identification"] == NOT_IDENTIFIED, "replicates"].to_numpy().max(initial=0)
        )
        return f"{count:,} simulated worlds, of which {unidentified:,} are {NOT_IDENTIFIED}."
    where = names.words(rows["world"].iloc[0]) + first_setting(results, rows)[1]
    return f"{count:,} simulated data sets from {where}; the effect is {rows['identification'].iloc[0]}."


def _regret_title(methods: pd.DataFrame, rows: pd.DataFrame) -> str:
    """What one reading loses on each model, if the study has SHAP's best case."""
    problem = rows["problem"].iloc[-1]
    keeping = rows.query("problem == @problem and reading == @KEEP")["regret_pct"].iloc[0]
    slopes = methods.query("problem == @problem and reading == 'shap_slope' and features == 'causal'")
    lost = slopes.dropna(subset="regret_pct").set_index("model")["regret_pct"].clip(lower=0).sort_values()
    if lost.empty:
        lost = methods["regret_pct"].clip(lower=0)
        return f"These methods' budgets lose from {lost.min():.1f}% to {lost.max():.1f}% of spend"
    if lost.index.is_unique:
        sizes = [
            f"{size:.1f}% on {_IN_A_SENTENCE.get(model) or names.model(model)}"
            for model, size in lost.items()
        ]
        finding = names.listing(sizes if len(sizes) < 4 else [sizes[0], sizes[len(sizes) // 2], sizes[-1]])
    else:
        finding = f"{lost.min():.1f}% to {lost.max():.1f}%, by the kind of Shapley value"
    return (
        f"With the total {problem}, a budget from SHAP's slope loses {finding}. "
        f"Doing nothing loses {keeping:.1f}% of spend"
    )
