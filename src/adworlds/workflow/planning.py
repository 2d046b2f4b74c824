"""Which lift test to run next: its expected value of sample information, less the profit that it costs.

What is known of a channel's curve is taken to be normal. A test's reading would move the whole curve along one
direction, by a standard normal multiple, and each such curve has its own budget. The value is the mean gain of those
budgets over the one that is best now, in what is left of the year. Channels are taken one at a time.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import ndtri

from adworlds import transforms
from adworlds.arrays import Array
from adworlds.models.media_mix import priors
from adworlds.response.budgets import Problem
from adworlds.response.plans import Plans, Uncertain, mean_outcomes
from adworlds.workflow import designs
from adworlds.workflow.caution import shrunk
from adworlds.workflow.spending import Today

# Multiples of today's spend at which curves are traced. A return is the slope between the two beside 1.
GRID = np.linspace(0, 2, 21)
_SLOPE = np.eye(len(GRID))[[9, 11]].T @ [-5, 5]
# Equally likely results of a test, in its own SDs.
RESULTS = ndtri((np.arange(64) + 0.5) / 64)
# A history that cannot be used is off by about its own size, and by about this many times break-even.
OFF_BY = 0.5
# Advice is cautious, and so gains only this share of what the best decisions would. Set on development worlds.
REACHED = 0.85


@dataclass(frozen=True)
class Proposal:
    """Change a channel's spend by the share `change` for some `periods`, in `groups` or else everywhere, and measure
    for `cool_down` periods more. `value` and `cost` are in profit, in total.

    A test that is expected to earn costs nothing: the same move could be made without measuring it.
    """

    channel: str
    change: float
    periods: int
    cool_down: int
    groups: tuple[int, ...]
    spend_change: float
    se: float
    value: float
    cost: float
    noise_from: str

    @property
    def net(self) -> float:
        return self.value - self.cost


@dataclass(frozen=True)
class Curve:
    """What a channel brings at each multiple in GRID, over what it brings today, as a share of its spend today.

    That is in profit before the spend, so a slope of 1 breaks even. `loadings` are its errors.
    """

    gain: Array
    loadings: Array

    @classmethod
    def unknown(cls, slope: float, sd: float) -> Curve:
        """With any of the shapes that the model allows beforehand, and a slope of this mean and SD."""
        halves, slopes = (each.mean + each.sd * RESULTS[4::8] for each in (priors.LOG_HALF, priors.LOG_SLOPE))
        curved = [transforms.hill(GRID, *np.exp(each)) for each in product(halves, slopes)]
        shapes = np.array([*curved, *[GRID] * round(len(curved) * priors.STRAIGHT / (1 - priors.STRAIGHT))])
        shapes = (shapes - shapes[:, [len(GRID) // 2]]) / (shapes @ _SLOPE)[:, None]
        mean = shapes.mean(axis=0)
        spread = (shapes - mean).T * np.sqrt((slope**2 + sd**2) / len(shapes))
        return cls(slope * mean, np.column_stack([sd * mean, spread]))

    def with_slope(self, slope: float, sd: float) -> Curve:
        """The same, but for this mean and SD of the slope."""
        own = _SLOPE @ self.loadings
        along = self.loadings @ own / (own @ own + 1e-300)
        loadings = self.loadings + np.outer(along, own) * (sd / (np.linalg.norm(own) + 1e-300) - 1)
        return Curve(self.gain + along * (slope - _SLOPE @ self.gain), loadings)

    def total(self, multiples: Array) -> tuple[float, Array]:
        """Summed over periods that have these multiples of today's carried spend; and its loadings."""
        points = np.arange(len(GRID))
        weights = np.maximum(0, 1 - np.abs(np.interp(multiples, GRID, points)[:, None] - points)).sum(axis=0)
        return float(weights @ self.gain), weights @ self.loadings

    def value(self, multiples: Array, se: float, allowed: Array) -> float:
        """What is gained a period, on average, by reading that total with this SE before choosing a multiple."""
        _, loadings = self.total(multiples)
        moves = self.loadings @ loadings / np.sqrt(loadings @ loadings + se**2 + 1e-300)
        profit, moves = (np.interp(allowed, GRID, each) for each in (self.gain - GRID + 1, moves))
        return float((profit + np.outer(RESULTS, moves)).max(axis=1).mean() - profit.max())


def proposals(
    today: Today, fit: Uncertain, problem: Problem, held: Collection[str], noise: float | None
) -> list[Proposal]:
    """Best first. `problem` gives the margin and the bounds."""
    data = today.data
    market, found = designs.market_of(data, fit, today.levels(data.spend), noise), []
    for index, curve in _curves(today, fit, problem.margin, held).items():
        channel, spend = data.channels[index], today.spend[index] * market.shares[index]
        allowed = np.clip(GRID, problem.low[index], problem.high[index])
        weights = _carry_over(fit, channel, channel in held)
        after = designs.cool_down(data, weights)
        for change, periods in product(designs.CHANGES, designs.lengths(data)) if spend > 0 else ():
            multiples = 1 + change * np.convolve(np.ones(periods), weights)
            se, later = market.se(periods + after), max(designs.year_of(data) - periods - after, 0)
            value = curve.value(multiples[: periods + after], problem.margin * se / spend, allowed)
            found.append(
                Proposal(
                    *(channel, change, periods, after, market.groups, change * periods * spend, se),
                    value=REACHED * value * today.spend[index] * later,
                    cost=max(0.0, change * periods - curve.total(multiples)[0]) * spend,
                    noise_from=market.source,
                )
            )
    return sorted(found, key=lambda each: -each.net)


def _curves(today: Today, fit: Uncertain, margin: float, held: Collection[str]) -> dict[int, Curve]:
    """For each channel that spends today. Their slopes are drawn together as the advice draws them."""
    response, channels = today.response(fit), today.data.channels
    if not len(running := np.flatnonzero(today.spend > 0)):
        return {}
    plans = Plans.joined([Plans.moving(each, len(channels), GRID) for each in running.tolist()])
    values = np.column_stack([mean_outcomes(response, plans), response.errors(plans).loadings])
    values = values.reshape(len(running), len(GRID), -1) * margin / response.spend[0, running, None, None]
    values -= values[:, [len(GRID) // 2]]
    slopes, is_held = _SLOPE @ values, np.isin(channels, [*held])[running]
    biases = np.diag(is_held * np.hypot(slopes[:, 0], OFF_BY))
    means, sds = shrunk(slopes[:, 0] - 1, np.hstack([slopes[:, 1:], biases]))
    return {
        int(index): Curve.unknown(1 + mean, sd)
        if unknown
        else Curve(own[:, 0], own[:, 1:]).with_slope(1 + mean, sd)
        for index, own, unknown, mean, sd in zip(running, values, is_held, means, sds, strict=True)
    }


def _carry_over(fit: Uncertain, channel: str, is_held: bool) -> Array:
    """The slowest that any of the model's equations has for the channel. With no estimate, at least the prior's."""
    fits = getattr(fit, "nodes", {}).values()
    found = [np.array(each.weights) for own in fits for each in own.inputs.columns if each.node == channel]
    if is_held and any(own.form.carryover for own in fits):
        found.append(transforms.adstock_weights(-np.expm1(-priors.MEMORY.mean - priors.MEMORY.sd / 2)))
    return max(found or [np.ones(1)], key=lambda each: each @ np.arange(len(each)))
