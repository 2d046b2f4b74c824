"""`xgboost_tuned`: boosted trees with spend history, whose shape is chosen on the data alone."""

from itertools import product
from typing import Any

import numpy as np
import xgboost as xgb

from adworlds.arrays import Array
from adworlds.data.columns import Column
from adworlds.data.dataset import Dataset
from adworlds.errors import FitError
from adworlds.models.boosting import BoostedFit, base_settings
from adworlds.models.fit import Inputs, RowWise
from adworlds.models.rank import linear_residuals

DECAYS = (0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9)
DEPTHS = (1, 2, 4)
FOLDS = 3
SETTINGS = {"eta": 0.2, "min_child_weight": 3}
# Held-out error is checked after each of these numbers of rounds, until it stops falling.
ROUNDS = (15, 30, 60, 120, 240)


def xgboost_tuned(data: Dataset) -> RowWise:
    """Depth, rounds and whether outcome must rise with spend, by cross-validation over blocks of time."""
    if len(data.y) < 2 * FOLDS:
        raise FitError(f"{len(data.y)} rows are too few to cross-validate")
    inputs = Inputs.of(data, [*_spend_columns(data), *data.feature_columns[len(data.channels) :]])
    folds = _Folds(inputs, data.y)
    free = base_settings(data) | SETTINGS
    rising = free | {"monotone_constraints": tuple(int(flag) for flag in inputs.membership.sum(axis=0))}

    best = folds.trial(rising | {"max_depth": DEPTHS[0]})
    for depth in DEPTHS[1:]:
        deeper = folds.trial(rising | {"max_depth": depth})
        if deeper[0] >= best[0]:
            break
        best = deeper
    unconstrained = folds.trial(free | {"max_depth": best[1]["max_depth"]})
    _, settings, rounds = min(best, unconstrained, key=lambda trial: trial[0])
    return BoostedFit(inputs, settings, rounds)


class _Folds:
    def __init__(self, inputs: Inputs, target: Array) -> None:
        self.target = target
        self.blocks = np.array_split(np.arange(len(target)), FOLDS)
        self.held_out = [inputs.matrix[block] for block in self.blocks]
        self.training = [
            xgb.DMatrix(np.delete(inputs.matrix, block, axis=0), np.delete(target, block), nthread=1)
            for block in self.blocks
        ]

    def trial(self, settings: dict[str, Any]) -> tuple[float, dict[str, Any], int]:
        """The least held-out squared error of these settings, the settings, and the rounds it took."""
        boosters = [xgb.Booster(settings, [data]) for data in self.training]
        least, best_rounds = np.inf, 0
        for rounds in ROUNDS:
            for (booster, data), index in product(
                zip(boosters, self.training, strict=True), range(best_rounds, rounds)
            ):
                booster.update(data, index)
            predicted = [
                each.inplace_predict(rows) for each, rows in zip(boosters, self.held_out, strict=True)
            ]
            error = float(np.mean((np.concatenate(predicted) - self.target) ** 2))
            if error >= least:
                break
            least, best_rounds = error, rounds
        return least, settings, best_rounds


def _spend_columns(data: Dataset) -> list[Column]:
    """Each channel's spend, adstocked if it shows carry-over.

    Two passes pick each channel's decay by the BIC of a regression that is quadratic in adstocked
    spend. Giving trees every decay at once would spread a short history over too many columns.
    """
    channels, rows = data.channels, len(data.y)
    options = {
        name: [Column(name, name), *(Column.carried(name, decay) for decay in DECAYS)] for name in channels
    }
    values = {name: Inputs.of(data, columns).matrix for name, columns in options.items()}
    controls = Inputs.of(data).matrix[:, len(channels) :]

    def criterion(choice: dict[str, int]) -> float:
        carried = np.column_stack([values[name][:, index] for name, index in choice.items()])
        matrix = np.hstack([carried, (carried - carried.mean(axis=0)) ** 2, controls])
        residuals = linear_residuals(matrix, data.y)
        return rows * np.log(residuals @ residuals + 1e-300) + np.log(rows) * np.count_nonzero(
            [*choice.values()]
        )

    choice = dict.fromkeys(channels, 0)
    for _, name in product(range(2), channels):
        choice = min((choice | {name: index} for index in range(len(DECAYS) + 1)), key=criterion)
    return [options[name][index] for name, index in choice.items()]
