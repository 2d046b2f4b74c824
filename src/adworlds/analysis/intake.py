"""A user's clean table as a dataset, checked."""

from dataclasses import replace

import numpy as np
import pandas as pd

from adworlds.arrays import Indices
from adworlds.data.dataset import Dataset
from adworlds.data.placement import experiments_of
from adworlds.data.tables.experiments import ExperimentsTable
from adworlds.data.tables.limits import MAX_CHANNELS
from adworlds.errors import InputError
from adworlds.graph.file import GraphFile, GraphSettings
from adworlds.models.media_mix.slips import mended
from adworlds.workflow import recommended
from adworlds.workflow.residuals import SPARE_ROWS

MAX_ROWS = 100_000
MAX_LEVELS = 50
# Rows × columns, which is what memory grows with.
MAX_NUMBERS = 30_000_000


def dataset_of(
    frame: pd.DataFrame, source: GraphFile, tests: ExperimentsTable | None = None
) -> tuple[Dataset, list[str]]:
    """The dataset of a table in order of group, then date; and notes on what the models will make of it."""
    settings, notes = source.settings, []
    groups = pd.factorize(frame[settings.group])[0] if settings.group else np.zeros(len(frame), int)
    is_active = (frame[[*settings.channels, settings.outcome]] != 0).any(axis=1).to_numpy()
    kept = np.isin(groups, np.unique(groups[is_active])) | ~is_active.any()
    if not kept.all():
        empty = ", ".join(map(repr, frame.loc[~kept, settings.group].unique()))
        notes.append(f"left out {empty}: a group needs some spend or outcome")
    # A column is shown under its own name, unless the file gives it another.
    labels = {node: node for node in [*frame, *source.graph.arrows]} | settings.labels
    source = replace(source, settings=settings.model_copy(update={"labels": labels}))
    table = frame[kept].reset_index(drop=True)
    if not settings.date and not source.graph.has_memory:
        order = _shuffled(table, settings)
        table = table.iloc[order[np.argsort(groups[kept][order], kind="stable")]]
    _check(data := Dataset.of(table, source))
    if tests:
        data, notes = replace(data, experiments=experiments_of(tests, data)), [*notes, *tests.notes]
    data, slips = mended(data, lambda each: sum(fit.criterion for fit in recommended(each).nodes.values()))
    return data, notes + slips


def rows_of(data: Dataset, frame: pd.DataFrame) -> Indices:
    """Where each row of a dataset lies in the table that it was made from."""
    group = data.settings.group
    kept = frame[group].isin(data.levels[group]) if group else np.ones(len(frame), bool)
    return np.flatnonzero(kept)[data.table.index]


def _shuffled(table: pd.DataFrame, settings: GraphSettings) -> Indices:
    """An order that depends on the rows' values alone, so that sorting a sheet changes no result."""
    keys = [*settings.channels, *table.columns.drop([*settings.channels, settings.outcome]), settings.outcome]
    return np.random.default_rng(0).permutation(table.sort_values(keys).index.to_numpy())


def _check(data: Dataset) -> None:
    rows, graph = len(data.table), data.graph
    for name in data.levels.keys() & graph.observed:
        if len(data.levels[name]) > MAX_LEVELS:
            raise InputError(
                f"column {name!r} holds {len(data.levels[name]):,} different words, and a control may "
                f"have {MAX_LEVELS}; merge them, or name the column as the `date` or the `group`"
            )
    width = len(data.columns(graph.observed))
    for what, count, limit in (
        ("rows", rows, MAX_ROWS),
        ("channels", len(graph.channels), MAX_CHANNELS),
        ("rows × columns", rows * width, MAX_NUMBERS),
    ):
        if count > limit:
            raise InputError(f"the table has {count:,} {what}, and the limit is {limit:,}; sum some up")
    if rows < (needed := width + data.groups.max() + SPARE_ROWS):
        raise InputError(f"{rows} rows are too few for this graph, which needs {needed}")
    if not data.varies(graph.outcome):
        raise InputError(f"the outcome {graph.outcome!r} never varies, so there is nothing to explain")
    for channel in graph.channels:
        if data.values(channel).sum() <= 0 and data.values(channel).any():
            raise InputError(f"the spend in {channel!r} adds up to 0 or less; give costs as positive")
