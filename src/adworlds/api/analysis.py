"""What `analyze` gives its caller, and writes."""

from pathlib import Path

from adworlds.analysis import starter
from adworlds.analysis.findings import Findings
from adworlds.errors import InputError, unknown
from adworlds.files.folder import publishing
from adworlds.report.notebook import tables_html
from adworlds.report.own_data.advice import answers
from adworlds.report.own_data.page import FIGURES, draw, write_report
from adworlds.report.style import Drawing


class Analysis(Findings):
    @property
    def answers(self) -> list[str]:
        """What to do and how sure that is, in plain words."""
        return answers(self)

    def figure(self, name: str) -> Drawing:
        """One of budget, graph, effects, curves, contributions, holdout, shap and gains."""
        if name not in FIGURES:
            raise unknown("figure", name, FIGURES)
        if (drawing := draw(self, name)) is None:
            raise InputError(f"the figure {name!r} has nothing to show for this table")
        return drawing

    def _repr_html_(self) -> str:
        return tables_html([*self.answers, *self.notes], {"effects": self.effects, "budget": self.budget})

    def __repr__(self) -> str:
        return "\n".join([*self.answers, *self.notes])


def write_analysis(found: Findings, title: str, starter_text: str, out: Path) -> None:
    with publishing(out) as folder_for:
        write_report(found, title, folder_for("analyze"))
        # A part of its own, so that a later run which is given this graph does not remove it.
        if starter_text:
            (folder_for("starter graph") / starter.FILE).write_text(starter_text, encoding="utf-8")
