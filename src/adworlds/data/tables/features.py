"""Any column of a source, read as the feature of a user's model: blanks stay, and so do types and spellings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adworlds.data.tables import rows
from adworlds.data.tables.cells import TEXT, SourceColumn, filled, matches
from adworlds.data.tables.numbers import holds_numbers, read_numbers, shared_mark


@dataclass(frozen=True, eq=False)
class FeatureColumns:
    """`cells` and `headings` are those of a `Table`."""

    cells: pd.DataFrame
    headings: list[str]
    decimal: str | None

    def read(self, name: str) -> pd.Series:
        cells = self.cells[rows.find_columns(self.headings, [name])[name]]
        if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind in "biufM":
            return cells.reset_index(drop=True)
        column = SourceColumn.of(cells, name)
        present = filled(column.cells) & ~matches(column.cells, "#?n/?a|nan|null")
        # Yes and no are words to a model, and so are digits that a DataFrame or a workbook holds as text.
        is_code = cells.dtype != TEXT and not column.stored.any()
        words = matches(column.cells[present], r"yes|no|y|n|ja|nein|oui|non" + r"|\d+" * is_code)
        if present.any() and (words.all() or not holds_numbers(column.cells[present])):
            return pd.Series(np.where(filled(column.cells), column.cells.to_numpy(object), None))
        values = np.full(len(cells), np.nan)
        values[present] = read_numbers(column.only(present), self.decimal, self._mark)
        # A model may know whole numbers as categories.
        return pd.Series(values.astype(int) if ((values % 1 == 0) & (abs(values) < 2**53)).all() else values)

    def _mark(self) -> str | None:
        return shared_mark(SourceColumn.of(self.cells[at]) for at in self.cells)
