"""The audit of a SHAP plot, in plain words."""

from collections.abc import Iterator

from adworlds.analysis.findings import Findings
from adworlds.report.own_data.words import Words
from adworlds.workflow.audit.verdicts import BY_SLOPE, passes

_TOTALS = {"fixed": "Sharing the total by its slopes", "free": "Following its slopes with the total free"}


def audit_answer(found: Findings, words: Words) -> str:
    """For which channels the plot can be trusted, and what following it would be worth."""
    table, whose = found.audit, "Your model's" if found.has_own_model else "This"
    good, bad = table[table["trusted"]], table[~table["trusted"]]
    if bad.empty:
        said = [f"{whose} SHAP plot passes the audit for every channel."]
    else:
        which = "any channel" if good.empty and len(bad) > 1 else words.listing(bad["channel"].tolist())
        opening = f"{whose} SHAP plot cannot be trusted for {which}."
        said = [opening, bad["reason"].iloc[0]]
        if not good.empty:
            said.append(f"It passes for {words.listing(good['channel'].tolist())}.")
    return " ".join([*said, *_prices(found, words)])


def _prices(found: Findings, words: Words) -> Iterator[str]:
    gains, in_profit = found.gains.set_index("plan"), bool(found.data.settings.margin)
    for problem, plan in BY_SLOPE.items():
        if plan not in gains.index or not (row := gains.loc[plan])["se"] > 0:
            continue
        middle, low, high = row[
            ["profit", "profit_low", "profit_high"] if in_profit else ["gain", "low", "high"]
        ]
        promise = found.promises[plan]
        doubt = ", though it may not gain" * promise.keep
        verdict = f"passes{doubt}" if passes(promise) else "is flagged"
        yield (
            f"{_TOTALS[problem]} would change {'profit' if in_profit else words.outcome} by about "
            f"{words.rough(middle, in_profit)} {words.each} ({words.span(low, high, in_profit)}), "
            f"so that budget {verdict}."
        )
