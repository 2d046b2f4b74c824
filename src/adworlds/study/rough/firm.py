"""A rough firm while it is being drawn: its dates, its nodes, and what moves its baseline and its budgets."""

import datetime
from dataclasses import dataclass, field

import numpy as np

from adworlds.data.calendar import YEAR

WEEKS_A_YEAR = round(YEAR / 7, 2)
# Today's spend is that of this many weeks.
TODAY = 52


@dataclass(frozen=True)
class Driver:
    """A positive factor that multiplies spend. A channel follows it with this `chance`, to a power in `powers`."""

    factor: str
    powers: tuple[float, float]
    chance: float = 1.0


@dataclass
class Firm:
    """`demand` are the factors of its baseline. `shared` nodes have one noise for all regions, if it has any."""

    rng: np.random.Generator
    start: datetime.date
    weeks: int
    nodes: dict[str, str] = field(default_factory=dict)
    shared: list[str] = field(default_factory=list)
    demand: list[str] = field(default_factory=list)
    drivers: list[Driver] = field(default_factory=list)
    regions: dict[str, dict[str, float]] = field(default_factory=dict)

    def add(self, node: str, equation: str, shared: bool = True) -> str:
        self.nodes[node] = equation
        if shared:
            self.shared.append(node)
        return node

    def number(self, low: float, high: float) -> str:
        """A uniform draw, as an equation has it."""
        return f"{self.rng.uniform(low, high):.3g}"

    def whole(self, low: int, high: int) -> int:
        """Both ends included."""
        return int(self.rng.integers(low, high + 1))

    def happens(self, chance: float) -> bool:
        return bool(self.rng.random() < chance)

    def during(self, day: int, days: int | None = None) -> str:
        """The call for so many days from this day of the table, or for all that follow."""
        ends = [day] if days is None else [day, day + days - 1]
        return "during({})".format(", ".join(f'"{self.start + datetime.timedelta(end)}"' for end in ends))

    def some_day(self, earliest: float = 0, latest: float = 1) -> int:
        """A day between these shares of the table."""
        return int(7 * self.weeks * self.rng.uniform(earliest, latest))
