"""edtech's ATE and its robust standard error, from a fitted regression and its covariance."""

from copy import copy
from itertools import product

from benchmarks.processes import timed
from benchmarks.rows import check_agreement, race

STEP = 10_000


def ours(columns, model):
    from dataclasses import replace

    import pandas as pd

    import adworlds
    from adworlds.data.dataset import Dataset
    from adworlds.graph.features import feature_set
    from adworlds.response.estimands import Contrast, effects
    from adworlds.study.methods import model_named

    world = adworlds.load_world("edtech")
    data = Dataset.of(pd.DataFrame(columns), world.graph_file)
    fit = model_named(model)(replace(data, features=feature_set(world.graph, "causal")))

    def work():
        # A copy has nothing cached from the last run.
        found = effects(copy(fit), [Contrast("spend", "ate", STEP)])
        return {"estimate": found.estimate[0], "se": found.se[0]}

    return work


def marginaleffects(columns, model, autodiff):
    import marginaleffects
    import pandas as pd
    import polars as pl
    import statsmodels.formula.api as smf
    from statsmodels.genmod import families

    table, formula = pd.DataFrame(columns), "sales ~ spend + summer"
    gamma = families.Gamma(families.links.Log())
    fit = (smf.ols(formula, table) if model == "linear" else smf.glm(formula, table, family=gamma)).fit(
        cov_type="HC3"
    )
    marginaleffects.autodiff(autodiff)

    def forward(spend):
        """Given a number, it would step half of it each way."""
        return pl.DataFrame({"low": spend, "high": spend + STEP})

    def work():
        found = marginaleffects.avg_comparisons(fit, variables={"spend": forward})
        return {"estimate": found["estimate"][0] / STEP, "se": found["std_error"][0] / STEP}

    return work


def run():
    import adworlds

    world, cases = adworlds.load_world("edtech"), []
    for rows, model in product((1826, 100_000), ("linear", "glm")):
        table = world.simulate(seed=9000, periods=rows).drop(columns="date")
        cases.append({"columns": {name: table[name].to_numpy(float) for name in table}, "model": model})
    ways = {
        name: timed(marginaleffects, [case | {"autodiff": autodiff} for case in cases], "marginaleffects")
        for name, autodiff in (("marginaleffects", False), ("marginaleffects with JAX", True))
    }
    for place, (case, own) in enumerate(zip(cases, timed(ours, cases), strict=True)):
        peers = {name: found[place] for name, found in ways.items()}
        for name, peer in peers.items():
            # Our SE also allows for autocorrelation, so it is near HC3 here and not equal to it.
            check_agreement(name, own.answer, peer.answer, estimate=1e-5, se=0.1)
        yield race(f"`{case['model']}`, {len(case['columns']['sales']):,} rows", own, peers, faster=10)
