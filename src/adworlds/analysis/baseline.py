"""Notes on the steps and odd rows that the model found in the baseline, which may be faults of the table."""

from collections.abc import Iterator

import pandas as pd

from adworlds.workflow.spending import Today

MOST_NAMED = 3


def baseline_notes(found: pd.DataFrame, today: Today) -> Iterator[str]:
    data = today.data
    outcome, period = data.graph.outcome, data.period
    if today.stop < len(data.times):
        last = f"{data.times[-1]:%Y-%m-%d}"
        found = found[found["when"] != last]
        yield (
            f"{outcome} is far from the usual in the last {period}, {last}, which may be unfinished. "
            "It has little weight in the fit, and none in today's spend"
        )
    if len(steps := found[found["kind"] == "step"]):
        yield f"the level of {outcome} steps at {_largest(steps)}. Spend gets no credit or blame for that"
    if len(odd := found[found["kind"] == "odd row"]):
        yield (
            f"{outcome} is far from the usual at {_largest(odd)}. Such rows have little weight in the fit; "
            "check them for a slip"
        )


def _largest(rows: pd.DataFrame) -> str:
    named = [
        f"{when}{f' in {group}' if group else ''} ({size:{'+,.0f' if abs(size) >= 100 else '+.3g'}})"
        for when, group, size in rows[["when", "group", "size"]].head(MOST_NAMED).to_numpy()
    ]
    more = f" and {len(rows) - MOST_NAMED:,} more, which baseline.csv lists" if len(rows) > MOST_NAMED else ""
    return ", ".join(named) + more
