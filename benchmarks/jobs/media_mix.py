"""`media_mix` and PyMC-Marketing on the same data: CPU time, and the error of their ROI.

PyMC-Marketing keeps its default priors and sampler. It has no default transforms, so it gets geometric
adstock over 8 weeks, logistic saturation and two yearly harmonics.
"""

from dataclasses import replace

import numpy as np

from benchmarks.processes import timed
from benchmarks.rows import BenchmarkError, Row

WORLDS = (
    *("kuebler", "carryover", "s_curve", "branded_search", "steady_giant", "lockstep"),
    *("fair_weather", "synergy", "multiplicative", "drifting"),
)
# The two models differ, so each is held to the truth: our mean error may pass the peer's by at most this.
# Each data set's errors are published, whichever is the smaller.
SLACK = 0.05


def ours(columns, y, channels):
    import pandas as pd

    from adworlds import MediaMixModel

    X = pd.DataFrame(columns)

    def work():
        found = MediaMixModel(channels).fit(X, y).effects().query("estimand == 'roi'")
        return found[["estimate", "low", "high"]].to_numpy().T

    return work


def pymc_marketing(columns, y, channels, sample=False):
    import pandas as pd
    import pymc
    from pymc_marketing.mmm import MMM, GeometricAdstock, LogisticSaturation

    X, y = pd.DataFrame(columns), pd.Series(y, name="y")
    controls = [name for name in X if name not in ("date", *channels)]
    # Its priors expect controls of about unit size, and it leaves their scaling to the user.
    X = X.assign(**{name: (X[name] - X[name].mean()) / X[name].std() for name in controls})
    per_unit = y.abs().max() / X[channels].sum().to_numpy()

    def work():
        model = MMM(
            date_column="date",
            channel_columns=channels,
            control_columns=controls or None,
            target_column="y",
            adstock=GeometricAdstock(l_max=8),
            saturation=LogisticSaturation(),
            yearly_seasonality=2,
        )
        model.build_model(X, y)
        if not sample:
            lifts = pymc.find_MAP(model=model.model, progressbar=False)["channel_contribution"].sum(axis=0)
            return [pd.Series(lifts, model.model.coords["channel"])[channels].to_numpy() * per_unit]
        lifts = model.fit(X, y, cores=1, random_seed=0, progressbar=False).posterior["channel_contribution"]
        draws = lifts.sum("date").sel(channel=channels).to_numpy().reshape(-1, len(channels)) * per_unit
        return [draws.mean(axis=0), *np.quantile(draws, [0.025, 0.975], axis=0)]

    return work


def data_set(name, periods=None):
    """A case, and the true ROI of its very rows."""
    import adworlds
    from adworlds.articles.kuebler.tables import CHANNELS, kuebler_data, true_mix
    from adworlds.graph.features import feature_set
    from adworlds.response.estimands import contrasts, effects

    if name == "kuebler":
        data = kuebler_data().reset_index(names="date")
        names, outcome, channels, true = (
            CHANNELS,
            "Sales",
            CHANNELS,
            true_mix(data[list(CHANNELS)].to_numpy()),
        )
    else:
        world = adworlds.load_world(name)
        world = world.changed(periods=periods) if periods else world
        data, true = world.simulate(seed=0), world.response(seed=0)
        names, outcome, channels = feature_set(world.graph, "causal").names, world.outcome, world.channels
    columns = {column: data[column].to_numpy() for column in ("date", *names)}
    truth = effects(true, contrasts(dict.fromkeys(true.channels, 0), ["roi"])).estimate
    return {"columns": columns, "y": data[outcome].to_numpy(), "channels": list(channels)}, truth


def _error(found, truth):
    """Σ |estimate − truth| / Σ truth over the channels, since a true ROI may be 0."""
    return np.abs(found.answer[0] - truth).sum() / truth.sum()


def _rows(names, cases, truths, peers, against):
    measures = []
    for name, case, truth, own, peer in zip(names, cases, truths, timed(ours, cases), peers, strict=True):
        errors = _error(own, truth), _error(peer, truth)
        measures.append((f"`{name}`, {len(case['y']):,} rows", own.seconds, peer.seconds, *errors))
    means = np.mean([each[1:] for each in measures], axis=0)
    if not means[2] <= means[3] + SLACK:
        raise BenchmarkError(f"our mean ROI error is {means[2]:.1%} and theirs {means[3]:.1%}")
    if len(measures) > 2:
        measures.append(("Mean", *means))
    return [
        Row(label, own, against, peer, faster=100, note=f"ROI error {error:.1%} against {their_error:.1%}")
        for label, own, peer, error, their_error in measures
    ]


def _against_map(names, periods):
    cases, truths = zip(*map(data_set, names, periods, strict=True), strict=True)
    return _rows(names, cases, truths, timed(pymc_marketing, cases, "media_mix"), "PyMC-Marketing, MAP")


def run():
    return _against_map(["carryover"] * 2, [156, 1560])


def worlds():
    return _against_map(WORLDS, [None] * len(WORLDS))


def nuts():
    """A MAP fit warms the compiler up, since one run of the sampler takes minutes."""
    case, truth = data_set("branded_search")
    _, peer = timed(pymc_marketing, [case, case | {"sample": True}], "media_mix")
    (row,) = _rows(["branded_search"], [case], [truth], [peer], "PyMC-Marketing, NUTS")
    each = zip(case["channels"], truth, *peer.answer, strict=True)
    said = "; ".join("{} is {:.2f}, and NUTS gives {:.2f} ({:.2f} to {:.2f})".format(*one) for one in each)
    return [replace(row, note=f"{row.note}. The ROI of {said}")]
