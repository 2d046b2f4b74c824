"""Figures of the money that each method's budget loses, and of where its error comes from."""

import textwrap
from typing import Any

import pandas as pd
from matplotlib.colors import TwoSlopeNorm

from adworlds.graph.features import NOT_IDENTIFIED
from adworlds.report import names
from adworlds.report.figures.charts import heat_grid, slant
from adworlds.report.figures.selection import first_setting, put_first
from adworlds.report.style import GREY, Drawing, Z, colour, facets, finished, panels, truth_as
from adworlds.study.measures import NO_ANSWER
from adworlds.study.pooling import EVERY_WORLD, WORKFLOW
from adworlds.study.probes.regret import EQUAL, KEEP, NONE
from adworlds.study.run import Results


def _first_scenario(results: Results) -> pd.DataFrame:
    """All the random worlds, or else the study's first world."""
    rows = results.tables["regret"]
    if results.study.settings.random_worlds:
        return rows[rows["identification"] == EVERY_WORLD]
    return first_setting(results, rows[rows["world"] == rows["world"].iloc[0]])[0]


def _is_workflow(rows: pd.DataFrame) -> pd.Series:
    return (rows["model"] == WORKFLOW[1]) & (rows["reading"] == WORKFLOW[2])


def _with_interval(value: float, mcse: float, sign: str = "") -> str:
    text = f"{round(value, 1) + 0:{sign}.1f}".replace("-", "−")
    return text if pd.isna(mcse) else f"{text} ±{Z * mcse:.1f}"


def _box_text(row: pd.Series) -> str:
    if not row["answers"]:
        return NO_ANSWER
    if pd.isna(row["regret_pct"]):
        return "failed"
    lost = _with_interval(row["regret_pct"], row["regret_pct_mcse"]) + "†" * bool(row["failed"])
    return f"{lost}\n({row['worse_than_keeping']:.0%})"


def _method_grid(rows: pd.DataFrame) -> pd.DataFrame:
    several = rows.groupby("reading")["kind"].transform("nunique") > 1
    kinds = (", " + rows["kind"].str.replace("_", " ")).where(several, "")
    readings = rows["reading"].map(names.reading) + kinds
    columns = [textwrap.fill(text, 11, break_long_words=False) for text in readings]
    labels = [
        names.model(row.model) + f", {row.features.replace('_', ' ')}" * (row.model != "truth")
        for row in rows.itertuples()
    ]
    texts = rows.apply(_box_text, axis=1)
    return rows.assign(row=labels, column=columns, value=rows["against_keeping"], text=texts)


def regret(results: Results) -> Drawing:
    return _grids(results, _first_scenario(results))


def regret_by_problem(results: Results) -> dict[str, Drawing]:
    """A figure for each problem, short enough for a slide. With one channel, `fixed` leaves no choice."""
    rows = _first_scenario(results)
    one_channel = len(results.study.worlds[rows["world"].iloc[0]].channels) == 1
    problems = ["free"] if one_channel else ["free", "fixed"]
    return {f"regret_{name}": _grids(results, rows[rows["problem"] == name]) for name in problems}


def _grids(results: Results, rows: pd.DataFrame) -> Drawing:
    methods = put_first(rows[~rows["model"].isin([NONE, WORKFLOW[1]])], "model", "truth")
    count = len(methods.drop_duplicates(["features", "model"]))
    figure, problems = facets(rows, "problem", 1, 0.4 * count + 1.0)
    for panel, problem, group in problems:
        table = _method_grid(methods[methods["problem"] == problem])
        keeping = max(group.loc[group["reading"] == KEEP, "regret_pct"].iloc[0], 0.5)
        heat_grid(panel, table, TwoSlopeNorm(0, -1.5 * keeping, 1.5 * keeping), "RdBu_r", size=8.5)
        panel.xaxis.tick_top()
        panel.tick_params(length=0)
        yardsticks = group[group["reading"].isin([KEEP, EQUAL]) | _is_workflow(group)]
        notes = [
            f"{'Recommended' if row.reading == WORKFLOW[2] else names.reading(row.reading)}: "
            + _with_interval(row.regret_pct, row.regret_pct_mcse)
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
    caption = (
        "Each cell is a model (row) read in one way (column), on the same simulated data sets. "
        "A perfect method loses 0. The title gives causal features."
    )
    return finished(figure, rows, _regret_title(methods, rows), caption)


def _basis(results: Results, rows: pd.DataFrame) -> str:
    count = rows["replicates"].max()
    if results.study.settings.random_worlds:
        table = results.tables["regret"]
        unidentified = max(table.loc[table["identification"] == NOT_IDENTIFIED, "replicates"], default=0)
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
        sizes = [f"{size:.1f}% on {names.in_a_sentence(model)}" for model, size in lost.items()]
        finding = names.listing(sizes if len(sizes) < 4 else [sizes[0], sizes[len(sizes) // 2], sizes[-1]])
    else:
        finding = f"{lost.min():.1f}% to {lost.max():.1f}%, by the kind of Shapley value"
    return (
        f"With the total {problem}, a budget from SHAP's slope loses {finding}. "
        f"Doing nothing loses {keeping:.1f}% of spend"
    )


def workflow(results: Results) -> Drawing:
    rows = results.tables["regret_by_cell"]
    shown = {
        ("none", KEEP): ("Keep today's budget", GREY, 1.0),
        ("xgboost", "shap_slope"): ("XGBoost, SHAP slope", colour("xgboost"), 1.0),
        ("xgboost_tuned", "shap_slope"): ("Tuned XGBoost, SHAP slope", colour("xgboost_tuned"), 1.0),
        ("media_mix", "marginal_effect"): ("Media mix, taken at its word", colour("media_mix"), 0.45),
        WORKFLOW[1:]: ("Recommended: media mix, cautious", colour("recommended"), 1.0),
    }
    rows = rows[rows["features"] != "predictive"]
    rows = rows[pd.MultiIndex.from_frame(rows[["model", "reading"]]).isin(list(shown))]
    figure, axes = panels(2, 1, 2.7, sharex=True)
    for panel, (problem, group) in zip(axes, rows.groupby("problem", sort=False), strict=False):
        places, ticks = pd.factorize("Noise " + group["noise"] + "\nkeeping loses\n" + group["distance"])
        for offset, ((model, reading), (label, shade, alpha)) in enumerate(shown.items()):
            chosen = (group["model"] == model) & (group["reading"] == reading)
            bars, centres = group[chosen], places[chosen] + 0.17 * (offset - 2)
            errors: dict[str, Any] = {"yerr": Z * bars["regret_pct_mcse"], "error_kw": {"linewidth": 0.8}}
            panel.bar(centres, bars["regret_pct"], 0.16, color=shade, alpha=alpha, label=label, **errors)
        panel.axhline(0, **truth_as("Best budget"))
        panel.set(title=names.words(names.PROBLEMS[problem]), ylabel="Profit lost, % of spend")
        panel.set_xticks(range(len(ticks)), ticks, size=9.5)
    ours = rows[_is_workflow(rows)]
    clear = (ours["against_keeping"] / ours["against_keeping_mcse"]).fillna(0)
    title = (
        f"The recommended workflow is clearly better than doing nothing in {(clear < -Z).sum()} of {len(ours)} "
        f"cases, and clearly worse in {(clear > Z).sum() or 'none'}"
    )
    caption = "Means over identified random worlds, on causal features, with 95% Monte Carlo intervals."
    return finished(figure, rows, title, caption, legend_columns=3)


def safety(results: Results) -> Drawing:
    rows = results.tables["regret_by_trait"]
    rows = rows[(rows["reading"] == "shap_slope") & rows["model"].str.startswith("xgboost")]
    traits = rows["trait"].replace({"carryover": "carry-over"}).map(names.words)
    lost, mcse = rows["against_keeping"], rows["against_keeping_mcse"]
    texts = [_with_interval(*pair, "+").replace(" ", "\n") for pair in zip(lost, mcse, strict=True)]
    methods = rows.apply(names.method, axis=1).str.removesuffix(" features")
    table = rows.assign(row=methods, column=traits + ": " + rows["band"], value=lost, text=texts)
    figure, axes = panels(2, 1, 2.3, sharex=True)
    for panel, (problem, group) in zip(axes, table.groupby("problem", sort=False), strict=False):
        heat_grid(panel, group, TwoSlopeNorm(0, -12, 12), "RdBu_r", size=8.5)
        panel.set_title(names.words(names.PROBLEMS[problem]), loc="left", weight="bold")
    slant(axes[-1])
    label = "Profit lost against keeping today's budget, in percent of spend. Blue gains; red loses."
    figure.supxlabel(label, size=10)
    safe = (lost + Z * mcse < 0).groupby(rows["features"])
    parts = [f"{wins.sum()} of {len(wins)} settings with {names.FEATURES[name]}" for name, wins in safe]
    title = f"On average, following SHAP's slope clearly beats doing nothing in {' and '.join(parts)}"
    caption = "Paired differences over identified random worlds, with 95% Monte Carlo intervals."
    return finished(figure, rows, title, caption)


def decomposition(results: Results) -> Drawing:
    rows = results.tables["decomposition"]
    rows = put_first(rows[rows["reading"] == "shap_slope"], "model", "truth")
    parts = {
        "from_reading": "Reading: SHAP slope,\nagainst the marginal effect",
        "from_features": "Features:\nagainst causal ones",
        "from_model": "Model:\nagainst the truth",
    }
    figure, axes = panels(3, 3, 0.33 * len(rows) + 0.8, sharex=True, sharey=True)
    labels = [
        names.model(row["model"]) if row["model"] == "truth" else names.method(row)
        for _, row in rows.iterrows()
    ]
    look: dict[str, Any] = {"color": list(map(colour, rows["model"])), "alpha": 0.45, "label": "Mean size"}
    for panel, (part, title) in zip(axes, parts.items(), strict=True):
        panel.barh(labels, rows[f"size_{part}"], xerr=Z * rows[f"size_{part}_mcse"], **look)
        panel.plot(rows[part], labels, "k|", markersize=11, markeredgewidth=2, label="Mean with its sign")
        panel.axvline(0, **truth_as("No error"))
        panel.set(title=title, xlabel="Profit per unit spent")
    axes[0].invert_yaxis()
    usual = rows[rows["model"] == "xgboost"].iloc[-1] if (rows["model"] == "xgboost").any() else rows.iloc[-1]
    sizes = [names.number(usual[f"size_{part}"]) for part in parts]
    title = (
        f"In the marginal ROI of {names.method(usual)}, the model causes an error of {sizes[2]}, "
        f"the features {sizes[1]} and smoothing the curve {sizes[0]}"
    )
    caption = (
        "The three signed parts sum exactly to each error. The smoothed curve is SHAP's; the table has the PDP "
        "and ALE too. Means over identified random worlds."
    )
    return finished(figure, rows, title, caption)
