"""Figures of estimated effects against the truth."""

import pandas as pd
from matplotlib.colors import LogNorm, Normalize, TwoSlopeNorm
from matplotlib.figure import Figure

from adworlds.errors import InputError
from adworlds.report import names, style
from adworlds.report.figures import selection
from adworlds.report.figures.charts import heat_grid, slant
from adworlds.report.figures.selection import direct, first_setting, panel_label, starred, typical
from adworlds.report.style import TRUTH, Drawing, Z, finished, method_look, thousands
from adworlds.study.file import sweep_column
from adworlds.study.run import Results

MAX_PANELS = 12
_DASHES = {"spend_only": ":", "causal": "-", "predictive": "-."}


def estimates(results: Results) -> Drawing:
    rows, estimand = direct(results, "effects")
    rows, at = first_setting(results, rows)
    methods = rows.drop_duplicates(["features", "model"]).reset_index()
    # A gap between the feature sets.
    heights = methods.index + 0.7 * (methods["features"] != methods["features"].shift()).cumsum()
    height = dict(zip(zip(methods["features"], methods["model"], strict=True), heights, strict=True))
    figure, groups = style.facets(
        rows, ["world", "channel"], 3, 0.22 * heights.max() + 0.75, MAX_PANELS, sharey=True
    )
    for panel, _, group in groups:
        panel.axvline(group["truth"].iloc[0], **TRUTH)
        for row in group.itertuples():
            look = method_look(row.features, row.model)
            panel.errorbar(row.mean, height[row.features, row.model], xerr=Z * row.empirical_se, **look)
        panel.set(title=panel_label(results, group.iloc[0]), ylim=(heights.max() + 0.8, heights.min() - 0.8))
        thousands(panel.xaxis)
    figure.axes[0].set_yticks(heights, methods.apply(names.method, axis=1), size=9.5)
    label = f"Estimated {estimand}, as outcome per unit spent. Dashed: the truth."
    figure.supxlabel(label + starred(rows), size=10.5)
    title = f"The typical bias of the {estimand} is {typical(rows, 'bias')}{at}"
    caption = (
        "Points are means over simulated data sets, and bars hold about 95% of single estimates. "
        "Typical is the median size, over the models that ran with every feature set."
    )
    return finished(figure, rows, title, caption, legend_columns=0)


def _world_by_method(
    rows: pd.DataFrame, value: str, text: pd.Series, label: str, norm: Normalize, colours: str
) -> tuple[Figure, pd.DataFrame]:
    """A heat map of the column `value`, and its rows in the order drawn."""
    rows = selection.in_feature_order(rows)
    failed, worlds = rows["failed"] > 0, rows.apply(selection.world_label, axis=1)
    methods = [f"{names.model(row.model)}, {row.features.replace('_', ' ')}" for row in rows.itertuples()]
    table = rows.assign(row=worlds, column=methods, value=rows[value], text=text.mask(failed, text + "†"))
    figure, axes = style.one_panel(0.29 * worlds.nunique() + 1.7)
    heat_grid(axes, table, norm, colours)
    slant(axes)
    figure.supxlabel(label + starred(rows) + ("  († some fits failed)" if failed.any() else ""), size=10)
    return figure, rows


def heat_map(results: Results) -> Drawing:
    rows, estimand = direct(results, "errors")
    rows, at = first_setting(results, rows)
    text, label = rows["rmse"].map("{:.2f}".format), f"RMSE of the {estimand}, in profit per unit spent"
    drawn = _world_by_method(rows, "rmse", text, label, LogNorm(0.03, 3, clip=True), "YlOrBr")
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
    text = percent.where(~holds, "[" + percent + "]")
    key = "  ([ ] assumptions hold)" if holds.any() else ""
    label = f"Percent of 95% intervals that hold the true {estimand}{key}"
    drawn = _world_by_method(rows, "coverage", text, label, TwoSlopeNorm(0.95, 0, 1.2), "RdBu")

    def span(part: pd.DataFrame) -> str:
        return f"{part['coverage'].min():.0%} to {part['coverage'].max():.0%}"

    title = f"95% intervals of the {estimand} cover {span(rows)}"
    if holds.any() and not holds.all():
        title = (
            f"Averaged over channels, 95% intervals cover {span(rows[holds])} where a model's assumptions hold, "
            f"and {span(rows[~holds])} elsewhere"
        )
    caption = "Averaged over a world's channels. Monte Carlo errors are in the figure's table."
    return finished(*drawn, title + at, caption)


def fit_against_error(results: Results) -> Drawing:
    errors, estimand = direct(results, "errors")
    errors, at = first_setting(results, errors)
    fits, _ = first_setting(results, results.tables["fit"].query("estimand == 'rmse_out_of_sample'"))
    keys = ["world", "features", "model"]
    fresh = fits[keys].assign(fresh_rmse=fits["mean"], fresh_rmse_mcse=fits["mean_mcse"])
    rows = errors.merge(fresh, on=keys).dropna(subset=["rmse", "fresh_rmse"])
    groups = list(rows.groupby("world", sort=False))[:MAX_PANELS]
    figure, axes = style.panels(max(len(groups), 1), 3, 2.6 if len(groups) > 1 else 3.6)
    for panel, (_, group) in zip(axes, groups, strict=False):
        for row in group.itertuples():
            look = method_look(row.features, row.model, alpha=0.85)
            panel.errorbar(row.fresh_rmse, row.rmse, Z * row.rmse_mcse, Z * row.fresh_rmse_mcse, **look)
        panel.axhline(0, **TRUTH)
        panel.set(title=selection.world_label(group.iloc[0]))
        thousands(panel.xaxis, panel.yaxis, most=3)
    for model in rows["model"].unique():
        axes[0].plot([], [], color=style.colour(model), linewidth=5, label=names.model(model))
    for features in rows["features"].unique():
        axes[0].plot(
            [], [], style.MARKERS[features], color="grey", label=names.words(names.FEATURES[features])
        )
    for panel in axes[-3:]:
        panel.set_xlabel("RMSE on fresh rows")
    figure.supylabel(f"RMSE of the {estimand}{starred(rows)}", size=10.5)
    best = rows.loc[rows.groupby("world")["fresh_rmse"].idxmin()].set_index("world")["rmse"]
    times = best / rows.groupby("world")["rmse"].min()
    span = f"{times.min():.1f} to {times.max():.1f}" if len(times) > 1 else f"{times.max():.1f}"
    title = f"The method that predicts best has {span} times the {estimand} error of the most accurate{at}"
    caption = "Left predicts better; lower is nearer the true effect. Bars are 95% Monte Carlo intervals."
    return finished(figure, rows, title, caption)


def sweep(results: Results) -> Drawing:
    """The first swept setting runs along each panel, and the others tell the panels apart."""
    rows, estimand = direct(results, "effects")
    swept = {sweep_column(name): name for name in results.study.settings.sweep}
    along, *across = swept
    groups = list(rows.groupby(["world", "channel", *across], sort=False, dropna=False))[:MAX_PANELS]
    figure, axes = style.panels(len(groups), 3 if len(groups) in (3, 5, 6, 9) else 4, 3.1, sharey=True)
    several = len(rows.drop_duplicates(["world", "channel"])) > 1
    for panel, (key, group) in zip(axes, groups, strict=True):
        for (features, model), line in group.groupby(["features", "model"], sort=False):
            look = method_look(features, model, linestyle=_DASHES[features], label=names.method(line.iloc[0]))
            panel.errorbar(line[along], line["mean"], Z * line["mean_mcse"], markersize=4, **look)
        truth = group.drop_duplicates(along)
        panel.plot(truth[along], truth["truth"], **TRUTH)
        if group[along].min() > 0 and group[along].max() >= 30 * group[along].min():
            panel.set_xscale("log")
            panel.set_xticks(truth[along], [f"{value:,.8g}" for value in truth[along]], rotation=35)
            panel.minorticks_off()
        world = [panel_label(results, group.iloc[0])] if several or not across else []
        settings = [
            f"{names.words(swept[name])} {value:,.8g}" for name, value in zip(across, key[2:], strict=True)
        ]
        panel.set(title="\n".join(world + settings), xlabel=names.words(swept[along]))
    figure.supylabel(f"Mean estimated {estimand}{starred(rows)}", size=10.5)
    title = f"Across {' and '.join(swept.values())}, the largest bias of the {estimand} is "
    by, name = ("features", names.FEATURES.get) if rows["features"].nunique() > 1 else ("model", names.model)
    worst = rows["bias"].abs().groupby(rows[by], sort=False).max()
    title += names.listing([f"{size:.2f} with {name(each)}" for each, size in worst.items()])
    caption = "Means over simulated data sets, with 95% Monte Carlo intervals."
    return finished(figure, rows, title, caption, legend_columns=3)
