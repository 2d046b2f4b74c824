"""An interval for any model, by the circular block bootstrap."""

import math
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np

from adworlds.arrays import Indices
from adworlds.data.dataset import Dataset
from adworlds.models.covariance import persistence
from adworlds.models.fit import Inputs, Model, Refits, RowWise
from adworlds.models.rank import linear_residuals
from adworlds.response.plans import Errors, Plans, Response, mean_outcomes


def block_length(rows: int, rho: float) -> int:
    """(6ρ² / (1 − ρ²)²)^(1/3) × rows^(1/3), which suits AR(1) errors; 1 for independent rows."""
    best = (6 * rho**2 / (1 - rho**2) ** 2 * rows) ** (1 / 3)
    return max(1, min(round(best), rows // 4))


def block_rows(rows: int, length: int, rng: np.random.Generator) -> Indices:
    """One resample: runs of `length` rows from random starts, wrapping round the end."""
    starts = rng.integers(rows, size=(math.ceil(rows / length), 1))
    return ((starts + np.arange(length)) % rows).ravel()[:rows].astype(np.intp)


class Bootstrapped:
    """A fit's own estimates, with errors from refitting it to resampled blocks.

    Rows are resampled with their history columns, so blocks need not be long enough to hold carry-over. A fit
    that needs its rows in order keeps them, and its `model` is given resampled residuals.
    """

    def __init__(self, fit: Response, model: Model, data: Dataset, resamples: int) -> None:
        self.channels, self.spend, self.outcomes = fit.channels, fit.spend, fit.outcomes
        self.means, rows = partial(mean_outcomes, fit), len(data.y)
        # A flexible model's own residuals are fitted away, and would hide the dependence.
        inputs = fit.inputs if isinstance(fit, RowWise) else Inputs.of(data)
        length = block_length(rows, persistence(linear_residuals(inputs.matrix, data.y)))
        rng = np.random.default_rng(data.seed)
        draws = (block_rows(rows, length, rng) for _ in range(resamples))
        if isinstance(fit, Refits):
            self.refits = [fit.refitted(each) for each in draws]
        else:
            fitted = fit.outcomes(Plans.scaling(np.ones(len(fit.channels))))[0]
            outcomes = ({data.graph.outcome: fitted + (data.y - fitted)[each]} for each in draws)
            self.refits = [model(replace(data, table=data.table.assign(**each))) for each in outcomes]
        self.dof = max(1, min(resamples, rows // length) - 1)

    def errors(self, plans: Plans) -> Errors:
        # What a refit caches for its rows goes with the copy, or thousands of refits would each keep it.
        draws = np.column_stack([copy(refit).outcomes(plans).mean(axis=1) for refit in self.refits])
        return Errors((draws - draws.mean(axis=1, keepdims=True)) / math.sqrt(len(self.refits) - 1), self.dof)
