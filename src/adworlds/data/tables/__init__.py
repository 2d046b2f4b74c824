"""A user's tables, as people save them, read into clean columns."""

from adworlds.data.tables.reading import Reshaping, read_exports, read_table
from adworlds.data.tables.request import Request
from adworlds.data.tables.table import Source, Table

__all__ = ["Request", "Reshaping", "Source", "Table", "read_exports", "read_table"]
