"""`xgboost`: boosted trees at the library's defaults."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import xgboost as xgb

from adworlds import trees
from adworlds.arrays import Array, Indices
from adworlds.data.dataset import Dataset
from adworlds.models.fit import Inputs, RowWise, is_binary
from adworlds.response.plans import Plans, Window
from adworlds.trees.means import Means

DEFAULT_ROUNDS = 100
# Past this many rows × plans, a PDP is quicker by a pass over the rows that serves all its plans.
MANY_OUTCOMES = 60_000


class BoostedFit(RowWise):
    """`estimator` is the booster, which takes the inputs in their order."""

    def __init__(
        self, inputs: Inputs, settings: dict[str, Any], rounds: int, rows: Indices | None = None
    ) -> None:
        self.inputs, self.settings, self.rounds = inputs, settings, rounds
        chosen = slice(None) if rows is None else rows
        data = xgb.DMatrix(inputs.matrix[chosen], inputs.data.y[chosen], nthread=1)
        self.estimator = xgb.train(settings, data, rounds)

    def evaluate(self, matrix: Array) -> Array:
        return np.asarray(self.estimator.inplace_predict(matrix), dtype=float)

    def means(self, plans: Plans) -> Array:
        """From the leaves, with no prediction for any row. Under a link, the leaves do not add up to it."""
        inputs, moves = self.inputs, self.inputs.moves(plans)
        is_plain = inputs.is_plain(plans.window)
        if self._forest is None or (plans.shift.any() and not is_plain):
            return self.outcomes(plans).mean(axis=1)
        moved = np.flatnonzero(((moves.scale != 1) | (moves.shift != 0)).any(axis=0)).tolist()
        is_pdp = is_plain and len(moved) == 1 and not moves.scale[:, moved].any()
        if is_pdp and len(plans) * len(self.spend) > MANY_OUTCOMES:
            return trees.partial_dependence(self._forest, inputs.matrix, moved[0], moves.shift[:, moved[0]])
        if (window := None if is_plain else plans.window) not in self._means:
            self._means[window] = self._means_within(self._forest, window)
        return self._means[window](moves.scale, moves.shift)

    def _means_within(self, forest: trees.Forest, window: Window | None) -> Callable[[Array, Array], Array]:
        if window is None:
            return Means(forest, self.inputs.matrix)
        rest, today = self.inputs.under(Plans.scaling(np.outer([0, 1], np.ones(len(self.channels))), window))
        means, rows = Means(forest, today - rest, rest), len(self.spend)
        later = self.evaluate(today)[rows:].sum()
        return lambda scale, shift: (len(today) * means(scale, shift) - later) / rows

    @cached_property
    def _means(self) -> dict[Window | None, Callable[[Array, Array], Array]]:
        return {}

    @cached_property
    def _forest(self) -> trees.Forest | None:
        forest = trees.parse(self.estimator)
        return forest if forest and forest.link == "identity" else None

    def refitted(self, rows: Indices) -> BoostedFit:
        return BoostedFit(self.inputs, self.settings, self.rounds, rows)


def base_settings(data: Dataset) -> dict[str, Any]:
    """The defaults of XGBRegressor, or of XGBClassifier for a 0/1 outcome, on one thread."""
    objective = "binary:logistic" if is_binary(data.y) else "reg:squarederror"
    return {"objective": objective, "nthread": 1, "seed": data.seed}


def xgboost(data: Dataset) -> BoostedFit:
    return BoostedFit(Inputs.of(data), base_settings(data), DEFAULT_ROUNDS)
