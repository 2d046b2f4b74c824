"""A twin world: an ordinary world file whose equations are fitted to a table."""

import keyword
import re
import unicodedata
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from numpy.typing import NDArray

from adworlds import transforms
from adworlds.analysis.dataset import Dataset
from adworlds.analysis.identification import Held, Strategy
from adworlds.analysis.model import Model, node_fit
from adworlds.analysis.twin_equations import equation_of
from adworlds.arrays import Array
from adworlds.files.documents import validated
from adworlds.models.media_mix.fit import MediaMixFit
from adworlds.models.structural import observed_parents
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
    data: Dataset, strategy: Strategy, model: Model, held: Mapping[str, Held], margin: float
) -> str:
    """The file, checked by simulating it. Columns that never vary are left out; of a panel, it is the
    group of middle size. `margin` stands in where the graph file gives none."""
    graph, settings = data.graph, data.settings
    sizes = pd.Series(np.abs(data.values(graph.outcome))).groupby(data.groups).mean()
    group = sizes.sort_values(kind="stable").index[len(sizes) // 2]
    rows = data.groups == group
    values = {node: _as_number(data, node)[rows] for node in filter(data.varies, graph.observed)}
    name = _node_names(list(values))

    nodes, labels = {}, {name[node]: settings.labels[node] for node in values}
    for node, target in values.items():
        parents = tuple(parent for parent in observed_parents(graph, node) if parent in values)
        curves: list[str] = []
        if node not in (*graph.channels, *data.levels) and set(parents) & set(graph.channels):
            is_fitted = set(parents) == values.keys() & strategy.equations.get(node, ())
            fit = model.fits[node] if is_fitted else node_fit(data, node, parents)
            curves, target = (
                _curves(fit, group, name),
                target - fit.contributions(fit.inputs.matrix)[rows].sum(axis=1),
            )
            parents = tuple(parent for parent in parents if parent not in graph.channels)
        # No other name has two underscores in a row.
        calendar = f"{name[node]}__calendar"
        linear = {name[parent]: values[parent] for parent in parents}
        equation, seasons = equation_of(target, linear, curves, calendar, data.periods_a_year)
        if seasons:
            nodes[calendar], labels[calendar] = seasons, f"Calendar of {settings.labels[node]}"
        nodes[name[node]] = equation

    document = _settings(data, name, rows) | {"margin": float(f"{settings.margin or margin:.4g}")}
    equations = {"labels": labels, "nodes": nodes}
    World(Path("twin"), validated(WorldSettings, document | equations)).simulate()

    remarks = [
        f"The effect of {name[each]} is a placeholder: it has no estimate." for each in held if each in name
    ]
    if not settings.margin:
        remarks.append("No margin was given, so it is the one at which spend about breaks even.")
    if len(sizes) > 1:
        remarks.append("It stands for one group of the panel: that of middle size.")
    dump = partial(yaml.safe_dump, sort_keys=False, allow_unicode=True, width=110)
    comments = "".join(f"# {remark}\n" for remark in remarks)
    return f"{_HEADER}{comments}{dump(document, default_flow_style=None)}{dump(equations)}"


def _settings(data: Dataset, name: Mapping[str, str], rows: NDArray[np.bool_]) -> dict[str, Any]:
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
        letters = (
            each if f"a{each}".isidentifier() else "_" for each in unicodedata.normalize("NFKC", column)
        )
        stem = re.sub("_+", "_", "".join(letters))[:24].strip("_")
        if not stem.isidentifier() or keyword.iskeyword(stem) or stem in ("date", "null", *FUNCTIONS):
            stem = f"column_{stem}".strip("_")
        choices = (stem, *(f"{stem}_{number}" for number in range(2, len(columns) + 2)))
        names[column] = next(each for each in choices if each not in names.values())
    return names


def _curves(fit: MediaMixFit, group: int, name: Mapping[str, str]) -> list[str]:
    """Each channel's term in a world file's notation, for a group of this one's size."""
    equation, size = fit.equation, fit.form.sizes[group] if fit.form.sizes else 1
    tops = (
        equation.effect * fit.outcome_unit * size / transforms.hill(np.ones(1), equation.half, equation.slope)
    )
    halves, terms = equation.half * fit.spend_unit * size, []
    for channel, top, decay, half, slope in zip(
        fit.form.channels, tops, equation.decay, halves, equation.slope, strict=True
    ):
        spend = f"max({name[channel]}, 0)" if fit.table[channel].min() < 0 else name[channel]
        carried = f"adstock({spend}, {decay:.3f})" if decay >= 0.001 else spend
        terms.append(f"{top:.5g} * hill({carried}, {half:.5g}, {slope:.4g})")
    return terms
