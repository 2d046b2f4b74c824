"""The model contract, and the abilities that a fitted model may have beyond it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from adworlds.arrays import Array, Indices
from adworlds.data.columns import Column, matrix_of
from adworlds.data.dataset import Dataset
from adworlds.response.carry_over import CarryOver
from adworlds.response.plans import Plans, Response, Window

Model = Callable[[Dataset], Response]


@runtime_checkable
class Predicts(Protocol):
    def predict(self, table: pd.DataFrame) -> Array:
        """The prediction for each row of a table in time order, whose columns are read by name."""


@runtime_checkable
class Refits(Protocol):
    def refitted(self, rows: Indices) -> Response:
        """The same model, with the same settings and the same rows to answer for, learnt from these rows only."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """A model's inputs on its training rows: `matrix` is rows × columns. Plans move `channels`."""

    data: Dataset
    columns: tuple[Column, ...]
    matrix: Array
    channels: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset, columns: Sequence[Column] = (), channels: Sequence[str] = ()) -> Inputs:
        """By default, the dataset's features and channels."""
        columns = tuple(columns or data.feature_columns)
        return cls(
            data, columns, matrix_of(data.table, columns, data.series), tuple(channels or data.channels)
        )

    @cached_property
    def spend(self) -> Array:
        return self.data.spend if self.channels == self.data.channels else self.data.matrix(self.channels)

    @cached_property
    def membership(self) -> Array:
        """channels × columns: 1 where the column is that channel's spend or history."""
        return np.array([[column.node == name for column in self.columns] for name in self.channels], float)

    @cached_property
    def movable(self) -> Indices:
        return np.flatnonzero(self.membership.any(axis=0))

    @cached_property
    def carry_over(self) -> CarryOver:
        """That of the `movable` columns."""
        sources = self.spend[:, self.membership.argmax(axis=0)[self.movable]]
        weights = [self.columns[place].weights for place in self.movable]
        return CarryOver(self.matrix[:, self.movable], sources, weights, self.data.series)

    def is_plain(self, window: Window | None) -> bool:
        """Whether plans with this window just scale and shift every column."""
        return window is None or (window.rows is None and not self._carries)

    @cached_property
    def _carries(self) -> bool:
        return any(len(self.columns[place].weights) > 1 for place in self.movable)

    def moves(self, plans: Plans) -> Plans:
        """What each plan does to each column."""
        scale = np.where(self.membership.any(axis=0), plans.scale @ self.membership, 1)
        return Plans(scale, plans.shift @ self.membership, plans.window)

    def under(self, plans: Plans) -> Array:
        """plans × rows × columns. Rows after the table have the controls of the last row of their series."""
        moves = self.moves(plans)
        if self.is_plain(plans.window):
            return moves.applied(self.matrix)
        split = self.carry_over.split(plans.window)
        matrices = np.tile(self.matrix[split.origin], (len(plans), 1, 1))
        for index, place in enumerate(self.movable):
            matrices[..., place] = split.under(index, moves.scale[:, [place]], moves.shift[:, [place]])
        return matrices

    def frame(self, matrix: Array | None = None) -> pd.DataFrame:
        names = [column.name for column in self.columns]
        return pd.DataFrame(self.matrix if matrix is None else matrix, columns=names)


@dataclass(frozen=True, eq=False)
class Term:
    """One part of a prediction that is a sum: link⁻¹(margin), which reads only the inputs at these `columns`."""

    columns: Indices
    margin: Callable[[Array], Array]
    link: str = "identity"
    additive: bool = False


@runtime_checkable
class RowWise(Protocol):
    """A fit whose prediction for a row depends on that row's inputs alone, so that rows may be stacked and mixed.

    That is link⁻¹(margin), and an `additive` margin is a sum of one term for each input. `estimator` is another
    library's model behind it, whose trees or coefficients can be read.
    """

    inputs: Inputs
    link: str = "identity"
    additive: bool = False
    estimator: Any = None

    def evaluate(self, matrix: Array) -> Array:
        """The prediction for each row of inputs, in the outcome's units."""

    def margin(self, matrix: Array) -> Array:
        return self.evaluate(matrix)

    def terms(self) -> tuple[Term, ...]:
        """Simpler parts that add up to the prediction, if any are known."""
        return ()

    @property
    def channels(self) -> tuple[str, ...]:
        return self.inputs.channels

    @property
    def spend(self) -> Array:
        return self.inputs.spend

    def matrix_of(self, table: pd.DataFrame) -> Array:
        """The inputs of a table in time order."""
        return matrix_of(table, self.inputs.columns, self.inputs.data.series_of(table))

    def predict(self, table: pd.DataFrame) -> Array:
        return self.evaluate(self.matrix_of(table))

    def outcomes(self, plans: Plans) -> Array:
        inputs, width = self.inputs, len(self.inputs.columns)
        is_plain = inputs.is_plain(plans.window)
        plans = plans if is_plain else plans.after_today()
        batches = (inputs.under(batch).reshape(-1, width) for batch in plans.batches(inputs.matrix.size))
        values = np.concatenate([self.evaluate(matrix) for matrix in batches]).reshape(len(plans), -1)
        return values if is_plain else inputs.carry_over.split(plans.window).folded(values[1:], values[0])


def is_binary(outcome: Array) -> bool:
    return bool(np.isin(outcome, (0, 1)).all())
