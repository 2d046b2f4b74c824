"""Games in which absent columns come from background rows, the donors, in the light of the present ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from adworlds.arrays import Array, Indices
from adworlds.shapley.game import Flags, Game, batches
from adworlds.shapley.interventional import distinct, has_shortcut, mixed_mean
from adworlds.shapley.subject import Subject

EXACT_PLAYERS = 8


@dataclass(frozen=True, eq=False)
class Completion:
    """How one coalition's absent columns are filled in. The default leaves them as any donor has them.

    `moved(rows, donors)` gives the inputs for these pairs of row numbers, if the donors' values move.
    `strata` is the stratum of each row and of each donor, if a row takes donors only from its own stratum.
    """

    moved: Callable[[Indices, Indices], Array] | None = None
    strata: tuple[Indices, Indices] | None = None


def default_draws(players: int) -> int:
    """More players mean more coalitions, whose errors cancel, so each needs fewer draws."""
    return int(np.clip(512 / 2.0 ** min(players, 9), 8, 32))


def donor_game(
    subject: Subject, complete: Callable[[Flags], Completion], draws: int | None, seed: int
) -> Game:
    """v(S) = the mean of f over a row's donors, each completed as `complete(present columns)` says."""
    f, rows, background = subject.predictor, subject.rows, subject.background
    count = min(draws or default_draws(len(subject.players)), len(background))
    one_stratum = np.zeros(len(rows), np.intp), np.zeros(len(background), np.intp)

    def worth_of(present: Flags) -> Array:
        if present.all() or not present.any():
            return mixed_mean(f, rows, background, present)
        completion = complete(present)
        if completion.moved is None and completion.strata is None and has_shortcut(f):
            return mixed_mean(f, rows, background, present)
        inputs = completion.moved or (lambda i, j: np.where(present, rows[i], background[j]))
        row_stratum, donor_stratum = completion.strata or one_stratum
        # Rows that agree on the present columns pool their draws, and so get the same value.
        firsts, copies = distinct(rows[:, present])
        pooled = min(count * len(rows) // len(firsts), len(background))

        def predict(i: Indices, j: Indices) -> Array:
            return np.concatenate([f(inputs(firsts[i[k]], j[k])) for k in batches(len(i), len(present))])

        rng = np.random.default_rng([seed, *np.packbits(present)])
        return _donor_mean(predict, row_stratum[firsts], donor_stratum, pooled, rng)[copies]

    def worth(coalitions: Flags) -> Array:
        return np.array([worth_of(present) for present in coalitions[:, subject.players.of_column]])

    return Game(worth, len(subject.players), len(rows), len(rows) * count + len(background), EXACT_PLAYERS)


def _donor_mean(
    predict: Callable[[Indices, Indices], Array],
    row_stratum: Indices,
    donor_stratum: Indices,
    draws: int,
    rng: np.random.Generator,
) -> Array:
    """For each row i, the mean of predict(i, j) over the donors j of its stratum, from at most `draws` of them.

    One row of each stratum meets all of its donors. The others need only their difference from that row, which
    is the same for every donor unless present and absent columns interact.
    """
    sizes = np.bincount(donor_stratum)
    reference = np.zeros(len(sizes), np.intp)
    reference[row_stratum] = np.arange(len(row_stratum))
    anchor = predict(reference[donor_stratum], np.arange(len(donor_stratum)))
    means = (np.bincount(donor_stratum, anchor) / sizes)[row_stratum]

    # Even steps through the donors, sorted by their prediction, cover a stratum better than free draws do.
    ranked, first = np.lexsort((anchor, donor_stratum)), np.cumsum(sizes) - sizes
    for part in batches(len(row_stratum), draws):
        stratum = row_stratum[part]
        taken = np.minimum(sizes[stratum], draws)
        row, step = np.nonzero(np.arange(draws) < taken[:, None])
        place = (step * sizes[stratum][row] + rng.integers(sizes[stratum])[row]) // taken[row]
        donor = ranked[first[stratum][row] + place]
        means[part] += np.bincount(row, predict(part.start + row, donor) - anchor[donor]) / taken
    return means
