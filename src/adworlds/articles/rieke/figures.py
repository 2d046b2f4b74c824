"""The figures of Rieke's article, redrawn, and the one that answers his challenge."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from adworlds.articles.rieke.tables import DAYS, GRAPH_FILE
from adworlds.graph.file import load_graph
from adworlds.report import style
from adworlds.report.figures.charts import signed
from adworlds.report.figures.dag import dag
from adworlds.report.style import GREY, PALETTE, TRUTH, Drawing, colour, finished, thousands
from adworlds.study.run import Results

_PLAYERS = {"X": "Ad spend", "S": "Summer"}


def figures(results: Results) -> dict[str, Drawing]:
    shap, graph = results.tables["shap"], load_graph(GRAPH_FILE)
    return {
        "dag": dag("Rieke's graph", graph.graph, graph.settings),
        "revenue": _revenue(shap),
        "beeswarm": _beeswarm(shap),
        "days": _days(shap),
        "challenge": _challenge(shap, results.tables["challenge"].set_index("reading")),
    }


def _revenue(shap: pd.DataFrame) -> Drawing:
    smoothed = shap["Y"].rolling(121, center=True, min_periods=1, win_type="gaussian").mean(std=18)
    data = shap[["date", "Y"]].assign(smoothed=smoothed)
    figure, axes = style.one_panel(3.2, ylabel="Revenue a day ($)")
    axes.scatter(data["date"], data["Y"], s=6, color=GREY, alpha=0.45, lw=0, label="One day")
    axes.plot(data["date"], data["smoothed"], color=PALETTE["blue"], linewidth=2, label="Moving average")
    thousands(axes.yaxis)
    summer = shap.groupby("S")["Y"].mean().diff().iloc[-1]
    title = f"Revenue is ${summer:,.0f} a day higher in summer"
    return finished(figure, data, title, "Rieke's simulated data set.")


def _beeswarm(shap: pd.DataFrame) -> Drawing:
    figure, axes = style.one_panel(3.0, xlabel="Shapley value ($ of revenue a day)")
    for height, name in enumerate(_PLAYERS):
        values = shap[f"shap_{name}"]
        # Points that share a narrow band of values are stacked, up and down in turn.
        place = values.groupby(pd.cut(values, np.linspace(-4e4, 4e4, 201)), observed=True).cumcount()
        offsets = (place + 1) // 2 * (-1.0) ** place
        level = shap[name].rank(pct=True) if name == "X" else shap[name]
        heights = height + 0.42 * offsets / offsets.abs().max()
        points = axes.scatter(values, heights, 7, level, cmap="viridis", vmin=0, vmax=1, lw=0)
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    axes.set_yticks([0, 1], _PLAYERS.values())
    axes.invert_yaxis()
    thousands(axes.xaxis)
    figure.colorbar(points, label="Feature value").set_ticks([0, 1], labels=["Low", "High"])
    mean = f"{'−' * bool(shap['shap_X'].mean() < 0)}${abs(shap['shap_X'].mean()):,.0f}"
    title = f"The Shapley values of ad spend average {mean}, on a spend of ${shap['X'].mean():,.0f} a day"
    caption = "Conditional values of the causal XGBoost; one point a day."
    return finished(figure, shap[["day", "X", "S", "shap_X", "shap_S"]], title, caption)


def _days(shap: pd.DataFrame) -> Drawing:
    days = shap[shap["day"].isin(DAYS)]
    figure, axes = style.panels(len(days), 2, 1.6, sharex=True)
    for panel, day in zip(axes, days.itertuples(), strict=True):
        labels = ["Base value", f"Spend ${day.X:,.0f}", "Summer" if day.S else "Not summer"]
        values = [day.base, day.shap_X, day.shap_S]
        bars = panel.barh(labels, values, color=[PALETTE[name] for name in ("grey", "blue", "sky")])
        for bar, value in zip(bars, values, strict=True):
            panel.text(max(value, 0) + 2000, bar.get_y() + 0.4, signed(value), va="center")
        panel.set(title=f"{day.date:%Y-%m-%d}", xlim=(-1e4, 1.7e5))
        panel.invert_yaxis()
        thousands(panel.xaxis)
    figure.supxlabel("Revenue a day ($)", size=10.5)
    title = (
        f"On four single days, about $100,000 of spend is credited with at most ${days['shap_X'].max():,.0f}"
    )
    caption = (
        "A value is measured from an average day, whose base value already holds what average spend brings."
    )
    return finished(figure, days[["date", "X", "S", "base", "shap_X", "shap_S"]], title, caption)


def _challenge(shap: pd.DataFrame, answers: pd.DataFrame) -> Drawing:
    figure, axes = style.one_panel(3.6, xlabel="Ad spend a day ($)", ylabel="Shapley value of ad spend ($)")
    shade, line, truth = colour("xgboost"), answers.iloc[0], answers.loc["truth"]
    axes.scatter(shap["X"], shap["shap_X"], s=6, color=shade, alpha=0.35, lw=0, label="One day")
    ends, mean = shap["X"].agg(["min", "max"]), shap["X"].mean()
    axes.plot(ends, line["return"] * (ends - mean), color=shade, label="Straight line through them")
    axes.plot(ends, truth["return"] * (ends - mean), **TRUTH)
    thousands(axes.xaxis, axes.yaxis)
    axes.xaxis.set_major_locator(MaxNLocator(7))
    title = (
        f"Plotted against spend, the same values say {line['advice']}: ${line['step']:,.0f} more a day brings "
        f"${line['revenue_change']:,.0f}, and truly ${truth['revenue_change']:,.0f}"
    )
    caption = "The beeswarm hides the spend behind a colour. The dependence plot shows it."
    return finished(figure, shap[["X", "shap_X"]], title, caption)
