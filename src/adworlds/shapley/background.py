"""Games in which absent columns come from background rows, the donors.

In `interventional`, v(S) = the mean of f(x_S, b_rest) over every background row b. The conditional and causal
kinds choose or move the donors in the light of the present columns.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from adworlds import trees
from adworlds.arrays import Array, Flags, Indices
from adworlds.models.fit import Term
from adworlds.shapley.game import Game, Solution, batches, with_main_effects
from adworlds.shapley.predictor import INVERSE, Predictor
from adworlds.shapley.subject import Subject

# Below this many pairs of rows, looking for repeats costs more than it saves.
FEW_PAIRS = 5_000
# A game of drawn donors is solved over all coalitions up to this many players.
EXACT_PLAYERS = 8


def _game(subject: Subject, worth_of: Callable[[Flags], Array], cost: int) -> Game:
    """`worth_of(present columns)` is one coalition's worth in each row."""

    def worth(coalitions: Flags) -> Array:
        return np.array([worth_of(present) for present in coalitions[:, subject.players.of_column]])

    return Game(worth, len(subject.players), len(subject.rows), cost)


def interventional_game(subject: Subject) -> Game:
    f, rows, background = subject.predictor, subject.rows, subject.background
    cost = len(rows) + len(background) if _has_shortcut(f) else len(rows) * len(background)
    if f.additive and f.link == "logit":
        # Each pair takes one logistic function, which is about a tenth of a prediction.
        cost //= 10
    return _game(subject, lambda present: _mixed_mean(f, rows, background, present), cost)


def additive_values(subject: Subject, interactions: bool) -> Solution:
    """With no interaction, a player adds the same to every coalition: φ_i = v({i}) − v(∅)."""
    players = len(subject.players)
    worth = interventional_game(subject).worth(np.eye(players + 1, players, k=-1, dtype=bool))
    values = (worth[1:] - worth[0]).T
    if interactions:
        values = with_main_effects(values, np.zeros((*values.shape, players)))
    return Solution(values, worth[0])


def term_values(
    subject: Subject, terms: Sequence[Term], interactions: bool, solved: Callable[[Game], Solution]
) -> Solution:
    """The values of a sum are the sums of its terms' values, and each term is a game among its own few players."""
    parts = [_term_solution(subject, term, interactions, solved) for term in terms]
    errors = [each.errors for each in parts if each.errors is not None]
    return Solution(
        np.sum([each.values for each in parts], axis=0),
        np.sum([each.base for each in parts], axis=0),
        np.linalg.norm(errors, axis=0) if errors else None,
    )


def _term_solution(
    subject: Subject, term: Term, interactions: bool, solved: Callable[[Game], Solution]
) -> Solution:
    assert subject.fit
    width, count = len(subject.fit.inputs.columns), len(subject.players)
    # With the columns that it does not read made alike, more rows are repeats, which are predicted once.
    reads = np.isin(np.arange(subject.rows.shape[1]), term.columns)
    subject = replace(
        subject,
        predictor=Predictor(lambda matrix: term.margin(matrix[:, :width]), term.link, additive=term.additive),
        rows=np.where(reads, subject.rows, subject.background[0]),
        background=np.where(reads, subject.background, subject.background[0]),
    )
    if term.additive and term.link == "identity":
        return additive_values(subject, interactions)
    own, game = np.unique(subject.players.of_column[term.columns]), interventional_game(subject)
    among_all = own[:, None] == np.arange(count)
    found = solved(
        replace(game, worth=lambda coalitions: game.worth(coalitions @ among_all), players=len(own))
    )

    def placed(values: Array) -> Array:
        return among_all.T @ values @ among_all if interactions else values @ among_all

    return Solution(placed(found.values), found.base, None if found.errors is None else placed(found.errors))


def _has_shortcut(f: Predictor) -> bool:
    """Whether `_mixed_mean` takes time in proportion to rows + background, not to their product."""
    return (f.additive and f.link != "logit") or (f.forest is not None and f.link == "identity")


def _mixed_mean(f: Predictor, rows: Array, background: Array, present: Flags) -> Array:
    """For each row, the mean of f with the `present` columns from it and the others from the background."""
    if present.all():
        return f(rows)
    if not present.any():
        return np.full(len(rows), f(background).mean())
    if f.additive:
        return _additive_mean(f, rows, background, present)
    if f.forest is not None and f.link == "identity":
        # Between two players, the main effect of the first is v(first) − v(∅).
        values, base = trees.interaction_values(f.forest, rows, background, (~present).astype(np.intp))
        return base + values[:, 0, 0]
    return _predicted_mean(f, rows, background, present)


def _additive_mean(f: Predictor, rows: Array, background: Array, present: Flags) -> Array:
    """margin(x_S, b_rest) = margin(x_S, r_rest) + margin(r_S, b_rest) − margin(r), for any one row r."""
    own = f.margin(np.where(present, rows, background[0]))
    rest = f.margin(np.where(present, background[0], background))
    rest = rest - rest[0]
    if f.link == "identity":
        return own + rest.mean()
    if f.link == "log":
        return np.exp(own) * np.exp(rest).mean()
    parts = batches(len(own), len(rest))
    return np.concatenate([INVERSE[f.link](own[part, None] + rest).mean(axis=1) for part in parts])


def _predicted_mean(f: Predictor, rows: Array, background: Array, present: Flags) -> Array:
    copies, weights = np.arange(len(rows)), np.ones(len(background))
    if len(rows) * len(background) > FEW_PAIRS:
        firsts, copies = _distinct(rows[:, present])
        donors, repeats = _distinct(background[:, ~present])
        rows, background, weights = rows[firsts], background[donors], np.bincount(repeats).astype(float)
    means = []
    for part in batches(len(rows), background.size):
        mixed = np.where(present, rows[part, None], background)
        means.append(f(mixed.reshape(-1, len(present))).reshape(len(mixed), -1) @ weights)
    return np.concatenate(means)[copies] / weights.sum()


def _distinct(matrix: Array) -> tuple[Indices, Indices]:
    """The first of each distinct row, and which of those each row repeats."""
    whole_rows = np.ascontiguousarray(matrix).view(f"V{matrix.itemsize * matrix.shape[1]}").ravel()
    return np.unique(whole_rows, return_index=True, return_inverse=True)[1:]


@dataclass(frozen=True, eq=False)
class Completion:
    """How one coalition's absent columns are filled in. The default leaves them as any donor has them.

    `moved(rows, donors)` gives the inputs for these pairs of row numbers, if the donors' values move.
    `strata` is the stratum of each row and of each donor, if a row takes donors only from its own stratum.
    """

    moved: Callable[[Indices, Indices], Array] | None = None
    strata: tuple[Indices, Indices] | None = None


Completer = Callable[[Flags], Completion]


def donor_game(subject: Subject, complete: Completer, draws: int | None, seed: int) -> Game:
    """v(S) = the mean of f over a row's donors, each completed as `complete(present columns)` says."""
    f, rows, background = subject.predictor, subject.rows, subject.background
    # More players mean more coalitions, whose errors cancel, so each needs fewer draws.
    draws = draws or int(np.clip(512 / 2.0 ** min(len(subject.players), 9), 8, 32))
    count = min(draws, len(background))
    one_stratum = np.zeros(len(rows), np.intp), np.zeros(len(background), np.intp)

    def worth_of(present: Flags) -> Array:
        if present.all() or not present.any():
            return _mixed_mean(f, rows, background, present)
        completion = complete(present)
        if completion.moved is None and completion.strata is None and _has_shortcut(f):
            return _mixed_mean(f, rows, background, present)
        inputs = completion.moved or (lambda i, j: np.where(present, rows[i], background[j]))
        row_stratum, donor_stratum = completion.strata or one_stratum
        # Rows that agree on the present columns pool their draws, and so get the same value.
        firsts, copies = _distinct(rows[:, present])
        pooled = min(count * len(rows) // len(firsts), len(background))

        def predict(i: Indices, j: Indices) -> Array:
            return np.concatenate([f(inputs(firsts[i[k]], j[k])) for k in batches(len(i), len(present))])

        rng = np.random.default_rng([seed, *np.packbits(present)])
        return _donor_mean(predict, row_stratum[firsts], donor_stratum, pooled, rng)[copies]

    return replace(_game(subject, worth_of, len(rows) * count + len(background)), exact_up_to=EXACT_PLAYERS)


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
