"""Figures of fitted response curves against the true ones."""

from itertools import product

import pandas as pd
from matplotlib.axes import Axes

from adworlds.report import names
from adworlds.report.figures.selection import first_setting, in_feature_order, starred, typical, world_label
from adworlds.report.style import TRUTH, Drawing, colour, facets, finished, panels, thousands
from adworlds.study.run import Results

MAX_ROWS = 8
_LIFT, _LIFT_IN_FULL = "Lift over the middle spend", "Outcome a period, above that at the middle spend"


def _shown(results: Results, table: str) -> list[pd.DataFrame]:
    """A row of panels for each channel of one world, or for the first channel of each of several."""
    rows, _ = first_setting(results, results.tables[table])
    if len(results.study.worlds) > 1:
        rows = rows[rows["channel"] == rows.groupby("world")["channel"].transform("first")]
    return [group for _, group in rows.groupby(["world", "channel"], sort=False)][:MAX_ROWS]


def _dress(panel: Axes, results: Results, rows: pd.DataFrame) -> None:
    first = rows.iloc[0]
    truth, settings = rows.drop_duplicates("spend"), results.study.worlds[first["world"]].settings
    panel.plot(truth["spend"], truth["truth"], **TRUTH)
    unit = f" ({settings.currency})" if settings.currency else ""
    panel.set_xlabel(f"{names.node(settings, first['channel'])} a period{unit}")
    thousands(panel.xaxis, most=3)
    thousands(panel.yaxis)
    panel.tick_params(labelsize=9)


def mean_curves(results: Results, reading: str) -> Drawing:
    groups = [group[group["reading"] == reading] for group in _shown(results, "curves")]
    rows = pd.concat(groups)
    sets = list(rows["features"].unique())
    count, several = len(groups) * len(sets), len(sets) > 1
    columns, height = len(sets) if several else 3, 2.0 if count > 3 else 3
    figure, axes = panels(count, columns, height, sharey="row" if several else False)
    for panel, (group, features) in zip(axes, product(groups, sets), strict=True):
        for model, line in group[group["features"] == features].groupby("model", sort=False):
            spend, shade = line["spend"], colour(model)
            panel.plot(spend, line["mean"], color=shade, label=names.model(model))
            panel.fill_between(spend, line["tenth"], line["ninetieth"], color=shade, alpha=0.13, lw=0)
        _dress(panel, results, group)
        panel.set_title(f"{world_label(group.iloc[0])}: {names.FEATURES[features]}")
    figure.supylabel(_LIFT_IN_FULL if count > 6 else _LIFT, size=10.5)
    gaps, at = first_setting(results, results.tables["curve_gaps"].query("reading == @reading"))
    title = f"The {names.reading(reading)} misses the true response curve by a median of {typical(gaps, 'mean')}{at}"
    caption = (
        "Lines are means over simulated data sets, and bands hold 80% of single curves. The miss is in profit "
        f"per unit spent: a straight line whose slope is off by 0.1 misses by 0.1.{starred(rows)}"
    )
    return finished(figure, rows, title, caption, legend_columns=6)


def ice(results: Results) -> Drawing:
    rows = in_feature_order(_shown(results, "ice")[0])
    columns = min(4, max(rows["model"].nunique(), 2))
    figure, methods = facets(rows, ["features", "model"], columns, 2.0, most=16, sharey=True)
    for panel, (features, model), group in methods:
        for _, line in group[group["reading"] == "ice"].groupby("ice_row"):
            panel.plot(line["spend"], line["estimate"], color="#BBBBBB", lw=0.7, label="ICE: single periods")
        for reading, dashes in (("pdp", "-"), ("ale", ":")):
            line, label = group[group["reading"] == reading], names.reading(reading)
            panel.plot(line["spend"], line["estimate"], dashes, color=colour(model), linewidth=2, label=label)
        _dress(panel, results, group)
        panel.set_title(f"{names.model(model)}\n{names.FEATURES[features]}", size=9.5)
        panel.tick_params(axis="x", labelrotation=30)
    figure.supylabel(_LIFT, size=10.5)
    where = names.words(rows["world"].iloc[0]) + first_setting(results, rows)[1]
    caption = (
        "The PDP is the mean of the ICE curves. The ALE uses only the periods whose spend is near each level."
    )
    return finished(figure, rows, f"What one analyst would see in one data set from {where}", caption)
