"""Controls that are the outcome or a channel over again, such as orders beside sales or impressions beside spend.

Holding such a column still removes the very effect that is sought. A strong honest control differs in that it misses
the other column's own noise, or leaves an effect for spend to explain.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.errors import InputError
from adworlds.models.rank import linear_residuals
from adworlds.workflow.identification import Strategy
from adworlds.workflow.residuals import relative_sizes, residuals

# Shares of variance in common, from which a control in proportion to a column is doubted and refused, and any is.
DOUBTED, REFUSED, ON_A_LINE = 0.85, 0.95, 0.97
# A season or a population may follow a column's level, but not this much of its changes from period to period.
SHARED_CHANGES = 0.5
# Columns are in proportion if their SDs, as shares of their means, differ by less than this factor.
PROPORTION = 1.25
# Chance seldom lets spend explain this share of anything.
LEFT_TO_SPEND = 0.15


@dataclass(frozen=True)
class _Column:
    """Within groups and for their size: its `level`, its `changes` beyond the calendar, and its SD over its mean."""

    level: Array
    changes: Array
    variation: float


def check_controls(data: Dataset, strategy: Strategy, held: Collection[str]) -> list[str]:
    """Refuse a control that restates the outcome or a channel, and give a note for each that may."""
    graph, notes = data.graph, []
    inputs = strategy.controls(graph)
    controls = [each for each in inputs if each not in data.levels and len(np.unique(data.values(each))) > 2]
    columns = _columns(
        data, [node for node in (graph.outcome, *data.channels, *controls) if data.varies(node)]
    )
    spend = [columns[channel].changes for channel in data.channels if channel in columns]
    for control in filter(columns.__contains__, controls):
        for node in filter(columns.__contains__, (graph.outcome, *data.channels)):
            # Where the graph keeps the two apart and the channel has no estimate, nothing false is said.
            if node in held and not graph.arrows.has_edge(control, node):
                continue
            share = _in_common(columns[control], columns[node])
            if share < DOUBTED or (
                node == graph.outcome and _leaves_effects(columns[node], columns[control], spend)
            ):
                continue
            if share >= REFUSED:
                raise InputError(f"the control {control!r} restates {_why(data, control, node, share)}")
            notes.append(f"the control {control!r} may restate {_why(data, control, node, share)}")
    return notes


def _columns(data: Dataset, nodes: list[str]) -> dict[str, _Column]:
    values = data.matrix(nodes) / relative_sizes(data)
    levels, changes = data.within_groups(values), residuals(data, values, np.empty((len(values), 0))).values
    if data.in_time:
        changes = np.diff(changes, axis=0)[np.diff(data.groups) == 0]
    variations = levels.std(axis=0) / (np.abs(values.mean(axis=0)) + 1e-300)
    return dict(zip(nodes, map(_Column, levels.T, changes.T, variations, strict=True), strict=True))


def _squared_correlation(x: Array, y: Array) -> float:
    return float((x @ y) ** 2 / ((x @ x) * (y @ y) + 1e-300))


def _in_common(control: _Column, other: _Column) -> float:
    """The share of variance that the two have in common, or 0 if they are alike in a way that a cause may be."""
    level = _squared_correlation(control.level, other.level)
    changes = _squared_correlation(control.changes, other.changes)
    in_proportion = other.variation / PROPORTION < control.variation < other.variation * PROPORTION
    return level if min(level, changes) >= ON_A_LINE or (in_proportion and changes >= SHARED_CHANGES) else 0.0


def _leaves_effects(outcome: _Column, control: _Column, spend: list[Array]) -> bool:
    """Whether spend explains part of the gap between the control and the outcome. For a copy, that gap is noise."""
    gap = linear_residuals(outcome.changes[:, None], control.changes)
    rest = linear_residuals(np.column_stack([outcome.changes, *spend]), control.changes)
    unexplained = rest.var() * len(gap) / max(len(gap) - len(spend) - 2, 1)
    return bool(gap.var() > 1e-9 * control.changes.var() and unexplained < (1 - LEFT_TO_SPEND) * gap.var())


def _why(data: Dataset, control: str, node: str, share: float) -> str:
    what, harm = (
        ("the outcome", "spend would seem to do nothing")
        if node == data.graph.outcome
        else ("the channel", "it would take the channel's credit")
    )
    return (
        f"{what} {node!r}: they have {share:.1%} of their variance in common, so with it held still {harm}. "
        f"If it follows from {node!r}, leave it out of the controls, or list {node!r} among its parents in the graph"
    )
