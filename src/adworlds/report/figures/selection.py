"""Choosing the rows that a figure shows, and saying which they are."""

import pandas as pd

from adworlds.graph.features import NOT_IDENTIFIED
from adworlds.report import names
from adworlds.study.file import sweep_column
from adworlds.study.run import Results


def direct(results: Results, table: str) -> tuple[pd.DataFrame, str]:
    """The rows for the marginal effect of the study's first estimand, and that estimand's name."""
    rows, estimand = results.tables[table], results.study.settings.estimands[0]
    reading = "marginal_effect" if (rows["reading"] == "marginal_effect").any() else rows["reading"].iloc[0]
    rows = rows[(rows["estimand"] == estimand) & (rows["reading"] == reading)]
    return rows[rows["kind"] == rows["kind"].iloc[0]], names.ESTIMANDS[estimand]


def first_setting(results: Results, rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows at the first value of each swept setting, and words for a title that say so."""
    said = []
    for name, values in results.study.settings.sweep.items():
        if (column := sweep_column(name)) in rows and rows[column].notna().any():
            rows = rows[(rows[column] - values[0]).abs() <= 1e-7 * abs(values[0])]
            said.append(f"{name} {values[0]:,.8g}")
    return rows, f" (at {', '.join(said)})" if said else ""


def put_first(rows: pd.DataFrame, column: str, value: str) -> pd.DataFrame:
    return rows.sort_values(column, key=lambda each: each != value, kind="stable")


def in_feature_order(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("features", key=lambda each: each.map(list(names.FEATURES).index), kind="stable")


def star(row: pd.Series) -> str:
    return " *" if row["identification"] == NOT_IDENTIFIED else ""


def world_label(row: pd.Series) -> str:
    return names.words(row["world"]) + star(row)


def starred(rows: pd.DataFrame) -> str:
    return f"  (* {NOT_IDENTIFIED})" if (rows["identification"] == NOT_IDENTIFIED).any() else ""


def panel_label(results: Results, row: pd.Series) -> str:
    """The world and the channel, where there are several to tell apart."""
    worlds = results.study.worlds
    world = worlds[row["world"]]
    channel = names.node(world.settings, row["channel"])
    if len(worlds) == 1:
        return channel + star(row)
    return world_label(row) + (f": {channel}" if len(world.channels) > 1 else "")


def typical(rows: pd.DataFrame, column: str) -> str:
    """Such as "0.1 with causal features and 0.4 with predictive features": median sizes, over the models
    that ran with every feature set, if there are any."""
    everywhere = rows.groupby("model")["features"].transform("nunique") == rows["features"].nunique()
    models = rows.loc[everywhere, "model"].unique()
    alone = f" ({names.model(models[0])} only)" if len(models) == 1 and not everywhere.all() else ""
    rows = rows[everywhere] if everywhere.any() else rows
    medians = rows[column].abs().groupby(rows["features"], sort=False).median()
    sizes = [f"{size:,.2f} with {names.FEATURES[name]}" for name, size in medians.items()]
    return names.listing(sizes) + alone
