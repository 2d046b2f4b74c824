"""The figures of the advice: the budget, the returns behind it, and what it gains."""

from typing import Any

import numpy as np

from adworlds.analysis.findings import Findings
from adworlds.report.own_data.axes import GREY, OURS, TREES, intervals, label_rows
from adworlds.report.own_data.words import Words, shortened
from adworlds.report.style import PALETTE, Drawing, finished, legend, panels, thousands


def budget(found: Findings, words: Words) -> Drawing | None:
    table, channels = found.budget, found.data.graph.channels
    if np.allclose(table["current"], table["recommended"]):
        return None
    bars = {"Today": (table["current"][: len(channels)], GREY)}
    for (plan, rows), shade in zip(table.groupby("problem"), (OURS, PALETTE["sky"]), strict=False):
        bars[words.plan(plan)] = (rows["recommended"], shade)
    figure, (axes,) = panels(1, 1, 0.2 * len(channels) * len(bars) + 0.3)
    for place, (label, (spend, shade)) in enumerate(bars.items()):
        heights = np.arange(len(channels)) + 0.8 * ((place + 0.5) / len(bars) - 0.5)
        drawn = axes.barh(heights, spend, 0.8 / len(bars), color=shade, label=label)
        axes.bar_label(drawn, [words.money(each) for each in spend], padding=3, size=9)
    label_rows(axes, [words.name(channel) for channel in channels])
    axes.set(xlabel=f"Spend {words.each}", xmargin=0.12)
    legend(figure, [axes])
    moved = table[~np.isclose(table["current"], table["recommended"])]
    moved = moved[moved["problem"] == moved["problem"].iloc[0]]
    most = moved.loc[(moved["recommended"] - moved["current"]).abs().idxmax()]
    title = (
        f"The largest move takes {words.name(most.channel)} from {words.money(most.current)} "
        f"to {words.money(most.recommended)} {words.each}"
    )
    return finished(figure, table, title, "A channel moves only as far as the evidence and its bounds allow.")


def effects(found: Findings, words: Words) -> Drawing | None:
    marginal = found.estimated("marginal_roi")
    if marginal.empty:
        return None
    figure, both = panels(2, 2, 0.4 * len(marginal) + 0.6, sharey=True)
    titles = {"marginal_roi": "The next unit spent (marginal ROI)", "roi": "All spend so far (ROI)"}
    for axes, (estimand, title) in zip(both, titles.items(), strict=True):
        rows = found.estimated(estimand)
        intervals(axes, rows["estimate"], rows["low"], rows["high"], OURS, "Estimate, with 95% interval")
        if len(far := np.flatnonzero(rows["extrapolation"])):
            look: dict[str, Any] = {"facecolor": "white", "edgecolor": OURS, "zorder": 4}
            axes.scatter(rows["estimate"].iloc[far], far, label="An extrapolation", **look)
        if margin := found.data.settings.margin:
            axes.axvline(1 / margin, color="black", linestyle=":", label="Break-even")
        label_rows(axes, [words.name(channel) for channel in rows["channel"]])
        axes.set(title=title, xlabel=f"{words.outcome} per {words.one} spent")
    legend(figure, both)
    best = marginal.loc[marginal["estimate"].idxmax()]
    title = (
        f"The next {words.one} spent on {words.name(best.channel)} brings about {words.rough(best.estimate)} in "
        f"{words.outcome}{', the most of any channel' * (len(marginal) > 1)}"
    )
    return finished(figure, found.effects, title, "Budgets should follow the left panel, not the right one.")


def curves(found: Findings, words: Words) -> Drawing | None:
    groups = list(found.curves.groupby("channel", sort=False))
    if not groups:
        return None
    figure, all_axes = panels(len(groups), 2 if len(groups) == 4 else 3, 2.2)
    today = found.budget.drop_duplicates("channel").set_index("channel")["current"]
    for axes, (channel, rows) in zip(all_axes, groups, strict=True):
        axes.axvspan(*rows.iloc[0][["least_seen", "most_seen"]], color="#ECECEC", label="Spend that was seen")
        axes.fill_between(rows["spend"], rows["low"], rows["high"], color=OURS, alpha=0.25, linewidth=0)
        axes.plot(rows["spend"], rows["lift"], color=OURS, label="Estimate, with 95% interval")
        axes.axvline(today[channel], color="black", linewidth=1, label="Today's mean")
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set(title=shortened(words.name(channel)), xlabel=f"Spend {words.each}", xmargin=0)
        thousands(axes.xaxis, axes.yaxis)
        axes.locator_params(axis="x", nbins=3, min_n_ticks=2)
    all_axes[0].set_ylabel(f"Change in {words.outcome}")
    legend(figure, all_axes)
    how = "with every group's spend scaled alike" if found.data.groups.any() else "kept steady"
    caption = (
        f"{words.outcome} {words.each} at each level of spend, {how}, against today's mean level. "
        "Outside the grey range a curve rests on its assumed shape."
    )
    return finished(figure, found.curves, "Where a curve flattens, more spend adds little", caption)


def gains(found: Findings, words: Words) -> Drawing | None:
    table = found.gains
    if not (table.loc[table["plan"].isin(found.predictive.budgets), "se"] > 0).any():
        return None
    in_profit = bool(found.data.settings.margin)
    columns = ("profit", "profit_low", "profit_high") if in_profit else ("gain", "low", "high")
    shades = [
        TREES if plan in found.predictive.budgets else PALETTE["indigo"] if plan in found.what_ifs else OURS
        for plan in table["plan"]
    ]
    figure, (axes,) = panels(1, 1, 0.4 * len(table) + 0.2)
    intervals(axes, table[columns[0]], table[columns[1]], table[columns[2]], shades)
    label_rows(axes, [words.plan(plan) for plan in table["plan"]])
    what = "profit" if in_profit else words.outcome
    axes.set_xlabel(f"Change in {what} {words.each}, against today's budget")
    ours, theirs = (
        words.rough(table.set_index("plan").loc[plan, columns[0]], in_profit)
        for plan in ("fixed", "shap_importance")
    )
    title = (
        f"Sharing the total by SHAP importance changes {what} by {theirs} {words.each}, "
        f"and the recommended split by {ours}"
    )
    caption = (
        "With 95% intervals, all by the recommended model, so this is no neutral contest. "
        "The recommended budgets give up some estimated gain to be surer of a gain."
    )
    return finished(figure, table, title, caption)
