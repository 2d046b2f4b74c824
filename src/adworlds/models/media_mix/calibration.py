"""The model once its tests are counted: each tested channel's posterior, and what follows for the others."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.models.media_mix import priors
from adworlds.models.media_mix.shapes import Shapes
from adworlds.models.media_mix.solver import Linearised, Point, descended
from adworlds.models.media_mix.tested import Tested
from adworlds.models.media_mix.units import Units
from adworlds.response.estimands import critical_t
from adworlds.response.plans import Errors

AGREEMENT = [
    "test",
    "channel",
    "spend_change",
    "lift",
    "se",
    "history",
    "history_se",
    "fitted",
    "disagrees",
    "misfit",
]


@dataclass(frozen=True)
class Calibration:
    """`agreement` has a row for each test, with the lift that the `history` alone predicts, and the `fitted` one."""

    solution: Linearised
    errors: Errors
    agreement: pd.DataFrame


def calibrated(units: Units, history: Linearised) -> Calibration:
    form, tested, rows = units.form, [], {}
    for index, channel in enumerate(form.channels):
        if tests := [each for each in units.data.experiments if each.channel == channel]:
            tested.append(found := Tested(Shapes(units, index), history, tests, channel in form.confounded))
            for test, *lifts in zip(tests, *found.lifts(), strict=True):
                totals = test.spend_change.sum(), test.lift.sum(), np.linalg.norm(test.se)
                rows[test] = (test.name, channel, *totals, *lifts, found.disagrees, found.misfit)
    parameters, errors = _joined(tested, history)
    table = pd.DataFrame([rows[each] for each in units.data.experiments if each in rows], columns=AGREEMENT)
    return Calibration(_with_curves(history, parameters), errors, table)


def _joined(tested: list[Tested], history: Linearised) -> tuple[Array, Errors]:
    """All the parameters and their errors, by one pass of expectation propagation.

    Where channels moved together, the history's errors in them are tied. So a test that corrects a sound history in
    one channel corrects it in the others too.
    """
    loadings = history.errors.loadings * critical_t(history.errors.dof) / critical_t(np.inf)
    directions = np.array([each.direction for each in tested])
    shifts, left = np.array([(each.shift, min(each.left, 1)) for each in tested]).T
    precision = np.eye(directions.shape[1]) + directions.T * (1 / left - 1) @ directions
    mean = np.linalg.solve(precision, shifts / left @ directions)
    root = np.linalg.inv(np.linalg.cholesky(precision)).T

    parameters, shared = history.point.equation.parameters + loadings @ mean, loadings @ root
    own = np.zeros((len(parameters), len(tested), len(tested[0].parameters)))
    for place, (each, variance) in enumerate(zip(tested, left, strict=True)):
        places, slopes = each.shapes.places, each.along / each.left
        parameters[places] = each.parameters + slopes * (each.direction @ mean - each.shift)
        shared[places] = np.outer(slopes, each.direction @ root)
        covariance = each.covariance - variance * np.outer(slopes, slopes)
        covariance[0, 0] += (priors.DISCREPANCY * each.parameters[0]) ** 2
        own[places, place] = _root(covariance)
    return parameters, Errors(np.hstack([shared, own.reshape(len(own), -1)]), np.inf)


def _root(covariance: Array) -> Array:
    sds = np.sqrt(np.maximum(np.diag(covariance), 1e-300))
    values, vectors = np.linalg.eigh(covariance / sds / sds[:, None])
    return sds[:, None] * vectors * np.sqrt(np.maximum(values, 0))


def _with_curves(history: Linearised, parameters: Array) -> Linearised:
    """The baseline and the controls, fitted again around these curves."""
    equation, prior = history.point.equation, history.posterior.prior.copy()
    prior[3, 4 * equation.channels : 5 * equation.channels] = np.inf
    parameters = np.clip(parameters, *prior[2:])
    for place in range(5 * equation.channels):
        prior[:, place] = priors.Prior.fixed(parameters[place])
    return descended(Linearised(Point(replace(history.posterior, prior=prior), parameters), history.baseline))
