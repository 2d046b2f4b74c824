"""A user's table, as people save it, read into clean columns."""

from adworlds.data.tables.table import Table, read_table

__all__ = ["Table", "read_table"]
