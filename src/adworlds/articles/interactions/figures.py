"""What the interaction screen keeps, and what that is worth."""

import pandas as pd

from adworlds.report import names
from adworlds.report.figures.charts import INTERVALS, dots, model_looks
from adworlds.report.style import PALETTE, Drawing, colour, finished, one_panel, panels
from adworlds.study.run import Results

_TASKS = {"planted_sales": "Regression", "planted_purchases": "Classification"}
_SCORES = {"signed": "Signed mean", "absolute": "Absolute mean"}
_UNITS = {"ones": "0.1", "thousands": "0.1 thousand", "millions": "0.1 million", "log_odds": "0.1 log-odds"}
_FITS = {
    "one_fit": {"color": colour("xgboost"), "markerfacecolor": "white", "label": "One fit"},
    "five_folds": {"color": colour("xgboost"), "label": "In all five folds"},
}
_MEASURES = {
    ("planted", "recall"): "Recall",
    ("planted", "precision"): "Precision",
    ("additive", "false_pairs"): "Pairs kept when\nnone is real (of 15)",
    ("planted", "glm_gain"): "Fall in a GLM's\nheld-out loss (%)",
}


def figures(results: Results) -> dict[str, Drawing]:
    tables = results.tables
    drawn = {"screen": _screen(tables["interactions"]), "pairs": _pairs(tables["models"])}
    return drawn | ({"data": _data(tables["data_rules"])} if "data_rules" in tables else {})


def _rule_names(table: pd.DataFrame) -> pd.Series:
    return (table["score"].map(_SCORES) + " ≥ " + table["unit"].map(_UNITS)).fillna("Unit-free, calibrated")


def _screen(table: pd.DataFrame) -> Drawing:
    best = table[(table["score"] == "truth") & (table["variant"] == "planted")].set_index("world")["mean"]
    rules = table[table["score"] != "truth"].assign(label=_rule_names)
    heights = rules.groupby("world")["label"].nunique()[list(_TASKS)]
    figure, axes = panels(2 * len(_MEASURES), len(_MEASURES), 2.4, sharey="row", height_ratios=list(heights))
    shown, free = [], iter(axes)
    for world, task in _TASKS.items():
        # A rule that never keeps a pair has no precision, but keeps its line.
        lines = rules.loc[rules["world"] == world, ["world", "label", "fits"]].drop_duplicates()
        for (variant, measure), heading in _MEASURES.items():
            rows = lines.merge(rules[rules["variant"].eq(variant) & rules["measure"].eq(measure)], how="left")
            rows["truth"] = {"false_pairs": 0, "glm_gain": best[world]}.get(measure, 1)
            dots(
                next(free),
                rows,
                _FITS,
                "fits",
                most=3,
                title=heading,
                ylabel=task if measure == "recall" else "",
            )
            shown.append(rows.dropna(subset="measure"))
    for upper, lower in zip(axes, axes[len(_MEASURES) : -1], strict=False):
        lower.set_xlim(upper.get_xlim())
    data = pd.concat(shown)
    sales = data.query("world == 'planted_sales' and fits == 'five_folds' and score != 'signed'")
    mean = sales.set_index(["measure", "unit"])["mean"]
    title = (
        f"The cut-off of 0.1 keeps {mean['false_pairs', 'ones']:.0f} of 15 pairs where none is real, with sales in "
        f"dollars, and {mean['recall', 'millions']:.0%} of the real ones with sales in millions. A "
        f"calibrated rule finds {mean['recall', 'any']:.0%}, and keeps {mean['false_pairs', 'any']:.2g} false pairs"
    )
    caption = (
        "Three of 15 pairs are planted, and the truth is what keeping just those gives. The title is of the "
        f"absolute mean in all five folds. Precision is blank where no pair was ever kept. {INTERVALS}"
    )
    return finished(figure, data, title, caption)


def _pairs(table: pd.DataFrame) -> Drawing:
    table = table.sort_values(["truth", "pair"], ascending=[False, True])
    labels = table["pair"].map(names.words).str.replace("Tv", "TV")
    looks = model_looks(table)
    looks["quadratic"] |= {"color": PALETTE["indigo"], "label": "Regression with squares and products"}
    figure, axes = one_panel(4.6)
    dots(
        axes, table.assign(label=labels), looks, xlabel="Mean size of the pair's interaction value ($ a week)"
    )
    totals = table[table["role"] == "planted"].groupby("model")[["mean", "truth"]].sum()
    found = totals["mean"] / totals["truth"]
    title = (
        f"Interaction values need no trees: a regression with products recovers {found['quadratic']:.0%} of "
        f"the planted pairs' true size, and XGBoost {found['xgboost']:.0%}"
    )
    caption = f"Interventional values. A linear model with no products has values too, all zero. {INTERVALS}"
    return finished(figure, table, title, caption)


def _data(table: pd.DataFrame) -> Drawing:
    table = table.assign(label=_rule_names)
    sets = table.groupby("data", sort=False)
    heights = list(sets["label"].nunique())
    figure, axes = panels(2 * len(sets), 2, 2.4, sharey="row", height_ratios=heights)
    for kept, gain, (name, rows) in zip(axes[::2], axes[1::2], sets, strict=True):
        counts = rows.assign(mean=rows["kept"], mean_mcse=0)
        dots(
            kept,
            counts,
            _FITS,
            "fits",
            ylabel=names.words(name),
            xlabel=f"Pairs kept, of {rows['pairs'].iloc[0]}",
        )
        kept.locator_params(axis="x", integer=True)
        gains = rows.assign(mean=rows["glm_gain"], mean_mcse=rows["glm_gain_se"])
        dots(gain, gains, _FITS, "fits", xlabel="Fall in a GLM's held-out loss (%)")
    spans = [
        f"{rows['kept'].min()} to {rows['kept'].max()} of the {rows['pairs'].iloc[0]} pairs for {name}"
        for name, rows in sets
    ]
    caption = "No truth is known. Car prices are in rupees. Bars are 95% intervals over the held-out rows of one split."
    title = f"By choice of rule and unit, the screen keeps {names.listing(spans)}"
    return finished(figure, table, title, caption)
