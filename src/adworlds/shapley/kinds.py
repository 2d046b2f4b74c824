"""Each kind of Shapley value, and the quickest way to it for a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from adworlds import trees
from adworlds.arrays import Array
from adworlds.errors import InputError, NoAnswer
from adworlds.shapley.background import additive_values, donor_game, interventional_game, term_values
from adworlds.shapley.causal import intervening, precedence
from adworlds.shapley.conditional import conditioning
from adworlds.shapley.game import Game, Solution, TooMuchWork, solve
from adworlds.shapley.savings import remembering, with_tabulated_trees
from adworlds.shapley.series import series_values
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
    f, pairs = subject.predictor, options.interactions
    is_plain = f.link == "identity" and len(subject.players) == len(subject.nodes)
    if is_plain and f.own_paths and (own := f.own_paths(subject.rows, pairs)) is not None:
        return Solution(own[:, :-1, :-1], own[:, -1, -1]) if pairs else Solution(own[:, :-1], own[:, -1])
    cause = _obstacle(subject) or "this model is not one"
    raise NoAnswer(
        f"kind='tree_path' needs a tree model that the leaf kernel covers, but {cause}; pass kind='interventional'"
    )


def interventional(subject: Subject, options: GameOptions) -> Solution:
    f = subject.predictor
    if subject.reads_series:
        return series_values(subject, options.interactions, options.draws, options.orders, options.seed)
    if f.additive and f.link == "identity":
        return additive_values(subject, options.interactions)
    if subject.fit and not options.orders and (terms := subject.fit.terms()):
        return term_values(subject, terms, options.interactions, options.solved)
    found = None if options.orders else _tree_values(subject, subject.background, options.interactions)
    try:
        return found or options.solved(interventional_game(subject))
    except TooMuchWork as error:
        if options.orders or not (cause := _obstacle(subject)):
            raise
        raise TooMuchWork(f"{error}. The model's trees cannot be read in place of that: {cause}") from None


def _obstacle(subject: Subject) -> str:
    f = subject.predictor
    return "its trees add up only on the scale of its link, scale='link'" if f.forest else f.obstacle


def from_donors(subject: Subject, options: GameOptions, causal: bool, ordered: bool) -> Solution:
    """Conditional or causal values; if `ordered`, over the orders that put causes before effects."""
    precedes = precedence(subject, options.graph) if ordered else None
    complete = intervening(subject, options.graph) if causal else conditioning(subject, options.dependence)
    game = donor_game(with_tabulated_trees(subject), complete, options.draws, options.seed)
    return options.solved(replace(remembering(game), precedes=precedes))


def zero_spend(subject: Subject, options: GameOptions) -> Solution:
    return options.solved(model_game(subject, channel_players(subject, options.channels)))


def _tree_values(subject: Subject, background: Array | None, interactions: bool) -> Solution | None:
    """Trees add up to the margin, so their algorithms serve only where that is what is explained."""
    f = subject.predictor
    if f.link != "identity" or f.forest is None:
        return None
    read = trees.interaction_values if interactions else trees.shapley_values
    values, base = read(f.forest, subject.rows, background, subject.players.of_column)
    return Solution(values, np.full(len(values), base))


KINDS: dict[str, Callable[[Subject, GameOptions], Solution]] = {
    "tree_path": tree_path,
    "interventional": interventional,
    "conditional": partial(from_donors, causal=False, ordered=False),
    "causal": partial(from_donors, causal=True, ordered=False),
    "asymmetric": partial(from_donors, causal=False, ordered=True),
    "asymmetric_causal": partial(from_donors, causal=True, ordered=True),
    "zero_spend": zero_spend,
}
