"""For a linear model, the interventional Shapley value of a channel is β (x − mean x).

So its mean is 0, it crosses zero at the mean spend, its mean size is |β| times the mean of |x − mean x|, and
its slope is β. Only the last is about the return on spend alone.
"""

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.articles.cases import Context, by_player, replicated, study_world, summary
from adworlds.models.regression import linear
from adworlds.response.estimands import Contrast, effects
from adworlds.shapley import attribute
from adworlds.study.measures import grouped
from adworlds.study.probes.probe import Tables
from adworlds.study.trial import Replicate, Row, fill, filling

WORLD = "straight_lines"
REPLICATES, QUICK = 200, 10


def identities(context: Context) -> Tables:
    world = study_world(WORLD)
    rows = replicated(context, _record, [world], QUICK if context.quick else REPLICATES, "identities")
    keys = ["channel", "quantity"]
    misses = grouped(rows.assign(miss=(rows["estimate"] - rows["identity"]).abs()), keys)["miss"].max()
    first = Replicate.drawn(world, context.seed, 0)
    values, _ = _explained(first)
    lines = first.table.melt(value_vars=world.channels, var_name="channel", value_name="spend")
    lines["value"] = values.melt(value_vars=world.channels)["value"]
    lines["true_return"] = [_true_return(first, channel) for channel in lines["channel"]]
    table = summary(rows, keys, ["identity"]).assign(largest_miss=misses.to_numpy())
    return {"identities": table, "values": lines}


def measured(spend: Array, values: Array) -> dict[str, float]:
    """What a reader takes from the plots of one channel's values."""
    slope, intercept = np.polyfit(spend, values, 1)
    return {
        "mean_value": values.mean(),
        "zero_crossing": -intercept / slope,
        "importance": np.abs(values).mean(),
        "slope": slope,
        "negative_pct": 100 * np.mean(values < 0),
    }


def implied(spend: Array, beta: float) -> dict[str, float]:
    """The same quantities, from the coefficient and the spend alone."""
    centred = spend - spend.mean()
    return {
        "mean_value": 0.0,
        "zero_crossing": spend.mean(),
        "importance": abs(beta) * np.abs(centred).mean(),
        "slope": beta,
        "negative_pct": 100 * np.mean(beta * centred < 0),
    }


def _true_return(replicate: Replicate, channel: str) -> float:
    return replicate.world.settings.parameters[f"{channel}_return"]


def _explained(replicate: Replicate) -> tuple[pd.DataFrame, dict[str, float]]:
    """Each channel's Shapley values, and its fitted coefficient."""
    fit = linear(replicate.dataset("causal"))
    betas = effects(fit, [Contrast(channel, "roi") for channel in fit.channels]).estimate
    return by_player(attribute(fit)), dict(zip(fit.channels, betas, strict=True))


def _record(replicate: Replicate) -> list[Row]:
    spend = {channel: replicate.table[channel].to_numpy() for channel in replicate.world.channels}
    rows: list[Row] = [
        {"channel": channel, "quantity": quantity, "truth": truth}
        for channel, x in spend.items()
        for quantity, truth in implied(x, _true_return(replicate, channel)).items()
    ]
    with filling(rows):
        values, betas = _explained(replicate)
        estimates = [
            each for name, x in spend.items() for each in measured(x, values[name].to_numpy()).values()
        ]
        identity = [each for name, x in spend.items() for each in implied(x, betas[name]).values()]
        fill(rows, estimate=estimates, identity=identity)
    return rows
