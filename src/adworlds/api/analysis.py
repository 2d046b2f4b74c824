"""What `analyze` gives its caller, and writes."""

from pathlib import Path

import pandas as pd

from adworlds.analysis import starter
from adworlds.analysis.findings import Findings
from adworlds.errors import InputError, unknown
from adworlds.files.folder import publishing
from adworlds.files.output import write_table
from adworlds.report.own_data.advice import answers
from adworlds.report.own_data.files import ANALYSED, ownership_of
from adworlds.report.own_data.page import FIGURES, draw, write_report
from adworlds.report.page import tables_html
from adworlds.report.style import Drawing


class Analysis(Findings):
    """What `analyze` found. Spend and gains are means a period, and intervals are 95%.

    Attributes
    ----------
    answers : list of str
        What to do and how sure that is, in plain words.
    effects : DataFrame
        Outcome per unit spent, by channel and estimand.
    budget : DataFrame
        Today's and recommended spend, by problem and channel.
    plans, gains : DataFrame
        The spend and the gain of both budgets, of those that the SHAP plot leads to, and of each `what_if`.
    audit : DataFrame
        By channel: the return that the SHAP plot implies, the workflow's estimate and interval, whether the plot is
        `trusted`, and the `reason`. The plot is that of your `model`, or else of default XGBoost.
    independence, sensitivity : DataFrame
        The tests of the graph, and how strong a hidden confounder would have to be.
    baseline : DataFrame
        The recurring events, steps and odd rows that the model found, largest first.
    agreement : DataFrame
        Each lift test's result, beside what the history alone and the final model predict for it.
    next_test : DataFrame
        The tests that could be run next, best first, with their value and cost in profit.
    notes : list of str
        What was skipped, assumed or left without an estimate.

    Examples
    --------
    >>> found = adworlds.analyze("example")
    >>> list(found.budget.columns)
    ['problem', 'channel', 'current', 'recommended']
    """

    @property
    def answers(self) -> list[str]:
        """What to do and how sure that is, in plain words."""
        return answers(self)

    def figure(self, name: str) -> Drawing:
        """Draw one of the report's figures.

        Parameters
        ----------
        name : str
            One of budget, graph, effects, curves, contributions, holdout, shap and gains.

        Returns
        -------
        Drawing

        Examples
        --------
        >>> adworlds.analyze("example").figure("curves").title
        'Where a curve flattens, more spend adds little'
        """
        if name not in FIGURES:
            raise unknown("figure", name, FIGURES)
        if (drawing := draw(self, name)) is None:
            raise InputError(f"the figure {name!r} has nothing to show for this table")
        return drawing

    def _repr_html_(self) -> str:
        return tables_html([*self.answers, *self.notes], {"effects": self.effects, "budget": self.budget})

    def __repr__(self) -> str:
        return "\n".join([*self.answers, *self.notes])


def write_analysis(
    found: Findings, title: str, starter_text: str, table: pd.DataFrame | None, out: Path
) -> None:
    """`table` is the one that was analysed, if it was made from the user's."""
    with publishing(ownership_of(out)) as folder_for:
        write_report(found, title, folder_for("analyze"))
        if table is not None:
            write_table(table, folder_for("analyze") / ANALYSED, digits=14)
        # A part of its own, so that a later run which is given this graph does not remove it.
        if starter_text:
            (folder_for("starter graph") / starter.FILE).write_text(starter_text, encoding="utf-8")
