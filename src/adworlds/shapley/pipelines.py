"""A pipeline's later steps, explained on what its first steps make of the table.

That is exact if the first steps are column-wise. What a column is made into counts as that column.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from adworlds.arrays import Array
from adworlds.errors import NoAnswer
from adworlds.models.adapters import splits_of
from adworlds.shapley.columns import Encoding, Grouping, Players
from adworlds.shapley.estimators import Estimator
from adworlds.shapley.subject import Subject, subject_of

Table = tuple[Encoding, Array]
# The source of a made column that never changes, and whose name does not say.
_UNKNOWN = -1
# The most numbers that the made columns may hold.
_MAX_MADE = 200_000_000


def after_its_steps(subject: Subject, background: Any, grouping: Grouping, by_cover: bool) -> Subject:
    """The subject comes back as it is, unless this frees it from reading series or shows its trees or slopes."""
    splits = list(splits_of(subject.estimator.inner)) if subject.estimator else []
    tables = [(subject.columns, subject.rows)]
    if subject.background is not subject.rows:
        tables.append((subject.columns.indexed_as(background), subject.background))
    if not subject.reads_series:
        splits, tables = splits[-1:], [(subject.columns, matrix) for _, matrix in tables]
    obstacle = ""
    for steps, rest in reversed(splits):
        try:
            last = Estimator.of(rest)
            made = [_named(_made(steps, *table, last), last) for table in tables]
            inner = subject_of(rest, made[0], made[-1], None)
            is_quick = inner.predictor.forest or inner.predictor.additive
            obstacle = inner.predictor.obstacle
            if inner.reads_series or inner.fit or not (is_quick or subject.reads_series):
                continue
            sources = _sources(steps, subject, tables, inner, last)
        except TypeError, ValueError:
            continue
        if sources is None:
            obstacle = "a step of its pipeline makes one column out of several"
            continue
        # A column that never changes gets no credit from a background, whichever column it counts as.
        if by_cover and _UNKNOWN in sources:
            raise NoAnswer(
                f"the pipeline's output {sources.index(_UNKNOWN)} is the same in all these rows, so its source is "
                "unknown; pass the training rows as `background`"
            )
        return _joined(subject, inner, [subject.nodes[source] for source in sources], grouping)
    return replace(subject, predictor=replace(subject.predictor, obstacle=obstacle)) if splits else subject


def _made(steps: Any, columns: Encoding, matrix: Array, last: Estimator) -> pd.DataFrame:
    found = steps.transform(columns.given(matrix.copy(), hasattr(steps, "feature_names_in_")))
    if issparse(found):
        if np.prod(found.shape) > _MAX_MADE:
            raise ValueError("too large to hold")
        stored = found.tocoo()
        found = np.full(found.shape, np.nan if last.booster and last.booster.sparse_is_missing else 0.0)
        found[stored.row, stored.col] = stored.data
    return pd.DataFrame(found)


def _named(made: pd.DataFrame, last: Estimator) -> pd.DataFrame:
    return made.set_axis(last.names(made), axis=1)


def _sources(
    steps: Any, outer: Subject, tables: list[Table], inner: Subject, last: Estimator
) -> list[int] | None:
    """The one column that each made column changes with, found by moving each in turn; None if some has two."""
    pool = np.vstack([matrix for _, matrix in tables])
    columns, matrix = (
        max(tables, key=lambda table: len(table[1])) if outer.reads_series else (outer.columns, pool)
    )
    # Each row takes the value of the next in one random cycle, so a column that varies at all is sure to change.
    cycle, drawn = np.random.default_rng(0).permutation(len(pool)), np.empty_like(pool)
    drawn[cycle] = pool[np.roll(cycle, 1)]

    def made(moved: Any) -> Array:
        table = _made(steps, columns, np.where(moved, drawn[: len(matrix)], matrix), last)
        return inner.columns.matrix(_named(table, last))

    def differs(first: Array, second: Array) -> Any:
        return ~np.isclose(first, second, rtol=1e-9, atol=0, equal_nan=True).all(axis=0)

    before = made(False)
    changes = np.array([differs(made(own), before) for own in np.eye(matrix.shape[1], dtype=bool)])
    varies = differs(inner.rows, inner.rows[:1]) | differs(inner.background, inner.rows[:1])
    if ((changes.sum(axis=0) != 1) & (varies | changes.any(axis=0))).any():
        return None
    named = _by_name(steps, outer.nodes, len(varies)) if not varies.all() else _UNKNOWN
    return np.where(changes.any(axis=0), changes.argmax(axis=0), named).tolist()


def _by_name(steps: Any, nodes: tuple[str, ...], count: int) -> list[int]:
    """scikit-learn names what it makes of a column `step__column` or `step__column_category`."""
    try:
        names = [str(name) for name in steps.get_feature_names_out()]
    except AttributeError, ValueError:
        return [_UNKNOWN] * count

    def source(name: str) -> int:
        found = [node for node in nodes if f"__{node}_" in f"__{name}_"]
        return nodes.index(max(found, key=len)) if found else _UNKNOWN

    return [source(name) for name in names]


def _joined(outer: Subject, inner: Subject, sources: list[str], grouping: Grouping) -> Subject:
    """The caller's columns, which name and show the players, and after them those that the later steps read."""
    f, width = inner.predictor, len(outer.nodes)
    forest = f.forest and f.forest.after(width)
    predictor = replace(f, margin=lambda matrix: f.margin(matrix[:, width:]), forest=forest, own_paths=None)
    names = (*outer.nodes, *(f"{source} (step output {place})" for place, source in enumerate(sources)))
    nodes = (*outer.nodes, *sources)
    rows = np.hstack([outer.rows, inner.rows])
    others = rows if outer.background is outer.rows else np.hstack([outer.background, inner.background])
    players = Players.of(names, nodes, None if grouping == "columns" else grouping)
    columns = Encoding(names, outer.columns.labels)
    return Subject(predictor, columns, nodes, players, rows, others, None, outer.witness)
