"""Models that read their rows as a series, as carry-over does. Rows of different tables are never mixed for them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from adworlds.arrays import Array, Flags
from adworlds.shapley.game import Game, Solution, averaged, solve
from adworlds.shapley.subject import Subject

MOST_SHIFTS = 256
# Up to this many players, every coalition takes no more predictions than two pairs of orders do.
EXACT_PLAYERS, ORDERS = 4, 4


def series_values(
    subject: Subject, interactions: bool, draws: int | None, orders: int | None, seed: int
) -> Solution:
    """Interventional values, where an absent column is the background's whole series, shifted round in time.

    Each row so meets a background row together with that row's own history. Dates stay as they are.
    """
    rows, background, players = subject.rows, subject.background, len(subject.players)
    count = min(draws or MOST_SHIFTS, len(background))
    is_date = [
        pd.api.types.is_datetime64_any_dtype(subject.columns.labels.get(name))
        for name in subject.columns.names
    ]
    orders = orders or (ORDERS if players > EXACT_PLAYERS else None)

    def shifted(shift: int) -> Solution:
        absent = background[(np.arange(len(rows)) + shift) % len(background)]

        def worth(coalitions: Flags) -> Array:
            columns = coalitions[:, subject.players.of_column] | is_date
            return np.array([subject.predictor(np.where(present, rows, absent)) for present in columns])

        return solve(Game(worth, players, len(rows), count * len(rows)), interactions, orders, seed + shift)

    found = averaged(map(shifted, (np.arange(count) * len(background) // count).tolist()))
    return found if orders or count < len(background) else replace(found, errors=None)
