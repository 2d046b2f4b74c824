"""Figures of estimated effects against the truth."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm, Normalize, TwoSlopeNorm
from matplotlib.figure import Figure

from adworlds.errors import InputError
from adworlds.report import names
from adworlds.report.figures.charts import heat_grid, slant
from adworlds.report.figures.selection import (
    MAX_PANELS,
    direct,
    first_setting,
    panel_label,
    starred,
    typical,
    world_label,
)
from adworlds.report.style import (
    MARKERS,
    TRUTH,
    Drawing,
    Z,
    colour,
    finished,
    legend,
    panels,
    thousands,
)
from adworlds.study.run import Results


def estimates(results: Results) -> Drawing:
    rows, estimand = direct(results, "effects")
    rows, at = first_setting(results, rows)
    groups = list(rows.groupby(["world", "channel"], sort=False))[:MAX_PANELS]
    methods = rows.drop_duplicates(["features", "model"]).reset_index()
    # A gap between the feature sets.
    heights = methods.index + 0.7 * (methods["features"] != methods["features"].shift()).cumsum()
    height = dict(zip(zip(methods["features"], methods["model"], strict=True), heights, strict=True))
    figure, axes = panels(len(groups), 3, 0.22 * heights.max() + 0.75, sharey=True)
    for panel, (_, group) in zip(axes, groups, strict=True):
        panel.axvline(group["truth"].iloc[0], **TRUTH)
        for row in group.itertuples():
            look: dict[str, Any] = {"color": colour(row.model), "marker": MARKERS[row.features]}
            panel.errorbar(row.mean, height[row.features, row.model], xerr=Z * row.empirical_se, **look)
        panel.set_title(panel_label(results, group.iloc[0]))
        thousands(panel.xaxis)
    axes[0].set_yticks(heights, [names.method(row) for _, row in methods.iterrows()], size=9.5)
    axes[0].set_ylim(heights.max() + 0.8, heights.min() - 0.8)
    figure.supxlabel(
        f"Estimated {estimand}, as outcome per unit spent. Dashed: the truth.{starred(rows)}", size=10.5
    )
    return finished(
        figure,
        rows,
        f"The typical bias of the {estimand} is {typical(rows, 'bias')}{at}",
        "Points are means over simulated data sets, and bars hold about 95% of single estimates. "
        "Typical is the median size, over the models that ran with every feature set.",
    )


def _world_by_method(rows: pd.DataFrame, value: str, text: "pd.Series") -> pd.DataFrame:
    columns = [f"{names.model(row.model)}, {row.features.replace('_', ' ')}" for row in rows.itertuples()]
    marks = np.where(rows["failed"] > 0, "†", "")
    table = rows.assign(
        row=rows.apply(world_label, axis=1), column=columns, value=rows[value], text=text + marks
    )
    order = {name: place for place, name in enumerate(MARKERS)}
    return table.sort_values("features", key=lambda each: each.map(order), kind="stable")


def _draw_grid(table: pd.DataFrame, label: str, norm: Normalize, colours: str) -> tuple[Figure, pd.DataFrame]:
    figure, (axes,) = panels(1, 1, 0.29 * table["row"].nunique() + 1.7)
    heat_grid(axes, table, norm, colours)
    slant(axes)
    failed = "  († some fits failed)" if (table["failed"] > 0).any() else ""
    figure.supxlabel(label + starred(table) + failed, size=10)
    return figure, table.drop(columns=["row", "column", "value", "text"])


def heat_map(results: Results) -> Drawing:
    rows, estimand = direct(results, "errors")
    rows, at = first_setting(results, rows)
    table = _world_by_method(rows, "rmse", rows["rmse"].map("{:.2f}".format))
    drawn = _draw_grid(
        table,
        f"RMSE of the {estimand}, in profit per unit spent",
        norm=LogNorm(0.03, 3, clip=True),
        colours="YlOrBr",
    )
    return finished(
        *drawn,
        f"The typical error of the {estimand} is {typical(rows, 'rmse')}{at}",
        "Root mean squared error over a world's channels and replicates; the break-even return is 1. "
        "Typical is the median, over the models that ran with every feature set. "
        "Monte Carlo errors are in the figure's table.",
    )


def coverage(results: Results) -> Drawing:
    rows, estimand = direct(results, "errors")
    rows, at = first_setting(results, rows)
    rows = rows.dropna(subset="coverage")
    if rows.empty:
        raise InputError("the figure 'coverage' needs a model that gives intervals, or a bootstrap")
    holds = rows["assumptions_hold"] if "assumptions_hold" in rows else pd.Series(False, rows.index)
    percent = (100 * rows["coverage"]).map("{:.0f}".format)
    table = _world_by_method(rows, "coverage", percent.where(~holds, "[" + percent + "]"))
    label = f"Percent of 95% intervals that hold the true {estimand}" + "  ([ ] assumptions hold)" * int(
        holds.any()
    )
    drawn = _draw_grid(table, label, norm=TwoSlopeNorm(0.95, 0, 1.2), colours="RdBu")

    def span(part: pd.DataFrame) -> str:
        return f"{part['coverage'].min():.0%} to {part['coverage'].max():.0%}"

    title = f"95% intervals of the {estimand} cover {span(rows)}"
    if holds.any() and not holds.all():
        title = (
            f"Averaged over channels, 95% intervals cover {span(rows[holds])} "
            "where a model's assumptions hold, "
            f"and {span(rows[~holds])} elsewhere"
        )
    return finished(
        *drawn, title + at, "Averaged over a world's channels. Monte Carlo errors are in the figure's table."
    )


def fit_against_error(results: Results) -> Drawing:
    errors, estimand = direct(results, "errors")
    keys = ["world", "features", "model"]
    errors, at = first_setting(results, errors)
    fits, _ = first_setting(results, results.tables["fit"].query("estimand == 'rmse_out_of_sample'"))
    rows = errors.merge(fits[[*keys, "mean", "mean_mcse"]], on=keys)
    rows = rows.rename(columns={"mean": "fresh_rmse", "mean_mcse": "fresh_rmse_mcse"}).dropna(
        subset=["rmse", "fresh_rmse"]
    )
    groups = list(rows.groupby("world", sort=False))[:MAX_PANELS]
    figure, axes = panels(max(len(groups), 1), 3, 2.6 if len(groups) > 1 else 3.6)
    for panel, (_, group) in zip(axes, groups, strict=False):
        for row in group.itertuples():
            look: dict[str, Any] = {
                "color": colour(row.model),
                "marker": MARKERS[row.features],
                "alpha": 0.85,
            }
            panel.errorbar(row.fresh_rmse, row.rmse, Z * row.rmse_mcse, Z * row.fresh_rmse_mcse, **look)
        panel.axhline(0, **TRUTH)
        panel.set(title=world_label(group.iloc[0]))
        thousands(panel.xaxis, panel.yaxis, most=3)
    for model in rows["model"].unique():
        axes[0].plot([], [], color=colour(model), linewidth=5, label=names.model(model))
    for features in rows["features"].unique():
        axes[0].plot([], [], MARKERS[features], color="grey", label=names.words(names.FEATURES[features]))
    for panel in axes[-3:]:
        panel.set_xlabel("RMSE on fresh rows")
    figure.supylabel(f"RMSE of the {estimand}{starred(rows)}", size=10.5)
    legend(figure, axes)
    best = rows.loc[rows.groupby("world")["fresh_rmse"].idxmin()].set_index("world")["rmse"]
    times = best / rows.groupby("world")["rmse"].min()
    span = f"{times.min():.1f} to {times.max():.1f}" if len(times) > 1 else f"{times.max():.1f}"
    title = f"The method that predicts best has {span} times the {estimand} error of the most accurate{at}"
    return finished(
        figure,
        rows,
        title,
        "Left predicts better; lower is nearer the true effect. Bars are 95% Monte Carlo intervals.",
    )
