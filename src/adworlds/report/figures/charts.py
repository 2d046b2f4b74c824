"""The kinds of chart that several figures share: dots, waterfall and force plots, stacks and heat maps."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from adworlds.report import names
from adworlds.report.style import GREY, PALETTE, TRUTH, Z, colour, one_panel, thousands

INTERVALS = "Bars are 95% Monte Carlo intervals."
Looks = dict[str, dict[str, Any]]


def model_looks(table: pd.DataFrame) -> Looks:
    return {model: {"color": colour(model), "label": names.model(model)} for model in table["model"].unique()}


def label_rows(axes: Axes, labels: list[str], most: int = 5, **settings: Any) -> None:
    """Name the rows from the top down, with up to `most` steps on the x axis. `settings` go to `Axes.set`."""
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.5, -0.5), **settings)
    thousands(axes.xaxis, most=most)


def dots(axes: Axes, table: pd.DataFrame, looks: Looks, by: str = "model", **settings: Any) -> None:
    """A dot plot of `mean` ± Z × `mean_mcse` for each `label`, with any `truth`.

    Column `by` picks one of the looks, and `settings` go to `label_rows`.
    """
    labels = list(table["label"].unique())
    spacing = 0 if table["label"].is_unique else min(0.26, 0.72 / len(looks))
    offsets = spacing * (np.arange(len(looks)) - (len(looks) - 1) / 2)
    for offset, (name, look) in zip(offsets, looks.items(), strict=True):
        if len(rows := table[table[by] == name]):
            heights = rows["label"].map(labels.index) + offset
            marks = {"marker": "o", "markersize": 4.5, "linestyle": "none", "zorder": 6, **look}
            axes.errorbar(rows["mean"], heights, xerr=Z * rows["mean_mcse"], **marks)
    if "truth" in table:
        for label, truth in table.groupby("label", sort=False)["truth"].first().items():
            axes.plot([truth, truth], labels.index(label) + np.array([-0.5, 0.5]), **TRUTH)
    for edge in np.arange(1, len(labels)) - 0.5:
        axes.axhline(edge, color="#E8E8E8", linewidth=0.7, zorder=0)
    axes.axvline(0, color="#BBBBBB", linewidth=0.7, zorder=0)
    axes.tick_params(axis="y", length=0)
    label_rows(axes, labels, **settings)


def signed(value: float, digits: int = 0) -> str:
    return f"{value:+,.{digits}f}".replace("-", "−")


def _step_colours(values: pd.Series) -> list[str]:
    return [PALETTE["wine" if value > 0 else "sky"] for value in values]


def waterfall_steps(axes: Axes, values: pd.Series, base: float) -> None:
    """One bar for each label of `values`, from the base value at the top to the prediction at the bottom."""
    ends = base + values.cumsum()
    axes.barh(values.index, values, left=ends - values, color=_step_colours(values), height=0.6)
    over_lines: dict[str, Any] = {"bbox": {"facecolor": "white", "edgecolor": "none", "pad": 1}, "zorder": 6}
    for height, (value, end) in enumerate(zip(values, ends, strict=True)):
        right = (max(end, end - value), height)
        axes.annotate(signed(value), right, (4, 0), textcoords="offset points", va="center", **over_lines)
    axes.axvline(base, color=GREY, linestyle=":", label=f"Base value, {base:,.0f}")
    axes.axvline(ends.iloc[-1], color=GREY, label=f"Forecast, {ends.iloc[-1]:,.0f}", zorder=0)
    axes.use_sticky_edges = False
    axes.margins(x=0.15)
    axes.invert_yaxis()
    thousands(axes.xaxis)


def force_steps(axes: Axes, values: pd.Series, base: float) -> None:
    """Values that push up stand left of the prediction, and those that push down right of it."""
    prediction = base + values.sum()
    values = pd.concat([values[values > 0].sort_values(), values[values <= 0].sort_values()])
    lefts = prediction - values[values > 0].sum() + values.abs().cumsum() - values.abs()
    axes.barh(0, values.abs(), 0.5, lefts, color=_step_colours(values), edgecolor="white")
    for place, (label, value) in enumerate(values.items()):
        middle, depth = lefts[label] + abs(value) / 2, -0.75 + 0.3 * (place % 2)
        text = f"{label} {signed(value, 2 if abs(value) < 100 else 1)}"
        line = {"arrowstyle": "-", "color": GREY}
        axes.annotate(text, (middle, -0.25), (middle, depth), ha="center", va="top", arrowprops=line)
    for label, value in (("Prediction", prediction), ("Base value", base)):
        axes.plot([value, value], [-0.25, 0.4], color="black", linewidth=1)
        axes.text(value, 0.45, f"{label} {value:,.1f}", ha="center")
    axes.use_sticky_edges = False
    axes.set(xmargin=0.12, ylim=(-1.1, 0.75), yticks=[])
    axes.spines["left"].set_visible(False)
    thousands(axes.xaxis)


_SHADES = ("grey", "blue", "orange", "pink", "green", "sky", "vermilion", "indigo", "wine")
MOST_BANDS = len(_SHADES)
_LEGEND_LETTERS = 105


def stack(parts: pd.DataFrame, actual: pd.Series, unit: str) -> Figure:
    """The first column is the baseline. Whatever is below zero hangs from zero, so that no band hides another."""
    figure, axes = one_panel(3.4, ylabel=unit, xmargin=0)
    look: dict[str, Any] = {"colors": [PALETTE[name] for name in _SHADES], "alpha": 0.8, "linewidth": 0}
    bands = axes.stackplot(parts.index, parts.clip(lower=0).T, **look)
    axes.stackplot(parts.index, parts.clip(upper=0).T, **look)
    dots = axes.plot(actual.index, actual, ".", color="black", markersize=3)
    thousands(axes.yaxis)
    labels = [*parts, actual.name]
    columns = min(5, max(1, _LEGEND_LETTERS // (max(map(len, labels)) + 7)))
    figure.legend([*bands, *dots], labels, loc="outside lower center", ncols=columns)
    return figure


def heat_grid(axes: Axes, table: pd.DataFrame, norm: Normalize, colours: str, size: float = 9) -> None:
    """Draw columns `row`, `column`, `value` and `text`, in order of first appearance."""
    rows, columns = (list(dict.fromkeys(table[name])) for name in ("row", "column"))
    values, texts = (
        table.pivot(index="row", columns="column", values=name).reindex(index=rows, columns=columns)
        for name in ("value", "text")
    )
    palette = colormaps[colours].with_extremes(bad="#F2F2F2")
    axes.pcolormesh(values.to_numpy(float), cmap=palette, norm=norm, edgecolors="white", linewidth=1)
    for (y, x), text in np.ndenumerate(texts.fillna("").to_numpy()):
        value = values.iloc[y, x]
        dark = pd.notna(value) and np.dot(palette(norm(value))[:3], [0.3, 0.59, 0.11]) < 0.5
        shade = "white" if dark else "black"
        axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", size=size, color=shade, in_layout=False)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.set_ylim(len(rows), 0)
    axes.tick_params(length=0, labelsize=9.5)
    axes.spines[:].set_visible(False)


def slant(axes: Axes) -> None:
    """Tilt column names that are too long to stand side by side."""
    for label in axes.get_xticklabels():
        label.set(rotation=36, ha="right", rotation_mode="anchor")
