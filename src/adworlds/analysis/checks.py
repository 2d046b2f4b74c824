"""Three checks of the advice.

Holdout: how well the models predict later periods that they were not shown.
Independence: the conditional independencies that the graph implies, tested on the table.
Sensitivity: how strong a cause that the table lacks would have to be, to reverse a finding.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import stdtr
from statsmodels.stats.multitest import multipletests

from adworlds import transforms
from adworlds.analysis.effects import against_first
from adworlds.arrays import Array
from adworlds.data.columns import HISTORY_DECAYS
from adworlds.data.dataset import Dataset
from adworlds.errors import FitError
from adworlds.models.boosting import BoostedFit
from adworlds.models.covariance import by_period, long_run, persistence
from adworlds.models.media_mix.fit import MediaMixFit
from adworlds.response.plans import WHOLE_TABLE, Plans, Uncertain
from adworlds.workflow.residuals import SPARE_ROWS, relative_sizes, residuals

HELD_OUT = 0.2


def holdout_table(data: Dataset, ours: MediaMixFit, trees: BoostedFit) -> pd.DataFrame:
    """By period: the outcome, and each model's prediction from the earlier periods. Empty if those are too few."""
    later = np.arange(len(data.times)) >= round((1 - HELD_OUT) * len(data.times))
    early = np.flatnonzero(~later[data.periods])
    try:
        # Its trend, seasons and units come from the earlier rows alone, which `refitted` would not do.
        refit = MediaMixFit(replace(data, table=data.table.iloc[early]), ours.form)
    except FitError:
        return pd.DataFrame()
    rows = {
        "actual": ours.target,
        "recommended": refit.predict(data.table),
        "xgboost": trees.refitted(early).predict(data.table),
    }
    totals = {name: np.bincount(data.periods, values) for name, values in rows.items()}
    return pd.DataFrame({"period": data.times, "held_out": later, **totals} if later.any() else None)


def holdout_errors(table: pd.DataFrame) -> dict[str, float]:
    """Σ |error| / Σ |outcome| over the later periods, for each model and for the earlier periods' `mean`."""
    if table.empty:
        return {}
    later = table[table["held_out"]].assign(mean=table.loc[~table["held_out"], "actual"].mean())
    misses = later[["recommended", "xgboost", "mean"]].sub(later["actual"], axis=0)
    return (misses.abs().sum() / later["actual"].abs().sum()).to_dict()


ALPHA = 0.05
# A long table can detect a link far too weak to matter.
LEAST_CORRELATION = 0.1


def implied(data: Dataset) -> dict[tuple[str, ...], list[tuple[str, str]]]:
    """The pairs of columns that the graph separates, by a minimal set of columns that does it."""
    graph, pairs = data.graph, defaultdict(list)
    # In a loop, what separates two nodes depends on their history as well.
    for first, second in () if graph.looped else combinations(filter(data.varies, graph.observed), 2):
        given = nx.find_minimal_d_separator(graph.arrows, first, second, restricted=set(graph.observed))
        if given is not None:
            pairs[graph.in_order(given)].append((first, second))
    return pairs


def independence_table(data: Dataset, inputs: Collection[str]) -> pd.DataFrame:
    """A row a pair: the correlation of their residuals, and its p-value after Holm's correction.

    A link between two of the model's `inputs` does not matter, since each is held still while the other moves.
    """
    rows = []
    for given, pairs in implied(data).items():
        nodes = data.graph.in_order(node for pair in pairs for node in pair)
        left = residuals(data, data.matrix(nodes), _flexible(data, given))
        owners = np.array([column.node for column in data.columns(nodes)])
        for pair in pairs if left.dof >= SPARE_ROWS else ():
            first, second = (left.values[:, (owners == node) & (left.share > 1e-12)].T for node in pair)
            if tests := [_test(data, x, y, left.dof) for x in first for y in second]:
                p, correlation = min(tests)
                matters = not all(node in inputs for node in pair)
                rows.append((*pair, ", ".join(given), correlation, min(1, p * len(tests)), matters))
    table = pd.DataFrame(rows, columns=["first", "second", "given", "correlation", "p_value", "matters"])
    if rows:
        table["p_value"] = multipletests(table["p_value"], method="holm")[1]
    table["contradicted"] = (table["p_value"] < ALPHA) & (table["correlation"].abs() > LEAST_CORRELATION)
    return table.sort_values("p_value", kind="stable", ignore_index=True)


def _flexible(data: Dataset, given: tuple[str, ...]) -> Array:
    """The columns with their squares, and spend with its history and roots, so that a bend or a carry-over
    is not taken for a missing arrow. A short table gets the columns alone."""
    plain = data.matrix(given)
    more = [plain**2]
    for channel in set(given).intersection(data.graph.channels):
        series = data.by_group(data.values(channel))
        for decay in (0, *(HISTORY_DECAYS if data.settings.date else ())):
            carried = np.concatenate([transforms.adstock(each, decay) for each in series])[:, None]
            more += [carried, np.sqrt(np.abs(carried) * relative_sizes(data))]
    wide = np.hstack([plain, *more])
    return wide if 2 * wide.shape[1] < len(wide) - data.calendar_matrix.shape[1] else plain


def _test(data: Dataset, x: Array, y: Array, dof: int) -> tuple[float, float]:
    """The p-value and correlation: a t-test that the mean of x·y is zero, robust to memory and shared shocks."""
    products = by_period(x * y, data.periods)
    errors = long_run(products[None], persistence(products))
    # Residuals of one regression are tied together, and count as only `dof` rows.
    se = np.linalg.norm(errors.loadings) * np.sqrt(len(x) / dof)
    p = 2 * stdtr(errors.dof, -abs(products.sum()) / se) if se > 0 else 0.0
    return float(p), float(x @ y / np.sqrt((x @ x) * (y @ y)))


def robustness_value(t: float, dof: float) -> float:
    """The robustness value of Cinelli and Hazlett (2020).

    It is the share R of the unexplained variance, of both spend and outcome, at which the bias equals the estimate.
    In least squares, leaving out such a cause biases an estimate by SE × √dof × R / √(1 − R).
    With f = t / √dof, that is the estimate when R = (√(f⁴ + 4f²) − f²) / 2 = 2 / (1 + √(1 + 4 / f²)).
    """
    return float(2 / (1 + np.sqrt(1 + 4 * dof / t**2))) if t else 0.0


def sensitivity_table(
    data: Dataset,
    response: Uncertain,
    fit: MediaMixFit,
    moves: Mapping[tuple[str, str], tuple[Array, Array, float]],
) -> pd.DataFrame:
    """`moves` gives a budget, the one that replaces it and the winner's curse in that choice, by kind and name.
    A move's gain is in profit if there is a margin, and else in outcome."""
    dof, margin = len(data.table) - fit.solution.freedom.sum(), data.settings.margin
    spend, rows = response.spend.mean(axis=0) * data.rows_a_period, []
    for (kind, name), (before, after, curse) in moves.items():
        if not np.allclose(before, after):
            found = against_first(data, response, Plans.scaling([before, after], WHOLE_TABLE)).iloc[0]
            gain = found["gain"] - curse - ((after - before) @ spend / margin if margin else 0)
            rows.append((kind, name, gain > 0, robustness_value(gain / found["se"], dof)))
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
        of_outcome = residuals(data, outcome, np.hstack([given, media])).share
        return np.append(of_outcome, residuals(data, spend, given).share)

    rows, with_all = [], unexplained(controls)
    for control in controls if channels else ():
        shares = np.maximum(0, 1 - with_all / unexplained([each for each in controls if each != control]))
        rows.append((control, shares[0], shares[1:].max()))
    return pd.DataFrame(rows, columns=["control", "of_outcome", "of_spend"])
