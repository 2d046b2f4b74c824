"""Every figure of the report on one table, by name."""

from collections.abc import Callable

from adworlds.analysis.findings import Findings
from adworlds.report.own_data.advice_figures import budget, curves, effects, gains
from adworlds.report.own_data.check_figures import contributions, graph, holdout, shap
from adworlds.report.own_data.words import Words
from adworlds.report.style import Drawing, styled

FIGURES: dict[str, Callable[[Findings, Words], Drawing | None]] = {
    each.__name__: each for each in (budget, graph, effects, curves, contributions, holdout, shap, gains)
}


def draw(found: Findings, name: str) -> Drawing | None:
    """None where there is nothing to show, as when no channel has an estimate."""
    with styled():
        return FIGURES[name](found, Words(found.data))
