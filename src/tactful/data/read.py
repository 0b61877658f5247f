"""The one reader that every command shares."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

import numpy as np
import polars as pl

from tactful.data.delimited import read_delimited
from tactful.data.json_lines import parse_object, read_json_lines
from tactful.data.table import Table
from tactful.errors import InputError

STANDARD_STREAM = "-"
FORMATS = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
PART_BYTES = 16_000_000

_GZIP_MAGIC, _PARQUET_MAGIC = b"\x1f\x8b", b"PAR1"
_BYTE_ORDER_MARK = "\ufeff".encode()
_UNREAD_SUFFIXES = (".xlsx", ".xls", ".ods", ".zip", ".zst", ".bz2", ".xz")


def format_of(path: str | Path) -> str | None:
    return FORMATS.get(Path(str(path).lower().removesuffix(".gz")).suffix)


def read_table(
    path: str | Path, *, wanted: Sequence[str | None] = (), encoding: str = "utf-8", has_header: bool = True
) -> Table:
    """Read a whole file, or standard input for `-`. The `wanted` column names help to find the header."""
    name = "standard input" if path == STANDARD_STREAM else str(path)
    if name.lower().endswith(_UNREAD_SUFFIXES):
        raise InputError(f"cannot read {name}; save it as CSV, TSV, JSON Lines or Parquet, gzipped or not")
    with reading(name):
        content = sys.stdin.buffer.read() if path == STANDARD_STREAM else Path(path).read_bytes()
        content = gzip.decompress(content) if content.startswith(_GZIP_MAGIC) else content

    kind = format_of(path)
    if kind == "parquet" or (content.startswith(_PARQUET_MAGIC) and content.endswith(_PARQUET_MAGIC)):
        return _read_parquet(name, content)
    content = _as_utf8_lines(name, content, encoding)
    is_json = kind is None and parse_object(io.BytesIO(content[:10_000_000].lstrip()).readline()) is not None
    if kind == "jsonl" or is_json or name.lower().removesuffix(".gz").endswith(".json"):
        return read_json_lines(name, content)
    return read_delimited(
        name, content, kind is not None, [column for column in wanted if column], has_header
    )


def read_in_parts(name: str, header: bytes, encoding: str) -> Iterator[Table] | None:
    """A file that starts with this very header and has a row on each line, or None for any other file."""
    if not Path(name).is_file():
        return None
    with reading(name), open_file(Path(name)) as stream:
        if stream.readline(2 * len(header)).removeprefix(_BYTE_ORDER_MARK).rstrip() != header:
            return None

    def parts() -> Iterator[Table]:
        with reading(name), open_file(Path(name)) as stream:
            stream.readline()
            done = 0
            while (content := stream.read(PART_BYTES) + stream.readline()) or not done:
                content = _as_utf8_lines(name, header + b"\n" + content, encoding, done)
                part = read_delimited(name, content, True, (), True)
                yield replace(part, lines=part.lines + done)
                done += max(content.count(b"\n") - 1, 1)

    return parts()


def open_file(path: Path) -> IO[bytes]:
    """Gzipped or not."""
    with path.open("rb") as stream:
        is_gzipped = stream.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    return cast(IO[bytes], gzip.open(path)) if is_gzipped else path.open("rb")


@contextmanager
def reading(name: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def _as_utf8_lines(name: str, content: bytes, encoding: str, lines_before: int = 0) -> bytes:
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}") from error
    except UnicodeDecodeError as error:
        line = lines_before + content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line} of {name} is not {encoding}; name the file's encoding with --encoding, "
            "such as utf-16 or cp1252"
        ) from error
    content = (content if encoding == "utf-8" else text.encode()).removeprefix(_BYTE_ORDER_MARK)
    content = content if b"\n" in content else content.replace(b"\r", b"\n")
    return content + b"\n" if content and not content.endswith(b"\n") else content


def _read_parquet(name: str, content: bytes) -> Table:
    try:
        frame = pl.read_parquet(content)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} is not a whole Parquet file: {error}") from error
    return Table(name, "parquet", frame, np.arange(1, len(frame) + 1), np.zeros(len(frame), np.bool_))
