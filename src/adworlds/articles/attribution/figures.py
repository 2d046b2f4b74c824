"""Each channel's share of revenue, and how far each method's shares are from the true ones."""

from functools import partial

import pandas as pd

from adworlds.report import names
from adworlds.report.figures.charts import INTERVALS, dots, model_looks
from adworlds.report.figures.selection import starred, world_label
from adworlds.report.style import MARKERS, Drawing, facets, finished, legend, panels
from adworlds.study.run import Results
from adworlds.world.world import load_world

_CONTRASTED = {"xgboost": "XGBoost", "xgboost_tuned": "tuned XGBoost", "media_mix": "a media-mix model"}


def figures(results: Results) -> dict[str, Drawing]:
    shares, errors = results.tables["attribution"], results.tables["errors"]
    return {
        "shares": _shares(shares[shares["features"] == "causal"]),
        "errors": _errors(errors[errors["measure"] == "revenue"]),
    }


def _shares(table: pd.DataFrame) -> Drawing:
    figure, worlds = facets(table, "world", 2, 2.5)
    for panel, world, rows in worlds:
        labelled = rows.assign(label=rows["channel"].map(partial(names.node, load_world(world).settings)))
        dots(
            panel,
            labelled,
            model_looks(table),
            title=world_label(rows.iloc[0]),
            xlabel="Share of revenue (%)",
        )
    totals = table.groupby(["model", "world"])[["mean", "truth"]].sum()
    found = 100 * totals["mean"] / totals["truth"]
    spans = [
        f"{found[name].min():.0f} to {found[name].max():.0f}% by {label}"
        for name, label in _CONTRASTED.items()
    ]
    title = f"Advertising's true revenue is credited at {names.listing(spans)}"
    caption = f"Shapley values from zero spend, with causal features. {INTERVALS}{starred(table)}"
    return finished(figure, table, title, caption)


def _errors(table: pd.DataFrame) -> Drawing:
    figure, axes = panels(len(names.FEATURES), 3, 3.6, sharex=True, sharey=True)
    for panel, (features, label) in zip(axes, names.FEATURES.items(), strict=True):
        rows = table[table["features"] == features]
        looks = {model: look | {"marker": MARKERS[features]} for model, look in model_looks(table).items()}
        dots(
            panel,
            rows.assign(label=rows.apply(world_label, axis=1), truth=0),
            looks,
            title=names.words(label),
        )
    axes[1].set_xlabel("Errors in the channels' shares, added up (% of revenue)")
    legend(figure, axes[1:2])
    causal = table[table["features"] == "causal"].groupby("model")["mean"].mean()
    title = (
        f"With causal features, shares are off by {causal.min():.1f}% of revenue at best "
        f"({names.model(causal.idxmin())}) and {causal.max():.1f}% at worst ({names.model(causal.idxmax())}), "
        "on average over these worlds"
    )
    return finished(figure, table, title, f"Shapley values from zero spend. {INTERVALS}{starred(table)}")
