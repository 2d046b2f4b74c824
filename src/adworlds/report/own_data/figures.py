"""The figures on one table: the advice, then the graph, the fit and the SHAP plot to judge it by."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from adworlds.analysis.findings import Findings
from adworlds.report import names, style
from adworlds.report.figures.charts import MOST_BANDS, label_rows, stack
from adworlds.report.figures.dag import dag
from adworlds.report.own_data.advice import gain_columns
from adworlds.report.own_data.words import Words
from adworlds.report.style import GREY, PALETTE, Drawing, colour, finished, thousands

OURS, TREES = colour("recommended"), colour("xgboost")
_MOST_FEATURES = 15


def _shortened(name: str, letters: int = 28) -> str:
    """A name that fits a figure. Both ends are kept, since long names often differ only at one of them."""
    half = letters // 2
    return name if len(name) <= letters else f"{name[:half].rstrip()}…{name[1 - half :].lstrip()}"


def _label_rows(axes: Axes, labels: Iterable[str], **settings: Any) -> None:
    label_rows(axes, [_shortened(each, 40) for each in labels], **settings)


def _intervals(axes: Axes, rows: pd.DataFrame, shades: Any, label: str = "") -> None:
    """Draw columns `estimate`, `low` and `high`, a row on each line."""
    axes.hlines(range(len(rows)), rows["low"], rows["high"], color=shades, linewidth=2)
    axes.scatter(rows["estimate"], range(len(rows)), color=shades, zorder=3, label=label)
    axes.axvline(0, color=GREY, linewidth=0.8)


def budget(found: Findings, words: Words) -> Drawing | None:
    table, channels = found.budget, found.data.graph.channels
    if np.allclose(table["current"], table["recommended"]):
        return None
    bars = {"Today": (table["current"][: len(channels)], GREY)}
    for (plan, rows), shade in zip(table.groupby("problem"), (OURS, PALETTE["sky"]), strict=False):
        bars[words.plan(plan)] = (rows["recommended"], shade)
    figure, axes = style.one_panel(0.2 * len(channels) * len(bars) + 0.3)
    for place, (label, (spend, shade)) in enumerate(bars.items()):
        heights = np.arange(len(channels)) + 0.8 * ((place + 0.5) / len(bars) - 0.5)
        drawn = axes.barh(heights, spend, 0.8 / len(bars), color=shade, label=label)
        axes.bar_label(drawn, [words.money(each) for each in spend], padding=3, size=9)
    _label_rows(axes, map(words.name, channels), xlabel=f"Spend {words.each}", xmargin=0.12)
    most = table.loc[(table["recommended"] - table["current"]).abs().idxmax()]
    which = f", with {names.PROBLEMS[most.problem]}" if table["problem"].nunique() > 1 else ""
    title = (
        f"The largest move in money takes {words.name(most.channel)} from {words.money(most.current)} "
        f"to {words.money(most.recommended)} {words.each} ({words.change(most.current, most.recommended)}){which}"
    )
    promise = found.promises[most.problem]
    if promise.keep and not (most.problem == "fixed" and promise.extra_spend):
        title = f"Only a best guess: t{title[1:]}"
    return finished(figure, table, title, "A channel moves only as far as the evidence and its bounds allow.")


def effects(found: Findings, words: Words) -> Drawing | None:
    marginal = found.estimated("marginal_roi")
    if marginal.empty:
        return None
    figure, both = style.panels(2, 2, 0.4 * len(marginal) + 0.6, sharey=True)
    titles = {"marginal_roi": "The next unit spent (marginal ROI)", "roi": "All spend so far (ROI)"}
    for axes, (estimand, title) in zip(both, titles.items(), strict=True):
        rows = found.estimated(estimand)
        _intervals(axes, rows, OURS, "Estimate, with 95% interval")
        if len(far := np.flatnonzero(rows["extrapolation"])):
            look: dict[str, Any] = {"facecolor": "white", "edgecolor": OURS, "zorder": 4}
            axes.scatter(rows["estimate"].iloc[far], far, label="An extrapolation", **look)
        if margin := found.data.settings.margin:
            axes.axvline(1 / margin, color="black", linestyle=":", label="Break-even")
        _label_rows(axes, map(words.name, rows["channel"]), title=title, xlabel=words.returns)
    best = marginal.loc[marginal["estimate"].idxmax()]
    caption = "Budgets should follow the left panel, not the right one."
    if off := marginal.loc[marginal["over"] != "today", "channel"].tolist():
        caption += (
            f" With no spend today on {words.listing(off)}, the left panel is at the spend of the past."
        )
    title = (
        f"The next {words.one} spent on {words.name(best.channel)} brings about {words.rough(best.estimate)} in "
        f"{words.outcome}{', the most of any channel' * (len(marginal) > 1)}"
    )
    return finished(figure, found.effects, title, caption)


def curves(found: Findings, words: Words) -> Drawing | None:
    if found.curves.empty:
        return None
    figure, channels = style.facets(
        found.curves, "channel", 2 if found.curves["channel"].nunique() == 4 else 3, 2.2
    )
    today = found.budget.drop_duplicates("channel").set_index("channel")["current"]
    for axes, channel, rows in channels:
        axes.axvspan(*rows.iloc[0][["least_seen", "most_seen"]], color="#ECECEC", label="Spend that was seen")
        axes.fill_between(rows["spend"], rows["low"], rows["high"], color=OURS, alpha=0.25, linewidth=0)
        axes.plot(rows["spend"], rows["lift"], color=OURS, label="Estimate, with 95% interval")
        axes.axvline(today[channel], color="black", linewidth=1, label="Today's spend")
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set(title=_shortened(words.name(channel)), xlabel=f"Spend {words.each}", xmargin=0)
        thousands(axes.xaxis, most=3)
        thousands(axes.yaxis)
    figure.axes[0].set_ylabel(f"Change in {words.outcome}")
    how = "with every group's spend scaled alike" if found.data.groups.any() else "kept steady"
    caption = (
        f"{words.outcome} {words.each} at each level of spend, {how}, against today's level. "
        "Outside the grey range a curve rests on its assumed shape."
    )
    return finished(figure, found.curves, "Where a curve flattens, more spend adds little", caption)


def gains(found: Findings, words: Words) -> Drawing | None:
    table = found.gains
    if not (table.loc[table["plan"].isin(found.audited.budgets), "se"] > 0).any():
        return None
    in_profit = bool(found.data.settings.margin)
    rows = table.set_index("plan")[gain_columns(in_profit)].set_axis(["estimate", "low", "high"], axis=1)
    shades = [
        TREES if plan in found.audited.budgets else PALETTE["indigo"] if plan in found.what_ifs else OURS
        for plan in table["plan"]
    ]
    figure, axes = style.one_panel(0.4 * len(table) + 0.2)
    _intervals(axes, rows, shades)
    what = "profit" if in_profit else words.outcome
    unit = f"Change in {what} {words.each}, against today's budget"
    _label_rows(axes, map(words.plan, table["plan"]), xlabel=unit)
    ours, theirs = (words.rough(rows["estimate"][plan], in_profit) for plan in ("fixed", "shap_importance"))
    title = (
        f"Sharing the total by SHAP importance changes {what} by {theirs} {words.each}, "
        f"and the recommended split by {ours}"
    )
    caption = (
        "With 95% intervals, all by the recommended model, so this is no neutral contest. "
        "The recommended budgets give up some estimated gain to be surer of a gain."
    )
    return finished(figure, table, title, caption)


def graph(found: Findings, words: Words) -> Drawing:
    data = found.data
    labels = {node: _shortened(label) for node, label in data.settings.labels.items()}
    drawing = dag("graph", data.graph, data.settings.model_copy(update={"labels": labels}))
    count = len(data.graph.channels)
    known = count - len(found.strategy.held)
    which = "every channel" if known == count else f"{known} of the {count} channels"
    title = f"If this graph is right, it identifies the effect of {which}"
    if tested := [*data.graph.in_order(data.tested)]:
        title += f"; lift tests measure {words.listing(tested) if len(tested) < 3 else len(tested)}"
    return finished(drawing.figure, drawing.data, title, drawing.caption)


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
    figure, axes = style.one_panel(2.6, ylabel=f"{words.outcome} {words.each}", xmargin=0.01)
    axes.axvspan(*later["period"].iloc[[0, -1]], color="#ECECEC", label="Held out")
    axes.plot(shown["period"], shown["actual"], ".-", color="black", lw=0.6, markersize=4, label="Actual")
    axes.plot(later["period"], later["xgboost"], color=TREES, linewidth=1, label="XGBoost")
    axes.plot(shown["period"], shown["recommended"], color=OURS, label="Recommended model")
    thousands(axes.yaxis)
    _time_axis(axes, found)
    title = (
        f"On {len(later):,} later {found.data.period}s that it had not seen, "
        f"the model is off by {errors['recommended']:.1%}"
    )
    caption = (
        f"XGBoost is off by {errors['xgboost']:.1%}, and the earlier periods' mean by {errors['mean']:.1%}. "
        "A poor fit is a warning, but a good one does not show that the effects are right."
    )
    if found.data.experiments:
        caption += " This is the fit to the history alone, without the lift tests."
    return finished(figure, table, title, caption)


def shap(found: Findings, words: Words) -> Drawing | None:
    plot, marginal = found.audited.plot, found.estimated("marginal_roi")
    table, returns = plot.points, found.audit.set_index("channel")["shap_slope"].dropna()
    if (marginal := marginal[marginal["channel"].isin(returns.index)]).empty:
        return None
    importance = table["shap"].abs().groupby(table["feature"]).mean().sort_values(ascending=False)
    shown = importance.index[:_MOST_FEATURES]
    figure, (swarm, slopes) = style.panels(2, 2, 0.4 * max(len(shown), len(marginal)) + 0.8)
    for place, feature in enumerate(shown):
        rows = table[table["feature"] == feature]
        heights = place + np.random.default_rng(0).uniform(-0.25, 0.25, len(rows))
        levels = rows["value"].rank(pct=True)
        swarm.scatter(rows["shap"], heights, s=6, c=levels, cmap="coolwarm", vmin=0, vmax=1, rasterized=True)
    unit = f"SHAP value, in {words.outcome if plot.unit == 'outcome' else f'{plot.unit} units'}"
    whose = "Your model" if found.has_own_model else "XGBoost"
    _label_rows(swarm, map(words.name, shown), most=3, title=f"{whose}'s SHAP plot", xlabel=unit)
    _intervals(slopes, marginal, OURS, "Recommended model")
    theirs, lines = marginal["channel"].map(returns), range(len(marginal))
    slopes.scatter(theirs, lines, marker="s", color=TREES, zorder=4, label="Slope of the SHAP values")
    _label_rows(
        slopes, map(words.name, marginal["channel"]), title="The next unit spent", xlabel=words.returns
    )
    first = pd.Series(plot.importance, plot.channels)[marginal["channel"]].idxmax()
    best = marginal.set_index("channel")["estimate"].idxmax()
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
    caption = "On the left, a dot is a row: red where the column is high, and blue where it is low."
    return finished(figure, table, title, caption)


def _time_axis(axes: Axes, found: Findings) -> None:
    if found.data.settings.date:
        axes.xaxis.set_major_locator(locator := AutoDateLocator())
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))
    else:
        axes.set_xlabel("Row")
