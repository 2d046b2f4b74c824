"""Each kind of Shapley value, as the game that it plays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from adworlds import trees
from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.shapley.causal import intervening
from adworlds.shapley.conditional import conditioning
from adworlds.shapley.donors import donor_game
from adworlds.shapley.enumerator import solve
from adworlds.shapley.game import Game, Solution
from adworlds.shapley.interventional import additive_values, interventional_game
from adworlds.shapley.library import library_values
from adworlds.shapley.structure import precedence
from adworlds.shapley.subject import Subject
from adworlds.shapley.zero_spend import channel_players, model_game


@dataclass(frozen=True)
class GameOptions:
    """The arguments of `explain` that say how a game is set up and solved."""

    interactions: bool
    graph: Any
    channels: Sequence[str]
    dependence: str
    draws: int | None
    orders: int | None
    seed: int

    def __post_init__(self) -> None:
        for name, least in (("draws", 1), ("orders", 4), ("seed", 0)):
            value = getattr(self, name)
            valid = isinstance(value, int | np.integer) and value >= least
            if not valid and (value is not None or name == "seed"):
                raise InputError(f"`{name}` must be a whole number, at least {least}, not {value!r}")

    def solved(self, game: Game) -> Solution:
        return solve(game, self.interactions, self.orders, self.seed)


def tree_path(subject: Subject, options: GameOptions) -> Solution:
    if found := _tree_values(subject, None, options.interactions):
        return found
    raise InputError(
        "kind='tree_path' needs a bare tree model, on the scale of its link, and groups of columns need one "
        "that the leaf kernel covers; pass kind='interventional'"
    )


def interventional(subject: Subject, options: GameOptions) -> Solution:
    f = subject.predictor
    if f.additive and f.link == "identity":
        return additive_values(subject, options.interactions)
    found = None if options.orders else _tree_values(subject, subject.background, options.interactions)
    return found or options.solved(interventional_game(subject))


def conditional(subject: Subject, options: GameOptions, ordered: bool = False) -> Solution:
    precedes = precedence(subject, options.graph) if ordered else None
    game = donor_game(subject, conditioning(subject, options.dependence), options.draws, options.seed)
    return options.solved(replace(game, precedes=precedes))


def causal(subject: Subject, options: GameOptions, ordered: bool = False) -> Solution:
    precedes = precedence(subject, options.graph) if ordered else None
    game = donor_game(subject, intervening(subject, options.graph), options.draws, options.seed)
    return options.solved(replace(game, precedes=precedes))


def zero_spend(subject: Subject, options: GameOptions) -> Solution:
    return options.solved(model_game(subject, channel_players(subject, options.channels)))


def _tree_values(subject: Subject, background: Array | None, interactions: bool) -> Solution | None:
    """Trees add up to the margin, so their algorithms serve only where that is what is explained."""
    f = subject.predictor
    if f.link != "identity":
        return None
    if f.forest is None:
        return library_values(subject, background, interactions)
    read = trees.interaction_values if interactions else trees.shapley_values
    values, base = read(f.forest, subject.rows, background, subject.players.of_column)
    return Solution(values, np.full(len(values), base))


KINDS: dict[str, Callable[[Subject, GameOptions], Solution]] = {
    "tree_path": tree_path,
    "interventional": interventional,
    "conditional": conditional,
    "causal": causal,
    "asymmetric": partial(conditional, ordered=True),
    "asymmetric_causal": partial(causal, ordered=True),
    "zero_spend": zero_spend,
}
