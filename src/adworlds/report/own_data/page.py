"""Writing the analysis of one table: its tables, figures, twin world and `report.html`."""

from collections.abc import Callable
from pathlib import Path

from adworlds.analysis.findings import Findings
from adworlds.files.output import write_table
from adworlds.files.signed import signed
from adworlds.report.html import embedded, render
from adworlds.report.own_data import advice_figures, check_figures
from adworlds.report.own_data.advice import answers, column_uses, why_trees_differ
from adworlds.report.own_data.files import FIGURE_NAMES, PAGE, TABLES, TWIN
from adworlds.report.own_data.words import Words
from adworlds.report.style import Drawing, styled

FIGURES: dict[str, Callable[[Findings, Words], Drawing | None]] = {
    name: (vars(advice_figures) | vars(check_figures))[name] for name in FIGURE_NAMES
}


def draw(found: Findings, name: str) -> Drawing | None:
    """None where there is nothing to show, as when no channel has an estimate."""
    with styled():
        return FIGURES[name](found, Words(found.data))


def write_report(found: Findings, title: str, folder: Path) -> None:
    for name in TABLES:
        write_table(getattr(found, name), folder / f"{name}.csv")
    if found.twin:
        (folder / TWIN).write_text(signed(found.twin, "twin"), encoding="utf-8")
    figures = {}
    for name in FIGURES:
        if drawing := draw(found, name):
            write_table(drawing.data, folder / "figures" / f"{name}.csv")
            drawing.save(image := folder / "figures" / f"{name}.png")
            figures[name] = (drawing, embedded(image))
    page = render(
        "analyze.html",
        title=title,
        found=found,
        words=Words(found.data),
        answers=answers(found),
        uses=column_uses(found),
        reasons=why_trees_differ(found),
        figures=figures,
    )
    (folder / PAGE).write_text(page, encoding="utf-8")
