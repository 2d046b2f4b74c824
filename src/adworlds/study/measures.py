"""Performance measures, each with its Monte Carlo standard error (MCSE).

The formulas are those of R's rsimsum. Failed fits are counted; the measures are over the rest.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

NO_ANSWER = "no answer"


def grouped(table: pd.DataFrame, keys: Sequence[str]) -> pd.api.typing.DataFrameGroupBy:
    """Groups in order of first appearance, keeping those with a blank key."""
    return table.groupby(list(keys), sort=False, dropna=False, observed=True)


def means(
    table: pd.DataFrame, keys: Sequence[str], columns: Sequence[str], clusters: Sequence[str] = ()
) -> pd.DataFrame:
    """The mean of each column, and its MCSE, with one row for each group.

    Rows that agree on `clusters`, such as the channels of one data set, share their noise. They are
    averaged first, and count as one.
    """
    table = table.astype(dict.fromkeys(columns, float))
    if clusters:
        table = grouped(table, list(dict.fromkeys([*keys, *clusters])))[list(columns)].mean().reset_index()
    groups = grouped(table, keys)
    found = {}
    for column in columns:
        found[column], found[f"{column}_mcse"] = groups[column].mean(), groups[column].sem()
    return pd.DataFrame(found)


def counts(table: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """How many replicates were tried, how many failed, and the first reason. A method with no answer has not failed."""
    reasons = table["failure"].dropna().unique()
    lacking = table["failure"].isin([reason for reason in reasons if reason.startswith(NO_ANSWER)])
    groups = grouped(table[[*keys, "failure"]].assign(lacking=lacking), keys)
    failed = groups["failure"].count().mask(groups["lacking"].all(), 0)
    return pd.DataFrame({"replicates": groups.size(), "failed": failed, "failure": groups["failure"].first()})


def summary(
    table: pd.DataFrame, keys: Sequence[str], columns: Sequence[str], clusters: Sequence[str] = ()
) -> pd.DataFrame:
    """`means` beside `counts`, with the keys as columns."""
    return means(table, keys, columns, clusters).join(counts(table, keys)).reset_index()


def with_measures(
    table: pd.DataFrame,
    rows: pd.DataFrame,
    keys: list[str],
    measure: Callable[[pd.DataFrame], dict[str, float]],
) -> pd.DataFrame:
    """A `summary` with more measures of each group's rows, before its counts."""
    more = [dict(zip(keys, key, strict=True)) | measure(each) for key, each in grouped(rows, keys)]
    table, last = table.merge(pd.DataFrame(more), on=keys), ["replicates", "failed", "failure"]
    return table[[*table.columns.drop(last), *last]]


def mean_estimates(estimates: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """The `summary` of the estimates themselves, under the name `mean`."""
    return summary(estimates.rename(columns={"estimate": "mean"}), keys, ["mean"])


def root(squares: pd.DataFrame, column: str) -> dict[str, pd.Series]:
    """The root of a mean of squares, with its MCSE by the delta method."""
    value = np.sqrt(squares[column])
    return {column: value, f"{column}_mcse": squares[f"{column}_mcse"] / (2 * value.where(value > 0, 1))}


def ratio(name: str, top: pd.Series, bottom: pd.Series) -> dict[str, float]:
    """The ratio of two means over the replicates that have both, with its MCSE by the delta method."""
    both = top.notna() & bottom.notna()
    scale = bottom[both].mean() or np.nan
    value = top[both].mean() / scale
    return {name: value, f"{name}_mcse": (top - value * bottom).sem() / abs(scale)}


def scored(estimates: pd.DataFrame) -> pd.DataFrame:
    """Each estimate with its squared error and SE, and whether it covers the truth or has the wrong sign."""
    estimate, truth = estimates["estimate"], estimates["truth"]
    known = estimate.notna() & truth.notna()
    covers = (estimates["low"] <= truth) & (truth <= estimates["high"])
    return estimates.assign(
        rmse=(estimate - truth) ** 2,
        model_se=estimates["se"] ** 2,
        coverage=covers.astype(float).where(known & estimates["low"].notna()),
        # An effect of zero has no sign to get wrong.
        wrong_sign=(estimate * truth < 0).astype(float).where(known & (truth.abs() > 1e-9)),
    )


def performance(estimates: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """One row a group, from columns truth, truth_mcse, estimate, se, low, high and failure.

    The truth is simulated too, so its own MCSE is part of that of the bias.
    """
    rows = scored(estimates)
    groups, moments = grouped(rows, keys), means(rows, keys, ["estimate", "rmse", "model_se"])
    truth, truth_mcse = groups["truth"].first(), groups["truth_mcse"].first()
    spread, n = groups["estimate"].std(), groups["estimate"].count()
    table = {
        "truth": truth,
        "truth_mcse": truth_mcse,
        "mean": moments["estimate"],
        "mean_mcse": moments["estimate_mcse"],
        "bias": moments["estimate"] - truth,
        "bias_mcse": np.hypot(moments["estimate_mcse"], truth_mcse),
        "empirical_se": spread,
        "empirical_se_mcse": spread / np.sqrt(2 * (n - 1).clip(lower=1)),
        **root(moments, "model_se"),
        **root(moments, "rmse"),
    }
    for column in ("coverage", "wrong_sign"):
        share = groups[column].mean()
        table |= {column: share, f"{column}_mcse": np.sqrt(share * (1 - share) / groups[column].count())}
    return pd.DataFrame(table).join(counts(rows, keys)).reset_index()
