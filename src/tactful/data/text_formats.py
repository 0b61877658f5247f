"""Rows as CSV, TSV, JSON Lines or plain lines, in which strangers' text stays text."""

import io

import polars as pl

from tactful.data.json_text import json_text, unquoted
from tactful.data.table import Table
from tactful.errors import InputError
from tactful.text.formulas import FORMULA, GUARD, NUMBER


def as_delimited(table: Table, separator: str, with_header: bool, verbatim: bool) -> bytes:
    def write(columns: list[pl.Series]) -> None:
        cells = {str(place): column if verbatim else _guarded(column) for place, column in enumerate(columns)}
        pl.DataFrame(cells).write_csv(buffer, include_header=False, separator=separator)

    # Through a buffer, because Polars hides why a write failed, even a closed pipe.
    buffer = io.BytesIO()
    if with_header:
        write([pl.Series([name]) for name in table.frame.columns])
    write([unquoted(column) if column.name in table.json_columns else flat(column) for column in table.frame])
    return buffer.getvalue()


def flat(column: pl.Series) -> pl.Series:
    """In a type that a cell can hold."""
    if column.dtype in (pl.Categorical, pl.Enum):
        return column.cast(pl.String)
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    if column.dtype == pl.Duration:
        return column.dt.to_string()
    if _holds_bytes(column.dtype):
        raise InputError(f"only Parquet can hold the bytes inside the column {column.name!r}")
    return pl.select(json_text(pl.lit(column))).to_series() if column.dtype.is_nested() else column


def _holds_bytes(dtype: pl.DataType) -> bool:
    return pl.Binary in pl.datatypes.unpack_dtypes(dtype)


def _guarded(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String or not len(rows := column.str.contains(f"^{FORMULA}").arg_true()):
        return column
    rows = rows.filter(~column.gather(rows).str.contains(f"^{NUMBER}$"))
    return column.clone().scatter(rows, GUARD + column.gather(rows)) if len(rows) else column


def as_json_lines(table: Table) -> bytes:
    """With `objects`, the frame holds only what to add to them."""
    frame, buffer = table.frame, io.BytesIO()
    if any(map(_holds_bytes, frame.dtypes)):
        raise InputError("JSON Lines cannot hold a binary column; write Parquet")
    if table.objects is not None:
        start = pl.lit(table.objects).str.strip_chars().str.strip_suffix("}").str.strip_chars_end()
        comma = pl.when(start == "{").then(pl.lit("")).otherwise(pl.lit(","))
        line = pl.concat_str(start, comma, pl.struct(pl.all()).struct.json_encode().str.strip_prefix("{"))
    elif table.json_columns:
        # By position, because Polars reads a name such as `*` or `^a$` as a pattern.
        members = [
            json_text(pl.lit(name))
            + ":"
            + (pl.nth(place) if name in table.json_columns else json_text(pl.nth(place))).fill_null("null")
            for place, name in enumerate(frame.columns)
        ]
        line = "{" + pl.concat_str(members, separator=",") + "}"
    else:
        frame.write_ndjson(buffer)
        return buffer.getvalue()
    frame.select(line).write_csv(buffer, include_header=False, quote_style="never")
    return buffer.getvalue()


def as_lines(texts: pl.Series) -> bytes:
    lines: str = (texts.fill_null("").str.replace_all(r"\r\n?|\n", " ") + "\n").str.join().item()
    return lines.encode()
