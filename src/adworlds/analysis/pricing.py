"""What plans would gain, by a response that knows its own error."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import stdtr

from adworlds.analysis.dataset import Dataset
from adworlds.arrays import Array
from adworlds.response.estimands import critical_t, share_outside
from adworlds.response.plans import Plans, Response


def against_first(data: Dataset, response: Response, plans: Plans) -> pd.DataFrame:
    """The outcome a period under each later plan, less that under the first: gain, se, low, high and dof."""
    means, errors = response.outcomes(plans).mean(axis=1), response.errors(plans)
    assert errors
    gain = data.rows_a_period * (means[1:] - means[0])
    se = data.rows_a_period * np.linalg.norm(errors.loadings[1:] - errors.loadings[0], axis=1)
    reach = se * critical_t(errors.dof)
    return pd.DataFrame(
        {"gain": gain, "se": se, "low": gain - reach, "high": gain + reach, "dof": errors.dof}
    )


def gains(
    data: Dataset, response: Response, budgets: Mapping[str, Array], luck: Mapping[str, float]
) -> pd.DataFrame:
    """Each budget against today's, a period, less the `luck` of one that was chosen on these data.

    Without a margin, profit is NaN. `chance` is that of a gain above zero: in profit if known, else in outcome.
    """
    multipliers = np.array([np.ones(len(response.channels)), *budgets.values()])
    table = against_first(data, response, Plans.scaling(multipliers))
    table["luck"] = [luck.get(name, 0.0) for name in budgets]
    table[["gain", "low", "high"]] = table[["gain", "low", "high"]].sub(table["luck"], axis=0)
    table.loc[np.isclose(multipliers[1:], 1).all(axis=1), table.columns.drop("dof")] = 0.0
    spend, margin = response.spend.mean(axis=0) * data.rows_a_period, data.settings.margin or np.nan
    extra = (multipliers[1:] - 1) @ spend
    extra[np.abs(extra) < 1e-6 * spend.sum()] = 0
    for name, column in (("profit", "gain"), ("profit_low", "low"), ("profit_high", "high")):
        table[name] = margin * table[column] - extra
    chance = stdtr(table["dof"], (table["profit"] / margin).fillna(table["gain"]) / table["se"])
    table = table.assign(
        extra_spend=extra, chance=chance, outside=[_most_outside(data, each) for each in budgets.values()]
    )
    return table.drop(columns="dof").set_axis(pd.Index(budgets, name="plan")).reset_index()


def outside(data: Dataset, pairs: Plans) -> Array:
    """The share of rows that each pair of plans takes outside the spend that was seen in their own group."""
    groups = data.by_group(data.matrix(data.graph.channels))
    return np.average([share_outside(each, pairs) for each in groups], axis=0, weights=list(map(len, groups)))


def _most_outside(data: Dataset, budget: Array) -> float:
    """Of the channel that the budget takes furthest."""
    pairs = [Plans.moving(index, len(budget), [1, multiplier]) for index, multiplier in enumerate(budget)]
    return float(outside(data, Plans.joined(pairs)).max())
