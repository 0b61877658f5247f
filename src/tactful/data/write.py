"""Writing rows, so that strangers' text stays text."""

import gzip
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import polars as pl

from tactful.data.json_text import json_text, unquoted
from tactful.errors import InputError
from tactful.terminal import CONTROLS

# What a spreadsheet would run, and the plain numbers that only look like it.
_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?$"


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[bytes]]:
    """Standard output for None, or a file that appears under its name only once it is complete."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    try:
        with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.resolve().parent) as scratch:
            draft = Path(scratch, path.name)
            with gzip.open(draft, "wb", 3) if path.suffix.lower() == ".gz" else draft.open("wb") as stream:
                yield cast(IO[bytes], stream)
            draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def write_frame(
    frame: pl.DataFrame,
    stream: IO[bytes],
    kind: str,
    json_columns: Collection[str] = (),
    verbatim: bool = False,
) -> None:
    """`json_columns` hold JSON text, which JSON Lines output takes as it is."""
    if kind == "parquet":
        if stream.isatty():
            raise InputError("Parquet is not for a terminal; name a file with -o")
        frame.write_parquet(stream)
        return
    names = frame.columns
    # Polars reads a name such as `*` or `^a$` as a pattern, so columns go by position.
    columns = [pl.nth(position) for position in range(frame.width)]
    if kind == "jsonl":
        if not json_columns and not stream.isatty():
            frame.write_ndjson(stream)
            return
        members = [
            _json_member(column, name, name in json_columns)
            for column, name in zip(columns, names, strict=True)
        ]
        columns = [pl.concat_str(pl.lit("{"), pl.concat_str(members, separator=","), pl.lit("}"))]
    else:
        columns = [
            _cell(unquoted(column) if name in json_columns else column, dtype, verbatim)
            for column, (name, dtype) in zip(columns, frame.schema.items(), strict=True)
        ]

    def write(rows: pl.DataFrame) -> None:
        if stream.isatty():
            rows = rows.with_columns(pl.col(pl.String).str.replace_all(CONTROLS, "\ufffd"))
        rows.write_csv(
            stream,
            include_header=False,
            separator="\t" if kind == "tsv" else ",",
            quote_style="never" if kind == "jsonl" else "necessary",
        )

    def select(source: pl.DataFrame, expressions: list[pl.Expr]) -> pl.DataFrame:
        return source.select(expression.alias(str(index)) for index, expression in enumerate(expressions))

    if kind != "jsonl":
        write(select(pl.DataFrame(), [_cell(pl.lit(name), pl.String(), verbatim) for name in names]))
    write(select(frame, columns))


def _json_member(column: pl.Expr, name: str, is_json: bool) -> pl.Expr:
    value = column if is_json else json_text(column)
    return pl.concat_str(json_text(pl.lit(name)), pl.lit(":"), value.fill_null("null"))


def _cell(column: pl.Expr, dtype: pl.DataType, verbatim: bool) -> pl.Expr:
    if dtype.is_nested():
        return json_text(column)
    if dtype == pl.Binary:
        return column.bin.encode("hex")
    if dtype == pl.Duration:
        return column.dt.to_string()
    if verbatim or dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    text = column.cast(pl.String)
    is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return pl.when(is_formula).then(pl.concat_str(pl.lit("'"), text)).otherwise(text)
