"""Who gets the credit under each kind of Shapley value."""

import pandas as pd

from adworlds.report import names
from adworlds.report.figures.charts import INTERVALS, dots, model_looks
from adworlds.report.style import Drawing, finished, one_panel, panels
from adworlds.study.run import Results
from adworlds.world.world import load_world


def figures(results: Results) -> dict[str, Drawing]:
    table = results.tables["credit"]
    settings = {name: load_world(name).settings for name in table["world"].unique()}
    nodes = [names.node(settings[row.world], row.player) for row in table.itertuples()]
    table, from_zero = table.assign(node=nodes), table["kind"] == "zero_spend"
    return {"kinds": _kinds(table[~from_zero]), "zero_spend": _zero_spend(table[from_zero])}


def _kinds(table: pd.DataFrame) -> Drawing:
    worlds = table.groupby("world", sort=False)
    width = worlds["player"].nunique().max()
    figure, axes = panels(len(worlds) * width, width, 2.2, sharey=True)
    for line, (world, rows) in enumerate(worlds):
        players = list(rows.assign(label=rows["kind"].map(names.KINDS)).groupby("node", sort=False))
        own = axes[line * width : (line + 1) * width]
        for panel, (node, each) in zip(own, players, strict=False):
            scaled = {name: each[name] / 1000 for name in ("mean", "mean_mcse", "truth")}
            dots(panel, each.assign(**scaled), model_looks(table), title=node)
        own[0].set_ylabel(names.words(world), fontweight="bold")
        for spare in own[len(players) :]:
            spare.set_axis_off()
    for panel in axes[-width:]:
        panel.set_xlabel("Mean |value|\n($ thousand a period)")
    idle = table[(table["player"] == "branded") & (table["model"] == "xgboost")].set_index("kind")["share"]
    title = (
        f"The kind decides the credit: branded search does nothing, and XGBoost gives it {idle.min():.0f}% "
        f"of the credit by {names.KINDS[idle.idxmin()].lower()} values and {idle.max():.0f}% by "
        f"{names.KINDS[idle.idxmax()].lower()} ones"
    )
    caption = (
        "Models see every observed node. The truth is the world's do-Shapley value, which only the causal "
        f"kind sets out to estimate. {INTERVALS}"
    )
    return finished(figure, table, title, caption)


def _zero_spend(table: pd.DataFrame) -> Drawing:
    data = table[["world", "node", "model", "truth"]].assign(
        mean=table["signed"], mean_mcse=table["signed_mcse"]
    )
    data["label"] = data["world"].map(names.words) + " world: " + data["node"]
    figure, axes = one_panel(3.2)
    dots(axes, data, model_looks(data), xlabel="Mean Shapley value from zero spend ($ a period)")
    paying = data[data["truth"].round() > 0]
    found = (100 * paying["mean"] / paying["truth"]).groupby(paying["model"]).agg(["min", "max"])
    spans = [f"{names.model(row.Index)} finds {row.min:.0f} to {row.max:.0f}%" for row in found.itertuples()]
    title = f"Of what a paying channel truly brings, with every observed node as a feature, {names.listing(spans)}"
    caption = f"A mediator held at its observed value keeps the credit, and trees are flat below the data. {INTERVALS}"
    return finished(figure, data, title, caption)
