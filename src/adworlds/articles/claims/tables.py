"""A verdict on each claim of the articles, computed from the other studies' tables.

A test is a figure, and the range in which the claim puts it. It passes if the figure lies in that range.
A claim holds if all its tests pass, fails if none does, and otherwise holds only when those that pass do.
If any test could not be made, there is no verdict.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from adworlds.articles.cases import Context
from adworlds.errors import InputError
from adworlds.files.bundled import FOLDER
from adworlds.files.documents import Schema, read_document, validated
from adworlds.study.probes.probe import Tables

FILE = FOLDER / "data" / "claims.yaml"
HOLDS, ONLY_WHEN, FAILS, UNTESTED = "holds", "holds only when", "fails", "not tested"


class Test(Schema):
    """The `figure` column of the one row of `table` that matches `where`. `over` divides it by the same
    column of the row that differs in those ways, and `per` by another column of the same row."""

    when: str
    test: str
    table: str
    where: dict[str, str]
    figure: str
    over: dict[str, str] = Field(default_factory=dict)
    per: str | None = None
    low: float | None = None
    high: float | None = None


class Claim(Schema):
    """`each` holds what its tests have in common."""

    source: str
    claim: str
    each: dict[str, Any] = Field(default_factory=dict)
    tests: list[dict[str, Any]]


class Claims(Schema):
    claims: list[Claim]


def claims(context: Context) -> Tables:
    listed = validated(Claims, read_document(FILE)).claims
    return {"claims": pd.concat([judged(claim, context.needed) for claim in listed], ignore_index=True)}


def judged(claim: Claim, studies: Mapping[str, Tables]) -> pd.DataFrame:
    """One row a test. A result is `clear` if it lies two standard errors from the ends of its range."""
    rows = []
    for own in claim.tests:
        where = {**claim.each.get("where", {}), **own.get("where", {})}
        test = validated(Test, claim.each | own | {"where": where})
        value, mcse = _measured(test, studies)
        low = -math.inf if test.low is None else test.low
        high = math.inf if test.high is None else test.high
        inside = min(value - low, high - value)
        passed = None if math.isnan(value) else inside >= 0
        clear = None if math.isnan(value) or math.isnan(mcse) else abs(inside) >= 2 * mcse
        rows.append((test.when, test.test, value, mcse, test.low, test.high, passed, clear, test.table))
    columns = ["when", "test", "figure", "figure_mcse", "low", "high", "passes", "clear", "table"]
    table = pd.DataFrame(rows, columns=columns).astype({"low": float, "high": float})
    passes = table["passes"].astype(bool)
    verdict = HOLDS if passes.all() else ONLY_WHEN if passes.any() else FAILS
    if table["passes"].isna().any():
        verdict = UNTESTED
    conditions = "; ".join(table["when"][passes].unique()) if verdict == ONLY_WHEN else None
    about = {"source": claim.source, "claim": claim.claim, "verdict": verdict, "only_when": conditions}
    return table.assign(**about)[[*about, *table.columns]]


def _measured(test: Test, studies: Mapping[str, Tables]) -> tuple[float, float]:
    """The figure and its standard error. A ratio's error treats its two parts as independent."""
    study, _, name = test.table.partition(".")
    if study not in studies:
        raise InputError(f"the case 'claims' needs the study {study!r}; list it under `needs`")
    table = studies[study].get(name or study, pd.DataFrame())
    value, mcse = _cell(table, test.where, test.figure)
    if not (test.over or test.per):
        return value, mcse
    base, base_mcse = _cell(table, test.where | test.over, test.per or test.figure)
    return value / base, float(np.hypot(mcse, np.nan_to_num(base_mcse) * value / base)) / abs(base)


def _cell(table: pd.DataFrame, where: dict[str, str], column: str) -> tuple[float, float]:
    """NaN where a study could not make the row, as when outside data was not to be had."""
    for key, wanted in where.items() if len(table) else ():
        table = table[table[key] == (float(wanted) if table[key].dtype.kind in "if" else wanted)]
    if table.empty:
        return math.nan, math.nan
    (row,) = table.to_dict("records")
    return float(row[column]), float(row.get(f"{column}_mcse", row.get("se", math.nan)))
