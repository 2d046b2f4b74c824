import numpy as np
import pytest
import statsmodels.formula.api as smf

import adworlds
from adworlds.data.dataset import Dataset
from adworlds.errors import FitError
from adworlds.response.estimands import contrasts, effects
from adworlds.study.methods import model_named
from adworlds.world.noise import Noise
from adworlds.world.truth import steps, true_effects


def fitted(world, table):
    return model_named("graph")(Dataset.of(table, world.graph_file))


def toy(write, nodes, hidden=()):
    head = f"periods: 3000\nchannels: [x]\noutcome: y\nhidden: {list(hidden)}\nnodes:\n  x: normal(10, 2)\n"
    return adworlds.load_world(write(head + "".join(f"  {node}\n" for node in nodes)))


def test_in_edtech_it_is_the_sum_over_paths_with_sobels_error():
    world = adworlds.load_world("edtech")
    table = world.simulate()
    fit = fitted(world, table)
    found = effects(fit, contrasts({"spend": 10_000}, ["ate"]))
    traffic = smf.ols("traffic ~ spend + summer", table).fit(cov_type="HC3")
    sales = smf.ols("sales ~ spend + traffic", table).fit(cov_type="HC3")
    a, b = traffic.params["spend"], sales.params["traffic"]
    path = sales.t_test([0, 1, a])
    assert found.estimate[0] == pytest.approx(path.effect[0])
    assert found.se[0] == pytest.approx(np.hypot(path.sd.item(), b * traffic.bse["spend"]), rel=0.1)
    assert found.low[0] < 1.15 < found.high[0]
    np.testing.assert_allclose(fit.predict(table), sales.fittedvalues)
    np.testing.assert_allclose(fit.evaluate(fit.inputs.matrix), sales.fittedvalues)


def test_it_is_right_in_the_funnel_where_no_adjustment_is():
    world = adworlds.load_world("funnel")
    wanted = contrasts(steps(world), ["ate"])
    truth = true_effects(world, wanted).value
    found = [effects(fitted(world, table), wanted) for table in world.samples(Noise(0, range(30)))]
    np.testing.assert_allclose(np.mean([each.estimate for each in found], axis=0), truth, atol=0.12)
    assert np.mean([(each.low < truth) & (truth < each.high) for each in found]) >= 0.88


@pytest.mark.parametrize(
    ("nodes", "hidden", "truth"),
    [
        (["y: normal(2 * x + 0.5 * lag(y), 1)"], [], 4),
        (["m: normal(x + 0.2 * lag(y), 1)", "y: normal(2 * m, 1)"], [], 2 / 0.6),
        (["h: normal(2 * lag(x), 1)", "m: normal(h, 1)", "y: normal(x + 0.5 * m, 1)"], ["h"], 2),
        (["y: normal(x + 0.5 * adstock(lag(y), 0.6), 1)"], [], 2),
        (["h: x + 0.6 * lag(h)", "y: normal(h, 1)"], ["h"], 2.5),
    ],
)
def test_loops_lags_and_hidden_mediators(write, nodes, hidden, truth):
    world = toy(write, nodes, hidden)
    fit = fitted(world, world.simulate())
    wanted = contrasts({"x": 0.5}, ["ate"])
    found = effects(fit, wanted)
    assert abs(found.estimate[0] - truth) < 3 * found.se[0] < 0.15 * truth
    assert effects(fit.refitted(np.arange(1500)), wanted).estimate[0] == pytest.approx(truth, rel=0.1)


def test_a_loop_that_explodes_is_refused(write):
    world = toy(write, ["y: normal(x + 0.5 * lag(y), 1)"])
    table = world.simulate(periods=400).assign(y=1.005 ** np.arange(400.0))
    with pytest.raises(FitError, match="never settles"):
        fitted(world, table)
