"""A twin world: an ordinary world file whose equations are fitted to a table.

Each column is a line in its parents, a calendar, and noise of its own kind.
"""

import keyword
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from adworlds import transforms
from adworlds.arrays import Array, Flags
from adworlds.data.calendar import CYCLES_NEEDED, YEAR
from adworlds.data.dataset import Dataset
from adworlds.files.documents import validated
from adworlds.graph.causal import Timing, observed_parents
from adworlds.models.covariance import persistence
from adworlds.models.media_mix.fit import MediaMixFit, best_sized, bic
from adworlds.models.media_mix.units import Form
from adworlds.models.rank import Basis
from adworlds.workflow.identification import Held, Strategy
from adworlds.workflow.spending import Today
from adworlds.world.file import WorldSettings
from adworlds.world.functions import FUNCTIONS
from adworlds.world.world import World

_FREQUENCIES = {"day": "daily", "week": "weekly", "month": "monthly"}
_HEADER = """\
# A twin world, fitted to a table. Score every method on it: adworlds compare THIS_FILE --out DIR
# It assumes the graph and the fitted forms, and has no hidden causes. Its truth is the media-mix model's
# estimate, so it flatters that model, and is no evidence that the estimates are right.
"""


def twin_text(
    today: Today,
    strategy: Strategy,
    fits: Mapping[str, MediaMixFit],
    held: Mapping[str, Held],
    margin: float,
) -> str:
    """The file, checked by simulating it. Columns that never vary are left out; of a panel, it is the
    group of middle size. `margin` stands in where the graph file gives none."""
    data, graph, settings = today.data, today.data.graph, today.data.settings
    sizes = pd.Series(np.abs(data.values(graph.outcome))).groupby(data.groups).mean()
    group = sizes.sort_values(kind="stable").index[len(sizes) // 2]
    rows = data.groups == group
    values = {node: _as_number(data, node)[rows] for node in filter(data.varies, graph.observed)}
    if today.follows_breaks:
        values |= {each: spend for each, spend in _as_it_runs(today, rows).items() if each in values}
    name = _node_names(list(values))
    idle = [each for each in graph.channels if each in values and not values[each].any()]

    nodes, labels = {}, {name[node]: settings.labels[node] for node in values}
    for node, target in values.items():
        parents = tuple(parent for parent in observed_parents(graph, node) if parent in values)
        curves: list[str] = []
        if node not in (*graph.channels, *data.levels) and set(parents) & set(graph.channels):
            is_fitted = set(parents) == values.keys() & strategy.equations.get(node, ())
            timings = dict.fromkeys(parents, Timing())
            # A test measures a whole effect on the outcome, which is no one equation's if spend has mediators.
            known = data if node == graph.outcome and not graph.mediators else replace(data, experiments=())
            fit = fits[node] if is_fitted else best_sized(known, Form.of(known, node, timings))
            curves = _curves(fit, group, name)
            shown = np.isin(fit.form.channels, [*name])
            target = target - fit.contributions(fit.inputs.matrix)[rows][:, shown].sum(axis=1)
            parents = tuple(parent for parent in parents if parent not in graph.channels)
        # No other name has two underscores in a row.
        calendar = f"{name[node]}__calendar"
        linear = {name[parent]: values[parent] for parent in parents}
        equation, seasons = _equation_of(target, linear, curves, calendar, data.periods_a_year)
        if seasons:
            nodes[calendar], labels[calendar] = seasons, f"Calendar of {settings.labels[node]}"
        nodes[name[node]] = "0" if node in idle else equation

    running = {node: name[node] for node in name if node not in idle}
    document = _settings(data, running, rows) | {"margin": float(f"{settings.margin or margin:.4g}")}
    equations = {"labels": labels, "nodes": nodes}
    World(Path("twin"), validated(WorldSettings, document | equations)).simulate()

    remarks = [
        f"The effect of {name[each]} is a placeholder: it has no estimate." for each in held if each in name
    ]
    if data.experiments and graph.mediators:
        remarks.append("Spend acts through other columns, so the equations may not follow the lift tests.")
    if today.follows_breaks:
        remarks.append("Each channel spends at today's level throughout.")
    remarks += [f"{name[each]} spends nothing today, so it is no channel here." for each in idle]
    if not settings.margin:
        remarks.append("No margin was given, so it is the one at which spend about breaks even.")
    if len(sizes) > 1:
        remarks.append("It stands for one group of the panel: that of middle size.")
    dump = partial(yaml.safe_dump, sort_keys=False, allow_unicode=True, width=110)
    comments = "".join(f"# {remark}\n" for remark in remarks)
    return f"{_HEADER}{comments}{dump(document, default_flow_style=None)}{dump(equations)}"


def _as_it_runs(today: Today, rows: Flags) -> dict[str, Array]:
    """One group's spend on each channel, had it always run at today's level, with the ups and downs that it had.

    Those are its spend over its mean in the year around. Before a launch, what came after is repeated.
    """
    data, found = today.data, {}
    span = round(max(data.periods_a_year or 0, today.stop - today.first))
    for channel, spend, counted in zip(
        data.channels, data.spend[rows].T, today.counted(data.spend)[rows].T, strict=True
    ):
        if not (level := spend[counted].sum() / max(counted.sum(), 1)) > 0:
            found[channel] = 0 * spend
            continue
        run = pd.Series(spend[min((spend > 0).argmax(), counted.argmax()) :])
        pattern = (run / run.abs().rolling(span, min_periods=1, center=True).mean()).fillna(0).to_numpy()
        found[channel] = np.resize(pattern[::-1], len(spend))[::-1] * level / pattern.mean()
    return found


def _settings(data: Dataset, name: Mapping[str, str], rows: Flags) -> dict[str, Any]:
    """The keys that come from the graph file and the dates."""
    settings, bounds = data.settings, data.settings.bounds
    channels = [channel for channel in settings.channels if channel in name]
    if isinstance(bounds, dict):
        bounds = {name[each]: bounds[each] for each in channels if each in bounds}
    frequency = _FREQUENCIES.get(data.period)
    document = {
        "description": "A twin of your table. It assumes the graph and the fitted forms.",
        "start": frequency and f"{data.table[settings.date][rows].iloc[0]:%Y-%m-%d}",
        "frequency": frequency,
        "periods": int(rows.sum()),
        "channels": [name[channel] for channel in channels],
        "outcome": name[settings.outcome],
        "step": {name[each]: step for each in channels if (step := settings.step_of(each))},
        "bounds": bounds,
        "currency": settings.currency,
    }
    return {key: value for key, value in document.items() if value}


def _as_number(data: Dataset, node: str) -> Array:
    """A world has no text. Two words become 0 and 1; more become the mean outcome at each, in SDs."""
    values = data.values(node)
    if len(data.levels.get(node, ())) <= 2:
        return values
    outcome = data.within_groups(data.values(data.graph.outcome))
    return pd.Series(outcome / outcome.std()).groupby(values).transform("mean").to_numpy()


def _node_names(columns: list[str]) -> dict[str, str]:
    """A different, valid name for each column, as like its own as can be."""
    names: dict[str, str] = {}
    for column in columns:
        normal = unicodedata.normalize("NFKC", column)
        letters = (each if f"a{each}".isidentifier() else "_" for each in normal)
        stem = re.sub("_+", "_", "".join(letters))[:24].strip("_")
        if not stem.isidentifier() or keyword.iskeyword(stem) or stem in ("date", "null", *FUNCTIONS):
            stem = f"column_{stem}".strip("_")
        choices = (stem, *(f"{stem}_{number}" for number in range(2, len(columns) + 2)))
        names[column] = next(each for each in choices if each not in names.values())
    return names


def _curves(fit: MediaMixFit, group: int, name: Mapping[str, str]) -> list[str]:
    """Each channel's term in a world file's notation, for a group of this one's size."""
    equation, size = fit.equation, fit.form.sizes[group] if fit.form.sizes else 1
    at_one = transforms.hill(np.ones(1), equation.half, equation.slope)
    tops = equation.effect * fit.units.outcome * size / at_one
    halves, terms = equation.half * fit.units.spend * fit.units.group_spend_sizes[group], []
    parameters = zip(tops, equation.decay, equation.delay, halves, equation.slope, strict=True)
    for channel, (top, decay, delay, half, slope) in zip(fit.form.channels, parameters, strict=True):
        if channel not in name:
            continue
        spend = f"max({name[channel]}, 0)" if fit.data.table[channel].min() < 0 else name[channel]
        late = f", delay={delay:.3g}" if delay else ""
        carried = f"adstock({spend}, {decay:.3f}{late})" if decay >= 0.001 or late else spend
        terms.append(f"{top:.5g} * hill({carried}, {half:.5g}, {slope:.4g})")
    return terms


Terms = Mapping[str, Array]


def _equation_of(
    target: Array, parents: Terms, curves: Sequence[str], calendar: str, periods_a_year: float | None
) -> tuple[str, str]:
    """The node's equation, and that of its `calendar` node, or "" if it needs none.

    `curves` are terms to add as they stand, which `target` no longer holds.
    """
    seasons = _seasons(target, parents, periods_a_year)
    constant, slopes, fitted = _least_squares(target, {**parents, **seasons})
    in_time = _sum([f"{slopes[term]:.5g} * {term}" for term in seasons if term in slopes])
    terms = [f"{constant:.6g}", *(f"{slopes[each]:.5g} * {each}" for each in parents if each in slopes)]
    mean = _sum([*terms, *[calendar] * bool(in_time), *curves])
    if curves or target.min() < 0 or not target.any():
        left = target - fitted
        sd = np.sqrt(left @ left / max(len(left) - len(slopes) - 1, 1))
        return f"{mean} + ar1({persistence(left):.2f}, {sd:.4g})", in_time
    return _not_negative(target, fitted, mean), in_time


def _not_negative(target: Array, fitted: Array, mean: str) -> str:
    """A flag, an amount that is often zero, or a positive amount, each with about the given mean."""
    on = target > 0
    level = target[on].mean()
    if not on.all():
        switch = f"bernoulli(min(max(({mean}) / {level:.5g}, 0), 1))"
        if np.isin(target, (0, 1)).all():
            return switch
        return f"{switch} * {level:.5g} * {_around_one(target[on] - level, level**2)}"
    return f"max({mean}, {target.min():.4g}) * {_around_one(target - fitted, float(np.mean(fitted**2)))}"


def _around_one(left: Array, mean_square: float) -> str:
    """Lognormal noise with mean 1, which gives a variable of this mean square the variance of `left`."""
    variance = np.log1p(left.var() / mean_square)
    return f"exp(ar1({persistence(left):.2f}, {np.sqrt(variance):.4g}) - {variance / 2:.4g})"


def _seasons(target: Array, parents: Terms, periods_a_year: float | None) -> Terms:
    """The trends and waves that lower the BIC, tried in turn. Residuals with memory would excuse any smooth
    term, so each is judged on what the last period's value leaves."""
    if not periods_a_year:
        return {}
    t = np.arange(len(target))
    blocks = [{"trend()": t / len(t)}, {f"trend() ** {k}": (t / len(t)) ** k for k in (2, 3)}]
    cycles = [each for each in (periods_a_year, 7 * periods_a_year / YEAR) if len(t) >= CYCLES_NEEDED * each]
    for period in (cycle / k for cycle in cycles for k in (1, 2, 3) if cycle / k > 2):
        peaks = {f"season({period:.6g}, {at:.4g})": at for at in (0, period / 4)}
        blocks.append({term: np.cos(2 * np.pi * (t - at) / period) for term, at in peaks.items()})

    def criterion(terms: Terms) -> float:
        left = target - _least_squares(target, {**parents, **terms})[2]
        return bic(left[1:] - persistence(left) * left[:-1], len(terms))

    chosen: Terms = {}
    for block in blocks:
        chosen = min(chosen, {**chosen, **block}, key=criterion)
    return chosen


def _least_squares(target: Array, terms: Terms) -> tuple[float, dict[str, float], Array]:
    """The constant, the slope of each term that the others do not fix, and the fitted values."""
    matrix = np.column_stack([*terms.values(), np.zeros(len(target))])
    basis = Basis.of(matrix)
    design = basis.design(matrix)
    solved = np.linalg.lstsq(design, target)[0]
    slopes = solved[1:] / basis.scale
    named = dict(zip(np.array([*terms])[basis.kept].tolist(), slopes.tolist(), strict=True))
    return solved[0] - slopes @ basis.centre, named, design @ solved


def _sum(terms: Sequence[str]) -> str:
    return " + ".join(terms).replace("+ -", "- ")
