"""A dependence plot, rescaled so that it gives the lift that the channel's tests measured."""

import numpy as np

from adworlds import transforms
from adworlds.arrays import Array
from adworlds.data.experiments import Experiment
from adworlds.readings.smoothing import Smooth, line
from adworlds.readings.view import View
from adworlds.response.plans import Response

# A plot is flat if it gives under this share of the lift that a return of 1 would.
_FLAT = 1e-6


def calibrated(view: View, kind: str | None) -> Response:
    """Each tested channel's plot is matched to its tests. Any other keeps its plot."""
    return view.summed([_matched(view, place, curve) for place, curve in enumerate(view.dependence(kind))])


def _matched(view: View, place: int, curve: Smooth) -> Smooth:
    """The curve times Σ p × lift / Σ p², in units of each reading's SE, where p is the lift that the curve gives.

    A curve that is flat or falls over the tested spend has no shape worth keeping, and a line takes its place. Tests
    that find harm leave it flat, since a factor below zero would turn the shape over.
    """
    tests = [each for each in view.data.experiments if each.channel == view.response.channels[place]]
    if not tests:
        return curve
    measured = np.concatenate([test.lift / test.se for test in tests])
    plotted, straight = (
        np.concatenate([_lift(view, place, each, test) / test.se for test in tests])
        for each in (curve, line(1))
    )
    if plotted @ straight <= _FLAT * (straight @ straight):
        curve, plotted = line(1), straight
    return Smooth(curve.x, curve.y * max(float(plotted @ measured / (plotted @ plotted)), 0))


def _lift(view: View, place: int, curve: Smooth, test: Experiment) -> Array:
    """What each reading would be if the curve were the channel's response to its exposure."""
    data, weights = view.data, view.carry_over.weights[place]

    def outcomes(spend: Array) -> Array:
        moved = spend - data.values(test.channel)
        carried = np.concatenate([transforms.filtered(moved[rows], weights) for rows in data.series])
        return curve(view.exposure[:, place] + carried)

    control, treated = map(outcomes, test.spends(data))
    return test.rows(data, test.measured_until) @ (treated - control)
