"""Writing tables, part by part, in any format."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl
import pyarrow as pa

from tactful.data.table import Table
from tactful.data.text_formats import as_delimited, as_json_lines, as_lines
from tactful.errors import InputError
from tactful.terminal import CONTROLS

WRITTEN_FORMATS = ("csv", "jsonl", "parquet", "tsv", "xlsx")
_ROW_GROUP_BYTES = 32_000_000
_JSON_MARK = b"json"


@dataclass(frozen=True)
class Writer:
    """Each part becomes a piece. Text pieces, end to end, are the file; others must then be assembled."""

    kind: str
    verbatim: bool = False

    @property
    def is_text(self) -> bool:
        return self.kind not in ("parquet", "xlsx")

    def piece(self, table: Table, is_first: bool) -> bytes | memoryview:
        if self.kind == "jsonl":
            return as_json_lines(table)
        if self.kind == "txt":
            return as_lines(table.frame.to_series())
        if self.is_text:
            return as_delimited(table, "\t" if self.kind == "tsv" else ",", is_first, self.verbatim)
        rows, piece = table.frame.to_arrow(), pa.BufferOutputStream()
        marks = {name: _JSON_MARK for name in table.json_columns if self.kind == "xlsx"}
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        with pa.ipc.new_stream(piece, rows.schema.with_metadata(marks), options=options) as stream:
            stream.write(rows)
        return memoryview(piece.getvalue())

    def assemble(self, pieces: IO[bytes], stream: IO[bytes], scratch: Path | None) -> None:
        parts = _read_pieces(pieces)
        first = next(parts)
        if self.kind == "parquet":
            _write_parquet(first.schema, chain([first], parts), stream)
            return
        from tactful.data.workbook import write_workbook

        json_columns = {name.decode() for name in first.schema.metadata or ()}
        write_workbook(map(pl.DataFrame, chain([first], parts)), json_columns, stream, scratch)

    @contextmanager
    def into(self, stream: IO[bytes], scratch: Path | None = None) -> Iterator[Callable[[Table], None]]:
        """Gives a function that writes the next part. It must be called at least once."""
        if not self.is_text and stream.isatty():
            raise InputError(f"{self.kind} is not for a terminal; name a file with -o")
        with tempfile.TemporaryFile(dir=scratch) if not self.is_text else nullcontext(stream) as pieces:
            is_first = True

            def write(table: Table) -> None:
                nonlocal is_first
                piece, is_first = self.piece(table, is_first), False
                pieces.write(
                    CONTROLS.sub("\ufffd", str(piece, "utf-8")).encode() if pieces.isatty() else piece
                )
                pieces.flush()

            yield write
            if not self.is_text:
                self.assemble(pieces, stream, scratch)


def write_frame(frame: pl.DataFrame, stream: IO[bytes], kind: str) -> None:
    with Writer(kind).into(stream) as write:
        write(Table("", kind, frame, np.arange(len(frame)), np.zeros(len(frame), np.bool_)))


def _read_pieces(pieces: IO[bytes]) -> Iterator[pa.Table]:
    end = pieces.seek(0, 2)
    pieces.seek(0)
    while pieces.tell() < end:
        yield pa.ipc.open_stream(pieces, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def _write_parquet(schema: pa.Schema, parts: Iterator[pa.Table], stream: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(stream, schema, compression="zstd", compression_level=1) as file:
        group: list[pa.Table] = []
        for part in parts:
            group.append(part)
            if sum(member.nbytes for member in group) >= _ROW_GROUP_BYTES:
                file.write(pa.concat_tables(group))
                group.clear()
        if group:
            file.write(pa.concat_tables(group))
