"""From an export, with a row for each campaign and date, to a row a date and a column a channel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from adworlds.data.tables.cells import folded, quoted
from adworlds.data.tables.dates import check_periods
from adworlds.data.tables.limits import MAX_CHANNELS, check_size
from adworlds.data.tables.request import Request
from adworlds.data.tables.table import Table
from adworlds.data.timeline import Spacing
from adworlds.errors import InputError

PERIODS = {"day": Spacing("D", 1), "week": Spacing("D", 7), "month": Spacing("M", 1)}
# Where fewer of the dates than this come twice, the table has one row a date, and some slips.
_RARE = 0.05


@dataclass(frozen=True)
class Dated:
    """A table with one row for each of its dates and groups, none missing.

    `summed` names its spend and outcome. `labels` has the channels into which a column of spend was parted.
    """

    frame: pd.DataFrame
    spacing: Spacing
    summed: list[str]
    labels: dict[str, list[str]]
    place: str
    notes: list[str]


def period_name(spacing: Spacing) -> str:
    return next((name for name, each in PERIODS.items() if each == spacing), f"{spacing.step}-day period")


def spacing_of(dates: pd.Series) -> Spacing:
    """Dates that keep to no longer step are days, of which some are missing."""
    spacing = Spacing.of(dates)
    gaps = np.diff(np.unique(spacing.ticks(dates))).astype(int)
    days = pd.Series(dates.unique())
    is_regular = (gaps % spacing.step == 0).all() and len(gaps) + 1 == len(days)
    return spacing if is_regular else PERIODS["day"]


def has_several_rows(frame: pd.DataFrame, keys: list[str]) -> bool:
    """Whether dates come more than once by design."""
    is_repeated = frame.groupby(keys, observed=True).size() > 1
    return bool(is_repeated.sum() > max(1, _RARE * len(is_repeated)))


def repeats(frame: pd.DataFrame, keys: list[str], name: str) -> pd.Series:
    """For each date with several rows and an amount, whether every row holds the same amount."""
    each = frame.groupby(keys, observed=True)[name].agg(["size", "min", "max"])
    each = each[(each["size"] > 1) & (each["max"] != 0)]
    return each["min"] == each["max"]


def by_date(
    table: Table, request: Request, split: Sequence[str], groups: Sequence[str], fills: bool
) -> Dated:
    """Sum each date's spend and outcome, and average its controls. The outcome is the first of the `numbers`.

    The columns in `split` are parted by the labels of `by`. If it `fills`, a date that is missing from a table
    of several rows a date counts as zero, for spend in each of the `groups`.
    """
    frame, date, outcome, notes = table.frame, str(request.date), request.numbers[0], list[str]()
    keys = [name for name in (request.group, date) if name and name in frame]
    summed = [name for name in request.numbers if name in frame]
    controls = [name for name in request.controls if name in frame]
    costs = [name for name in split if name in frame and request.by in frame]
    spacing = spacing_of(frame[date])
    period = period_name(spacing)

    _check_copies(
        table, [key for key in (request.by, *keys) if key and key in frame], summed, summed != [outcome]
    )
    is_long = bool(costs) or has_several_rows(frame, keys)
    if not is_long and (outcome in frame or controls):
        ordered = frame.sort_values(keys)
        check_periods(ordered[date], ordered.get(request.group))
    rows = frame.groupby(keys, observed=True)
    wide = rows[[name for name in summed if name not in costs]].sum()
    is_once = is_long and outcome in frame and _is_repeated(frame, keys, outcome, len(summed) > 1)
    if is_once:
        wide[outcome] = rows[outcome].first()
        notes.append(f"{outcome!r} is the same on each row of a date, and is counted once")
    labels = {}
    if costs:
        channels = _channels(frame, keys, costs, request)
        labels = {costs[0]: sorted(channels)}
        if lacking := int(channels.isna().to_numpy().sum()):
            notes.append(f"{lacking:,} {period}s of one channel or another have no row, and count as zero")
        wide = wide.join(channels.fillna(0))
    summed = list(wide)
    wide = wide.join(averaged(frame, keys, controls, "date")).reset_index()

    if fills and is_long and not is_once:
        every = _all_dates(wide, keys, spacing, groups)
        if outcome in frame and len(keys) > 1:
            # A group's outcome is not known before its first row, or after its last.
            ends = wide.groupby(keys[0])[date].agg(["min", "max"]).reindex(every[keys[0]])
            every = every[every[date].between(ends["min"].to_numpy(), ends["max"].to_numpy())]
        if missing := len(every) - len(wide):
            each = f" of one {keys[0]} or another" if len(keys) > 1 else ""
            notes.append(f"{missing:,} of its {len(every):,} {period}s{each} have no row, and count as zero")
        wide = every.merge(wide, "left", keys).fillna(dict.fromkeys(summed, 0.0))
    try:
        check_periods(wide[date], wide.get(request.group))
    except InputError as error:
        hint = f". If it had none, give --every {period}" if is_long and not fills and not is_once else ""
        raise InputError(f"{error}{hint}") from None
    return Dated(wide, spacing, summed, labels, table.place, notes)


def averaged(frame: pd.DataFrame, keys: list[str], controls: list[str], period: str) -> pd.DataFrame:
    """The mean of each control. One of words must keep to one word."""
    rows = frame.groupby(keys, observed=True)
    words = [name for name in controls if isinstance(frame[name].dtype, pd.CategoricalDtype)]
    for name in words:
        if (differs := rows[name].nunique() > 1).any():
            raise InputError(
                f"column {name!r} holds different words within the {period} of {_first_date(differs)}, and words "
                "have no mean; give each a column of 0 and 1"
            )
    return rows[words].first().join(rows[[name for name in controls if name not in words]].mean())


def _channels(frame: pd.DataFrame, keys: list[str], costs: list[str], request: Request) -> pd.DataFrame:
    """The spend of each label of `by`, which is blank on the dates where it has no row."""
    if len(costs) > 1:
        raise InputError(f"--by parts one column of spend in a table, not both {costs[0]!r} and {costs[1]!r}")
    labels = frame[request.by].unique()
    if len(labels) > MAX_CHANNELS:
        raise InputError(
            f"column {request.by!r} names {len(labels):,} channels, and the limit is {MAX_CHANNELS}; "
            "give --by a column with fewer"
        )
    taken = {folded(name) for name in (*frame, request.numbers[0]) if name not in costs}
    for label in labels:
        if folded(label) in taken:
            raise InputError(f"{request.by} {quoted(label)} has the name of another column; rename one")
    return (
        frame.groupby([*keys, request.by], observed=True)[costs[0]].sum().unstack().rename_axis(columns=None)
    )


def _is_repeated(frame: pd.DataFrame, keys: list[str], outcome: str, is_beside_spend: bool) -> bool:
    """Whether each row of a date holds the date's whole outcome. A column of ones counts its rows."""
    same = repeats(frame, keys, outcome)
    if same.all() and len(same):
        return frame[outcome].nunique() > 1
    if same.mean() > 0.5:
        raise InputError(
            f"{outcome!r} is the same on each row of most dates, but not of {_first_date(~same)}, so it can be "
            "neither summed nor counted once; mend that date, or give the outcome in a table of its own"
        )
    amounts = frame[frame[outcome] != 0]
    in_sets = amounts.duplicated([*keys, outcome], keep=False).groupby([amounts[key] for key in keys]).all()
    if is_beside_spend and in_sets.mean() > 0.9:
        raise InputError(
            f"each amount of {outcome!r} stands on several rows of its date, so a sum would count it again; "
            "if it is a region's, name the --group, or else give the outcome in a table of its own"
        )
    return False


def _check_copies(table: Table, keys: list[str], summed: list[str], has_spend: bool) -> None:
    """Refuse a date of a channel whose every row has a copy, as where two downloads overlap.

    A table with no spend may list orders, which look alike; there only the odd such date is refused.
    """
    frame = table.frame[(table.frame[summed] != 0).any(axis=1)]
    sets = [frame[key] for key in keys]
    doubled = frame.duplicated(keep=False).groupby(sets).transform("all")
    cells = table.cells.loc[frame.index[doubled]].astype(str)
    copied = cells.duplicated(keep=False).reindex(frame.index, fill_value=False).groupby(sets).all()
    if copied.any() and (has_spend or copied.mean() < 0.5):
        raise InputError(
            f"date {_first_date(copied)} appears more than once with the very same rows; delete the copies, or "
            "add a column that tells them apart"
        )


def _all_dates(wide: pd.DataFrame, keys: list[str], spacing: Spacing, groups: Sequence[str]) -> pd.DataFrame:
    """The keys of each group and date, from the table's first date to its last."""
    ticks = spacing.ticks(wide[keys[-1]])
    steps = np.arange(ticks.min(), ticks.max() + 1, spacing.step)
    known = pd.Series(wide[keys[-1]].to_numpy(), ticks).groupby(level=0).first()
    dates = known.reindex(steps).fillna(pd.Series(spacing.dates(steps), steps))
    check_size(rows=len(dates) * max(len(groups), 1))
    return pd.MultiIndex.from_product([sorted(groups), dates][-len(keys) :], names=keys).to_frame(index=False)


def _first_date(marked: pd.Series) -> str:
    return f"{marked.index.get_level_values(-1)[marked.argmax()]:%Y-%m-%d}"
