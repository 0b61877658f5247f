"""Writing rows, so that strangers' text stays text."""

import gzip
import io
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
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
_ROWS_AT_ONCE = 100_000


def check_not_input(output: Path, inputs: Iterable[str | Path]) -> None:
    if output.exists() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise InputError(f"{output} is also an input; write the results to another file")


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[bytes]]:
    """Standard output for None, or a file that appears under its name only once it is complete."""
    if path is None:
        # Under `python -u`, sys.stdout.buffer may write only a part and raise nothing.
        with open(sys.stdout.fileno(), "wb", closefd=False) as standard_output:
            yield standard_output
        return
    try:
        if path.exists() and not path.is_file():  # A device or pipe is written to, never replaced.
            with path.open("wb") as device:
                yield device
            return
        with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.resolve().parent) as scratch:
            draft = Path(scratch, path.name)
            with gzip.open(draft, "wb", 3) if path.suffix.lower() == ".gz" else draft.open("wb") as stream:
                yield cast(IO[bytes], stream)
            if path.exists():
                draft.chmod(path.stat().st_mode)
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
    if kind == "parquet" and stream.isatty():
        raise InputError("Parquet is not for a terminal; name a file with -o")
    is_whole = kind == "parquet" or frame.is_empty()
    for number, rows in enumerate([frame] if is_whole else frame.iter_slices(_ROWS_AT_ONCE)):
        # Through a buffer, because Polars hides why a write failed, even a closed pipe.
        buffer = io.BytesIO()
        if kind == "parquet":
            rows.write_parquet(buffer)
        elif kind == "jsonl":
            _write_json_lines(rows, buffer, json_columns)
        else:
            separator = "\t" if kind == "tsv" else ","
            if number == 0:
                header = _select(pl.DataFrame(), (_guarded(pl.lit(name), verbatim) for name in rows.columns))
                header.write_csv(buffer, include_header=False, separator=separator)
            _cells(rows, json_columns, verbatim).write_csv(buffer, include_header=False, separator=separator)
        _write(buffer.getvalue(), stream)


def write_lines(texts: pl.Series, stream: IO[bytes]) -> None:
    lines = texts.fill_null("").str.replace_all(r"\r\n?|\n", " ") + "\n"
    _write(lines.str.join().item().encode(), stream)


def _write(content: bytes, stream: IO[bytes]) -> None:
    stream.write(CONTROLS.sub("\ufffd", content.decode()).encode() if stream.isatty() else content)


def _select(frame: pl.DataFrame, columns: Iterable[pl.Expr]) -> pl.DataFrame:
    return frame.select(column.alias(str(position)) for position, column in enumerate(columns))


def _columns(frame: pl.DataFrame) -> Iterator[tuple[pl.Expr, str, pl.DataType]]:
    # By position, because Polars reads a name such as `*` or `^a$` as a pattern.
    return ((pl.nth(position), *field) for position, field in enumerate(frame.schema.items()))


def _write_json_lines(rows: pl.DataFrame, buffer: IO[bytes], json_columns: Collection[str]) -> None:
    if pl.Binary in rows.dtypes:
        raise InputError("JSON Lines cannot hold a binary column; write Parquet")
    if not json_columns:
        rows.write_ndjson(buffer)
        return
    members = [
        json_text(pl.lit(name))
        + ":"
        + (column if name in json_columns else json_text(column)).fill_null("null")
        for column, name, _ in _columns(rows)
    ]
    lines = rows.select("{" + pl.concat_str(members, separator=",") + "}")
    lines.write_csv(buffer, include_header=False, quote_style="never")


def _cells(rows: pl.DataFrame, json_columns: Collection[str], verbatim: bool) -> pl.DataFrame:
    def cell(column: pl.Expr, name: str, dtype: pl.DataType) -> pl.Expr:
        if dtype in (pl.String, pl.Categorical, pl.Enum):
            return _guarded(unquoted(column) if name in json_columns else column.cast(pl.String), verbatim)
        if dtype == pl.Binary:
            return column.bin.encode("hex")
        if dtype == pl.Duration:
            return column.dt.to_string()
        return json_text(column) if dtype.is_nested() else column

    return _select(rows, (cell(*column) for column in _columns(rows)))


def _guarded(text: pl.Expr, verbatim: bool) -> pl.Expr:
    if verbatim:
        return text
    return pl.when(text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)).then("'" + text).otherwise(text)
