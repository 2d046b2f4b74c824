"""Whether dated rows follow one another, period by period."""

import numpy as np
import pandas as pd

from adworlds.data.tables.cells import quoted
from adworlds.data.timeline import Spacing
from adworlds.errors import InputError, within

_LONGEST_STEP = 92


def is_even(dates: pd.Series) -> bool:
    """Whether sorted, distinct dates are a step apart. Steps of a year come from a day read as a year."""
    spacing = Spacing.of(dates)
    return spacing.step <= _LONGEST_STEP and bool((np.diff(spacing.ticks(dates)) == spacing.step).all())


def check_periods(dates: pd.Series, groups: pd.Series | None) -> None:
    """Name the first repeated or missing period, in rows sorted by group and then date."""
    spacing, place = Spacing.of(dates), f"column {dates.name!r}"
    if groups is not None:
        # A misspelt label at either end of a group leaves no gap, only a group of one row.
        if len(lone := groups.drop_duplicates(keep=False)):
            raise InputError(
                f"{groups.name} {quoted(lone.iloc[0])} has only one row, that of "
                f"{dates[lone.index[0]]:%Y-%m-%d}; check its spelling, or delete the row"
            )
        faults = (np.diff(spacing.ticks(dates)) != spacing.step) & (np.diff(pd.factorize(groups)[0]) == 0)
        if not faults.any():
            return
        label = groups.iloc[faults.argmax()]
        dates, place = dates[groups == label], f"{place}, {groups.name} {quoted(label)}"
    with within(place):
        spacing.check(dates)


def shorter_groups(dates: pd.Series, groups: pd.Series) -> list[str]:
    """The note that some groups start late or end early, if any do."""
    spans = dates.groupby(groups).agg(["min", "max"])
    spans = spans[(spans["min"] > dates.min()) | (spans["max"] < dates.max())]
    if spans.empty:
        return []
    first, last = spans.iloc[0]
    others = f"; {len(spans) - 1:,} more also lack the first or last periods" if len(spans) > 1 else ""
    return [
        f"{groups.name} {quoted(spans.index[0])} runs only from {first:%Y-%m-%d} to {last:%Y-%m-%d}{others}"
    ]
