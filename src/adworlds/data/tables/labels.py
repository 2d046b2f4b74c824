"""Columns of text: groups and categories."""

from unicodedata import normalize

import pandas as pd

from adworlds.data.tables.cells import TextColumn
from adworlds.data.tables.header import folded


def read_labels(column: TextColumn) -> pd.Series:
    """The labels. Those that differ only in case, spaces or a last point take their commonest spelling."""
    commonest: dict[str, str] = {}
    spellings = column.text.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    chosen = {
        label: commonest.setdefault(folded(label).removesuffix("."), normalize("NFC", label))
        for label in spellings.tolist()
    }
    return column.text.astype(object).map(chosen).astype(str)
