"""A user's table of lift tests, placed in a dataset's periods and groups and checked against its spend."""

import re
from collections.abc import Iterator, Mapping
from itertools import count, pairwise
from typing import Any

import numpy as np
import pandas as pd

from adworlds.arrays import Flags
from adworlds.data.dataset import Dataset
from adworlds.data.experiments import Experiment
from adworlds.data.tables.cells import folded, quoted, spellings
from adworlds.data.tables.experiments import AMOUNTS, TIMES, ExperimentsTable
from adworlds.errors import InputError, unknown, within

# A cut may exceed the spend by this share, since people round.
ROUNDING = 0.01
_SHARED = {
    "channel": "give each channel's test a name of its own",
    "groups": "give the test in each set of groups a name of its own",
    "in_table": "write the same in all its rows",
}


def experiments_of(table: ExperimentsTable, data: Dataset) -> tuple[Experiment, ...]:
    """The tests in the order in which they first appear, each with its readings in time order."""
    with within(table.place):
        frame = table.frame.assign(**{name: _periods(table.frame[name], data) for name in TIMES})
        frame["groups"] = list(_group_codes(table.frame["groups"], data))
        for early, late in pairwise(TIMES):
            for row in frame.index[frame[late] < frame[early]]:
                first, second = (_shown(table.frame.loc[row, name]) for name in (early, late))
                raise InputError(f"row {row}: {late} ({second}) is before {early} ({first})")
        firsts: dict[tuple[Any, ...], int] = {}
        for row, *cells in frame.assign(day=table.frame["start"]).itertuples():
            if (first_row := firsts.setdefault(tuple(cells), row)) != row:
                raise InputError(f"row {row}: repeats row {first_row}, and would count twice; delete one")
        tests = frame.groupby(_names(frame, data), sort=False)
        return tuple(_experiment(str(name), rows, data) for name, rows in tests)


def _shown(time: Any) -> str:
    return f"{time:%Y-%m-%d}" if isinstance(time, pd.Timestamp) else f"period {time:.0f}"


def _periods(times: pd.Series, data: Dataset) -> pd.Series:
    """From 0. A period runs from its date until the next one's; a month is the calendar's, however it is dated."""
    ticks, firsts, step = times.to_numpy(), data.times.to_numpy(), 1
    if data.settings.date:
        spacing = data.spacing
        ticks, firsts, step = spacing.ticks(times), spacing.ticks(data.times.to_series()), spacing.step
    periods = np.searchsorted(firsts, ticks, side="right") - 1
    for row in times.index[(periods < 0) | (ticks >= firsts[periods] + step)]:
        raise InputError(
            f"row {row}: {times.name} ({_shown(times[row])}) is outside the table, whose {data.period}s "
            f"run from {_shown(data.times[0])} to {_shown(data.times[-1])}"
        )
    return pd.Series(periods, times.index)


def _key(name: str) -> str:
    """A group's name, without what a list that was saved as text puts around it."""
    return folded(name).strip(" .[]'\"")


def _group_codes(cells: pd.Series, data: Dataset) -> Iterator[tuple[int, ...]]:
    """Each row's treated groups; none stands for all."""
    places, distinct = spellings(pd.Series(data.levels.get(data.settings.group or "", []), dtype=object))
    names = [distinct[place] for place in places]
    codes = {_key(name): code for code, name in enumerate(names)} | dict(zip(names, count()))
    longest = 1 + max((len(re.findall("[,;]", name)) for name in names), default=0)
    for row, cell in cells.items():
        listed = [each for each in (_split(cell, codes, longest) if isinstance(cell, str) else cell) if each]
        if [*map(_key, listed)] == ["all"] and "all" not in codes:
            listed = []
        if listed and not data.settings.group:
            raise InputError(
                f"row {row}: names groups ({quoted(listed[0])}), but the table is not a panel; "
                "name its column of groups as the `group`, or leave `groups` blank"
            )
        for name in listed:
            if name not in codes and _key(name) not in codes:
                raise InputError(f"row {row}: {unknown('group', name, names)}")
        found = sorted({codes[name if name in codes else _key(name)] for name in listed})
        yield tuple(found) if len(found) < len(names) else ()


def _split(text: str, codes: Mapping[str, int], longest: int) -> Iterator[str]:
    """The names between commas or semicolons. Up to `longest` parts stay together if they spell a group's name."""
    parts, at = re.split("([,;])", text), 0
    while at < len(parts):
        joined = {size: "".join(parts[at : at + size]).strip() for size in range(2 * longest - 1, 0, -2)}
        size = next((size for size, name in joined.items() if name in codes or _key(name) in codes), 1)
        if joined[size] in codes or _key(joined[size]):
            yield joined[size]
        at += size + 1


def _names(frame: pd.DataFrame, data: Dataset) -> pd.Series:
    """A row with no `test` is a test of its own, named by its channel and start."""
    names = frame["test"].to_dict()
    taken = set(names.values())
    for row, own in frame[frame["test"] == ""].iterrows():
        stem = f"{data.settings.labels.get(own.channel, own.channel)} from {_shown(data.times[own.start])}"
        choices = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
        names[row] = next(each for each in choices if each not in taken)
        taken.add(names[row])
    return pd.Series(names)


def _experiment(name: str, rows: pd.DataFrame, data: Dataset) -> Experiment:
    first, test = rows.iloc[0], f"test {quoted(name)}"
    for column, advice in _SHARED.items():
        for row in rows.index[[each != first[column] for each in rows[column]]]:
            raise InputError(f"row {row}: {test} differs in {column} from its row {first.name}; {advice}")
    if not rows["spend_change"].any():
        where = f" in every row of {test}" if first["test"] else ""
        raise InputError(
            f"row {first.name}: spend_change is 0{where}, so nothing was tested; "
            "a reading from before or after a test needs that test's name under `test`"
        )
    rows = rows.sort_values("start", kind="stable")
    for at in np.flatnonzero(rows["start"].to_numpy()[1:] <= rows["measured_until"].to_numpy()[:-1]):
        raise InputError(
            f"row {rows.index[at + 1]}: {test} counts {_shown(data.times[rows['start'].iloc[at + 1]])} here "
            f"and in row {rows.index[at]}; give each {data.period} one row, with its own lift, "
            "and not a running total"
        )
    arrays = {column: rows[column].to_numpy() for column in (*TIMES, *AMOUNTS)}
    found = Experiment(name, first.channel, **arrays, groups=first.groups, in_table=bool(first.in_table))
    for row, moved, change in zip(rows.index, found.rows(data, found.end), found.spend_change, strict=True):
        with within(f"row {row}"):
            _check_window(found, data, moved, change)
    return found


def _check_window(test: Experiment, data: Dataset, moved: Flags, change: float) -> None:
    """The treated groups must have rows there, and the plan that the table does not hold cannot spend below 0."""
    for code in sorted(set(test.groups).difference(np.unique(data.groups[moved]))):
        name = data.levels[data.settings.group or ""][code]
        raise InputError(f"group {quoted(str(name))} has no rows from start to end")
    spend = float(np.maximum(data.values(test.channel)[moved], 0).sum())
    taken = change if test.in_table else -change
    if taken <= (1 + ROUNDING) * spend or any(taken == round(spend, digits) for digits in range(4)):
        return
    what, advice = (
        ("an increase", "in_table says that the table's spend includes it")
        if test.in_table
        else ("a cut", "if the table holds the spend after the cut, set in_table to true")
    )
    raise InputError(
        f"{what} of {taken:,.8g} is larger than the {spend:,.8g} spent on {test.channel} "
        f"from start to end{' in those groups' * bool(test.groups)}; {advice}"
    )
