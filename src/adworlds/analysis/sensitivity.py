"""How strong a cause that the table lacks would have to be, to reverse a finding."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from adworlds.analysis.dataset import Dataset
from adworlds.analysis.effects import against_first
from adworlds.analysis.residuals import relative_sizes, residuals
from adworlds.arrays import Array
from adworlds.models.media_mix.fit import MediaMixFit
from adworlds.response.plans import Plans, Response


def robustness(t: float, dof: float) -> float:
    """The share R of the unexplained variance, of both spend and outcome, at which the bias equals the estimate.

    In least squares, leaving out such a cause biases an estimate by SE × √dof × R / √(1 − R).
    With f = t / √dof, that is the estimate when R = (√(f⁴ + 4f²) − f²) / 2 = 2 / (1 + √(1 + 4 / f²)).
    """
    return float(2 / (1 + np.sqrt(1 + 4 * dof / t**2))) if t else 0.0


def sensitivity_table(
    data: Dataset,
    response: Response,
    fit: MediaMixFit,
    moves: Mapping[tuple[str, str], tuple[Array, Array, float]],
) -> pd.DataFrame:
    """`moves` gives a budget, the one that replaces it and the luck in that choice, by kind and name. A move's
    gain is in profit if there is a margin, and else in outcome. `strength` is the robustness of its sign."""
    dof, margin = len(data.table) - fit.solution.freedom.sum(), data.settings.margin
    spend, rows = response.spend.mean(axis=0) * data.rows_a_period, []
    for (kind, name), (before, after, luck) in moves.items():
        if not np.allclose(before, after):
            found = against_first(data, response, Plans.scaling([before, after])).iloc[0]
            gain = found["gain"] - luck - ((after - before) @ spend / margin if margin else 0)
            rows.append((kind, name, gain > 0, robustness(gain / found["se"], dof)))
    return pd.DataFrame(rows, columns=["kind", "name", "gains", "strength"])


def benchmark_table(data: Dataset, fit: MediaMixFit, held: Collection[str]) -> pd.DataFrame:
    """How strong the measured controls are: each one's share of what all else leaves unexplained, in the
    outcome and in the channel where that share is largest."""
    controls = list(filter(data.varies, dict.fromkeys(column.node for column in fit.form.controls)))
    channels = [channel for channel in data.graph.channels if channel not in held]
    sizes, media = relative_sizes(data), fit.contributions(fit.inputs.matrix)
    outcome, spend = fit.target[:, None] / sizes, data.matrix(channels) / sizes

    def unexplained(nodes: list[str]) -> Array:
        given = data.matrix(nodes)
        return np.append(
            residuals(data, outcome, np.hstack([given, media])).share, residuals(data, spend, given).share
        )

    rows, with_all = [], unexplained(controls)
    for control in controls if channels else ():
        shares = np.maximum(0, 1 - with_all / unexplained([each for each in controls if each != control]))
        rows.append((control, shares[0], shares[1:].max()))
    return pd.DataFrame(rows, columns=["control", "of_outcome", "of_spend"])
