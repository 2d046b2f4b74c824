"""Where each row of a user's table stands in time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from adworlds.arrays import Array, Indices
from adworlds.errors import InputError

# Cross-validation holds out a block of at least this many periods, and this share of them. A shorter gap is a slip.
FOLD_PERIODS, FOLD_SHARE = 2, 1 / 50
QUARTERS = "Calendar quarters are not read; give a row for each month, week or day"


def dates_of(table: pd.DataFrame) -> pd.Series | None:
    """The table's one datetime column, or else its index if that holds dates, as local calendar days."""
    dated = [name for name, kind in table.dtypes.items() if pd.api.types.is_datetime64_any_dtype(kind)]
    if len(dated) > 1:
        raise InputError(f"columns {dated[0]!r} and {dated[1]!r} both hold dates; keep one")
    index = table.index.to_timestamp() if isinstance(table.index, pd.PeriodIndex) else table.index
    if not dated and not isinstance(index, pd.DatetimeIndex):
        return None
    dates = table[dated[0]] if dated else pd.Series(index)
    if dates.isna().any():
        raise InputError(f"the date is blank in row {dates.index[dates.isna()][0]}")
    return dates.dt.tz_localize(None).dt.normalize().reset_index(drop=True)


@dataclass(frozen=True)
class Spacing:
    """Rows are `step` days apart (unit "D"), or `step` calendar months (unit "M")."""

    unit: str
    step: int

    @classmethod
    def of(cls, dates: pd.Series) -> Spacing:
        """The most common one, so that a gap is seen as a gap."""
        gaps = np.diff(np.unique(cls("D", 1).ticks(dates))).astype(int)
        if not len(gaps):
            return cls("D", 1)
        step = int(pd.Series(gaps).mode()[0])
        is_monthly = 28 <= step <= 31 and (gaps % step).any()
        return cls("M", 1) if is_monthly else cls("D", step)

    def ticks(self, dates: pd.Series) -> Indices:
        """Days or months since 1970."""
        return dates.to_numpy(f"datetime64[{self.unit}]").astype(np.intp)

    def dates(self, ticks: Indices) -> NDArray[np.datetime64]:
        """The first day of each tick."""
        return ticks.astype(f"datetime64[{self.unit}]").astype("datetime64[ns]")

    def check(self, dates: pd.Series, allow_folds: bool = False, hint: str = "") -> None:
        """Refuse sorted dates that are not one step apart, but for gaps as long as a fold, if allowed.

        The `hint` ends the error for a repeated date.
        """
        ticks = self.ticks(dates)
        gaps = np.diff(ticks)
        if allow_folds and len(gaps):
            least = max(FOLD_PERIODS, int(FOLD_SHARE * (np.ptp(ticks) / self.step + 1)))
            gaps[(gaps % self.step == 0) & (gaps > least * self.step)] = self.step
        if (gaps == self.step).all():
            return
        at = int((gaps != self.step).argmax())
        before, after = (f"{date:%Y-%m-%d}" for date in dates.iloc[at : at + 2])
        if before == after:
            raise InputError(f"date {before} appears more than once; keep one row for it{hint}")
        if self.unit == "D" and (abs(gaps - 91) <= 2).all():
            raise InputError(f"{before} and {after} are a quarter apart. {QUARTERS}")
        if gaps[at] == 0 or gaps[at] % self.step:
            raise InputError(f"dates are unevenly spaced: {before} is followed by {after}")
        absent = np.array(ticks[at] + self.step).astype(f"datetime64[{self.unit}]")
        raise InputError(f"the row for {absent} is missing: {before} is followed by {after}")


@dataclass(frozen=True)
class Timeline:
    """Periods counted from the one at the tick `first`."""

    spacing: Spacing
    first: int

    @classmethod
    def of(cls, dates: pd.Series) -> Timeline:
        spacing = Spacing.of(dates)
        return cls(spacing, int(spacing.ticks(dates).min()))

    def places(self, days: Array) -> Array:
        """The period of each day since 1970."""
        ticks = days.astype("datetime64[D]").astype(f"datetime64[{self.spacing.unit}]").astype(float)
        return (ticks - self.first) / self.spacing.step

    def days(self, places: Array) -> Array:
        """The day since 1970 on which each period starts."""
        ticks = np.round(self.first + places * self.spacing.step).astype(f"datetime64[{self.spacing.unit}]")
        return ticks.astype("datetime64[D]").astype(float)
