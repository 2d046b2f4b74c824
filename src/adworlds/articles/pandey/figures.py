"""The plots of Pandey's article, redrawn without the rows of his data."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from adworlds.report import names, style
from adworlds.report.figures.charts import dots, force_steps, model_looks
from adworlds.report.style import GREY, PALETTE, Drawing, Z, colour, finished, thousands
from adworlds.study.run import Results

_VIRIDIS = colormaps["viridis"]
_SHADES = {"low": _VIRIDIS(0.0), "middle": _VIRIDIS(0.5), "high": _VIRIDIS(0.85)}
_BANDS = "Means over bands of spend in his training rows, with 95% intervals. No truth is known."
_GOLDEN = (5**0.5 - 1) / 2


def figures(results: Results) -> dict[str, Drawing]:
    tables = results.tables
    if "values" not in tables:
        return {}
    found = tables["pandey"].set_index(["quantity", "channel"])
    return {
        "summary": _summary(tables["values"], found.loc["importance", "value"]),
        "dependence": _dependence(tables["dependence"], found["value"]),
        "interaction": _interaction(tables["reversal"], found),
        "force": _force(found.loc["row_value", "value"], found.loc["base_tree_path", "value"].iloc[0]),
        "accuracy": _accuracy(tables["accuracy"]),
    }


def _summary(values: pd.DataFrame, importance: pd.Series) -> Drawing:
    order = importance.sort_values(ascending=False)
    figure, (swarm, bars) = style.panels(2, 2, 2.6, sharey=True, width_ratios=[3, 1])
    # Steps of the golden ratio spread neighbouring points evenly, with no random draws.
    heights = values["channel"].map(order.index.get_loc) + 0.6 * (np.arange(len(values)) * _GOLDEN % 1 - 0.5)
    for level, shade in _SHADES.items():
        rows = values["level"] == level
        label = f"{names.words(level)} third of spend"
        swarm.scatter(values["value"][rows], heights[rows], 12, color=shade, label=label)
    swarm.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    swarm.set_xlabel("Shapley value (sales × 100)")
    bars.barh(order.index, order, 0.6, color=colour("random_forest"))
    bars.set_xlabel("Mean size")
    swarm.invert_yaxis()
    thousands(swarm.xaxis)
    sizes = names.listing([f"{size:,.0f} for {channel}" for channel, size in order.items()])
    caption = "Tree-path values of his forest; one point for each training row."
    return finished(figure, values, f"The mean size of the Shapley values is {sizes}", caption)


def _curve(axes: Axes, bands: pd.DataFrame, **look: Any) -> None:
    axes.errorbar(bands["band_centre"], bands["value"], Z * bands["se"], marker="o", markersize=4, **look)
    thousands(axes.yaxis)


def _dependence(bands: pd.DataFrame, found: pd.Series) -> Drawing:
    figure, channels = style.facets(bands, "channel", 2, 3.0, sharey=True)
    for panel, channel, rows in channels:
        crossing = found["zero_crossing", channel]
        _curve(panel, rows, color=colour("random_forest"), label="His forest")
        panel.axhline(0, color=GREY, linewidth=0.8)
        panel.axvline(crossing, color=PALETTE["wine"], linewidth=1, label="Zero crossing")
        panel.axvline(found["mean_spend", channel], color=GREY, linestyle=":", label="Mean spend")
        panel.set(xlabel=f"{channel} spend", title=f"{channel}: crosses zero at {crossing:g}")
    figure.axes[0].set_ylabel("Shapley value (sales × 100)")
    title = (
        f"A unit of TV spend adds {found['slope_below_crossing', 'TV']:.1f} where its Shapley values are "
        f"negative, and {found['slope_above_crossing', 'TV']:.1f} where they are positive"
    )
    return finished(figure, bands, title, _BANDS)


def _interaction(bands: pd.DataFrame, found: pd.DataFrame) -> Drawing:
    figure, (sizes, *axes) = style.panels(3, 3, 3.0, width_ratios=[1, 2, 2])
    pairs = found.loc["interaction_size", "value"]
    sizes.barh(pairs.index.str.replace(" × ", " ×\n"), pairs, 0.5, color=colour("random_forest"))
    sizes.set(title="Interaction values", xlabel="Mean size")
    sizes.invert_yaxis()
    headings = {"shap": "Shapley value of TV", "prediction": "Predicted sales × 100"}
    for panel, (measure, heading) in zip(axes, headings.items(), strict=True):
        for half, rows in bands[bands["measure"] == measure].groupby("radio", sort=False):
            _curve(panel, rows, color=_SHADES[half], label=f"{names.words(half)} radio spend")
        panel.set(title=heading, xlabel="TV spend")
    term = found.loc["product_below_150"].iloc[0]
    title = (
        "Below a TV spend of 150, where the article reads a negative interaction with radio, a regression's "
        f"product term is {term['value']:+.3f} (SE {term['se']:.3f})"
    )
    caption = (
        f"A positive interaction makes a value below the base more negative, so the lines cross. {_BANDS}"
    )
    return finished(figure, bands, title, caption)


def _force(values: pd.Series, base: float) -> Drawing:
    figure, axes = style.one_panel(1.6, xlabel="Sales × 100")
    force_steps(axes, values, base)
    largest = values.abs().idxmax()
    side = "above" if values[largest] > 0 else "below"
    title = f"In row 134, {largest} puts the prediction {abs(values[largest]):,.1f} {side} the base value"
    caption = "The base value is an average row, so a negative value does not say that the spend lost money."
    return finished(figure, values.reset_index().assign(base=base), title, caption)


def _accuracy(table: pd.DataFrame) -> Drawing:
    wording = {"glm": "GLM with a log link", "quadratic": "Regression with squares and products"}
    labels = [wording.get(model) or names.model(model) for model in table["model"]]
    looks = model_looks(table)
    looks["quadratic"]["color"] = PALETTE["indigo"]
    figure, axes = style.one_panel(1.8)
    dots(axes, table.assign(label=labels), looks, xlabel="Test RMSE (sales × 100)")
    error = table.set_index("model")["mean"]
    title = (
        f"His forest's test error is {error['random_forest']:.0f}, against {error['linear']:.0f} for a linear "
        f"model and {error['quadratic']:.0f} for one with squares and products"
    )
    caption = "Means over random 80/20 splits of the same 200 rows, with 95% intervals."
    return finished(figure, table, title, caption, legend_columns=0)
