"""The features of a user's model, found among the columns of their table."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from adworlds.data.tables import Table
from adworlds.data.tables.cells import folded
from adworlds.data.tables.features import FeatureColumns
from adworlds.errors import InputError, unknown
from adworlds.graph.file import GraphFile
from adworlds.shapley.estimators import Estimator


def features_of(
    model: Any, listed: Sequence[str], table: Table, source: GraphFile, decimal: str | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The features under the model's names, for the table's rows; and the graph's or the table's name of each.

    `listed` are the table's columns in the model's order, for a model that has no names or other ones. A function,
    which says neither what it takes nor how many, gets by default the graph's columns and those `derived` from them.
    """
    estimator, settings = Estimator.of(model), source.settings
    columns = FeatureColumns(table.cells, table.headings, decimal)
    own, width = estimator.fitted_columns()
    named = [*table.frame, *settings.derived]
    if own is None and width is None and not listed:
        found = (_match(heading, named, folded) for heading in filter(None, columns.headings))
        listed = [each for each in found if each and each not in (settings.outcome, settings.date)]
    names = _names(own, width, listed)
    features, spelt = {}, {}
    for name, wanted in zip(names, listed or names, strict=True):
        heading = _match(wanted, columns.headings)
        spelt[name] = _match(heading or wanted, named, folded) or heading or wanted
        if spelt[name] == settings.date:
            features[name] = table.frame[settings.date]
        else:
            features[name] = columns.read(heading) if heading else _indicator(wanted, columns)
    if len(set(spelt.values())) < len(names):
        raise InputError("two of its features stand for the same column of the table")
    frame = pd.DataFrame(features)
    frame = frame.astype(_code_types(estimator, frame))
    frame = frame.astype(dict.fromkeys(_categories(estimator, frame), "category"))
    if settings.date:
        frame.index = pd.Index(table.frame[settings.date]).rename(None)
    return frame, spelt


def _names(own: Sequence[Any] | None, width: int | None, listed: Sequence[str]) -> list[str]:
    if own is None and not listed:
        raise InputError(
            f"it has no feature names; list the table's {width} columns in its order, with --features"
        )
    if listed and width not in (None, len(listed)):
        raise InputError(f"it takes {width} features, and --features lists {len(listed)}")
    if twice := [name for name in listed if listed.count(name) > 1]:
        raise InputError(f"--features lists {twice[0]!r} twice")
    names = [*map(str, listed if own is None else own)]
    for name, column in zip(names, listed, strict=False):
        if _match(column, names) not in (None, name):
            raise InputError(
                f"--features has {column!r} in the place of its {name!r}; keep to the model's order"
            )
    return names


def _plain(name: str) -> str:
    """LightGBM writes a space as `_`, and both it and XGBoost refuse some signs, which users replace."""
    return re.sub(r"[\W_]+", "_", folded(name)).strip("_")


def _match(name: str, known: Sequence[str], loosest: Callable[[str], str] = _plain) -> str | None:
    for spelling in (str, lambda each: each.replace(" ", "_"), folded, loosest):
        found = list(dict.fromkeys(each for each in known if each and spelling(each) == spelling(name)))
        if len(found) > 1:
            raise InputError(f"its feature {name!r} could be column {found[0]!r} or {found[1]!r}; rename one")
        if found:
            return found[0]
    return None


def _indicator(name: str, columns: FeatureColumns) -> pd.Series:
    """A feature that the table lacks may be one that `pandas.get_dummies` makes, such as region_North."""
    for heading in filter(None, columns.headings):
        if _plain(name).startswith(f"{_plain(heading)}_"):
            labels = columns.read(heading).astype(str)
            if labels.nunique() < len(labels) / 2 and (
                label := _match(name, [f"{heading}_{each}" for each in labels.unique()])
            ):
                return labels == label.removeprefix(f"{heading}_")
    raise InputError(
        f"the table lacks one of its features: {unknown('column', name, filter(None, columns.headings))}\n"
        "Add that column as the model was given it, or list the table's own names with --features"
    )


def _code_types(estimator: Estimator, frame: pd.DataFrame) -> dict[str, Any]:
    """XGBoost, from 3.1, takes whole numbers as categories only in the width that it was fitted with."""
    read = getattr(getattr(estimator.booster, "booster", None), "get_categories", None)
    stored = read(export_to_arrow=True).to_arrow() if read else None
    return {
        name: labels.type.to_pandas_dtype()
        for name, (_, labels) in zip(frame, stored or (), strict=False)
        if labels is not None and pa.types.is_integer(labels.type) and frame[name].dtype.kind in "iu"
    }


def _categories(estimator: Estimator, frame: pd.DataFrame) -> Iterator[str]:
    """The columns that XGBoost or LightGBM was given as pandas' categories, which a file of cells does not mark."""
    booster: Any = getattr(estimator.booster, "booster", None)
    if kinds := getattr(booster, "feature_types", None):
        yield from (name for name, kind in zip(frame, kinds, strict=True) if kind == "c")
    elif labels := list(getattr(booster, "pandas_categorical", None) or ()):
        # LightGBM keeps the labels of each such column in order, and a range only for a column of numbers.
        about = booster.dump_model(num_iteration=1)["feature_infos"]
        for name, stored in zip(frame, booster.feature_name(), strict=True):
            is_number = stored in about and not about[stored]["values"]
            fits = labels and not is_number and frame[name].dropna().isin(labels[0]).all()
            if fits or frame[name].dtype.kind == "O":
                labels = labels[1:]
                yield name
