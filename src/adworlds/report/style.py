"""One look for every figure: a colour for each model, a marker for each feature set, and the truth in black."""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

# Okabe and Ito's colours, which colour-blind readers can tell apart, with a wine and an indigo.
PALETTE = {
    "blue": "#0072B2",
    "sky": "#56B4E9",
    "vermilion": "#D55E00",
    "orange": "#E69F00",
    "pink": "#CC79A7",
    "green": "#009E73",
    "wine": "#882255",
    "indigo": "#332288",
    "grey": "#8A8A8A",
}
GREY = PALETTE["grey"]
_MODEL_COLOURS = {
    "linear": "blue",
    "glm": "sky",
    "xgboost": "vermilion",
    "xgboost_tuned": "orange",
    "random_forest": "pink",
    "media_mix": "green",
    "recommended": "green",
    "dml": "wine",
    "graph": "indigo",
}
MARKERS = {"spend_only": "^", "causal": "o", "predictive": "s"}
TRUTH: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 1.5, "label": "Truth", "zorder": 5}
WIDTH = 9.0
Z = 1.96
_SETTINGS: dict[Any, Any] = {
    "font.size": 10.5,
    "axes.titlesize": 10.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "savefig.dpi": 130,
    # A user's label is text, even with two dollar signs in it.
    "text.parse_math": False,
    "svg.hashsalt": "adworlds",
    "pdf.fonttype": 42,
}
# With no date in them, files are the same on every run.
_UNDATED: dict[str, dict[str, None]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


@dataclass(frozen=True)
class Drawing:
    """A figure with its numbers and its words. A notebook displays it.

    Attributes
    ----------
    figure : matplotlib.figure.Figure
    data : DataFrame
        The numbers that it plots.
    title, caption : str
        Its finding, and how to read it.

    Examples
    --------
    >>> drawing = adworlds.draw_graph("edtech")
    >>> drawing.figure.set_facecolor("ivory")
    >>> type(drawing.data).__name__
    'DataFrame'
    """

    figure: Figure
    data: pd.DataFrame
    title: str
    caption: str

    def save(self, file: str | Path | BinaryIO) -> None:
        """Write the figure.

        Parameters
        ----------
        file : str, Path or binary file
            It is a PNG unless the name ends in .svg or .pdf.

        Examples
        --------
        >>> adworlds.draw_graph("edtech").save("edtech.pdf")
        """
        with styled(), warnings.catch_warnings():
            # A label in a script that the font lacks is drawn as boxes; the tables have it whole.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.figure.savefig(file, metadata=_UNDATED.get(Path(str(file)).suffix.lower()))
        # Laying a figure out is half of its cost, and need be done only once.
        self.figure.set_layout_engine("none")

    def add_source(self, text: str) -> None:
        """A small line up the right edge."""
        self.figure.set_layout_engine("constrained", rect=(0, 0, 0.98, 1))
        look: dict[str, Any] = {"size": 8.5, "color": "#555555", "rotation": 90, "parse_math": False}
        self.figure.text(0.996, 0.02, text, ha="right", va="bottom", **look)

    def _repr_png_(self) -> bytes:
        """How a notebook shows it."""
        self.save(file := io.BytesIO())
        return file.getvalue()

    def __repr__(self) -> str:
        return f"Drawing({self.title!r})"


@dataclass(frozen=True)
class Published:
    """A figure on disk. Its `name` is its file's, without the ending."""

    name: str
    title: str
    caption: str


def styled() -> AbstractContextManager[None]:
    return matplotlib.rc_context(_SETTINGS)


def truth_as(label: str) -> dict[str, Any]:
    return TRUTH | {"label": label}


def colour(model: str) -> str:
    return "black" if model == "truth" else PALETTE[_MODEL_COLOURS.get(model, "grey")]


def method_look(features: str, model: str, **more: Any) -> dict[str, Any]:
    return {"color": colour(model), "marker": MARKERS[features], **more}


def panels(count: int, columns: int, height: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    """`count` panels, each `height` inches tall."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure((WIDTH, rows * height + 1.3), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def one_panel(height: float, **settings: Any) -> tuple[Figure, Axes]:
    """`settings` go to `Axes.set`."""
    figure, (axes,) = panels(1, 1, height, subplot_kw=settings)
    return figure, axes


def facets(
    table: pd.DataFrame,
    by: str | list[str],
    columns: int,
    height: float,
    most: int | None = None,
    **shared: Any,
) -> tuple[Figure, list[tuple[Axes, Any, pd.DataFrame]]]:
    """A panel for each of the first `most` groups of rows, with the group's key and its rows."""
    groups = list(table.groupby(by, sort=False))[:most]
    figure, axes = panels(len(groups), columns, height, **shared)
    return figure, [(panel, key, rows) for panel, (key, rows) in zip(axes, groups, strict=True)]


def thousands(*axis_list: Any, most: int = 5) -> None:
    for axis in axis_list:
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10], min_n_ticks=2))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value + 0:,.12g}".replace("-", "−")))


def legend(figure: Figure, axes: Sequence[Axes], columns: int = 5) -> None:
    """One legend under the figure, with each label of these panels once."""
    pairs = (pair for each in axes for pair in zip(*each.get_legend_handles_labels(), strict=True))
    if entries := {label: handle for handle, label in pairs}:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def finished(
    figure: Figure, data: pd.DataFrame, title: str, caption: str, legend_columns: int = 5
) -> Drawing:
    """Add the title, and a legend of all that is labelled, unless the figure has one or `legend_columns` is 0."""
    if legend_columns and not figure.legends:
        legend(figure, figure.axes, legend_columns)
    wrapped = textwrap.fill(title, int(figure.get_figwidth() * 8.8))
    figure.suptitle(wrapped, x=0.01, ha="left", fontsize=12.5, fontweight="bold")
    return Drawing(figure, data.reset_index(drop=True), title, caption)
