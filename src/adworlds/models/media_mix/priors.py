"""What the model believes before it sees the data. Nothing here has a unit."""

from typing import NamedTuple

import numpy as np

from adworlds.arrays import Array


class Prior(NamedTuple):
    """A normal distribution, cut off at `low` and `high`."""

    mean: float
    sd: float
    low: float = -np.inf
    high: float = np.inf

    @classmethod
    def fixed(cls, value: float) -> Prior:
        return cls(value, 1e-6, value, value)


# −log(1 − decay), cut off at a decay of 0.97.
MEMORY = Prior(0.45, 0.5, 0, 3.5)
# Half saturation, in multiples of mean spend, for a channel whose spend hardly varies.
LOG_HALF = Prior(0.35, 0.75, -4, 6)
LOG_SLOPE = Prior(0.1, 0.4, -0.4, 2.3)
# The SD of a standardised coefficient. Both means are 0, so that no channel is presumed to work.
EFFECT_SD = 3.0
CONTROL_SD = 10.0
# No curve or carry-over has quite the model's form. For that, intervals let each effect be off by this share (an SD).
DISCREPANCY = 0.04
# Errors are this many times those of a model whose terms and variances were known beforehand.
SELECTION = 1.12
# For each variance that is learnt: where that begins, as a share of the outcome's, and its doubt.
WHITE, PERSISTENT, SEASON = (0.03, 0.5), (0.01, 0.3), (0.01, 1.0)
WALK, LINE, BEND = (0.3, 0.5), (0.3, 0.3), (0.1, 0.3)
# The same for how an event's size varies from one time to the next, as a share of that size squared.
PEAKS = (0.003, 0.3)
# The z² that an event needs to be in the model. A step or an odd row needs SHOCK_COST + 2 log(rows).
NAMED_EVENT, ANY_EVENT, SHOCK_COST = 8.0, 15.0, 2.0
# What a late peak, or a baseline whose parts multiply, must gain in −2 log marginal likelihood.
DELAY_COST, LINK_COST = 2.0, 2.0
# For a channel with tests: the chance that its curve is nearly straight, and then how its log half and slope differ.
STRAIGHT, STRAIGHT_HALF, STRAIGHT_SLOPE = 0.4, Prior(1.7, 1), Prior(0, 0.05)
# The chances that its history is sound, biased or useless. A biased one is off by BIAS times its effect (an SD), and
# its likelihood of shapes has the power HINT. With a useless one, the effect's SD is ROOM times what the tests show.
HISTORIES, BIAS, HINT, ROOM = (0.7, 0.24, 0.06), 0.7, 0.3, 2.0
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


def shape_priors(spend: Array, saturation: str, carryover: bool) -> list[Prior]:
    """For each channel's memory, then log half, log slope and delay.

    A channel that spends in bursts saturates at about the size of a burst, not of its mean. So the log half is
    raised by that of the spend at which its money goes out: the mean of spend weighted by itself.
    """
    bursts = np.log1p(spend.var(axis=0))
    halves = [LOG_HALF._replace(mean=LOG_HALF.mean + each, high=LOG_HALF.high + each) for each in bursts]
    memory, slope = (
        MEMORY if carryover else Prior.fixed(0),
        LOG_SLOPE if saturation == "hill" else Prior.fixed(0),
    )
    return [*[memory] * len(halves), *halves, *[slope] * len(halves), *[Prior.fixed(0)] * len(halves)]


def delay_prior(longest: float) -> Prior:
    """For a carry-over that does peak late, in periods."""
    return Prior(0, longest / 2, 0.01, 2 * longest)


def latent_delay(longest: float) -> Prior:
    """For a delay that is 0 wherever this is below 0, which is about nine times in ten."""
    sd = max(longest, 1) / 2
    return Prior(-1.25 * sd, sd, 0, 2 * longest)


def learnt(variances: Array, fit: Array, freedom: Array, doubt: Array | float) -> Array:
    """MacKay's update, given each term's sum of squares over its variance, and its effective degrees of freedom.

    The data cannot show that a variance is smaller than they can resolve. So its prior is ∝ variance^(doubt / 2),
    which keeps it off zero, and the intervals allow for a term of about that size.
    """
    return np.clip(variances * np.clip((fit + doubt) / np.maximum(freedom, 1e-12), 0.01, 10), 1e-14, 100)
