"""Tables of one row a date, summed to one period and joined."""

from functools import reduce

import pandas as pd

from adworlds.data.tables.cells import folded, quoted
from adworlds.data.tables.exports import PERIODS, Dated, averaged, period_name
from adworlds.data.timeline import Spacing
from adworlds.errors import InputError, within


def joined(
    tables: list[Dated], date: str, group: str | None, every: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The whole periods that every table covers, and notes on what that leaves out."""
    keys = [name for name in (group, date) if name]
    _check_apart(tables, keys)
    target = _target(tables, date, every)
    period, notes, frames = period_name(target), [], []
    partial = set[pd.Timestamp]()
    for table in tables:
        with within(table.place):
            frame, parts = _by_period(table, [key for key in keys if key in table.frame], target)
        frames.append(frame)
        partial.update(parts)
    if partial:
        days = " and ".join(f"{day:%Y-%m-%d}" for day in sorted(partial))
        notes.append(f"left out the part {period}{'s' * (len(partial) > 1)} of {days}")
    whole = reduce(
        lambda left, right: left.merge(right, on=[k for k in keys if k in left and k in right]), frames
    )
    if whole.empty:
        spans = "; ".join(f"{table.place} runs {_span(table.frame[date])}" for table in tables)
        raise InputError(f"no whole {period} is covered{' by every table' * (len(tables) > 1)}: {spans}")
    for table, frame in zip(tables, frames, strict=True):
        if lost := frame[date].nunique() - whole[date].nunique():
            notes.append(
                f"{table.place}: left out {lost:,} {period}{'s' * (lost > 1)} that another table does not cover; "
                f"those analysed run {_span(whole[date])}. If a channel spent nothing before or after its rows, "
                "add a row of 0 for the first and last date"
            )
    return whole, notes


def _target(tables: list[Dated], date: str, every: str | None) -> Spacing:
    """The period to join on. Only days can be summed to another."""
    longest = max(tables, key=lambda table: (table.spacing.unit, table.spacing.step))
    target = PERIODS[every] if every else longest.spacing
    for table in tables:
        own, name = period_name(table.spacing), period_name(longest.spacing)
        if table.spacing != target and (not every or own != "day"):
            fits = name in PERIODS and all(
                each.spacing in (PERIODS["day"], longest.spacing) for each in tables
            )
            advice = f"give --every {name}" if fits else "export it by day"
            raise InputError(
                f"{table.place}: has a row a {own}, and a {period_name(target)} is needed; {advice}"
            )
        first = table.frame[date].iloc[0]
        if own == "week" and first.weekday() and any(each.spacing != target for each in tables):
            raise InputError(
                f"{table.place}: its weeks are dated on a {first:%A}, and days are summed to weeks that start on "
                "Monday; date each week by its Monday, or export it by day"
            )
    return target


def _by_period(table: Dated, keys: list[str], target: Spacing) -> tuple[pd.DataFrame, list[pd.Timestamp]]:
    """The whole periods, each dated by its first day; and the first days of the others."""
    frame, date, period = table.frame, keys[-1], period_name(target)
    periods = frame[date].dt.to_period({"week": "W-SUN", "month": "M"}.get(period, "D")).dt
    if table.spacing != target or period == "month":
        frame = frame.assign(**{date: periods.start_time})
    is_whole = pd.Series(True, frame.index)
    if table.spacing != target:
        days = (periods.end_time - periods.start_time).dt.days + 1
        is_whole = frame.groupby(keys, observed=True)[date].transform("size") == days
    controls = [name for name in frame if name not in (*keys, *table.summed)]
    sums = frame[is_whole].groupby(keys, observed=True)[table.summed].sum()
    whole = sums.join(averaged(frame[is_whole], keys, controls, period)).reset_index()
    for name in controls:
        if (blank := whole[name].isna()).any():
            raise InputError(
                f"no row gives {name!r} for the {period} of {whole.loc[blank.idxmax(), date]:%Y-%m-%d}; "
                "add one, or give the controls in a table of their own"
            )
    parts = frame.loc[~is_whole, date]
    return whole, sorted(set(parts) - set(whole[date]))


def _check_apart(tables: list[Dated], keys: list[str]) -> None:
    """Each column must come from one table, and each group from all that have groups."""
    owners: dict[str, Dated] = {}
    for table in tables:
        for name in table.frame.columns.drop(keys, errors="ignore"):
            if (owner := owners.setdefault(folded(name), table)) is not table:
                raise InputError(
                    f"{name!r} is in both {owner.place} and {table.place}, and tables are joined, not stacked; "
                    "rename or delete one, or put their rows in one table"
                )
    if len(keys) == 1:
        return
    labels = {table.place: set(table.frame[keys[0]]) for table in tables if keys[0] in table.frame}
    for place, own in labels.items():
        if lacking := sorted(set().union(*labels.values()) - own):
            raise InputError(
                f"{place}: has no rows of {keys[0]} {quoted(lacking[0])}, which another table has; check its spelling"
            )


def _span(dates: pd.Series) -> str:
    return f"from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
