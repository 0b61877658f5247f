"""CSV, TSV and plain text. Every column is read as text, so that `007` stays `007`."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import polars as pl

from tactful.data.layout import SAMPLE_LINES, Hints, find_layout
from tactful.data.records import LITERAL, NO_DELIMITER, STANDARD, split_records
from tactful.data.table import Table

_SAMPLE_LINE_BYTES = 100_000
_LINE = re.compile(rb"[^\n]*\n")
# With any line breaks in its quoted fields, since a form's questions become the names of columns.
_TABLE_LINE = re.compile(
    rb'(?:"(?:[^"]|""){0,999}+"[,;|]|[^\n,;|]*+[,;|])*+(?:"(?:[^"]|""){0,999}+"\r?|[^\n]*)\n'
)


def delimited_parts(name: str, blocks: Iterator[bytes], hints: Hints) -> Iterator[Table]:
    """Each block is UTF-8 that ends in a line feed."""
    content = next(blocks, b"")
    has_quoting = hints.is_table and b"\t" not in content[: content.find(b"\n")]
    sample = list(islice((_TABLE_LINE if has_quoting else _LINE).finditer(content), SAMPLE_LINES))
    delimiter, names, first_row = find_layout(
        [line[0][:_SAMPLE_LINE_BYTES].decode(errors="ignore").rstrip("\r\n") for line in sample], hints
    )
    header_start, start = sample[first_row - 1].span() if first_row else (0, 0)
    title_lines, line = (content.count(b"\n", 0, end) for end in (header_start, start))
    quoting, rest, is_first = STANDARD if hints.is_table or delimiter else LITERAL, b"", True
    for block in chain([content[start:]], blocks, [None]):
        rest += block or b""
        while rest or is_first:
            records = split_records(
                rest, ord(delimiter) if delimiter else NO_DELIMITER, len(names), quoting, block is None
            )
            if len(records.lines) or is_first:
                columns = (records.cells.gather_every(len(names), first) for first in range(len(names)))
                yield Table(
                    name=name,
                    format="tsv" if delimiter == "\t" else "csv",
                    frame=pl.DataFrame(dict(zip(names, columns, strict=True))),
                    lines=records.lines + line + 1,
                    is_malformed=~np.isin(records.widths, (0, len(names))),
                    note=f"the header is on line {title_lines + 1}; those above are not rows"
                    * (title_lines > 0),
                    is_plain_text=not (hints.is_table or delimiter or first_row),
                )
            rest, line, quoting, is_first = (
                rest[records.size :],
                line + records.line_count,
                records.quoting,
                False,
            )
            if not records.size:  # A quoted field goes on in the next block.
                break
