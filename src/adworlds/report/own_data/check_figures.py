"""The figures to judge the advice by: the graph, the fit, and what SHAP would have said."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from adworlds.analysis.findings import Findings
from adworlds.report.figures.charts import MOST_BANDS, stack
from adworlds.report.figures.dag import dag
from adworlds.report.own_data.axes import OURS, TREES, intervals, label_rows
from adworlds.report.own_data.words import Words, shortened
from adworlds.report.style import Drawing, finished, legend, panels, thousands

_MOST_FEATURES = 15


def graph(found: Findings, words: Words) -> Drawing:
    data = found.data
    labels = {node: shortened(label) for node, label in data.settings.labels.items()}
    drawing = dag("graph", data.graph, data.settings.model_copy(update={"labels": labels}))
    count = len(data.graph.channels)
    known = count - len(found.strategy.held)
    which = "every channel" if known == count else f"{known} of the {count} channels"
    return finished(
        drawing.figure,
        drawing.data,
        f"If this graph is right, it identifies the effect of {which}",
        drawing.caption,
    )


def contributions(found: Findings, words: Words) -> Drawing | None:
    table = found.contributions
    parts = table.pivot(index="period", columns="channel", values="contribution")[table["channel"].unique()]
    baseline, media = parts[""], parts.drop(columns="")
    if media.empty:
        return None
    if media.shape[1] >= MOST_BANDS:
        small = media.abs().sum().nsmallest(media.shape[1] - MOST_BANDS + 2).index
        media = media.drop(columns=small).assign(**{"": media[small].sum(axis=1)})
    labels = [words.name(channel) if channel else "Other channels" for channel in media]
    rest = "Baseline and channels with no estimate" if found.held else "Baseline"
    bands = pd.concat([baseline, media], axis=1).set_axis([rest, *labels], axis=1)
    actual = table.groupby("period")["actual"].first().rename("Actual")
    figure = stack(bands, actual, f"{words.outcome} {words.each}")
    _time_axis(figure.axes[0], found)
    share, low, high = (f"{each:.0%}".replace("-", "−") for each in found.baseline_share)
    title = f"The baseline is about {share} of {words.outcome}, and could be from {low} to {high}"
    caption = (
        "Each band is what a channel adds, against never spending on it; the baseline is all the rest. "
        "For a channel that never pauses, that split is an extrapolation."
    )
    return finished(figure, table, title, caption)


def holdout(found: Findings, words: Words) -> Drawing | None:
    table, errors = found.holdout, found.holdout_errors
    if table.empty:
        return None
    later = table[table["held_out"]]
    shown = table.tail(2 * len(later))
    figure, (axes,) = panels(1, 1, 2.6)
    axes.axvspan(*later["period"].iloc[[0, -1]], color="#ECECEC", label="Held out")
    axes.plot(
        shown["period"], shown["actual"], ".-", color="black", linewidth=0.6, markersize=4, label="Actual"
    )
    axes.plot(later["period"], later["xgboost"], color=TREES, linewidth=1, label="XGBoost")
    axes.plot(shown["period"], shown["recommended"], color=OURS, label="Recommended model")
    axes.set(ylabel=f"{words.outcome} {words.each}", xmargin=0.01)
    thousands(axes.yaxis)
    _time_axis(axes, found)
    legend(figure, [axes])
    title = (
        f"On {len(later):,} later {found.data.period}s that it had not seen, "
        f"the model is off by {errors['recommended']:.1%}"
    )
    caption = (
        f"XGBoost is off by {errors['xgboost']:.1%}, and the earlier periods' mean by {errors['mean']:.1%}. "
        "A poor fit is a warning, but a good one does not show that the effects are right."
    )
    return finished(figure, table, title, caption)


def shap(found: Findings, words: Words) -> Drawing | None:
    table, marginal = found.predictive.shap, found.estimated("marginal_roi")
    if marginal.empty:
        return None
    importance = table["shap"].abs().groupby(table["feature"]).mean().sort_values(ascending=False)
    shown = importance.index[:_MOST_FEATURES]
    figure, (swarm, slopes) = panels(2, 2, 0.4 * max(len(shown), len(marginal)) + 0.8)
    for place, feature in enumerate(shown):
        rows = table[table["feature"] == feature]
        heights = place + np.random.default_rng(0).uniform(-0.25, 0.25, len(rows))
        swarm.scatter(
            rows["shap"],
            heights,
            s=6,
            c=rows["value"].rank(pct=True),
            cmap="coolwarm",
            vmin=0,
            vmax=1,
            rasterized=True,
        )
    label_rows(swarm, [words.name(feature) for feature in shown])
    swarm.locator_params(axis="x", nbins=3, min_n_ticks=2)
    swarm.set(title="XGBoost's SHAP plot", xlabel=f"SHAP value, in {words.outcome}")
    intervals(slopes, marginal["estimate"], marginal["low"], marginal["high"], OURS, "Recommended model")
    theirs = marginal["channel"].map(found.predictive.returns)
    slopes.scatter(
        theirs, range(len(theirs)), marker="s", color=TREES, zorder=4, label="Slope of the SHAP values"
    )
    label_rows(slopes, [words.name(channel) for channel in marginal["channel"]])
    slopes.set(title="The next unit spent", xlabel=f"{words.outcome} per {words.one} spent")
    legend(figure, [slopes])
    first, best = importance[marginal["channel"]].idxmax(), marginal.set_index("channel")["estimate"].idxmax()
    title = (
        f"SHAP ranks {words.name(first)} first among the channels, "
        f"but {words.name(best)} has the best return on the next unit spent"
    )
    if first == best:
        furthest = ((theirs - marginal["estimate"]).abs() / marginal["se"]).idxmax()
        title = (
            f"By SHAP's slope, the next {words.one} spent on {words.name(marginal['channel'][furthest])} brings "
            f"{words.rough(theirs[furthest])}; the estimate is {words.rough(marginal['estimate'][furthest])}"
        )
    return finished(
        figure,
        table,
        title,
        "On the left, a dot is a row: red where the column is high, and blue where it is low.",
    )


def _time_axis(axes: Axes, found: Findings) -> None:
    if found.data.settings.date:
        axes.xaxis.set_major_locator(locator := AutoDateLocator())
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))
    else:
        axes.set_xlabel("Row")
