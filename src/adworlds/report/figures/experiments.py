"""What each change to a study's first method buys: another reading, model or feature set, or lift tests."""

from typing import Any

import pandas as pd

from adworlds.report import names
from adworlds.report.figures.charts import INTERVALS, Looks, dots
from adworlds.report.style import GREY, PALETTE, Drawing, facets, finished, truth_as
from adworlds.study.lift_tables import TESTED
from adworlds.study.methods import CAUTIOUS
from adworlds.study.probes.regret import EQUAL, KEEP, NONE
from adworlds.study.run import Results
from adworlds.study.settings import NO_TESTS

_MOST_PANELS = 4
_LOOKS: Looks = {
    "history": {"color": PALETTE["indigo"], "markerfacecolor": "white", "label": "From the history alone"},
    "tests": {"color": PALETTE["indigo"], "label": "With lift tests"},
    NONE: {"color": GREY, "marker": "s", "label": names.reading(KEEP)},
}
_IN_A_SENTENCE = {
    "Explainer": "another explainer",
    "Graph": "the graph",
    "Model": "the model",
    "One planned test": "one test",
}


def _change(row: Any, first: Any) -> str:
    """How a method differs from the first, as "what: to which"."""
    if row.model == NONE:
        return names.reading(row.reading)
    tests = [names.TESTS[row.tests]] * (row.tests != first.tests)
    if row.reading == CAUTIOUS and row.model == "recommended" != first.model:
        return f"Workflow: {names.TESTS[row.tests]}"
    changes = {
        "model": (row.model != first.model, names.model(row.model)),
        "graph": (row.features != first.features, names.FEATURES.get(row.features, row.features)),
        "explainer": (row.reading != first.reading, names.reading(row.reading)),
        "values": (row.kind in names.KINDS.keys() - {first.kind}, names.KINDS.get(row.kind, "")),
    }
    made = {what: to for what, (differs, to) in changes.items() if differs}
    return names.words(
        ": ".join(filter(None, [names.listing(tests or [*made] or [""]), ", ".join(made.values())]))
    )


def experiments(results: Results) -> Drawing:
    rows = results.tables["regret"]
    setting = list(rows.columns[: rows.columns.get_loc("problem")])
    rows = rows[(rows["problem"] == "free") & (rows["reading"] != EQUAL)]
    first = next(rows.itertuples())
    table = rows[[*setting, *TESTED, "regret_pct", "replicates", "failed"]].assign(
        panel=rows[setting].astype(str).agg(", ".join, axis=1),
        label=[_change(row, first) for row in rows.itertuples()],
        mean=-rows["against_first"],
        mean_mcse=rows["against_first_mcse"],
        look=(rows["tests"] == NO_TESTS)
        .map({True: "history", False: "tests"})
        .mask(rows["model"] == NONE, NONE),
    )
    starts, table = table[table["label"] == ""].set_index("panel"), table[table["label"] != ""]
    if (table["reading"] == CAUTIOUS).any():
        # The workflow is shown only as it advises.
        table = table[(table["model"] != "recommended") | (table["reading"] == CAUTIOUS)]
    height = 0.3 * table["label"].nunique() + 0.6
    figure, groups = facets(table, "panel", 2, height, _MOST_PANELS, sharey=True)
    for axes, name, group in groups:
        lost, count = starts.loc[name, ["regret_pct", "replicates"]]
        title = f"{names.words(name)}, {count:,.0f} data sets:\nthe start loses {lost:.1f}% of spend"
        dots(axes, group, _LOOKS, "look", title=title, xlabel="Profit gained over the start, % of spend")
        axes.axvline(lost, **truth_as("Best budget"))
    caption = (
        f"The start is {names.model(first.model)} on {names.FEATURES.get(first.features, first.features)}, read by "
        f"{names.reading(first.reading)}, and each row names what it changes. The workflow is the media-mix model on "
        "causal features, with caution. Total spend is free, and what the tests cost is not counted. Differences are "
        f"paired, and {table['failed'].sum():,} fits failed. {INTERVALS}"
    )
    title = ". ".join(_finding(name, group) for _, name, group in groups[:2])
    return finished(figure, table.drop(columns="look"), title, caption, legend_columns=4)


def _finding(name: str, rows: pd.DataFrame) -> str:
    """The most that each kind of change gains, if the study has those of the bundled one; else the best change."""
    rows = rows.dropna(subset="mean")
    gains = rows.groupby(rows["label"].str.partition(":")[0].map(_IN_A_SENTENCE), sort=False)["mean"].max()
    if len(gains) < len(_IN_A_SENTENCE):
        gains = rows.set_index(rows["label"].map("“{}”".format))["mean"].nlargest(1)
    (first, most), *others = gains.items()
    parts = [
        f"{first} gains {_percent(most)} of spend",
        *(f"{what} {_percent(gain)}" for what, gain in others),
    ]
    return f"{names.words(name)}: {names.listing(parts)}"


def _percent(value: float) -> str:
    return f"{round(value, 1) + 0:.1f}%".replace("-", "−")
