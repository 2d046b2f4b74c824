"""The recommended workflow in each family of rough worlds."""

from typing import Any

import pandas as pd
from matplotlib.ticker import PercentFormatter

from adworlds.report import names
from adworlds.report.figures.charts import INTERVALS, Looks, dots
from adworlds.report.style import GREY, Drawing, colour, finished, panels, truth_as
from adworlds.response.estimands import LEVEL
from adworlds.study.families import EVERY_FAMILY
from adworlds.study.methods import DIRECT
from adworlds.study.pooling import WORKFLOW
from adworlds.study.probes.regret import KEEP, NONE
from adworlds.study.run import Results
from adworlds.study.settings import TOLD

FAMILIES = {
    "holidays": "Holiday peaks",
    "growth": "Growth",
    "shock": "A shock",
    "feedback": "Spend follows sales",
    "outliers": "Outliers, part weeks",
    "late_peak": "Late carry-over",
    "panel": "Panels",
    EVERY_FAMILY: "All families",
}
_FEATURES, _MODEL, _READING = WORKFLOW
_LOOKS: Looks = {
    _FEATURES: {"color": colour(_MODEL), "label": "Recommended workflow"},
    TOLD: {"color": colour(_MODEL), "markerfacecolor": "white", "label": "The same, told the true baseline"},
    NONE: {"color": GREY, "marker": "s", "label": names.reading(KEEP)},
}


def _points(table: pd.DataFrame, measure: str, scale: float = 1) -> pd.DataFrame:
    rows = table[table["features"].isin(list(_LOOKS)) & table["model"].isin([_MODEL, NONE])]
    values: dict[str, Any] = {"mean": scale * rows[measure], "mean_mcse": scale * rows[f"{measure}_mcse"]}
    labels = rows["family"].map(FAMILIES)
    return rows[["family", "features", "replicates", "failed"]].assign(
        label=labels, measure=measure, **values
    )


def families(results: Results) -> Drawing:
    regret, intervals = results.tables["regret"], results.tables["intervals"]
    estimand = results.study.settings.estimands[0]
    budgets = regret[(regret["problem"] == "fixed") & regret["reading"].isin([_READING, KEEP])]
    lost = _points(budgets, "regret_pct")
    covered = _points(
        intervals[(intervals["estimand"] == estimand) & (intervals["reading"] == DIRECT)], "coverage", 100
    )
    figure, (left, right) = panels(2, 2, 4.0, sharey=True)
    dots(
        left,
        lost,
        _LOOKS,
        "features",
        title="Budget, with total spend fixed",
        xlabel="Profit lost, % of spend",
    )
    left.axvline(0, **truth_as("A perfect method"))
    title = f"{LEVEL:.0%} intervals of {names.ESTIMANDS[estimand]}"
    dots(right, covered, _LOOKS, "features", title=title, xlabel="Share that hold the truth")
    right.axvline(100 * LEVEL, **truth_as("A perfect method"))
    right.set_xlim(max(0, min(75, (covered["mean"] - 3 * covered["mean_mcse"].fillna(0)).min() - 2)), 100.5)
    right.xaxis.set_major_formatter(PercentFormatter(decimals=0))

    overall = lost[lost["family"] == EVERY_FAMILY].set_index("features")
    ours = covered[covered["features"] == _FEATURES].set_index("family")["mean"].drop(EVERY_FAMILY)
    finding = (
        f"On rough data the recommended budget loses {overall['mean'][_FEATURES]:.1f}% of spend, and doing nothing "
        f"{overall['mean'][NONE]:.1f}%. By family, its intervals hold the truth {ours.min():.0f} to {ours.max():.0f} "
        "times in 100"
    )
    caption = (
        f"Means over {overall['replicates'].max():,} simulated firms, in {overall['failed'][_FEATURES]:,} of which "
        f"the workflow failed. {INTERVALS}"
    )
    return finished(figure, pd.concat([lost, covered]), finding, caption, legend_columns=2)
