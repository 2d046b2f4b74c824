"""How far to believe a channel's history, given its tests.

The history is sound; or biased, so that its effect is off by a good part of itself and its shape is a hint; or useless.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, log_softmax, logsumexp, ndtr, softmax

from adworlds.arrays import Array
from adworlds.models.media_mix import priors

# Tests and history disagree if chance would put them so far apart less often than this.
ALPHA = 0.05
# Readings that the best curve fits so badly this seldom are noisier than they say.
MISFIT = 0.01
# A carry-over so late that a test hardly saw it is unlikely, but implies so large an effect that it would decide the
# mean and the variance. So this share of shapes is left out at each end.
TRIMMED = 0.02


@dataclass(frozen=True)
class Belief:
    """A weight for each shape, and the effect's mean and variance given it. Each may have a row for each hypothesis."""

    log_weights: Array
    mean: Array
    variance: Array

    @classmethod
    def around_zero(cls, log_weights: Array, sd: float) -> Belief:
        return cls(log_weights, np.zeros(len(log_weights)), np.full(len(log_weights), sd**2))

    @classmethod
    def mixed(cls, beliefs: Sequence[Belief], chances: Sequence[float]) -> Belief:
        with np.errstate(divide="ignore"):
            weights = np.log(chances)[:, None] + [log_softmax(each.log_weights) for each in beliefs]
        return cls(
            weights, np.array([each.mean for each in beliefs]), np.array([each.variance for each in beliefs])
        )

    def updated(self, information: Array, score: Array) -> Belief:
        """By a normal likelihood. The weights then sum to the evidence, up to a factor that all beliefs share."""
        variance = 1 / (1 / self.variance + information)
        mean = variance * (self.mean / self.variance + score)
        gain = mean**2 / variance - self.mean**2 / self.variance + np.log(variance / self.variance)
        return Belief(log_softmax(self.log_weights) + gain / 2, mean, variance)

    @property
    def weights(self) -> Array:
        return softmax(self.log_weights)

    def trimmed(self, values: Array) -> Belief:
        """Without the shapes whose effect × value is among the most extreme."""
        means, weights = self.mean * values, self.weights
        low, high = np.quantile(means, [TRIMMED, 1 - TRIMMED], weights=weights, method="inverted_cdf")
        return replace(
            self, log_weights=np.where((low <= means) & (means <= high), self.log_weights, -np.inf)
        )

    def moments(self, values: Array) -> tuple[Array, Array]:
        """The mean and the covariance of effect × values, which are quantities × shapes."""
        weights = np.atleast_2d(self.weights)
        mean = values @ (weights * self.mean).sum(axis=0)
        squares = (values * (weights * (self.mean**2 + self.variance)).sum(axis=0)) @ values.T
        return mean, squares - np.outer(mean, mean)


def weighed(
    prior: Belief, history: Belief, predicted: Array, lift: Array, se: Array, confounded: bool
) -> tuple[Belief, bool]:
    """The posterior, with a row for a sound, a biased and a useless history; and whether tests and history disagree.

    `predicted` is readings × shapes, at an effect of 1. The history cannot be sound if it disagrees, or if the graph
    says that it is `confounded`. Otherwise it is doubted only as far as the tests have raised the chance that it is
    not sound, so that a test which shows nothing changes nothing.
    """
    se = se * birge_ratio(predicted, lift, se)
    information, score = se**-2 @ predicted**2 + 1e-300, lift / se**2 @ predicted
    shown = float(np.median(np.hypot(score, np.sqrt(information)) / information))
    wide = max(np.sqrt(prior.variance[0]), min(priors.ROOM * shown, 1e6))
    biased = Belief(
        prior.log_weights + priors.HINT * (history.log_weights - prior.log_weights),
        history.mean,
        history.variance + (priors.BIAS * history.mean) ** 2,
    )
    beliefs = [
        each.updated(information, score)
        for each in (history, biased, Belief.around_zero(prior.log_weights, wide))
    ]
    evidence = np.array([logsumexp(each.log_weights) for each in beliefs]) + np.log(priors.HISTORIES)
    disagrees = _p_value(history, predicted @ prior.weights / se**2, predicted, lift, se) < ALPHA
    sound = 0 if confounded or disagrees else min(1, softmax(evidence)[0] / priors.HISTORIES[0])
    return Belief.mixed(beliefs, [sound, *(1 - sound) * softmax(evidence[1:])]), disagrees


def birge_ratio(predicted: Array, lift: Array, se: Array) -> float:
    """How many times their SEs the readings lie from the best curve, if that is clearly more than once."""
    predicted, lift = predicted / se[:, None], lift / se
    explained = np.max((lift @ predicted) ** 2 / ((predicted**2).sum(axis=0) + 1e-300))
    misfit, dof = max(float(lift @ lift - explained), 0), len(lift) - 1
    return float(np.sqrt(misfit / dof)) if dof and chdtrc(dof, misfit) < MISFIT else 1.0


def _p_value(history: Belief, pooling: Array, predicted: Array, lift: Array, se: Array) -> float:
    """Two-sided, of this weighted sum of the readings among those that the history predicts."""
    pooled = pooling @ predicted
    spread = np.sqrt(history.variance * pooled**2 + pooling**2 @ se**2 + 1e-300)
    below = float(history.weights @ ndtr((pooling @ lift - history.mean * pooled) / spread))
    return 2 * min(below, 1 - below)
