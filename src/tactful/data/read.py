"""The one reader that every command shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from tactful.data.delimited import delimited_parts
from tactful.data.formats import STANDARD_STREAM, file_and_sheet, format_of
from tactful.data.json_array import array_lines, starts_json_document
from tactful.data.json_lines import JsonLines, starts_json_lines
from tactful.data.layout import Hints
from tactful.data.lines import as_utf8, whole_lines
from tactful.data.parquet import PARQUET_MAGIC, parquet_parts
from tactful.data.schema import stacked
from tactful.data.spreadsheet import ZIP_MAGIC, sheet_parts
from tactful.data.streams import Source, open_source, reading
from tactful.data.table import Table
from tactful.errors import InputError

_UNREAD_SUFFIXES = (".xls", ".ods", ".zip", ".bz2", ".xz", ".7z")


@dataclass(frozen=True)
class Reading:
    """How to read. The columns that the user named help to find the header."""

    encoding: str = "utf-8"
    has_header: bool = True
    text_column: str | None = None
    other_columns: Sequence[str | None] = ()
    #: Keep each JSON row as it was written, and decode only its text.
    keeps_objects: bool = False
    #: Leave out the rows of a part of JSON that brings no new key.
    only_new_keys: bool = False

    def table(self, path: str | Path) -> Table:
        return stacked(list(self.parts(path)))

    def parts(self, path: str | Path) -> Iterator[Table]:
        """A file, or standard input for `-`, in one part or more. Memory does not grow with its size."""
        name = "standard input" if path == STANDARD_STREAM else str(path)
        if name.lower().endswith(_UNREAD_SUFFIXES):
            raise InputError(f"cannot read {name}; save it as CSV, TSV, JSON Lines, Parquet or xlsx")
        file, sheet = file_and_sheet(path) if isinstance(path, str) else (path, None)
        with reading(name), open_source(file) as source:
            for part in self._parts(name, source, format_of(file), sheet):
                yield part.with_odd_texts_malformed(self.text_column)

    def _parts(self, name: str, source: Source, kind: str | None, sheet: str | None) -> Iterator[Table]:
        wanted = [column for column in (self.text_column, *self.other_columns) if column]
        hints, start = Hints(kind in ("csv", "tsv"), wanted, self.has_header), source.stream.peek(8)
        if kind == "parquet" or start.startswith(PARQUET_MAGIC):
            with source.seekable() as file:
                yield from parquet_parts(name, file)
        elif kind == "xlsx" or start.startswith(ZIP_MAGIC):
            with source.seekable() as file:
                yield from sheet_parts(name, file, sheet, hints._replace(is_table=True))
        else:
            for part in self._text_parts(name, source, kind, hints):
                yield replace(part, share_read=source.share_read())

    def _text_parts(self, name: str, source: Source, kind: str | None, hints: Hints) -> Iterator[Table]:
        blocks = as_utf8(name, source.blocks(), self.encoding)
        start = next(blocks, b"")
        if start and not start.endswith(b"\n") and not source.has_paused:
            start += next(blocks, b"\n")  # A last line without its line feed also tells the layout.
        blocks, json = (
            chain([start], blocks),
            JsonLines(name, self.text_column, self.keeps_objects, self.only_new_keys),
        )
        is_json = kind in ("json", "jsonl")
        if not hints.is_table and starts_json_document(start, kind, self.text_column):
            return json.parts(array_lines(name, blocks), "json")
        if is_json or (not hints.is_table and starts_json_lines(start)):
            return json.parts(whole_lines(name, blocks), "jsonl")
        return delimited_parts(name, whole_lines(name, blocks), hints._replace(is_live=source.has_paused))


def read_table(
    path: str | Path, *, wanted: Sequence[str | None] = (), encoding: str = "utf-8", has_header: bool = True
) -> Table:
    return Reading(encoding, has_header, None, wanted).table(path)
