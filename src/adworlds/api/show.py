"""Looking at a world or a graph file before anything is fitted."""

from dataclasses import dataclass
from pathlib import Path

from adworlds.graph.file import GraphFile
from adworlds.report.figures.dag import dag
from adworlds.report.page import world_html
from adworlds.report.style import Drawing, styled
from adworlds.report.text import description_lines
from adworlds.study.description import describe
from adworlds.world.world import World, load_world_or_graph

Subject = World | GraphFile | str | Path


def draw_graph(subject: Subject) -> Drawing:
    """Draw the causal graph of a world or a graph file, coloured by role.

    Parameters
    ----------
    subject : str, Path, World or GraphFile
        A bundled world's name, a world file or a graph file, or one that is loaded.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> adworlds.draw_graph("funnel").save("funnel.png")
    """
    subject = load_world_or_graph(subject)
    with styled():
        return dag(subject.name, subject.graph, subject.settings)


@dataclass(frozen=True, repr=False)
class Shown:
    """A world or a graph file, for display.

    Attributes
    ----------
    subject : World or GraphFile

    Examples
    --------
    >>> adworlds.show("edtech").subject.name
    'edtech'
    """

    subject: World | GraphFile

    def __repr__(self) -> str:
        return "\n".join(description_lines(describe(self.subject)))

    def _repr_html_(self) -> str:
        return world_html(self.subject, describe(self.subject), draw_graph(self.subject))


def show(subject: Subject) -> Shown:
    """Show each node's role and the adjustment set; for a world, also the truth.

    Parameters
    ----------
    subject : str, Path, World or GraphFile
        A bundled world's name, a world file or a graph file, or one that is loaded.

    Returns
    -------
    Shown
        It prints as `adworlds show` does. A notebook displays it with the graph and the equations.

    Examples
    --------
    >>> "Adjustment set: season" in repr(adworlds.show("seasonal_budget"))
    True
    """
    return Shown(load_world_or_graph(subject))
