"""The channels whose spend has too little variation of its own to learn from."""

import numpy as np

from adworlds.data.dataset import Dataset
from adworlds.workflow.identification import Held, Strategy
from adworlds.workflow.residuals import relative_sizes, residuals

CANNOT_BE_ESTIMATED = "cannot be estimated"
# With less of its variance its own, a channel's standard error is over ten times what it would be.
LEAST_OWN_SHARE = 0.01
# Spend that varies by less than this share of its mean differs only by rounding.
LEAST_VARIATION = 0.001
LEAST_PERIODS = 3


def too_little_variation(data: Dataset, strategy: Strategy) -> dict[str, Held]:
    found = {}
    for channel in data.graph.channels:
        equations = [inputs for inputs in strategy.equations.values() if channel in inputs]
        others = {node for inputs in equations for node in inputs} - {channel}
        if fault := _fault(data, channel, data.graph.in_order(others)):
            found[channel] = Held(CANNOT_BE_ESTIMATED, *fault)
    return found


def _fault(data: Dataset, channel: str, others: tuple[str, ...]) -> tuple[str, str] | None:
    spend = data.values(channel)
    used = len(np.unique(data.periods[spend != 0]))
    if not used:
        return "it was never used", "Spend on it in some periods, chosen at random, and not in others."
    if used < LEAST_PERIODS:
        return f"it was used in only {used} of the periods", "Spend on it in more periods, chosen at random."
    if data.within_groups(spend).std() < LEAST_VARIATION * spend.mean():
        return "its spend never varies", "Raise it in some periods and cut it in others, chosen at random."

    def own_share(nodes: tuple[str, ...]) -> float:
        return float(residuals(data, spend[:, None] / relative_sizes(data), data.matrix(nodes)).share[0])

    if own_share(others) >= LEAST_OWN_SHARE:
        return None
    partners = others
    for node in others:
        if own_share(fewer := tuple(each for each in partners if each != node)) < LEAST_OWN_SHARE:
            partners = fewer
    names = " and ".join(partners) or "the calendar"
    return (
        f"its spend moves in lockstep with {names}, so their effects cannot be told apart",
        f"Vary it apart from {names} for a while; channels that always move together can be summed into one.",
    )
