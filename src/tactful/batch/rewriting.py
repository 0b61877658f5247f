"""Rows in, the same rows with their text rewritten out."""

from collections.abc import Sequence
from typing import IO

import polars as pl

from tactful.batch.files import TEXT_FORMAT
from tactful.data.columns import TEXT
from tactful.data.json_text import json_text
from tactful.data.table import Table
from tactful.data.write import write_frame, write_lines
from tactful.scorers.base import MALFORMED, STATUSES, TOO_LONG
from tactful.terminal import notify
from tactful.text.posts import MAX_POST_BYTES
from tactful.text.steps import normalize


def write_rewritten(
    table: Table,
    text_column: str | None,
    steps: Sequence[str],
    language: str | None,
    stream: IO[bytes],
    kind: str | None,
    verbatim: bool,
) -> None:
    """With no `kind`, lines of plain text stay lines and a table keeps its format."""
    column = table.require(TEXT, text_column)
    texts = table.strings(column)
    is_too_long = (texts.str.len_bytes() > MAX_POST_BYTES).fill_null(False).to_numpy()
    for status, rows in ((MALFORMED, table.is_malformed), (TOO_LONG, is_too_long)):
        if rows.any():
            notify(f"{table.describe_rows(rows, STATUSES[status])} not rewritten")
    rewritten = pl.Series(column, normalize(texts, steps, language=language), pl.String)
    if kind == TEXT_FORMAT or (kind is None and table.is_plain_text):
        write_lines(rewritten, stream)
        return
    cells = json_text(pl.lit(rewritten)) if column in table.json_columns else pl.lit(rewritten)
    kept = pl.lit(table.frame[column].cast(pl.String))
    frame = table.frame.with_columns(
        pl.when(pl.lit(texts).is_null()).then(kept).otherwise(cells).alias(column)
    )
    write_frame(frame, stream, kind or table.format.replace("parquet", "jsonl"), table.json_columns, verbatim)
