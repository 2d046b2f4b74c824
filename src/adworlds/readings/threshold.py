"""The landmarks of a dependence plot: where it crosses zero, and where it flattens."""

import numpy as np

from adworlds.arrays import Array
from adworlds.readings.smoothing import Smooth

# A curve has flattened where its slope has fallen to this share of its steepest. Of six shares from 1/3 to
# 0.99, this gave the rule its least regret on development worlds.
FLAT = 1 / 2
_POINTS = 200


def seen_range(exposure: Array) -> Array:
    low, high = np.quantile(exposure, [0.02, 0.98])
    return np.linspace(low, high, _POINTS)


def zero_crossing(curve: Smooth, x: Array) -> float:
    """The least x at which the curve rises through zero; NaN if it never does."""
    y = curve(x)
    rising = np.flatnonzero((y[:-1] < 0) & (y[1:] >= 0))
    return float(x[rising[0] + 1]) if len(rising) else np.nan


def flattening(curve: Smooth, x: Array, past: float = -np.inf) -> float:
    """The least x, beyond `past` and the steepest point, at which the curve is flat; or else the last x."""
    slope = curve.slope(x)
    flat = (slope <= FLAT * slope.max()) & (x >= max(past, x[slope.argmax()]))
    return float(x[flat.argmax()] if flat.any() else x[-1])
