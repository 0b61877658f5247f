"""Parquet, read page by page, so that a large row group takes no more memory than a small one."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import polars as pl
import pyarrow as pa

from tactful.data import streams
from tactful.data.columns import distinct_names
from tactful.data.table import Table
from tactful.errors import InputError

PARQUET_MAGIC = b"PAR1\x15"
_MOST_ROWS = 32_768


def parquet_parts(name: str, stream: IO[bytes]) -> Iterator[Table]:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        total, done = file.metadata.num_rows, 0
        size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        rows = min(total * streams.PART_BYTES // (size + 1) + 1, _MOST_ROWS)
        for batch in (
            file.iter_batches(rows, use_threads=False) if total else [file.schema_arrow.empty_table()]
        ):
            batch.validate(full=True)  # Nothing else checks that its text is UTF-8.
            frame = pl.DataFrame(batch.rename_columns(distinct_names(batch.schema.names)))
            lines, done = np.arange(done + 1, done + len(frame) + 1), done + len(frame)
            yield Table(
                name, "parquet", frame, lines, np.zeros(len(frame), np.bool_), share_read=done / (total or 1)
            )
    except (pa.ArrowException, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{name} is not a whole Parquet file: {str(error).splitlines()[0]}") from error
