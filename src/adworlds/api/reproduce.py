"""`reproduce`: studies, from their files to tables and figures."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from adworlds.api.figures import ENDINGS, figures_of, write_figures
from adworlds.api.reports import Report
from adworlds.articles.cases import CASES, with_case
from adworlds.errors import InputError, unknown, within
from adworlds.files.bundled import bundled
from adworlds.files.folder import Ownership, publishing
from adworlds.report import manifest
from adworlds.report.page import GALLERY, write_gallery
from adworlds.report.tables import as_published, read_table, write_formats
from adworlds.study.file import Study, load_study
from adworlds.study.keys import design_of
from adworlds.study.methods import MODELS, READINGS
from adworlds.study.own import Choice, Own
from adworlds.study.probes.regret import EQUAL, KEEP, NONE
from adworlds.study.published import write_estimates
from adworlds.study.run import Results, run_study
from adworlds.study.settings import TRUTH
from adworlds.study.workers import Workers

HEADLINE = "budgets"
_FORMATS = ("csv", "md", "tex")


def reproduce(
    studies: str | Path | Sequence[str | Path] = (),
    out: str | Path | None = None,
    quick: bool = False,
    jobs: int | None = None,
    progress: bool = False,
    redraw: bool = False,
    scheduler: str | None = None,
    models: Choice | None = None,
    readings: Choice | None = None,
    plugin: str | Path | None = None,
) -> dict[str, Report]:
    """Run studies, each after any that it needs, and add your own methods to them.

    Parameters
    ----------
    studies : str, Path, or a list of them
        Bundled names or study files. By default all bundled ones, or "budgets" if methods are added.
    out : str or Path, optional
        A folder for tables/, figures/, manifest.json and a gallery. Replicates that were finished there are reused.
    quick : bool
        Run few replicates.
    jobs : int, optional
        Worker processes; by default, one a core. The results are the same for any number.
    progress : bool
        Show a progress bar, and what was reused, on standard error.
    redraw : bool
        Fit nothing: take the tables in `out`, and make again all that follows from them.
    scheduler : str, optional
        The address of a Dask scheduler to fit on, such as "tcp://host:8786".
    models, readings : list of str, or mapping, optional
        As in `compare`. Any that the study file does not name are added to its methods, on the same data. In a
        published study of random worlds only they are fitted, and the other rows are the published ones.
    plugin : str or Path, optional
        A Python file that defines `models` or `readings` as such mappings. Its methods are added to the others.
        Work on them is kept in `out` until the file changes; work on objects given here is never kept.

    Returns
    -------
    dict of Report
        By the study's name.

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> found = adworlds.reproduce("wide_bounds", quick=True, models={"ridge": Ridge()}, jobs=1)
    >>> regret = found["wide_bounds"].tables["regret"]
    >>> {"ridge", "xgboost", "media_mix"} <= set(regret["model"])
    True
    """
    target = None if out is None else Path(out)
    workers = Workers(jobs, progress, scheduler, target)
    own = Own.of(models, readings, plugin)
    if taken := sorted({*own.models.own, *own.readings.own} & {*MODELS, TRUTH, NONE, *READINGS, KEEP, EQUAL}):
        raise InputError(f"{taken[0]!r} names one of adworlds' own methods; give yours another name")
    adds_methods = bool(own.models.names() or own.readings.names())
    every = [HEADLINE] if adds_methods else list(bundled("study"))
    names = [studies] if isinstance(studies, str | Path) else studies or every
    named, planned = _with_needs(names, quick, own)
    if adds_methods and not any(study.settings.methods for study in named):
        raise InputError(
            f"none of these studies has methods to add to; name one that has, such as {HEADLINE}"
        )
    hashes = {study.name: manifest.file_hashes(study) for study in planned}
    computed: dict[str, Results] = {}
    done: dict[str, Results] = {}

    def run_all() -> None:
        for study in planned:
            needed = {name: done[name] for name in study.settings.needs}
            if target and redraw and (study.arms or (study.settings.case and not needed)):
                done[study.name] = _stored(study, hashes[study.name], target)
                continue
            if redraw and needed:
                study = replace(study, quick=any(each.study.quick for each in needed.values()))
            results = with_case(
                run_study(study, workers), workers, {name: each.tables for name, each in needed.items()}
            )
            done[study.name] = computed[study.name] = results
            if target:
                # What follows is made from the tables as published, so that redrawing gives the same bytes.
                tables = {key: as_published(table) for key, table in results.tables.items()}
                done[study.name] = replace(results, tables=tables)

    held = manifest.studies_in(target) if target else {}
    if target:
        new = [study.name for study in planned if study.name not in held]
        _ownership(target).check(name for study in new for name in _files_named_as(study, target))
    if redraw and not held:
        raise InputError(
            f"{out}: holds no tables to redraw" if target else "redraw needs `out`, the tables' folder"
        )
    if not redraw:
        run_all()
    if target:
        with publishing(_ownership(target)) as folder_for:
            # What is read from the folder is read only now, when no other run can change it.
            if redraw:
                run_all()
            _write(computed, done, hashes, own, target, folder_for, workers)
    return {name: Report(results) for name, results in done.items()}


def _ownership(out: Path) -> Ownership:
    def vouched() -> set[str]:
        # Whose these two are is checked where they are written.
        names = {manifest.NAME, GALLERY}
        for study, entry in manifest.studies_in(out).items():
            names |= {
                f"{table.removesuffix('csv')}{ending}" for table in entry["tables"] for ending in _FORMATS
            }
            names |= {f"figures/{figure}.{ending}" for figure in entry["figures"] for ending in ENDINGS}
            names.add(f"estimates/{study}.parquet")
        return names

    return Ownership(out, "reproduce", vouched)


def _files_named_as(study: str, out: Path) -> list[str]:
    """The files in `out` that have a name which the study may write. Its own are known only once it has run."""
    folders = {"tables": _FORMATS, "figures": ENDINGS, "estimates": ("parquet",)}
    return [
        f"{folder}/{file.name}"
        for folder, endings in folders.items()
        for file in (out / folder).glob("*")
        if f"{file.stem}_".startswith(f"{study}_") and file.suffix[1:] in endings
    ]


def _write(
    computed: dict[str, Results],
    drawn: dict[str, Results],
    hashes: dict[str, dict[str, str]],
    own: Own,
    out: Path,
    folder_for: Callable[[str], Path],
    workers: Workers,
) -> None:
    entries = manifest.studies_in(out)
    for name, results in computed.items():
        folder = folder_for(f"tables of {name}")
        paths = {_table_path(results.study, key): table for key, table in results.tables.items()}
        for path, table in paths.items():
            write_formats(table, folder / path)
        entries[name] = manifest.entry(results, hashes[name], list(paths), own)
        if results.study.settings.random_worlds and results.study.arms:
            write_estimates(results.study, results.estimates, folder)
    places = [(results, folder_for(f"figures of {name}")) for name, results in drawn.items()]
    for name, figures in zip(drawn, write_figures(places, workers), strict=True):
        entries[name]["description"] = drawn[name].study.settings.description
        entries[name]["figures"] = manifest.figure_entries(figures)
    manifest.check_apart(entries)
    manifest.write_manifest(entries, folder_for("manifest"))
    write_gallery(entries, folder_for("manifest"), out)


def _table_path(study: Study, key: str) -> str:
    return f"tables/{key if key == study.name else f'{study.name}_{key}'}.csv"


def _stored(study: Study, hashes: dict[str, str], folder: Path) -> Results:
    """The tables in a folder, provided that they are those of the study as it now stands."""
    entry = manifest.studies_in(folder).get(study.name)
    if entry is None:
        raise InputError(f"{folder}: holds no tables of the study {study.name!r}; run it without redraw")
    edited = ", ".join(name for name in hashes if hashes[name] != entry["sha256"].get(name))
    if edited and entry["design"] != design_of(study):
        raise InputError(
            f"{folder}: the tables of {study.name!r} predate an edit to {edited}; run it without redraw"
        )
    paths = [folder / path for path in entry["tables"]]
    tables = {path.stem.removeprefix(f"{study.name}_"): read_table(path) for path in paths}
    return Results(replace(study, quick=entry["quick"]), pd.DataFrame(), tables, list(entry["notes"]))


def _with_needs(names: Sequence[str | Path], quick: bool, own: Own) -> tuple[list[Study], list[Study]]:
    """The named studies, and all that must run, each after those that it needs. All are checked first."""
    planned: dict[str, Study] = {}

    def add(name: str | Path, chain: tuple[str, ...]) -> Study:
        study = load_study(name, quick, own if name in names else None)
        if study.name in chain:
            raise InputError(f"{study.path}: needs itself")
        with within(study.path):
            if study.settings.case not in (None, *CASES):
                raise unknown("case", study.settings.case, CASES)
            figures_of(study)
        for need in study.settings.needs:
            if need not in planned:
                add(need, (*chain, study.name))
        if planned.setdefault(study.name, study).path != study.path:
            raise InputError(f"two studies are both named {study.name!r}; rename one file")
        return study

    named = [add(name, ()) for name in names]
    return named, list(planned.values())
