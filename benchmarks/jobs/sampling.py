"""edtech's sales when every day's spend is raised by a step, from known equations.

The studies average the outcome's own noise out, which saves a third of the draws. So dowhy is timed both
with and without that noise, each beside our way to the same answer.
"""

from itertools import product

import numpy as np

from benchmarks.processes import timed
from benchmarks.rows import Row, check_agreement

STEP = 10_000
TARGET_AT_ROWS = {2_000: 10, 1_000_000: 3}


def ours(rows, noisy):
    import adworlds
    from adworlds.response.plans import Plans
    from adworlds.world.world import World

    world = adworlds.load_world("edtech").changed(periods=rows)
    if not noisy:
        return lambda: world.response(seed=9000).outcomes(Plans.moving(0, 1, shift=STEP))[0]
    nodes = world.settings.nodes | {"spend": f"{world.settings.nodes['spend']} + {STEP}"}
    raised = World(world.path, world.settings.model_copy(update={"nodes": nodes}))
    return lambda: raised.simulate(seed=9000)["sales"].to_numpy()


def dowhy(rows, noisy):
    """Its own interface for known mechanisms, with numpy's quickest generator: far quicker than scipy's."""
    import networkx as nx
    import pandas as pd
    from dowhy import gcm
    from dowhy.gcm.causal_mechanisms import ConditionalStochasticModel, StochasticModel

    rng = np.random.Generator(np.random.SFC64(9000))

    class Known(StochasticModel, ConditionalStochasticModel):
        def __init__(self, draw):
            self.draw = draw

        def fit(self, X, Y=None):
            pass

        def draw_samples(self, given):
            return self.draw(given)

        def clone(self):
            return self

    def sales(parents):
        mean = 10_000 + 0.75 * parents[:, 0] + 0.1 * parents[:, 1]
        return mean + rng.normal(0, 5000, len(mean)) if noisy else mean

    # Parents come in alphabetical order.
    mechanisms = {
        "spend": lambda n: rng.normal(100_000, 5000, n),
        "summer": lambda n: rng.random(n) < 92 / 365.25,
        "traffic": lambda parents: (
            4 * parents[:, 0] + 100_000 * parents[:, 1] + rng.normal(0, 50_000, len(parents))
        ),
        "sales": sales,
    }
    arrows = [("spend", "traffic"), ("summer", "traffic"), ("spend", "sales"), ("traffic", "sales")]
    model = gcm.ProbabilisticCausalModel(nx.DiGraph(arrows))
    for node, draw in mechanisms.items():
        model.set_causal_mechanism(node, Known(draw))
    gcm.config.disable_progress_bars()
    gcm.fit(model, pd.DataFrame(np.eye(4), columns=list(mechanisms)))
    raised = {"spend": lambda spend: spend + STEP}
    return lambda: gcm.interventional_samples(model, raised, num_samples_to_draw=rows)["sales"].to_numpy()


def run():
    cases = [{"rows": rows, "noisy": noisy} for rows, noisy in product(TARGET_AT_ROWS, (False, True))]
    for case, own, peer in zip(cases, timed(ours, cases), timed(dowhy, cases, "dowhy"), strict=True):
        rows, sales = case["rows"], own.answer
        moments = [{"mean": each.answer.mean(), "sd": each.answer.std()} for each in (own, peer)]
        # The draws differ, so allow five standard errors of each difference.
        error = 5 / np.sqrt(rows)
        check_agreement("dowhy", *moments, mean=error * np.sqrt(2) * sales.std() / sales.mean(), sd=error)
        label = f"{rows:,} rows, " + ("every node drawn" if case["noisy"] else "expected sales")
        yield Row(label, own.seconds, "dowhy.gcm", peer.seconds, faster=TARGET_AT_ROWS[rows])
