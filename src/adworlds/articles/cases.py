"""Case studies: their names, what each is given, and running one over replicates."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from adworlds.files.bundled import FOLDER
from adworlds.shapley import Attribution, attribute
from adworlds.study.measures import counts, means
from adworlds.study.probes.probe import Tables
from adworlds.study.replication import Series, run_series
from adworlds.study.run import Results
from adworlds.study.trial import Replicate, Row
from adworlds.study.workers import Workers
from adworlds.world.world import World, load_world


@dataclass(frozen=True)
class Context:
    """`needed` holds the tables of the studies that this one `needs`. A case adds to `notes` whatever a
    reader should be told, such as data that could not be had."""

    quick: bool
    seed: int
    workers: Workers
    needed: Mapping[str, Tables]
    notes: list[str]


CASES = (
    "rieke",
    "kuebler",
    "claims",
    "credit",
    "attribution",
    "identities",
    "interactions",
    "pandey",
    "waterfall",
    "audit",
)


def with_case(results: Results, workers: Workers, needed: Mapping[str, Tables]) -> Results:
    """A study's results, with the tables of its case if it has one. The case is a function of its own name."""
    study, notes = results.study, list(results.notes)
    if not (name := study.settings.case):
        return results
    case = getattr(import_module(f"adworlds.articles.{name}.tables"), name)
    # A case fits some models in this process, where threads would change the last digits.
    with threadpool_limits(1):
        tables = case(Context(study.quick, study.settings.seed, workers, needed, notes))
    return replace(results, tables=results.tables | tables, notes=list(dict.fromkeys(notes)))


Record = Callable[[Replicate], Iterable[Row]]


def study_world(name: str) -> World:
    """A world that serves one study, and so is not among those that every method is run on."""
    return load_world(FOLDER / "studies" / "worlds" / f"{name}.yaml")


def replicated(
    context: Context, record: Record, worlds: Sequence[World], count: int, label: str
) -> pd.DataFrame:
    """The rows that `record` gives for each of `count` replicates of each world."""
    wanted = [Series((record, world, context.seed), range(count)) for world in worlds]
    results = run_series(context.workers, _rows, wanted, label)
    return pd.DataFrame([row for series in results for rows in series for row in rows])


def _rows(record: Record, world: World, seed: int, index: int) -> list[Row]:
    keys = {"world": world.name, "replicate": index}
    return [keys | row for row in record(Replicate.drawn(world, seed, index))]


def true_attribution(replicate: Replicate, kind: str, **options: Any) -> Attribution:
    """The Shapley values of the world itself, on a replicate's rows."""
    return attribute(replicate.world, kind=kind, seed=replicate.seed, replicate=replicate.index, **options)


def by_player(found: Attribution) -> pd.DataFrame:
    return pd.DataFrame(found.values, columns=list(found.players))


def summary(rows: pd.DataFrame, keys: Sequence[str], more: Sequence[str] = ()) -> pd.DataFrame:
    """For each group, the `mean` estimate and the mean of each column in `more`, with MCSEs and counts.

    Where rows have a `truth`, `gap` is the estimate less the truth of the same replicate, and `distance`
    is that gap's size.
    """
    rows = rows.reindex(columns=list(dict.fromkeys([*rows.columns, *more, "failure"])))
    columns = ["mean", *more]
    if "truth" in rows and rows["truth"].notna().any():
        gap = rows["estimate"] - rows["truth"]
        rows = rows.assign(gap=gap, distance=gap.abs())
        columns += ["truth", "gap", "distance"]
    table = means(rows.rename(columns={"estimate": "mean"}), keys, columns)
    return table.join(counts(rows, keys)).reset_index()


def less_reference(rows: pd.DataFrame, keys: Sequence[str], column: str, reference: str) -> pd.Series:
    """Each estimate less the one that has the same `keys` and has `reference` in `column`.

    Both come from the same data, so their difference has a smaller MCSE than the two would suggest.
    """
    theirs = rows["estimate"].where(rows[column] == reference)
    return rows["estimate"] - theirs.groupby([rows[key] for key in keys], dropna=False).transform("first")
