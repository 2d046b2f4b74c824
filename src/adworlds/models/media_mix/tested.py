"""One channel's posterior, given its tests and its history, averaged over the shapes of its curve.

A few tests leave the shape in doubt, and then the mode is a poor summary. So shapes are drawn by adaptive importance
sampling, and the effect is integrated exactly.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares

from adworlds.arrays import Array, Flags
from adworlds.data.experiments import Experiment
from adworlds.models.media_mix.shapes import Normal, Shapes
from adworlds.models.media_mix.solver import Linearised
from adworlds.models.media_mix.weighing import Belief, weighed
from adworlds.models.media_mix.witnesses import History, Readings
from adworlds.response.estimands import critical_t

# A curve is summed up by its lifts at these multiples of the spend in some rows.
MULTIPLES, PROBED_ROWS = (0.5, 1.0, 1.5, 2.0), 48
# Each later proposal is the posterior so far, widened by this share of the prior's SDs.
WIDENINGS = (0.2, 0.04)
_STEP = 1e-6


class Tested:
    """`parameters` are the effect and the shape whose curve is nearest to the posterior mean curve.

    Their error has the `covariance`. The history's error in the curve's slope, in its own SDs, is `direction` times
    the errors of `solution`. Given the tests it has the mean `shift` and the variance `left`, and `along` is its
    covariance with the parameters.
    """

    def __init__(
        self, shapes: Shapes, solution: Linearised, tests: Sequence[Experiment], confounded: bool
    ) -> None:
        self.shapes, self.readings = shapes, Readings(shapes, tests)
        self.history = History(shapes, solution, tests)
        fitted = solution.point.equation.parameters[shapes.places]
        probed = [self.history.lagged, self.readings.lagged]
        self._probed = np.vstack([_thinned(probed[0], PROBED_ROWS), _thinned(probed[1], PROBED_ROWS // 3)])

        # The history counts for less by as much as its errors exceed those that its likelihood alone implies.
        errors, slope = solution.errors, self._slope(self._jacobian(fitted))
        self.direction = slope @ errors.loadings[shapes.places] * critical_t(errors.dof) / critical_t(np.inf)
        plain = slope @ solution.root[solution.dated + shapes.places]
        self._power = min(1, plain @ plain / (self.direction @ self.direction + 1e-300))
        self.direction /= np.linalg.norm(self.direction) or 1

        self._sample(self._near(fitted[1:], errors.loadings[shapes.places[1:]]), confounded)
        self._summarise()

    def _near(self, shape: Array, loadings: Array) -> Normal:
        """A proposal around the history's own shape. A delay of 0 is any that is cut to 0."""
        prior, covariance = self.shapes.curved, 2 * loadings @ loadings.T
        if not shape[-1]:
            shape, covariance[-1, -1] = np.append(shape[:-1], prior.mean[-1]), prior.covariance[-1, -1]
        return Normal(shape, covariance + 1e-4 * prior.covariance)

    def _sample(self, near: Normal, confounded: bool) -> None:
        shapes, proposals, batches = self.shapes, [], []
        later = [shapes.curved, shapes.straight, near]
        for widening in (*WIDENINGS, 0):
            proposals += later
            drawn = np.hstack([each.draws() for each in later])
            cut = shapes.cut(drawn)
            batches.append((drawn, self.readings.predicted(cut), *self.history.likelihood(cut)))
            drawn, predicted, information, score = map(np.hstack, zip(*batches, strict=True))
            self._predicted: Array = predicted
            prior = Belief.around_zero(shapes.log_weights(drawn, proposals), shapes.effect_sd)
            self.alone = prior.updated(self._power * information, self._power * score)
            self.posterior, self.disagrees = weighed(
                prior, self.alone, predicted, self.readings.lift, self.readings.se, confounded
            )
            weights = self.posterior.weights.sum(axis=0)
            spread = np.cov(drawn, aweights=weights, ddof=0)
            later = [Normal(drawn @ weights, 2 * spread + widening**2 * shapes.curved.covariance)]
        self._drawn = shapes.cut(drawn)

    def _probes(self, shapes: Array) -> Array:
        carried = self.shapes.carried(self._probed, shapes)
        return np.vstack([self.shapes.lifts(each * carried, shapes) for each in MULTIPLES])

    def _slope(self, probes: Array) -> Array:
        """The mean rise from half the spend to one and a half times it."""
        low, _, high, _ = np.split(probes, len(MULTIPLES))
        return (high - low).mean(axis=0)

    def _jacobian(self, parameters: Array) -> Array:
        """Probes × parameters."""
        values = self._probes(parameters[1:, None] + _STEP * np.eye(4, 5, 1))
        return np.column_stack([values[:, 0], parameters[0] * (values[:, 1:] - values[:, :1]) / _STEP])

    def _summarise(self) -> None:
        probes = self._probes(self._drawn)
        slopes = self._slope(probes)
        self.posterior = posterior = self.posterior.trimmed(slopes)
        weights = posterior.weights
        curve = probes @ (weights * posterior.mean).sum(axis=0)
        self.parameters, free = self._nearest(curve, self._drawn @ weights.sum(axis=0))

        # Each shape's curve, as a step from those parameters.
        jacobian = self._jacobian(self.parameters) * free
        norms = np.linalg.norm(jacobian, axis=0) + 1e-100
        steps = np.linalg.pinv(jacobian / norms, rcond=1e-3) @ probes / norms[:, None] * free[:, None]
        mean, self.covariance = posterior.moments(steps)

        (before,), ((variance,),) = self.alone.trimmed(slopes).moments(slopes[None])
        slopes, before = (each / np.sqrt(max(variance, 1e-300)) for each in (slopes, before))
        sound, effects, squares = (
            weights[0],
            posterior.mean[0],
            posterior.mean[0] ** 2 + posterior.variance[0],
        )
        self.shift = sound @ (effects * slopes - before)
        second = sound @ (squares * slopes**2 - 2 * effects * slopes * before + before**2) + 1 - sound.sum()
        self.left = max(second - self.shift**2, 1e-9)
        self.along = steps @ (sound * (squares * slopes - effects * before)) - mean * self.shift

    def _nearest(self, curve: Array, shape: Array) -> tuple[Array, Flags]:
        """The parameters that fit a curve best, from near this shape, and which of them were free to move."""
        low, high = np.append(-np.inf, self.shapes.low), np.append(np.inf, self.shapes.high)
        if shape[-1] < 0.5:
            shape[-1] = high[-1] = 0
        free, unit = high > low, self._probes(shape[:, None])[:, 0]
        start = np.clip(np.append(unit @ curve / (unit @ unit + 1e-300), shape), low, high)
        # A slight pull to the mean shape settles whatever the curve leaves open, as all does if it is flat.
        size = np.linalg.norm(curve) + 1e-100
        pull = 1e-3 * np.diag(np.arange(5) > 0)[:, free]

        def full(values: Array) -> Array:
            parameters = start.copy()
            parameters[free] = values
            return parameters

        def misses(values: Array) -> Array:
            effect, *own = full(values)
            fitted = effect * self._probes(np.array(own)[:, None])[:, 0]
            return np.append((fitted - curve) / size, pull @ (values - start[free]))

        def slopes(values: Array) -> Array:
            return np.vstack([self._jacobian(full(values))[:, free] / size, pull])

        found = least_squares(misses, start[free], slopes, (low[free], high[free]), x_scale="jac", ftol=1e-3)
        return full(found.x), free

    def lifts(self) -> tuple[Array, Array, Array]:
        """For each test: the lift that the history alone predicts, its SE, and the posterior's lift."""
        totals = self.readings.of_test @ self._predicted * self.shapes.units.outcome
        mean, covariance = self.alone.moments(totals)
        return mean, np.sqrt(np.maximum(np.diag(covariance), 0)), self.posterior.moments(totals)[0]


def _thinned(rows: Array, count: int) -> Array:
    return rows[np.unique(np.linspace(0, len(rows) - 1, count).round().astype(int))]
