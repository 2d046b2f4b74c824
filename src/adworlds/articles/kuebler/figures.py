"""Kübler's fit, ours and the truth, side by side."""

import pandas as pd

from adworlds.report import names
from adworlds.report.figures.charts import stack
from adworlds.report.style import PALETTE, TRUTH, Drawing, colour, finished, panels, thousands
from adworlds.study.run import Results

_FITS = {
    "kuebler_tuned": ("Kübler's tuned fit", PALETTE["pink"]),
    "media_mix": ("Media mix, with 95% interval", colour("media_mix")),
}


def figures(results: Results) -> dict[str, Drawing]:
    curves = _curves(results.tables["curves"], results.tables["effects"])
    return {"curves": curves, "contributions": _contributions(results.tables["contributions"])}


def _curves(curves: pd.DataFrame, effects: pd.DataFrame) -> Drawing:
    groups = list(curves.groupby("channel", sort=False))
    figure, axes = panels(2 * len(groups), len(groups), 2.3)
    returns = effects[effects["estimand"] == "marginal_roi"].set_index(["channel", "model"])
    for above, below, (channel, group) in zip(axes, axes[len(groups) :], groups, strict=False):
        truth = group[group["model"] == "truth"]
        above.plot(truth["spend"], truth["lift"], **TRUTH)
        below.axvline(returns.loc[(channel, "truth"), "estimate"], **TRUTH)
        for height, (model, (label, shade)) in enumerate(_FITS.items()):
            line, point = group[group["model"] == model], returns.loc[channel, model]
            above.plot(line["spend"], line["lift"], color=shade, label=label)
            above.fill_between(line["spend"], line["low"], line["high"], color=shade, alpha=0.2, linewidth=0)
            below.plot([point["low"], point["high"]], [height] * 2, color=shade)
            below.plot(point["estimate"], height, "o", color=shade)
        above.set(title=channel, xlabel="Spend every week")
        below.set(xlabel="Marginal ROI", yticks=[], ylim=(-1, 2), xlim=(-0.1, 1.7), box_aspect=0.45)
        below.spines["left"].set_visible(False)
        thousands(above.xaxis, above.yaxis)
    axes[0].set_ylabel("Extra sales a week")
    his, ours, true = (returns.loc[("Banners", model), "estimate"] for model in (*_FITS, "truth"))
    title = (
        f"One more unit on banners brings {his:.2f} by Kübler's fit and {ours:.2f} by the media-mix model; "
        f"the truth is {true:.2f}"
    )
    caption = "Response curves once carry-over has built up, and the return on the last unit spent."
    return finished(figure, curves, title, caption)


def _contributions(table: pd.DataFrame) -> Drawing:
    """A stacked chart of columns date, part, contribution and sales."""
    order = sorted(table["part"].unique(), key=lambda part: part.lower() != "baseline")
    parts = table.pivot(index="date", columns="part", values="contribution")[order]
    sales = table.groupby("date")["sales"].first().rename("Actual sales")
    figure = stack(parts.rename(columns=names.words), sales, "Sales a week")
    share = 1 - parts[order[0]].sum() / parts.to_numpy().sum()
    title = f"The media-mix model credits advertising with {share:.0%} of the sales in Kübler's data"
    return finished(figure, table, title, "Each band is what a channel adds, against never spending on it.")
