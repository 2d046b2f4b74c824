"""The figures of Rieke's article, redrawn, and the one that answers his challenge."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from adworlds.articles.rieke.tables import DAYS, GRAPH_FILE
from adworlds.graph.file import load_graph
from adworlds.report.figures.dag import dag
from adworlds.report.style import PALETTE, TRUTH, Drawing, colour, finished, legend, panels, thousands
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
    data = shap[["date", "Y"]].assign(
        smoothed=shap["Y"].rolling(121, center=True, min_periods=1, win_type="gaussian").mean(std=18)
    )
    figure, (axes,) = panels(1, 1, 3.2)
    axes.scatter(
        data["date"], data["Y"], s=6, color=PALETTE["grey"], alpha=0.45, linewidths=0, label="One day"
    )
    axes.plot(data["date"], data["smoothed"], color=PALETTE["blue"], linewidth=2, label="Moving average")
    axes.set_ylabel("Revenue a day ($)")
    thousands(axes.yaxis)
    legend(figure, [axes])
    summer = shap.groupby("S")["Y"].mean().diff().iloc[-1]
    return finished(
        figure, data, f"Revenue is ${summer:,.0f} a day higher in summer", "Rieke's simulated data set."
    )


def _beeswarm(shap: pd.DataFrame) -> Drawing:
    figure, (axes,) = panels(1, 1, 3.0)
    for height, name in enumerate(_PLAYERS):
        values = shap[f"shap_{name}"]
        # Points that share a narrow band of values are stacked, up and down in turn.
        place = values.groupby(pd.cut(values, np.linspace(-4e4, 4e4, 201)), observed=True).cumcount()
        offsets = (place + 1) // 2 * (-1.0) ** place
        level = shap[name].rank(pct=True) if name == "X" else shap[name]
        points = axes.scatter(
            values,
            height + 0.42 * offsets / offsets.abs().max(),
            7,
            level,
            cmap="viridis",
            vmin=0,
            vmax=1,
            linewidths=0,
        )
    axes.axvline(0, color=PALETTE["grey"], linewidth=0.8, zorder=0)
    axes.set_yticks([0, 1], _PLAYERS.values())
    axes.invert_yaxis()
    axes.set_xlabel("Shapley value ($ of revenue a day)")
    thousands(axes.xaxis)
    figure.colorbar(points, label="Feature value").set_ticks([0, 1], labels=["Low", "High"])
    mean = f"{'−' * bool(shap['shap_X'].mean() < 0)}${abs(shap['shap_X'].mean()):,.0f}"
    title = f"The Shapley values of ad spend average {mean}, on a spend of ${shap['X'].mean():,.0f} a day"
    return finished(
        figure,
        shap[["day", "X", "S", "shap_X", "shap_S"]],
        title,
        "Conditional values of the causal XGBoost; one point a day.",
    )


def _days(shap: pd.DataFrame) -> Drawing:
    days = shap[shap["day"].isin(DAYS)]
    figure, axes = panels(len(days), 2, 1.6, sharex=True)
    for panel, day in zip(axes, days.itertuples(), strict=True):
        labels = ["Base value", f"Spend ${day.X:,.0f}", "Summer" if day.S else "Not summer"]
        values = [day.base, day.shap_X, day.shap_S]
        bars = panel.barh(labels, values, color=[PALETTE[name] for name in ("grey", "blue", "sky")])
        for bar, value in zip(bars, values, strict=True):
            panel.text(
                max(value, 0) + 2000, bar.get_y() + 0.4, f"{value:+,.0f}".replace("-", "−"), va="center"
            )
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
    figure, (axes,) = panels(1, 1, 3.6)
    axes.scatter(
        shap["X"], shap["shap_X"], s=6, color=colour("xgboost"), alpha=0.35, linewidths=0, label="One day"
    )
    ends = np.array([shap["X"].min(), shap["X"].max()])
    line, truth = answers.iloc[0], answers.loc["truth"]
    axes.plot(
        ends,
        line["return"] * (ends - shap["X"].mean()),
        color=colour("xgboost"),
        label="Straight line through them",
    )
    axes.plot(ends, truth["return"] * (ends - shap["X"].mean()), **TRUTH)
    axes.set(xlabel="Ad spend a day ($)", ylabel="Shapley value of ad spend ($)")
    thousands(axes.xaxis, axes.yaxis)
    axes.xaxis.set_major_locator(MaxNLocator(7))
    legend(figure, [axes])
    title = (
        f"Plotted against spend, the same values say {line['advice']}: ${line['step']:,.0f} more a day brings "
        f"${line['revenue_change']:,.0f}, and truly ${truth['revenue_change']:,.0f}"
    )
    return finished(
        figure,
        shap[["X", "shap_X"]],
        title,
        "The beeswarm hides the spend behind a colour. The dependence plot shows it.",
    )
