"""Models that read their rows as a series, as carry-over does. Rows of different tables are never mixed for them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from adworlds.arrays import Array, Flags
from adworlds.models.adapters import splits_of, unwrapped
from adworlds.shapley.columns import Encoding, Grouping, Players
from adworlds.shapley.game import Game, Solution, averaged, solve
from adworlds.shapley.predictor import column_names
from adworlds.shapley.subject import Subject, subject_of

MOST_SHIFTS = 256
# Up to this many players, every coalition takes no more predictions than two pairs of orders do.
EXACT_PLAYERS, ORDERS = 4, 4


def after_its_steps(model: Any, subject: Subject, background: Any, grouping: Grouping) -> Subject:
    """A pipeline's later steps, on what its first make of the table, if the first are column-wise and the later
    row-wise. What a column is made into counts as that column. Any other subject comes back as it is."""
    pipeline, encodings = unwrapped(model), (subject.columns, subject.columns.indexed_as(background))
    tables = [
        (encodings[0], subject.rows),
        (encodings[subject.background is not subject.rows], subject.background),
    ]
    for steps, rest in splits_of(pipeline):
        try:
            sources = _sources(steps, tables)
            made = [_made(steps, *table) for table in tables]
            rows, others = (pd.DataFrame(each, columns=column_names(rest, each)) for each in made)
            inner = subject_of(rest, rows, others, None)
        except (TypeError, ValueError):
            continue
        if sources is not None and not inner.reads_series and not inner.fit:
            return _joined(subject, inner, [subject.nodes[source] for source in sources], grouping)
    return subject


def _made(steps: Any, columns: Encoding, matrix: Array) -> Array:
    named = hasattr(steps, "feature_names_in_") or columns.labels
    found = steps.transform(columns.frame(matrix.copy()) if named else matrix.copy())
    return np.asarray(found.toarray() if issparse(found) else found, dtype=float)


def _sources(steps: Any, tables: list[tuple[Encoding, Array]]) -> list[int] | None:
    """The one column that each made column changes with, found by drawing each afresh; None if some has two.

    One that changes with none is a constant, and gets no credit whichever column it counts as.
    """
    (columns, matrix), pool = (
        max(tables, key=lambda table: len(table[1])),
        np.vstack([each for _, each in tables]),
    )
    before, drawn = _made(steps, columns, matrix), np.random.default_rng(0).permutation(pool)[: len(matrix)]
    after = (
        _made(steps, columns, np.where(own, drawn, matrix)) for own in np.eye(matrix.shape[1], dtype=bool)
    )
    changes = np.array(
        [~np.isclose(each, before, rtol=1e-9, atol=0, equal_nan=True).all(axis=0) for each in after]
    )
    is_constant = np.ptp(np.vstack([_made(steps, *table) for table in tables]), axis=0) <= 1e-9 * np.abs(
        before
    ).max(axis=0)
    return changes.argmax(axis=0).tolist() if ((changes.sum(axis=0) == 1) | is_constant).all() else None


def _joined(outer: Subject, inner: Subject, sources: list[str], grouping: Grouping) -> Subject:
    """The caller's columns, which name and show the players, and after them those that the later steps read."""
    f, width = inner.predictor, len(outer.nodes)
    forest = f.forest and replace(
        f.forest,
        leaves=f.forest.leaves._replace(feature=f.forest.leaves.feature + width),
        n_features=width + len(sources),
    )
    predictor = replace(f, margin=lambda matrix: f.margin(matrix[:, width:]), forest=forest, estimator=None)
    names = (*outer.nodes, *(f"{source} (step output {place})" for place, source in enumerate(sources)))
    nodes = (*outer.nodes, *sources)
    rows, others = np.hstack([outer.rows, inner.rows]), np.hstack([outer.background, inner.background])
    players = Players.of(names, nodes, None if grouping == "columns" else grouping)
    return Subject(predictor, Encoding(names, outer.columns.labels), nodes, players, rows, others, None)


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
