"""One channel's posterior, given its tests and its history, averaged over the shapes of its curve.

A few tests leave the shape in doubt, and then the mode is a poor summary. So shapes are drawn by adaptive importance
sampling, and the effect is integrated exactly.
"""

from collections.abc import Sequence

import numpy as np

from adworlds.arrays import Array
from adworlds.data.experiments import Experiment
from adworlds.models.media_mix.outline import Outline
from adworlds.models.media_mix.shapes import Normal, Shapes
from adworlds.models.media_mix.solver import Linearised
from adworlds.models.media_mix.weighing import Belief, birge_ratio, weighed
from adworlds.models.media_mix.witnesses import History, Readings
from adworlds.response.estimands import critical_t

# Each later proposal is the posterior so far, widened by this share of the prior's SDs.
WIDENINGS = (0.2, 0.04)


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
        self.outline = Outline(shapes, self.history.lagged, self.readings.lagged)

        # The history counts for less by as much as its errors exceed those that its likelihood alone implies.
        errors, slope = solution.errors, self.outline.slope(self.outline.jacobian(fitted))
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
        self.misfit = birge_ratio(predicted, self.readings.lift, self.readings.se)

    def _summarise(self) -> None:
        outlines = self.outline.values(self._drawn)
        slopes = self.outline.slope(outlines)
        self.posterior = posterior = self.posterior.trimmed(slopes)
        weights = posterior.weights
        curve = outlines @ (weights * posterior.mean).sum(axis=0)
        self.parameters, free = self.outline.nearest(curve, self._drawn @ weights.sum(axis=0))

        # Each shape's curve, as a step from those parameters.
        jacobian = self.outline.jacobian(self.parameters) * free
        norms = np.linalg.norm(jacobian, axis=0) + 1e-100
        steps = np.linalg.pinv(jacobian / norms, rcond=1e-3) @ outlines / norms[:, None] * free[:, None]
        mean, self.covariance = posterior.moments(steps)

        # Only a sound history's error is corrected. Any other keeps its mean of 0 and its variance of 1.
        (before,), ((variance,),) = self.alone.trimmed(slopes).moments(slopes[None])
        slopes, before = (each / np.sqrt(max(variance, 1e-300)) for each in (slopes, before))
        sound, effects = weights[0], posterior.mean[0]
        squares = effects**2 + posterior.variance[0]
        self.shift = sound @ (effects * slopes - before)
        second = sound @ (squares * slopes**2 - 2 * effects * slopes * before + before**2) + 1 - sound.sum()
        self.left = max(second - self.shift**2, 1e-9)
        self.along = steps @ (sound * (squares * slopes - effects * before)) - mean * self.shift

    def lifts(self) -> tuple[Array, Array, Array]:
        """For each test: the lift that the history alone predicts, its SE, and the posterior's lift."""
        totals = self.readings.of_test @ self._predicted * self.shapes.units.outcome
        mean, covariance = self.alone.moments(totals)
        return mean, np.sqrt(np.maximum(np.diag(covariance), 0)), self.posterior.moments(totals)[0]
