"""Writing the analysis of one table: its tables, figures, twin world and `report.html`."""

from collections.abc import Callable
from pathlib import Path

from adworlds.analysis.findings import Findings
from adworlds.files.output import signed, write_table
from adworlds.report.own_data import experiments, figures
from adworlds.report.own_data.advice import answers, column_uses
from adworlds.report.own_data.audit import audit_answer
from adworlds.report.own_data.files import FIGURE_NAMES, PAGE, TABLES, TWIN
from adworlds.report.own_data.words import Words
from adworlds.report.page import embedded, render
from adworlds.report.style import Drawing, styled

FIGURES: dict[str, Callable[[Findings, Words], Drawing | None]] = {
    name: getattr(figures, name) for name in FIGURE_NAMES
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
    drawn = {}
    for name in FIGURES:
        if drawing := draw(found, name):
            write_table(drawing.data, folder / "figures" / f"{name}.csv")
            drawing.save(image := folder / "figures" / f"{name}.png")
            drawn[name] = (drawing, embedded(image))
    words = Words(found.data)
    said = {"answers": answers(found), "uses": column_uses(found), "audit_answer": audit_answer(found, words)}
    said |= experiments.section(found, words)
    page = render("analyze.html", title=title, found=found, words=words, figures=drawn, **said)
    (folder / PAGE).write_text(page, encoding="utf-8")
