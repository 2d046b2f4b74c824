"""Parquet files, measured before they are unpacked."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adworlds.data.tables.limits import LIMITS, check_size


def read_parquet(content: bytes) -> pd.DataFrame:
    """The columns with one value a row. Lists are left out, since the rows do not bound their size."""
    file = pq.ParquetFile(pa.BufferReader(content))
    groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
    rows = max(file.metadata.num_rows, sum(group.num_rows for group in groups))
    unpacked = sum(group.total_byte_size for group in groups)
    check_size(size=unpacked, rows=rows, columns=file.metadata.num_columns)
    flat = set(file.schema_arrow.names)
    columns = [column for column in file.schema if column.path in flat and not column.max_repetition_level]
    text = rows * sum(column.length for column in columns if column.physical_type == "FIXED_LEN_BYTE_ARRAY")
    check_size(text=text)
    for column in columns:
        if column.physical_type == "BYTE_ARRAY":
            for size in _text_sizes(content, file.metadata, column.path, unpacked):
                check_size(text=(text := text + size))
    names = list(dict.fromkeys(column.path for column in columns))
    return file.read(names, use_threads=False).to_pandas(use_threads=False)


def _text_sizes(content: bytes, about: pq.FileMetaData, name: str, unpacked: int) -> Iterator[int]:
    """The bytes in a column, batch by batch. A long text that is stored once may stand in every row."""
    coded = pq.ParquetFile(pa.BufferReader(content), metadata=about, read_dictionary=[name])
    try:
        for cells in coded.read([name], use_threads=False).column(0).chunks:
            yield pc.sum(pc.binary_length(cells.dictionary).take(cells.indices), min_count=0).as_py()
    except (OSError, AttributeError):
        # Arrow cannot read every column as a dictionary. No cell is longer than the unpacked file.
        plain = pq.ParquetFile(pa.BufferReader(content), metadata=about)
        for batch in plain.iter_batches(
            max(1, LIMITS["bytes of text"] // unpacked), columns=[name], use_threads=False
        ):
            yield batch.nbytes
