"""What a finished study gives its caller."""

from dataclasses import dataclass

import pandas as pd

from adworlds.api.figures import FIGURES, check_figure, drawings, figures_of
from adworlds.errors import InputError
from adworlds.report.page import tables_html
from adworlds.report.style import Drawing
from adworlds.study.run import Results


@dataclass(frozen=True, repr=False)
class Report:
    """The results of one study.

    Attributes
    ----------
    tables : dict of DataFrame
        The summaries, by name.
    estimates : DataFrame
        One row for each thing estimated in each replicate.
    notes : list of str
        Failed fits, readings with no answer, and anything undefined.

    Examples
    --------
    >>> report = adworlds.reproduce("identities", quick=True, jobs=1)["identities"]
    >>> list(report.tables)
    ['identities', 'values']
    """

    results: Results

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self.results.tables

    @property
    def estimates(self) -> pd.DataFrame:
        """One row for each thing estimated in each replicate."""
        return self.results.estimates

    @property
    def notes(self) -> list[str]:
        return self.results.notes

    def figure(self, name: str) -> Drawing:
        """Draw one of the study's figures.

        Parameters
        ----------
        name : str
            Its name in a study file, or the name of one of those that such an entry draws.

        Returns
        -------
        Drawing

        Examples
        --------
        >>> found = adworlds.compare("edtech", 2, models=["linear"], readings=[], jobs=1)
        >>> found.figure("estimates").save("estimates.svg")
        """
        entries = figures_of(self.results.study)
        if name in FIGURES:
            check_figure(self.results.study, name)
        for entry in [name] if name in FIGURES else entries:
            drawn = drawings(self.results, entry)
            if name in drawn or (entry == name and len(drawn) == 1):
                return drawn.get(name) or next(iter(drawn.values()))
        raise InputError(f"this study has no figure {name!r}; it draws {', '.join(entries)}")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.results.study.name!r}, tables: {', '.join(self.tables)})"

    def _repr_html_(self) -> str:
        return tables_html([self.results.study.settings.description, *self.notes], self.tables)
