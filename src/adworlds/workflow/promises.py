"""What the advice says of a plan: its gain over today's spend, and how sure that is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from adworlds.data.dataset import Dataset
from adworlds.response.estimands import change, critical_t
from adworlds.response.plans import Plans, Uncertain, mean_outcomes
from adworlds.workflow.confounding import benchmarks

# The chances of a gain from which a plan is called very likely better, and probably better.
VERY_LIKELY, PROBABLY = 0.975, 0.8
AMOUNTS = ("gain", "se", "low", "high", "winners_curse", "profit", "profit_low", "profit_high", "extra_spend")


@dataclass(frozen=True)
class Promise:
    """Against today's spend, as means a row. `gain`, `se`, `low` and `high` are in the outcome's units.

    The `winners_curse` has been taken off the gain and its interval. `chance` is that of a gain above zero: in profit
    if the dataset has a margin, and else in outcome. A hidden cause as strong as the control `reversed_by` would
    reverse the sign of that gain.
    """

    gain: float = 0.0
    se: float = 0.0
    low: float = 0.0
    high: float = 0.0
    winners_curse: float = 0.0
    extra_spend: float = 0.0
    profit: float = 0.0
    profit_low: float = 0.0
    profit_high: float = 0.0
    chance: float = np.nan
    reversed_by: str | None = None

    def times(self, factor: float) -> Promise:
        """The same promise in other units, such as sums over a panel's groups."""
        return replace(self, **{name: factor * getattr(self, name) for name in AMOUNTS})

    @property
    def very_likely(self) -> bool:
        """Whether the advice says "Very likely better than today's budget"."""
        return self.chance >= VERY_LIKELY and self.reversed_by is None

    @property
    def keep(self) -> bool:
        """Whether the advice opens with "Keep the budget"."""
        return not self.chance >= PROBABLY


def priced(data: Dataset, response: Uncertain, pair: Plans, margin: float, curse: float = 0.0) -> Promise:
    """The second plan against the first. `curse` is the winner's curse, if it was chosen on these data."""
    extra, total = change(pair.extra(response.spend))[0], response.spend.mean(axis=0).sum()
    if np.abs(extra).sum() <= 1e-6 * total:
        return Promise()
    means, errors = mean_outcomes(response, pair), response.errors(pair)
    gain, se = means[1] - means[0] - curse, np.linalg.norm(errors.loadings[1] - errors.loadings[0])
    cost = float(extra.sum()) if abs(extra.sum()) > 1e-6 * total else 0.0
    middle, low, high = (gain + np.array([0, -1, 1]) * se * critical_t(errors.dof)).tolist()
    t = float((gain - (cost / margin if data.settings.margin else 0)) / (se or np.nan))
    return Promise(
        gain=middle,
        se=float(se),
        low=low,
        high=high,
        winners_curse=curse,
        extra_spend=cost,
        profit=margin * middle - cost,
        profit_low=margin * low - cost,
        profit_high=margin * high - cost,
        chance=float(stdtr(errors.dof, t)),
        reversed_by=_reversed_by(data, response, pair, t * se),
    )


def _reversed_by(data: Dataset, response: Uncertain, pair: Plans, gain: float) -> str | None:
    """No hidden cause can bias a test, so only the untested channels' part of the gain is at risk."""
    untested = ~np.isin(data.channels, [*data.tested])
    pair = Plans(np.where(untested, pair.scale, 1), pair.shift * untested, pair.window)
    extra, se = change(pair.extra(response.spend))[0], np.linalg.norm(change(response.errors(pair).loadings))
    return benchmarks(data).reversing(extra, gain / se) if se > 0 and extra.any() else None
