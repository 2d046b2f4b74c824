"""Carry-over and saturation: one definition for the simulator and the models. Time is the last axis."""

import math
from collections.abc import Sequence

import numpy as np

from adworlds.arrays import Array

# A weight below this share of the largest leaves no trace.
NEGLIGIBLE = 1e-10
# Carry-over is followed until less than this share of it is still to come.
FADED = 1e-6


def adstock_reach(decay: float, length: int | None = None, delay: float = 0) -> int:
    """The longest lag that still has weight."""
    fades = math.ceil(delay + (math.log(NEGLIGIBLE) / math.log(decay) if 0 < decay < 1 else 0))
    if length is None:
        return fades
    return min(length, fades) if decay < 1 else length


def adstock_weights(decay: float, length: int | None = None, delay: float = 0) -> Array:
    """The weight of lag 0, 1, 2, ...: decay^|lag − delay|, scaled to sum to 1."""
    distance = np.abs(np.arange(adstock_reach(decay, length, delay) + 1.0) - delay)
    weights = decay ** (distance - distance.min())
    return weights / weights.sum()


def adstock(
    x: Array, decay: float, length: int | None = None, delay: float = 0, before: Array | float | None = None
) -> Array:
    """The weighted mean of x over lags 0..length, or over all lags.

    `before` is the value of x in every period before the first: by default, its mean. Since the
    weights sum to 1, adstock(a·x + b) = a·adstock(x) + b, so a plan moves both alike.
    """
    from scipy.signal import lfilter  # A second to import, which a world without memory need not pay.

    level = x.mean(axis=-1, keepdims=True) if before is None else before
    if length is None and delay == 0:
        return level + lfilter([1 - decay], [1, -decay], x - level)
    return level + lfilter(adstock_weights(decay, length, delay), [1], x - level)


def filtered(x: Array, weights: Sequence[float] | Array) -> Array:
    """Σ weights[k] × x[t − k] for one series, which is 0 before its first period."""
    return np.convolve(x, weights)[: len(x)]


def weighted_history(x: Array, weights: Sequence[float] | Array, series: Sequence[slice]) -> Array:
    """The same for weights that sum to 1, within each run of rows, before which x is at that run's mean."""
    return np.concatenate([x[rows].mean() + filtered(x[rows] - x[rows].mean(), weights) for rows in series])


def fading(weights: Sequence[float] | Array) -> int:
    """The lag after which all the weight that is left is under FADED."""
    return max(int(np.count_nonzero(np.cumsum(np.abs(weights)[::-1]) > FADED)) - 1, 0)


def lag(x: Array, k: int = 1, before: Array | float | None = None) -> Array:
    """x, k periods ago. `before` is as for adstock."""
    lagged = np.empty(x.shape)
    lagged[..., :k] = x.mean(axis=-1, keepdims=True) if before is None else before
    lagged[..., k:] = x[..., : max(x.shape[-1] - k, 0)]
    return lagged


def hill(x: Array, half: Array | float, slope: Array | float = 1) -> Array:
    """x^slope / (x^slope + half^slope): 0.5 at `half`, and S-shaped for a slope above 1."""
    odds = (x / half) ** slope
    return odds / (1 + odds)


def saturate(x: Array, scale: Array | float) -> Array:
    """1 − exp(−x / scale)."""
    return -np.expm1(-x / scale)
