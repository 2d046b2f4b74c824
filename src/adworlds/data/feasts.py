"""The days of the year that move, for the simulator and the models alike."""

import datetime
from collections.abc import Callable

from dateutil.easter import easter


def black_friday(year: int) -> datetime.date:
    """The day after the fourth Thursday of November."""
    earliest = datetime.date(year, 11, 23)
    return earliest + datetime.timedelta((4 - earliest.weekday()) % 7)


MOVING: dict[str, Callable[[int], datetime.date]] = {"Black Friday": black_friday, "Easter": easter}
