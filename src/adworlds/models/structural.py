"""`graph`: one model for each node that a plan can move, pushed through the graph (the g-formula).

Only spend may enter a node through a curve. With its other parents entering linearly, and its residuals
kept, the nodes' mean changes are Δ = d + BΔ: d is what the plan does to each node directly, and B[j, k]
is the sum of node j's coefficients on node k and its history. So Δ = (I − B)⁻¹ d, loops included.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.genmod.families import Gaussian

from adworlds.arrays import Array, Indices
from adworlds.data.columns import Column, matrix_of
from adworlds.data.dataset import Dataset
from adworlds.errors import FitError, InputError
from adworlds.graph.causal import observed_parents
from adworlds.models.covariance import independent
from adworlds.models.fit import Inputs, RowWise
from adworlds.models.media_mix.fit import MediaMixFit, bic
from adworlds.models.media_mix.units import Form
from adworlds.models.regression import Regression
from adworlds.response.plans import WHOLE_TABLE, Errors, Plans

RESIDUALS = "residuals of the mediators"


class StructuralFit[NodeFit: Regression | MediaMixFit](RowWise):
    """`nodes` holds the mediators' fits, then the outcome's. Their levers are the channels, then the nodes.

    The inputs are each node's parents that are not themselves modelled, and last the mediators' residuals
    as they reach the outcome. An effect that a lagged mediator delays counts in the row of the spend.
    """

    additive = True

    def __init__(self, nodes: Mapping[str, NodeFit]) -> None:
        self.nodes, self.fits = nodes, list(nodes.values())
        data = self.fits[-1].inputs.data
        channels = data.channels
        self.free = [fit.inputs.membership[len(channels) :].sum(axis=0) == 0 for fit in self.fits]
        ends = np.cumsum([0, *(free.sum() for free in self.free)])
        self.parts = [slice(*pair) for pair in pairwise(ends)]

        pushes = np.vstack([np.zeros(len(nodes)), np.eye(len(nodes))])
        means = self._node_means(Plans.scaling(np.ones((len(pushes), len(channels)))), pushes)
        links = means[:, 1:] - means[:, :1]
        if np.abs(np.linalg.eigvals(links)).max() >= 1:
            raise FitError("the fitted feedback loop never settles")
        self.multipliers = np.linalg.inv(np.eye(len(nodes)) - links)

        columns = [
            replace(column, name=column.name if fit is self.fits[-1] else f"{column.name} → {node}")
            for (node, fit), free in zip(nodes.items(), self.free, strict=True)
            for column, is_free in zip(fit.inputs.columns, free, strict=True)
            if is_free
        ]
        matrix = np.hstack(
            [fit.inputs.matrix[:, free] for fit, free in zip(self.fits, self.free, strict=True)]
        )
        residuals = self.fits[-1].evaluate(self.fits[-1].inputs.matrix) - self._reduced_form(matrix)
        columns.append(Column(RESIDUALS, RESIDUALS))
        self.inputs = Inputs(data, tuple(columns), np.column_stack([matrix, residuals]), channels)

    def _reduced_form(self, matrix: Array) -> Array:
        """The outcome's row of (I − B)⁻¹, times each node's value with modelled parents at their means."""
        total = np.zeros(len(matrix))
        for fit, free, part, weight in zip(
            self.fits, self.free, self.parts, self.multipliers[-1], strict=True
        ):
            own = np.tile(fit.inputs.matrix.mean(axis=0), (len(matrix), 1))
            own[:, free] = matrix[:, part]
            total += weight * fit.evaluate(own)
        return total

    def _node_means(self, plans: Plans, changes: Array) -> Array:
        """nodes × plans: each node's mean, when the modelled parents shift by `changes` (plans × nodes)."""
        return np.array([fit.outcomes(_shifting(plans, changes)).mean(axis=1) for fit in self.fits])

    def evaluate(self, matrix: Array) -> Array:
        return self._reduced_form(matrix) + matrix[:, -1]

    def matrix_of(self, table: pd.DataFrame) -> Array:
        """The residuals are known only for the training rows."""
        spend = matrix_of(table, self.inputs.data.columns(self.channels))
        if not (
            np.array_equal(spend, self.spend)
            and np.allclose(self.predict(table), self.evaluate(self.inputs.matrix))
        ):
            raise InputError("the graph model explains only the rows that it was fitted to; leave this out")
        return self.inputs.matrix

    def predict(self, table: pd.DataFrame) -> Array:
        return self.fits[-1].predict(table)

    def refitted(self, rows: Indices) -> StructuralFit[Any]:
        return StructuralFit({node: fit.refitted(rows) for node, fit in self.nodes.items()})

    def errors(self, plans: Plans) -> Errors:
        """An error in node j's mean, at its planned parents, counts (I − B)⁻¹[outcome, j] times.

        Each node has noise of its own, so their errors are independent.
        """
        means = self._node_means(plans.after_today(), np.zeros((len(plans) + 1, len(self.fits))))
        changes = (self.multipliers @ (means[:, 1:] - means[:, :1])).T
        errors = [fit.errors(_shifting(plans, changes)) for fit in self.fits]
        weighted = zip(self.multipliers[-1], errors, strict=True)
        return independent([Errors(weight * each.loadings, each.dof) for weight, each in weighted])


def _shifting(plans: Plans, changes: Array) -> Plans:
    """The plans, with each node's mean changed by a shift within their window."""
    shifts = changes / (plans.window or WHOLE_TABLE).share
    return Plans(
        np.hstack([plans.scale, np.ones_like(changes)]), np.hstack([plans.shift, shifts]), plans.window
    )


def _node_fit(data: Dataset, node: str, levers: tuple[str, ...]) -> Regression | MediaMixFit:
    """Linear in every parent, or media-mix in the channels among them: whichever has the lower BIC.

    Where the graph says that spend carries over, it is media-mix: a line can only approximate that.
    """
    if not (parents := observed_parents(data.graph, node)):
        raise FitError(f"no observed node causes {node}")
    target, form = data.values(node), replace(Form.of(data, node, parents, levers), carryover=True)
    # The first rows lack their lagged parents, and would pass for carry-in.
    rows = slice(
        max((max(timing.lags) for each, timing in parents.items() if each not in data.channels), default=0),
        None,
    )
    linear = Regression(Inputs.of(data, data.columns(parents, parents), levers), target, Gaussian(), rows)
    if not form.channels or np.ptp(target) == 0:
        return linear
    mix = MediaMixFit(data, form, rows.start)
    if any(parents[channel].carries for channel in form.channels):
        return mix
    residuals = target - linear.evaluate(linear.inputs.matrix)
    return mix if mix.criterion < bic(residuals[rows], len(linear.coefficients)) else linear


def graph(data: Dataset) -> StructuralFit[Any]:
    causal = data.graph
    modelled = (*causal.in_order(causal.mediators - causal.hidden), causal.outcome)
    return StructuralFit({node: _node_fit(data, node, data.channels + modelled) for node in modelled})
