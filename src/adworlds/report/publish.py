"""Writing studies' figures into a results folder."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from adworlds.files.output import write_table
from adworlds.report.figures.registry import FIGURES, figures_of
from adworlds.report.style import Drawing, styled
from adworlds.study.run import Results
from adworlds.study.workers import Workers

FORMATS = ("png", "pdf", "svg")


@dataclass(frozen=True)
class Published:
    """A figure on disk. Its `name` is its file's, without the ending."""

    name: str
    title: str
    caption: str


def drawings(results: Results, figure: str) -> dict[str, Drawing]:
    """What one entry of a study's `figures` draws, by name."""
    with styled():
        drawn = FIGURES[figure].draw(results)
    return drawn if isinstance(drawn, dict) else {figure: drawn}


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
    study = results.study
    cells = [] if study.settings.random_worlds else study.cells
    return replace(results, estimates=pd.DataFrame(), study=replace(study, cells=cells, arms=[]))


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
        for ending in FORMATS:
            drawing.save(folder / f"{stem}.{ending}")
        published.append(Published(stem, drawing.title, drawing.caption))
    return published
