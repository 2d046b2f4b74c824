import numpy as np
import pytest

from adworlds.readings.smoothing import smooth
from adworlds.response.carry_over import Additive, CarryOver
from adworlds.response.plans import Plans


def test_outcomes_and_means_are_sums_of_the_curves():
    rng = np.random.default_rng(0)
    spend = rng.uniform(1, 9, (40, 2))
    curves = [smooth(x, np.sqrt(x)) for x in spend.T]
    response = Additive(("a", "b"), CarryOver(spend, spend, [[1], [1]], [slice(0, 40)]), curves)
    plans = Plans(rng.choice([0, 1, 1.5], (30, 2)), rng.choice([0.0, 2.0], (30, 2)))
    planned = plans.applied(spend)
    expected = curves[0](planned[..., 0]) + curves[1](planned[..., 1])
    assert response.outcomes(plans) == pytest.approx(expected)
    assert response.means(plans) == pytest.approx(expected.mean(axis=1))
