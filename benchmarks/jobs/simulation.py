"""The simulator against its own random numbers, a loop's replicates together and apart, and the truth."""

import numpy as np

from benchmarks.processes import timed
from benchmarks.rows import Row, check_agreement

ROWS = 1_000_000
RANDOM_WORLDS = 12


def gaussian(draws_only):
    import adworlds
    from adworlds.world.expressions import calls

    world = adworlds.load_world("edtech").changed(periods=ROWS)
    terms = sum(len(calls(equation, "noise")) for equation in world.mechanism.equations.values())
    generator = np.random.Generator(np.random.SFC64(0))
    if draws_only:
        return lambda: len([generator.standard_normal(ROWS) for _ in range(terms)])
    return lambda: len(world.simulate())


def loop(replicates, together):
    import adworlds
    from adworlds.world.noise import Noise

    world = adworlds.load_world("budget_feedback")
    batches = [range(replicates)] if together else [[index] for index in range(replicates)]
    return lambda: {
        "outcome": [table[world.outcome] for each in batches for table in world.samples(Noise(0, each))]
    }


def truth(budgets):
    import adworlds
    from adworlds.response.estimands import contrasts
    from adworlds.world.truth import best_budgets, true_effects

    worlds = [adworlds.random_world(9001, index).world for index in range(RANDOM_WORLDS)]
    if budgets:
        return lambda: [best_budgets(world, rows=2000) for world in worlds]
    return lambda: [
        true_effects(each, contrasts(dict.fromkeys(each.channels, 0), ["marginal_roi"])) for each in worlds
    ]


def run():
    own, drawing = timed(gaussian, [{"draws_only": False}, {"draws_only": True}])
    yield Row(
        f"`edtech`, {ROWS:,} rows", own.seconds, "drawing its random numbers", drawing.seconds, within=1.5
    )
    for count in (10, 200):
        together, apart = timed(loop, [{"replicates": count, "together": each} for each in (True, False)])
        check_agreement("one at a time", together.answer, apart.answer, outcome=1e-9)
        yield Row(
            f"`budget_feedback`, {count} replicates together",
            together.seconds,
            "one at a time",
            apart.seconds,
        )
    labels = "Every marginal ROI of a random world", "Both of its best budgets, on 2,000 rows"
    for label, found in zip(labels, timed(truth, [{"budgets": False}, {"budgets": True}]), strict=True):
        yield Row(label, found.seconds / RANDOM_WORLDS, note=f"Mean of {RANDOM_WORLDS} worlds")
