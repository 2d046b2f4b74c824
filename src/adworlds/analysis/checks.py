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

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.errors import FitError
from adworlds.models.boosting import BoostedFit
from adworlds.models.covariance import by_period, long_run, persistence
from adworlds.models.media_mix.fit import MediaMixFit
from adworlds.workflow.confounding import benchmarks, robustness_value
from adworlds.workflow.promises import VERY_LIKELY, Promise
from adworlds.workflow.residuals import SPARE_ROWS, residuals, spend_history

HELD_OUT = 0.2


def holdout_table(data: Dataset, ours: MediaMixFit, trees: BoostedFit) -> pd.DataFrame:
    """By period: the outcome, and each model's prediction from the earlier periods. Empty if those are too few.

    Lift tests are left out, since they may lie in the later periods.
    """
    later = np.arange(len(data.times)) >= round((1 - HELD_OUT) * len(data.times))
    early = np.flatnonzero(~later[data.periods])
    try:
        # Its trend, seasons and units come from the earlier rows alone, which `refitted` would not do.
        refit = MediaMixFit(replace(data, table=data.table.iloc[early], experiments=()), ours.form)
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
    wide = np.hstack(
        [plain, plain**2, spend_history(data, [each for each in given if each in data.channels])]
    )
    return wide if 2 * wide.shape[1] < len(wide) - data.calendar_matrix.shape[1] else plain


def _test(data: Dataset, x: Array, y: Array, dof: int) -> tuple[float, float]:
    """The p-value and correlation: a t-test that the mean of x·y is zero, robust to memory and shared shocks."""
    products = by_period(x * y, data.periods)
    errors = long_run(products[None], persistence(products))
    # Residuals of one regression are tied together, and count as only `dof` rows.
    se = np.linalg.norm(errors.loadings) * np.sqrt(len(x) / dof)
    p = 2 * stdtr(errors.dof, -abs(products.sum()) / se) if se > 0 else 0.0
    return float(p), float(x @ y / np.sqrt((x @ x) * (y @ y)))


def sensitivity_table(data: Dataset, findings: Mapping[tuple[str, str], Promise]) -> pd.DataFrame:
    """A row for each move, by kind and name. Its gain is in profit if there is a margin, and else in outcome."""
    margin, rows = data.settings.margin, []
    for (kind, name), found in findings.items():
        if found.se > 0:
            t = (found.profit / margin if margin else found.gain) / found.se
            is_clear = not 1 - VERY_LIKELY < found.chance < VERY_LIKELY
            strength = robustness_value(t, benchmarks(data).dof)
            rows.append((kind, name, t > 0, strength, is_clear, found.reversed_by or ""))
    return pd.DataFrame(rows, columns=["kind", "name", "gains", "strength", "clear", "reversed_by"])


def benchmark_table(data: Dataset, held: Collection[str]) -> pd.DataFrame:
    """How strong the measured controls are: each one's share of what all else leaves unexplained, in the
    outcome and in the channel where that share is largest."""
    found = benchmarks(data)
    alone = zip(data.channels, np.eye(len(data.channels)), strict=True)
    shares = [found.of_move(own) for channel, own in alone if channel not in held]
    rows = [
        (control, share, max(each[control] for each in shares))
        for control, share in found.of_outcome.items()
        if shares
    ]
    return pd.DataFrame(rows, columns=["control", "of_outcome", "of_spend"])
