"""Looking at a world or a graph file before anything is fitted."""

from dataclasses import dataclass
from pathlib import Path

from adworlds.graph.file import GraphFile
from adworlds.report.figures.dag import dag
from adworlds.report.notebook import world_html
from adworlds.report.style import Drawing, styled
from adworlds.report.text import description_lines
from adworlds.study.description import describe
from adworlds.world.world import World, load_world_or_graph

Subject = World | GraphFile | str | Path


def draw_graph(subject: Subject) -> Drawing:
    """The DAG of a world or a graph file, coloured by role."""
    subject = load_world_or_graph(subject)
    with styled():
        return dag(subject.name, subject.graph, subject.settings)


@dataclass(frozen=True, repr=False)
class Shown:
    subject: World | GraphFile

    def __repr__(self) -> str:
        return "\n".join(description_lines(describe(self.subject)))

    def _repr_html_(self) -> str:
        return world_html(self.subject, describe(self.subject), draw_graph(self.subject))


def show(subject: Subject) -> Shown:
    """What `adworlds show` prints. A notebook displays it with the DAG and the equations."""
    return Shown(load_world_or_graph(subject))
