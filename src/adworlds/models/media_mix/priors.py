"""What the model believes before it sees the data. Nothing here has a unit."""

from dataclasses import dataclass

import numpy as np

from adworlds.arrays import Array


@dataclass(frozen=True)
class Prior:
    """A normal distribution, cut off at `low` and `high`."""

    mean: float
    sd: float
    low: float = -np.inf
    high: float = np.inf

    @classmethod
    def fixed(cls, value: float) -> "Prior":
        return cls(value, 1e-6, value, value)


# −log(1 − decay), cut off at a decay of 0.97.
MEMORY = Prior(0.45, 0.5, 0, 3.5)
# Half saturation, in multiples of mean spend.
LOG_HALF = Prior(0.3, 0.9, -4, 6)
LOG_SLOPE = Prior(0.1, 0.45, -0.4, 2.3)
# The SD of a standardised coefficient. Both means are 0, so that no channel is presumed to work.
EFFECT_SD = 4.0
CONTROL_SD = 10.0
INTERCEPT_SD = 1e4
# Where the learning of each date block's SD begins.
FIRST_DATE_SD = 0.3
# The search may start with every channel at one of these: memory, log half and log slope.
STARTS = ((0.4, 0.3, 0.1), (1.2, 0.3, 0.1), (0.4, 0.0, 0.9))


def effect_priors(spend: Array) -> list[Prior]:
    """For the lift at mean spend, in SDs of the outcome, given spend in multiples of its mean.

    The channels share the outcome's variance. One that hardly varies can be large and still move the
    outcome little, so its prior is wider.
    """
    share = EFFECT_SD / np.sqrt(spend.shape[1])
    return [Prior(0, share / (sd if sd > 1e-9 else 1)) for sd in spend.std(axis=0)]


def carry_in_priors(spend: Array) -> list[Prior]:
    """Spend before the table may have been as far from its mean as spend within it, but not below zero."""
    return [Prior(0, max(sd, 1e-6), -1) for sd in spend.std(axis=0)]


def shape_priors(saturation: str, carryover: bool) -> tuple[Prior, Prior, Prior]:
    """For memory, log half and log slope."""
    return (
        MEMORY if carryover else Prior.fixed(0),
        LOG_HALF,
        LOG_SLOPE if saturation == "hill" else Prior.fixed(0),
    )
