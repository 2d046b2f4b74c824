"""Summaries of a study whose methods get lift tests. Every difference is paired, on the same data sets."""

import numpy as np
import pandas as pd

from adworlds.study.measures import counts, grouped, means, ratio, scored, summary, with_measures
from adworlds.study.pooling import EVERY_WORLD
from adworlds.study.probes.probe import METHOD, Tables
from adworlds.study.probes.regret import HARM, KEEP
from adworlds.study.settings import NO_TESTS, PLANNED

HIDDEN, NOT_HIDDEN = "hidden demand", "no hidden demand"
TESTED = [*METHOD, "tests"]


def tested_tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
    """`scenario` lists the columns that name a world and its settings. Random worlds are pooled: rough ones by
    `family`, and the others by whether they have a hidden demand."""
    rows, groups = estimates.fillna({"tests": NO_TESTS}), scenario
    if "family" in scenario:
        groups = ["family"]
    elif "hidden_confounding" in scenario:
        rows = rows.assign(worlds=np.where(rows["hidden_confounding"] > 0, HIDDEN, NOT_HIDDEN))
        rows, groups = rows.sort_values("worlds", kind="stable"), ["worlds"]
    effects, budgets = (rows[rows["probe"] == name] for name in ("effects", "regret"))
    tables = {"intervals": _intervals(effects, groups)} if len(effects) else {}
    if len(budgets):
        budgets = budgets[grouped(budgets, ["problem", *TESTED])["answers"].transform("any").astype(bool)]
        tables["regret"] = _regret(budgets, groups)
    if "true_cost" in budgets:
        tables["value"] = _value(budgets[budgets["problem"] == "free"], groups)
    return tables


def _intervals(effects: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """Coverage, and mean absolute error in profit per unit spent, of the `tested` channels and of the rest.

    Each is a mean over data sets. One fails if any of its channels does.
    """
    keys, data_set = [*groups, "estimand", *TESTED, "tested"], ["world", "replicate"]
    rows = scored(effects).assign(tested=effects["tested"].eq(True) if "tested" in effects else False)
    rows = rows.assign(error=(rows["estimate"] - rows["truth"]).abs() * rows["margin"])
    failures = grouped(rows, list(dict.fromkeys(keys + data_set)))["failure"].first().reset_index()
    return means(rows, keys, ["coverage", "error"], data_set).join(counts(failures, keys)).reset_index()


def _rival(rows: pd.DataFrame, column: str, is_rival: pd.Series, alike: list[str]) -> pd.Series:
    """For each row, the column's value in the rival that is `alike`, on the same data set."""
    keys = list(dict.fromkeys(["world", "replicate", "problem", *alike]))
    return grouped(rows.assign(rival=rows[column].where(is_rival)), keys)["rival"].transform("max")


def _regret(budgets: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """Regret in percent of spend, set against keeping the budget, the study's first method, and no tests."""
    lost, harm = budgets["estimate"], budgets["against_keeping"]
    first = budgets[TESTED].eq(budgets[TESTED].iloc[0]).all(axis=1)
    measures = {
        "regret_pct": lost,
        "against_first": lost - _rival(budgets, "estimate", first, groups),
        "against_no_tests": lost - _untested(budgets, groups),
        "against_keeping": harm,
        "harmful": (harm > HARM).astype(float).where(harm.notna()),
    }
    rows = budgets.assign(**measures, keeping=_rival(budgets, "estimate", budgets["reading"] == KEEP, groups))
    keys = [*groups, "problem", *TESTED]
    table = summary(rows, keys, list(measures))
    return with_measures(
        table, rows, keys, lambda each: ratio("over_keeping", each["estimate"], each["keeping"])
    )


def _untested(budgets: pd.DataFrame, groups: list[str]) -> pd.Series:
    return _rival(budgets, "estimate", budgets["tests"] == NO_TESTS, [*groups, *METHOD])


def _value(budgets: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """What tests were expected to bring and to cost, and what they did, in percent of a year's spend.

    The realised value is the true profit of the advice after the tests, less that of the same method's advice
    without them, over what is left of the year.
    """
    realised = (_untested(budgets, groups) - budgets["estimate"]) * budgets["left"]
    rows = budgets.assign(realised_value=realised, realised_net=realised - budgets["true_cost"])
    for name in ("value", "net"):
        planned = _rival(rows, f"realised_{name}", rows["tests"] == PLANNED, [*groups, *METHOD])
        rows[f"{name}_against_planned"] = rows[f"realised_{name}"] - planned
    rows, keys = rows[rows["tests"] != NO_TESTS], [*groups, *TESTED]
    if groups == ["worlds"]:
        rows = pd.concat([rows, rows.assign(worlds=EVERY_WORLD)], ignore_index=True)
    measures = ["predicted_value", "realised_value", "predicted_cost", "true_cost", "realised_net"]
    return with_measures(
        summary(rows, keys, [*measures, "value_against_planned", "net_against_planned"]),
        rows,
        keys,
        lambda each: ratio("predicted_over_realised", each["predicted_value"], each["realised_value"]),
    )
