import csv
import io
from pathlib import Path

import pytest

from adworlds.data.tables import read_table


@pytest.fixture(scope="session")
def inputs():
    """The folder of one table, as people save it."""
    return Path(__file__).parents[2] / "inputs"


@pytest.fixture(scope="session")
def read_sample():
    """Read a table that has the columns of those in `inputs`."""

    def read(source, **options):
        return read_table(
            source, numbers=["Revenue", "TV spend", "Search"], controls=["Promo"], date="Week", **options
        )

    return read


@pytest.fixture(scope="session")
def clean(inputs, read_sample):
    return read_sample(inputs / "clean.csv").frame


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Save text, or columns of cells, as a CSV file, and give its path."""
    path = tmp_path_factory.mktemp("tables") / "mine.csv"

    def save(text="", **columns):
        lines = io.StringIO(text)
        if columns:
            csv.writer(lines).writerows([columns, *zip(*columns.values(), strict=True)])
        path.write_bytes(lines.getvalue().encode())
        return path

    return save
