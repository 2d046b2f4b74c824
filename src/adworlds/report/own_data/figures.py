"""Every figure of the report on one table, by name."""

from collections.abc import Callable

from adworlds.analysis.findings import Findings
from adworlds.report.own_data import advice_figures, check_figures
from adworlds.report.own_data.files import FIGURE_NAMES
from adworlds.report.own_data.words import Words
from adworlds.report.style import Drawing, styled

FIGURES: dict[str, Callable[[Findings, Words], Drawing | None]] = {
    name: (vars(advice_figures) | vars(check_figures))[name] for name in FIGURE_NAMES
}


def draw(found: Findings, name: str) -> Drawing | None:
    """None where there is nothing to show, as when no channel has an estimate."""
    with styled():
        return FIGURES[name](found, Words(found.data))
