"""Results tables as CSV, Markdown and LaTeX, and reading them back."""

import io
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from adworlds.files.output import read_written, table_text, write_table

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}


def write_formats(table: pd.DataFrame, path: Path) -> None:
    """`path` as CSV to eight digits, and beside it, for reading, Markdown and LaTeX (booktabs)."""
    write_table(table, path)
    cells = _readable(table)
    head, *body = ("| " + " | ".join(row) + " |" for row in _rows(cells, markdown))
    path.with_suffix(".md").write_text("\n".join([head, "|---" * cells.shape[1] + "|", *body, ""]), "utf-8")
    head, *body = (" & ".join(row) + r" \\" for row in _rows(cells, _latex))
    aligned = "".join("r" if table[name].dtype.kind in "if" else "l" for name in cells)
    lines = [rf"\begin{{tabular}}{{{aligned}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    path.with_suffix(".tex").write_text("\n".join([*lines, r"\end{tabular}", ""]), "utf-8")


def as_published(table: pd.DataFrame) -> pd.DataFrame:
    """The table as its CSV file gives it back."""
    return read_table(io.StringIO(table_text(table)))


def read_table(file: Path | io.StringIO) -> pd.DataFrame:
    """A table that `write_formats` wrote, with its dates and kinds as they were."""
    table = read_written(file)
    for name, column in table.items():
        if name == "date":
            table[name] = pd.to_datetime(column)
        elif name == "kind":
            table[name] = [kind if isinstance(kind, str) else "" for kind in column]
    return table


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    """Four digits or more, with each Monte Carlo SE in brackets after its figure, and no empty columns."""
    cells = {}
    for name, column in table.items():
        if not (name.endswith("_mcse") and name.removesuffix("_mcse") in table):
            errors = table.get(f"{name}_mcse", [None] * len(table))
            pairs = [(_text(value, 4), _text(se, 2)) for value, se in zip(column, errors, strict=True)]
            cells[name] = [f"{text} ({se})" if text and se else text for text, se in pairs]
    return pd.DataFrame({name: texts for name, texts in cells.items() if any(texts) or table.empty})


def _text(value: object, digits: int) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 10**digits else f"{round(value, 9) + 0:.{digits}g}"
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else " ".join(str(value).split())


def _rows(cells: pd.DataFrame, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(text) for text in row] for row in [cells.columns, *cells.to_numpy().tolist()]]


def markdown(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*\[\]<>|$&]|(?<!\w)_|_(?!\w)", r"\\\g<0>", text)


def _latex(text: str) -> str:
    return re.sub(r"[\\~^<>|\[*&%$#_{}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), text)
