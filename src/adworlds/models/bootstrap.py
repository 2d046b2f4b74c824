"""An interval for any model, by the circular block bootstrap."""

import math
from copy import copy
from functools import partial

import numpy as np

from adworlds.arrays import Indices
from adworlds.models.covariance import persistence
from adworlds.models.fit import Fit, Task
from adworlds.models.rank import linear_residuals
from adworlds.response.plans import Errors, Plans, quick_means


def block_length(rows: int, rho: float) -> int:
    """(6ρ² / (1 − ρ²)²)^(1/3) × rows^(1/3), which suits AR(1) errors; 1 for independent rows."""
    best = (6 * rho**2 / (1 - rho**2) ** 2 * rows) ** (1 / 3)
    return max(1, min(round(best), rows // 4))


def block_rows(rows: int, length: int, rng: np.random.Generator) -> Indices:
    """One resample: runs of `length` rows from random starts, wrapping round the end."""
    starts = rng.integers(rows, size=(math.ceil(rows / length), 1))
    return ((starts + np.arange(length)) % rows).ravel()[:rows].astype(np.intp)


class Bootstrapped:
    """A fit's own estimates, with errors from refitting it to resampled rows.

    Rows are resampled with their history columns, so blocks need not be long enough to hold carry-over.
    """

    def __init__(self, fit: Fit, task: Task, resamples: int) -> None:
        self.channels, self.spend, self.outcomes = fit.channels, fit.spend, fit.outcomes
        self.means = partial(quick_means, fit)
        rows = len(task.target)
        # A flexible model's own residuals are fitted away, and would hide the dependence.
        length = block_length(rows, persistence(linear_residuals(fit.inputs.matrix, task.target)))
        rng = np.random.default_rng(task.seed)
        self.refits = [fit.refitted(block_rows(rows, length, rng)) for _ in range(resamples)]
        self.dof = max(1, min(resamples, rows // length) - 1)

    def errors(self, plans: Plans) -> Errors:
        # What a refit caches for its rows goes with the copy, or thousands of refits would each keep it.
        draws = np.column_stack([copy(refit).outcomes(plans).mean(axis=1) for refit in self.refits])
        return Errors((draws - draws.mean(axis=1, keepdims=True)) / math.sqrt(len(self.refits) - 1), self.dof)
