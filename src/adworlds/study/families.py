"""Summaries of rough worlds, by family and over all. Each world is one independent draw, so MCSEs are over worlds."""

import pandas as pd

from adworlds.study.measures import counts, grouped, means, ratio, scored, summary, with_measures
from adworlds.study.probes.probe import METHOD, Tables
from adworlds.study.probes.regret import KEEP, RIVALS, regret_table
from adworlds.study.settings import TOLD

EVERY_FAMILY = "all"
_KEYS = ["family", "problem", *METHOD]


def family_tables(estimates: pd.DataFrame) -> Tables:
    rows = pd.concat([estimates, estimates.assign(family=EVERY_FAMILY)], ignore_index=True)
    effects, budgets = (rows[rows["probe"] == name] for name in ("effects", "regret"))
    tables = {"intervals": _intervals(effects)} if len(effects) else {}
    if len(budgets):
        tables["regret"] = _regret(budgets)
    if "promised" in budgets:
        tables["promises"] = _promises(budgets[grouped(budgets, METHOD)["promised"].transform("count") > 0])
    return tables


def _intervals(effects: pd.DataFrame) -> pd.DataFrame:
    """How often intervals hold the truth, and how often those of a dead channel exclude zero.

    Each is a mean over worlds of the share of a world's channels. A world fails if any channel does.
    """
    keys, rows = ["family", "estimand", *METHOD], scored(effects)
    dead = rows["truth"].abs() < 1e-9
    rows = rows.assign(dead_excludes_zero=(1 - rows["coverage"]).where(dead), dead_channels=dead)
    table = means(rows, keys, ["coverage", "dead_excludes_zero"], clusters=["world"])
    failures = grouped(rows, [*keys, "world"])["failure"].first().reset_index()
    return table.join(grouped(rows, keys)["dead_channels"].sum()).join(counts(failures, keys)).reset_index()


def _regret(budgets: pd.DataFrame) -> pd.DataFrame:
    """Regret, and its ratios on the same worlds to that of keeping, and of the same method told the baseline."""

    def regret_of(is_rival: pd.Series, alike: list[str]) -> pd.Series:
        rivals = budgets.assign(rival=budgets["estimate"].where(is_rival))
        return grouped(rivals, ["world", "problem", *alike])["rival"].transform("max")

    def ratios(rows: pd.DataFrame) -> dict[str, float]:
        over_told = ratio("over_told", rows["estimate"], rows["told"])
        return over_told | ratio("over_keeping", rows["estimate"], rows["keeping"])

    told = regret_of(budgets["features"] == TOLD, ["model", "reading", "kind"])
    paired = budgets.assign(told=told, keeping=regret_of(budgets["reading"] == KEEP, []))
    unused = [name + ending for name in RIVALS for ending in ("", "_mcse")]
    return with_measures(regret_table(budgets, ["family"]).drop(columns=unused), paired, _KEYS, ratios)


def _promises(budgets: pd.DataFrame) -> pd.DataFrame:
    """The gain over keeping that was promised and the real one, in percent of spend, and the advice's words.

    "Very likely" is right where the real gain is above zero.
    """
    real = -budgets["against_keeping"]
    right = (real > 0).astype(float).where(budgets["says_very_likely"] == 1)
    rows = budgets.assign(promised_pct=budgets["promised"], real_pct=real, very_likely_right=right)
    table = summary(
        rows, _KEYS, ["promised_pct", "real_pct", "says_very_likely", "very_likely_right", "says_keep"]
    )
    return with_measures(
        table, rows, _KEYS, lambda each: ratio("promised_over_real", each["promised"], each["real_pct"])
    )
