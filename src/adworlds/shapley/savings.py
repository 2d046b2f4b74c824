"""Work that a game of drawn donors can be spared, with no loss of accuracy."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from adworlds.arrays import Array, Flags
from adworlds.shapley.game import Game
from adworlds.shapley.subject import Subject
from adworlds.trees.margins import tabulated

REMEMBERED_NUMBERS = 10_000_000


def with_tabulated_trees(subject: Subject) -> Subject:
    """The same subject, predicting from tables of its leaves where that is quicker than its own library."""
    f = subject.predictor
    margin = tabulated(f.forest) if f.forest else None
    return replace(subject, predictor=replace(f, margin=margin)) if margin else subject


def remembering(game: Game) -> Game:
    """Sampled orders meet the same coalitions again, most of all near their ends or where a graph limits them."""

    @lru_cache(maxsize=REMEMBERED_NUMBERS // game.rows)
    def worth_of(coalition: tuple[bool, ...]) -> Array:
        return game.worth(np.array([coalition]))[0]

    def worth(coalitions: Flags) -> Array:
        return np.array([worth_of(tuple(each)) for each in coalitions.tolist()])

    return replace(game, worth=worth)
