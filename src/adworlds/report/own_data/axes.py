"""What the figures on one table share: colours, and a row for each name."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from adworlds.report.own_data.words import shortened
from adworlds.report.style import PALETTE, colour, thousands

OURS, TREES, GREY = colour("recommended"), colour("xgboost"), PALETTE["grey"]


def label_rows(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), [shortened(each, 40) for each in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    thousands(axes.xaxis)


def intervals(
    axes: Axes, middle: pd.Series, low: pd.Series, high: pd.Series, shades: Any, label: str = ""
) -> None:
    axes.hlines(range(len(middle)), low, high, color=shades, linewidth=2)
    axes.scatter(middle, range(len(middle)), color=shades, zorder=3, label=label)
    axes.axvline(0, color=GREY, linewidth=0.8)
