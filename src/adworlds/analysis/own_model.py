"""The SHAP plot of the model that a user brings, on the rows of their table."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from adworlds.analysis.intake import rows_of
from adworlds.analysis.model_features import features_of
from adworlds.analysis.model_file import load_model
from adworlds.data.dataset import Dataset
from adworlds.data.tables import Table
from adworlds.errors import within
from adworlds.graph.file import GraphFile
from adworlds.workflow.audit.plot import Plot, plot_of


def own_plot(
    model: Any, listed: Sequence[str], table: Table, source: GraphFile, data: Dataset, decimal: str | None
) -> Plot:
    """`model` is fitted, or is a file's path. `data` was made from `table`."""
    with within(model if isinstance(model, str | PathLike) else "model"):
        if isinstance(model, str | PathLike):
            model = load_model(Path(model))
        features, columns = features_of(model, listed, table, source, decimal)
        rows = rows_of(data, table.frame)
        # The model saw spend as it was typed, and not as the workflow has mended it.
        typed = {channel: table.frame[channel].to_numpy()[rows] for channel in data.channels}
        return plot_of(model, features.iloc[rows], replace(data, table=data.table.assign(**typed)), columns)


def plot_notes(plot: Plot) -> list[str]:
    """What the audit could not make of the model's features."""
    if not (names := plot.untraced):
        return []
    listed = ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
    return [
        f"the graph does not name the model's {listed}, so the audit cannot tell a mediator or a collider among "
        "those, and holds them still when spend moves. Add each to the graph, under `parents` or `derived`"
    ]
