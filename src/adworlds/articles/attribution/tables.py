"""Each channel's share of revenue, by Shapley values from zero spend, against its true share."""

from collections.abc import Iterator

import numpy as np

from adworlds.arrays import Array
from adworlds.articles.cases import Context, less_reference, replicated, summary, true_attribution
from adworlds.graph.features import FEATURE_SETS, Features, identification
from adworlds.shapley import Attribution, attribute
from adworlds.study.methods import model_named
from adworlds.study.probes.probe import Tables
from adworlds.study.trial import Replicate, Row, fill, filling
from adworlds.world.world import load_world

WORLDS = ("fair_weather", "carryover", "synergy", "branded_search", "funnel")
MODELS = ("linear", "xgboost", "xgboost_tuned", "media_mix")
REPLICATES, QUICK = 25, 2


def attribution(context: Context) -> Tables:
    worlds = [load_world(name) for name in WORLDS]
    rows = replicated(context, _record, worlds, QUICK if context.quick else REPLICATES, "attribution")
    keys, of_channel = ["world", "features", "model"], rows["channel"].notna()
    errors = rows[~of_channel]
    over_linear = less_reference(errors, ["world", "features", "measure", "replicate"], "model", "linear")
    tables = {
        "attribution": summary(rows[of_channel], [*keys, "channel"]),
        "errors": summary(errors.assign(over_linear=over_linear), [*keys, "measure"], ["over_linear"]),
    }
    labels = {world.name: identification(world.graph) for world in worlds}
    return {name: table.assign(identification=table["world"].map(labels)) for name, table in tables.items()}


def errors_of(shares: Array, truth: Array) -> dict[str, float]:
    """`revenue`: the channels' errors added up, in percent of revenue.

    `split`: the percent of the channels' joint credit that goes to the wrong one, whatever its total.
    """
    split, true_split = (each / np.abs(each).sum() for each in (shares, truth))
    return {"revenue": np.abs(shares - truth).sum(), "split": 100 * np.abs(split - true_split).sum() / 2}


def _record(replicate: Replicate) -> Iterator[Row]:
    world = replicate.world

    def shares(found: Attribution) -> Array:
        values = found.values[:, [found.players.index(channel) for channel in world.channels]]
        return 100 * values.mean(axis=0) / replicate.table[world.outcome].mean()

    # Feature sets often coincide, and then one fit serves them all.
    estimated: dict[tuple[str, Features], Array] = {}

    truth = shares(true_attribution(replicate, "zero_spend"))
    for name in FEATURE_SETS:
        data = replicate.dataset(name)
        for model in MODELS:
            keys: Row = {"features": name, "model": model}
            channels = [keys | {"channel": channel} for channel in world.channels]
            errors = [keys | {"measure": measure} for measure in ("revenue", "split")]
            fill(channels, truth=truth)
            with filling([*channels, *errors]):
                if (model, data.features) not in estimated:
                    fit = model_named(model)(data)
                    estimated[model, data.features] = shares(attribute(fit, kind="zero_spend"))
                found = estimated[model, data.features]
                fill(channels, estimate=found)
                fill(errors, estimate=errors_of(found, truth).values())
            yield from [*channels, *errors]
