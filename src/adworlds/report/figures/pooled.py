"""Figures across random worlds: when a method's advice is safe, and where its error comes from."""

from typing import Any

import pandas as pd
from matplotlib.colors import TwoSlopeNorm

from adworlds.report import names
from adworlds.report.figures.charts import heat_grid, slant
from adworlds.report.figures.regret import is_workflow, with_interval
from adworlds.report.style import PALETTE, Drawing, Z, colour, finished, legend, panels, truth_as
from adworlds.study.pooling import WORKFLOW
from adworlds.study.probes.regret import KEEP
from adworlds.study.run import Results


def workflow(results: Results) -> Drawing:
    rows = results.tables["regret_by_cell"]
    shown = {
        ("none", KEEP): ("Keep today's budget", PALETTE["grey"], 1.0),
        ("xgboost", "shap_slope"): ("XGBoost, SHAP slope", colour("xgboost"), 1.0),
        ("xgboost_tuned", "shap_slope"): ("Tuned XGBoost, SHAP slope", colour("xgboost_tuned"), 1.0),
        ("media_mix", "marginal_effect"): ("Media mix, taken at its word", colour("media_mix"), 0.45),
        WORKFLOW[1:]: ("Recommended: media mix, cautious", colour("recommended"), 1.0),
    }
    rows = rows[
        (rows["features"] != "predictive")
        & pd.MultiIndex.from_frame(rows[["model", "reading"]]).isin(list(shown))
    ]
    figure, axes = panels(2, 1, 2.7, sharex=True)
    for panel, (problem, group) in zip(axes, rows.groupby("problem", sort=False), strict=False):
        places, cells = pd.factorize("Noise " + group["noise"] + "\nkeeping loses\n" + group["distance"])
        for offset, (key, (label, shade, alpha)) in enumerate(shown.items()):
            chosen = ((group["model"] == key[0]) & (group["reading"] == key[1])).to_numpy()
            bars = group[chosen]
            look: dict[str, Any] = {
                "color": shade,
                "alpha": alpha,
                "label": label,
                "error_kw": {"linewidth": 0.8},
            }
            panel.bar(
                places[chosen] + 0.17 * (offset - 2),
                bars["regret_pct"],
                0.16,
                yerr=Z * bars["regret_pct_mcse"],
                **look,
            )
        panel.axhline(0, **truth_as("Best budget"))
        panel.set(title=names.words(names.PROBLEMS[problem]), ylabel="Profit lost, % of spend")
        panel.set_xticks(range(len(cells)), cells, size=9.5)
    legend(figure, axes, 3)
    ours = rows[is_workflow(rows)]
    clear = (ours["against_keeping"] / ours["against_keeping_mcse"]).fillna(0)
    title = (
        f"The recommended workflow is clearly better than doing nothing in {(clear < -Z).sum()} of {len(ours)} "
        f"cases, and clearly worse in {(clear > Z).sum() or 'none'}"
    )
    return finished(
        figure,
        rows,
        title,
        "Means over identified random worlds, on causal features, with 95% Monte Carlo intervals.",
    )


def safety(results: Results) -> Drawing:
    rows = results.tables["regret_by_trait"]
    rows = rows[(rows["reading"] == "shap_slope") & rows["model"].str.startswith("xgboost")]
    traits = rows["trait"].replace({"carryover": "carry-over"}).map(names.words)
    texts = [
        with_interval(*pair, "+").replace(" ", "\n")
        for pair in zip(rows["against_keeping"], rows["against_keeping_mcse"], strict=True)
    ]
    table = rows.assign(
        row=rows.apply(names.method, axis=1).str.removesuffix(" features"),
        column=traits + ": " + rows["band"],
        value=rows["against_keeping"],
        text=texts,
    )
    figure, axes = panels(2, 1, 2.3, sharex=True)
    for panel, (problem, group) in zip(axes, table.groupby("problem", sort=False), strict=False):
        heat_grid(panel, group, TwoSlopeNorm(0, -12, 12), "RdBu_r", size=8.5)
        panel.set_title(names.words(names.PROBLEMS[problem]), loc="left", weight="bold")
    slant(axes[-1])
    figure.supxlabel(
        "Profit lost against keeping today's budget, in percent of spend. Blue gains; red loses.", size=10
    )
    safe = (
        (rows["against_keeping"] + Z * rows["against_keeping_mcse"] < 0)
        .groupby(rows["features"])
        .agg(["sum", "size"])
    )
    parts = [
        f"{wins} of {cases} settings with {names.FEATURES[name]}" for name, wins, cases in safe.itertuples()
    ]
    title = f"On average, following SHAP's slope clearly beats doing nothing in {' and '.join(parts)}"
    return finished(
        figure,
        rows,
        title,
        "Paired differences over identified random worlds, with 95% Monte Carlo intervals.",
    )


def decomposition(results: Results) -> Drawing:
    rows = results.tables["decomposition"]
    rows = rows[(rows["reading"] == "shap_slope")].sort_values(
        "model", key=lambda each: each != "truth", kind="stable"
    )
    parts = {
        "from_reading": "Reading: SHAP slope,\nagainst the marginal effect",
        "from_features": "Features:\nagainst causal ones",
        "from_model": "Model:\nagainst the truth",
    }
    figure, axes = panels(3, 3, 0.33 * len(rows) + 0.8, sharex=True, sharey=True)
    labels = [
        names.model(row["model"]) if row["model"] == "truth" else names.method(row)
        for _, row in rows.iterrows()
    ]
    for panel, (part, title) in zip(axes, parts.items(), strict=True):
        shades = [colour(model) for model in rows["model"]]
        panel.barh(
            labels,
            rows[f"size_{part}"],
            xerr=Z * rows[f"size_{part}_mcse"],
            color=shades,
            alpha=0.45,
            label="Mean size",
        )
        panel.plot(rows[part], labels, "k|", markersize=11, markeredgewidth=2, label="Mean with its sign")
        panel.axvline(0, **truth_as("No error"))
        panel.set(title=title, xlabel="Profit per unit spent")
    axes[0].invert_yaxis()
    legend(figure, axes)
    usual = rows[rows["model"] == "xgboost"].iloc[-1] if (rows["model"] == "xgboost").any() else rows.iloc[-1]
    sizes = [names.number(usual[f"size_{part}"]) for part in parts]
    title = (
        f"In the marginal ROI of {names.method(usual)}, the model causes an error of {sizes[2]}, "
        f"the features {sizes[1]} and smoothing the curve {sizes[0]}"
    )
    return finished(
        figure,
        rows,
        title,
        "The three signed parts sum exactly to each error. "
        "The smoothed curve is SHAP's; the table has the PDP and ALE too. "
        "Means over identified random worlds.",
    )
