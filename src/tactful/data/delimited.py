"""CSV, TSV and plain text. Every column is read as text, so that `007` stays `007`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from tactful.data.layout import find_layout
from tactful.data.records import LITERAL, NO_DELIMITER, STANDARD, split_records
from tactful.data.table import Table

_SAMPLE_LINES = 200
_SAMPLE_LINE_BYTES = 100_000


def read_delimited(
    name: str, content: bytes, is_table: bool, wanted: Sequence[str], has_header: bool
) -> Table:
    """`content` is UTF-8 that ends in a line feed."""
    starts = [0]
    while len(starts) <= _SAMPLE_LINES and starts[-1] < len(content):
        starts.append(content.index(b"\n", starts[-1]) + 1)
    sample = [
        content[start : min(end, start + _SAMPLE_LINE_BYTES)].decode(errors="ignore").rstrip("\r\n")
        for start, end in pairwise(starts)
    ]
    delimiter, names, first_row = find_layout(sample, is_table, wanted, has_header)
    records = split_records(
        content,
        starts[first_row],
        ord(delimiter) if delimiter else NO_DELIMITER,
        len(names),
        STANDARD if is_table or delimiter else LITERAL,
    )
    schema = dict.fromkeys([*names, ""], pl.String)
    frame = (
        pl.read_csv(records.csv, has_header=False, schema=schema)
        if records.csv
        else pl.DataFrame(None, schema)
    )
    # A blank line is a row only in one-column input.
    is_row = (records.widths > 0) | (len(names) == 1)
    return Table(
        name=name,
        format="tsv" if delimiter == "\t" else "csv",
        frame=frame.drop("").filter(is_row),
        lines=records.lines[is_row] + first_row + 1,
        is_malformed=~np.isin(records.widths[is_row], (0, len(names))),
        title_lines=max(first_row - 1, 0),
        is_plain_text=not (is_table or delimiter or first_row),
    )
