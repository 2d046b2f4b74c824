"""Which figures a study draws, and writing them into a results folder."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

import pandas as pd

from adworlds.articles.cases import CASES
from adworlds.errors import InputError, unknown
from adworlds.files.output import write_table
from adworlds.report.figures import curves, dag, effects, experiments, families, regret
from adworlds.report.style import Drawing, Published, styled
from adworlds.study.file import Study
from adworlds.study.run import Results
from adworlds.study.workers import Workers


@dataclass(frozen=True)
class FigureEntry:
    """`draw` gives one drawing, or several by name. It `needs` these of a study: things that it records,
    its case, "sweep", "tests", and "worlds", "random_worlds" or "rough"."""

    draw: Callable[[Results], Drawing | dict[str, Drawing]]
    needs: tuple[str, ...]


def _of_case(results: Results) -> dict[str, Drawing]:
    return import_module(f"adworlds.articles.{results.study.settings.case}.figures").figures(results)


FIGURES = {
    "dags": FigureEntry(dag.dags, ("worlds",)),
    "estimates": FigureEntry(effects.estimates, ("worlds", "effects")),
    "heat_map": FigureEntry(effects.heat_map, ("worlds", "effects")),
    "coverage": FigureEntry(effects.coverage, ("worlds", "effects")),
    "sweep": FigureEntry(effects.sweep, ("sweep", "effects")),
    "fit_against_error": FigureEntry(effects.fit_against_error, ("worlds", "effects", "fit")),
    "pdp": FigureEntry(partial(curves.mean_curves, reading="pdp"), ("worlds", "curves")),
    "ale": FigureEntry(partial(curves.mean_curves, reading="ale"), ("worlds", "curves")),
    "ice": FigureEntry(curves.ice, ("worlds", "curves")),
    "regret": FigureEntry(regret.regret, ("regret",)),
    "regret_by_problem": FigureEntry(regret.regret_by_problem, ("worlds", "regret")),
    "workflow": FigureEntry(regret.workflow, ("random_worlds", "regret")),
    "safety": FigureEntry(regret.safety, ("random_worlds", "regret")),
    "decomposition": FigureEntry(regret.decomposition, ("random_worlds", "effects")),
    "families": FigureEntry(families.families, ("rough", "effects", "regret")),
    "experiments": FigureEntry(experiments.experiments, ("tests", "regret")),
    **{case: FigureEntry(_of_case, (case,)) for case in CASES if case != "claims"},
}


def figures_of(study: Study) -> list[str]:
    """The figures that a study names, checked; or else the usual ones for what it records."""
    settings = study.settings
    if settings.figures is None:
        effect = "sweep" if settings.sweep else "estimates" if len(study.scenarios) == 1 else "heat_map"
        usual = (effect, "fit_against_error", "pdp", "regret", "families", "experiments", settings.case)
        return [name for name in usual if name in FIGURES and not _lacking(study, name)]
    for name in settings.figures:
        check_figure(study, name)
    return settings.figures


def check_figure(study: Study, name: str) -> None:
    if name not in FIGURES:
        raise unknown("figure", name, FIGURES)
    if lacking := _lacking(study, name):
        raise InputError(f"the figure {name!r} needs a study with {' and '.join(lacking)}")


def _lacking(study: Study, name: str) -> list[str]:
    settings = study.settings
    has = {settings.case, *(settings.record if study.arms else ())}
    has |= {key for key in ("worlds", "random_worlds", "rough", "sweep", "tests") if getattr(settings, key)}
    if settings.tests and name != "dags" and not {"tests", settings.case} & {*FIGURES[name].needs}:
        return ["no `tests`"]
    if settings.rough and not {"rough", "tests", settings.case} & {*FIGURES[name].needs}:
        return ["other worlds than rough ones"]
    return [need for need in FIGURES[name].needs if need not in has]


def drawings(results: Results, figure: str) -> dict[str, Drawing]:
    """What one entry of a study's `figures` draws, by name."""
    with styled():
        drawn = FIGURES[figure].draw(results)
    return drawn if isinstance(drawn, dict) else {figure: drawn}


# A figure's numbers, and then its images.
ENDINGS = ("csv", "png", "pdf", "svg")


def write_figures(
    studies: list[tuple[Results, Path]], workers: Workers, alone: bool = False
) -> list[list[Published]]:
    """Each study's figures into its folder, in every format, with their numbers.

    One that cannot be drawn adds a note. Those of a study that is `alone` have no prefix, and name the
    world, for use on slides.
    """
    owners = [(index, figure) for index, (each, _) in enumerate(studies) for figure in figures_of(each.study)]
    light = [(_tables_only(each), folder / "figures") for each, folder in studies]
    tasks = [partial(_write, *light[index], figure, alone) for index, figure in owners]
    written: dict[int, list[Published] | str] = {}
    # Figures are drawn here even when a cluster did the fitting: they need this disk, and these fonts.
    replace(workers, scheduler=None).finished(tasks, "figures", written.__setitem__)
    published: list[list[Published]] = [[] for _ in studies]
    for place, (index, _) in enumerate(owners):
        if isinstance(found := written[place], str):
            studies[index][0].notes.append(found)
        else:
            published[index] += found
    return published


def _tables_only(results: Results) -> Results:
    """A figure reads the tables and the hand-made worlds' labels, so the workers are spared the rest."""
    scenarios = [] if results.study.settings.random_worlds else results.study.scenarios
    study = replace(results.study, scenarios=scenarios, arms=[], added=[])
    return replace(results, estimates=pd.DataFrame(), study=study)


def _write(results: Results, folder: Path, figure: str, alone: bool) -> list[Published] | str:
    study = results.study.name
    try:
        drawn = drawings(results, figure)
    except (LookupError, ValueError) as error:
        # The tables hold the work, and must not be lost because, say, every fit failed.
        return f"{study}: the figure {figure!r} was not drawn, for lack of results ({error})"
    published = []
    for name, drawing in drawn.items():
        stem = ("dag" if figure == "dags" else name) if alone else f"{study}_{name}"
        if alone:
            drawing.add_source(f"Simulated data, from the world {study}")
        write_table(drawing.data, folder / f"{stem}.csv")
        for ending in ENDINGS[1:]:
            drawing.save(folder / f"{stem}.{ending}")
        published.append(Published(stem, drawing.title, drawing.caption))
    return published
