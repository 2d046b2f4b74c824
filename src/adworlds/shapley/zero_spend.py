"""`zero_spend`: v(S) = the outcome if the channels outside S had never spent anything."""

import sys
from collections.abc import Callable, Sequence

import numpy as np

from adworlds.arrays import Array, Flags, Indices
from adworlds.errors import InputError, unknown
from adworlds.models.fit import RowWise
from adworlds.response.plans import Plans
from adworlds.shapley.game import Game
from adworlds.shapley.subject import Subject

NO_PLAYER = -1


def zero_spend_game(outcomes: Callable[[Plans], Array], owners: Indices, rows: int) -> Game:
    """`owners[c]` is the player of a plan's channel c. A channel with NO_PLAYER keeps its spend."""

    def worth(coalitions: Flags) -> Array:
        return outcomes(Plans.scaling(coalitions[:, owners] | (owners == NO_PLAYER)))

    return Game(worth, int(owners.max()) + 1, rows, cost=rows)


def channel_players(subject: Subject, channels: Sequence[str]) -> list[int]:
    """The players that are channels, or that hold a channel's columns."""
    if not channels:
        raise InputError("kind='zero_spend' needs to know the spend columns; pass channels=['tv', ...]")
    players = subject.players
    owners = [players.names[player] for player in players.of_column]
    chosen: list[int] = []
    for channel in channels:
        if channel not in (*subject.nodes, *owners):
            raise unknown("channel", channel, [*owners, *subject.nodes])
        chosen += players.of_column[np.isin(subject.nodes, channel) | np.isin(owners, channel)].tolist()
    return list(dict.fromkeys(chosen))


def model_game(subject: Subject, chosen: list[int]) -> Game:
    """A fit answers for its own training rows. On any other rows, each column is taken as a channel."""
    owners = np.array([chosen.index(p) if p in chosen else NO_PLAYER for p in subject.players.of_column])
    fit, rows = subject.fit, subject.rows
    if fit and _answers_plans(subject, fit, owners):
        firsts = [subject.nodes.index(channel) for channel in fit.channels]
        return zero_spend_game(fit.outcomes, owners[firsts], len(rows))
    for name, owner in zip(subject.columns.names, owners, strict=True):
        if owner != NO_PLAYER and name in subject.columns.labels:
            raise InputError(f"channel {name!r} holds text; it must hold amounts of money")

    def outcomes(plans: Plans) -> Array:
        # A model of series gets one plan at a time.
        batches = plans.batches(sys.maxsize if subject.reads_series else rows.size)
        # Not a product, since a blank in an absent channel must become zero too.
        mixed = (np.where(batch.scale[:, None], rows, 0) for batch in batches)
        found = [subject.predictor(each.reshape(-1, len(owners))) for each in mixed]
        return np.concatenate(found).reshape(len(plans), -1)

    return zero_spend_game(outcomes, owners, len(rows))


def _answers_plans(subject: Subject, fit: RowWise, owners: Indices) -> bool:
    """Whether these are the fit's own rows and units, and each player is made of whole channels."""
    width = len(fit.inputs.columns)
    is_spend = np.isin(subject.nodes, fit.channels)
    return bool(
        all(len(set(owners[np.isin(subject.nodes, channel)])) == 1 for channel in fit.channels)
        and (owners[~is_spend] == NO_PLAYER).all()
        and subject.predictor.unit in ("outcome", "probability")
        and np.array_equal(subject.rows[:, :width], fit.inputs.matrix)
    )
