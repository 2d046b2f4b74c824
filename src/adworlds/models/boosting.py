"""`xgboost`: boosted trees at the library's defaults."""

from functools import cached_property
from typing import Any

import numpy as np
import xgboost as xgb

from adworlds import trees
from adworlds.arrays import Array, Indices
from adworlds.models.fit import Fit, Task
from adworlds.models.inputs import Inputs
from adworlds.response.plans import Plans
from adworlds.trees.means import Means

DEFAULT_ROUNDS = 100
# Past this many rows × plans, a PDP is quicker by a pass over the rows that serves all its plans.
MANY_OUTCOMES = 60_000


class BoostedFit(Fit):
    """`estimator` is the booster, which takes the inputs in their order."""

    def __init__(
        self,
        inputs: Inputs,
        target: Array,
        settings: dict[str, Any],
        rounds: int,
        rows: Indices | None = None,
    ) -> None:
        self.inputs, self.target, self.settings, self.rounds = inputs, target, settings, rounds
        chosen = slice(None) if rows is None else rows
        data = xgb.DMatrix(inputs.matrix[chosen], target[chosen], nthread=1)
        self.estimator = xgb.train(settings, data, rounds)

    def evaluate(self, matrix: Array) -> Array:
        return np.asarray(self.estimator.inplace_predict(matrix), dtype=float)

    def means(self, plans: Plans) -> Array | None:
        """From the leaves, with no prediction for any row. Under a link, the leaves do not add up to it."""
        if self._means is None:
            return None
        moves = self.inputs.moves(plans)
        moved = np.flatnonzero(((moves.scale != 1) | (moves.shift != 0)).any(axis=0)).tolist()
        is_pdp = len(moved) == 1 and not moves.scale[:, moved].any()
        if is_pdp and len(plans) * len(self.spend) > MANY_OUTCOMES:
            grid = moves.shift[:, moved[0]]
            return trees.partial_dependence(self._means.forest, self.inputs.matrix, moved[0], grid)
        return self._means(moves.scale, moves.shift)

    @cached_property
    def _means(self) -> Means | None:
        forest = trees.parse(self.estimator)
        return Means(forest, self.inputs.matrix) if forest and forest.link == "identity" else None

    def refitted(self, rows: Indices) -> Fit:
        return BoostedFit(self.inputs, self.target, self.settings, self.rounds, rows)


def base_settings(task: Task) -> dict[str, Any]:
    """The defaults of XGBRegressor, or of XGBClassifier for a 0/1 outcome, on one thread."""
    objective = "binary:logistic" if task.is_binary else "reg:squarederror"
    return {"objective": objective, "nthread": 1, "seed": task.seed}


def xgboost(task: Task) -> Fit:
    return BoostedFit(task.inputs, task.target, base_settings(task), DEFAULT_ROUNDS)
