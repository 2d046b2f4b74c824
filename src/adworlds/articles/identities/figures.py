"""What the Shapley values of a linear model are bound to say."""

import numpy as np
import pandas as pd

from adworlds.articles.cases import study_world
from adworlds.report import names
from adworlds.report.figures.charts import INTERVALS, dots
from adworlds.report.style import GREY, TRUTH, Drawing, colour, facets, finished, panels, thousands
from adworlds.study.run import Results

_QUANTITIES = {
    "mean_value": "Mean value ($)\n= 0",
    "zero_crossing": "Zero crossing ($)\n= mean spend",
    "importance": "Mean size ($)\n= return × spread of spend",
    "slope": "Slope\n= return",
}


def figures(results: Results) -> dict[str, Drawing]:
    settings = study_world("straight_lines").settings
    values, table = (
        each.assign(label=[names.node(settings, channel) for channel in each["channel"]])
        for each in (results.tables["values"], results.tables["identities"])
    )
    return {"lines": _lines(values), "readings": _readings(table[table["quantity"].isin(_QUANTITIES)])}


def _lines(values: pd.DataFrame) -> Drawing:
    figure, channels = facets(values, "label", 3, 2.9, sharex=True, sharey=True)
    for panel, label, rows in channels:
        spend, slope = rows["spend"], rows["true_return"].iloc[0]
        ends = np.array([spend.min(), spend.max()])
        panel.scatter(spend, rows["value"], s=22, color=colour("linear"), alpha=0.4, lw=0, label="One week")
        panel.plot(ends, slope * (ends - spend.mean()), **TRUTH)
        panel.axvline(spend.mean(), color=GREY, linestyle=":", label="Mean spend")
        panel.axhline(0, color=GREY, linewidth=0.8)
        panel.set(title=f"{label}: $1 returns ${slope:.2f}", xlabel="Spend a week ($)")
        thousands(panel.xaxis, most=3)
        thousands(panel.yaxis)
    figure.axes[0].set_ylabel("Shapley value ($)")
    low, high = values["true_return"].agg(["min", "max"])
    title = (
        f"A linear model's values cross zero at the mean spend, whether $1 returns ${low:.2f} or ${high:.2f}"
    )
    caption = (
        "Interventional values in the first data set. The truth is the true return times spend less its mean."
    )
    return finished(figure, values.drop(columns="label"), title, caption)


def _readings(table: pd.DataFrame) -> Drawing:
    figure, axes = panels(len(_QUANTITIES), 4, 1.9, sharey=True)
    look = {"color": colour("linear"), "label": "Read from the Shapley values"}
    for panel, (quantity, heading) in zip(axes, _QUANTITIES.items(), strict=True):
        dots(panel, table[table["quantity"] == quantity], {quantity: look}, "quantity", most=3, title=heading)
    # The mean is zero but for rounding error, which an automatic scale would magnify.
    axes[0].set_xlim(-1.5, 1.5)
    read = table.pivot(index="label", columns="quantity", values="mean")
    best = read["slope"].idxmax()
    title = (
        f"Only the slope is the return: {best} pays best, at ${read['slope'].max():.2f} for $1, and ranks "
        f"{read['importance'].rank(ascending=False)[best]:.0f} of {len(read)} by mean size"
    )
    return finished(figure, table, title, f"The truth is each formula with the true return. {INTERVALS}")
