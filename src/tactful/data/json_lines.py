"""JSON Lines, read so that each value can be written back as it was."""

import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
import polars as pl

from tactful.data.cells import frame_of
from tactful.data.columns import TEXT, may_hold
from tactful.data.table import Table
from tactful.errors import InputError
from tactful.text.posts import without_surrogates

_DECODER = msgspec.json.Decoder(dict)
_NOT_JSON = (ValueError, RecursionError, msgspec.DecodeError)
_MALFORMED = "malformed_line"
_MOST_KEYS = 2000
_MOST_ROWS, _MOST_CELLS = 100_000, 2_000_000


def parse_leniently(line: bytes) -> Any:
    """Python writes NaN, and a post cut inside an emoji leaves half of a surrogate pair. None if it fails."""
    try:
        value = json.loads(line.decode(), parse_constant=lambda _: None, strict=False)
        return json.loads(without_surrogates(json.dumps(value, ensure_ascii=False)))
    except ValueError, RecursionError:
        return None


def starts_json_lines(start: bytes) -> bool:
    line = io.BytesIO(start.lstrip()).readline()
    is_cut = not line.endswith(b"\n") and line.startswith(b'{"') and len(line) > 100_000
    return is_cut or isinstance(parse_leniently(line), dict)


@dataclass
class JsonLines:
    name: str
    text_column: str | None
    keeps_objects: bool
    only_new_keys: bool
    #: A part has a column for each key of the parts before it too.
    keys: dict[str, None] = field(default_factory=dict)

    def parts(self, blocks: Iterable[bytes], format: str) -> Iterator[Table]:
        """Each block ends in a line feed."""
        done, is_first = 0, True
        for block in blocks:
            if self.only_new_keys and not is_first and self._has_known_keys(block):
                yield self._part([], done + 1, format)
                continue
            waiting = io.BytesIO(block)
            while lines := list(islice(waiting, min(_MOST_ROWS, _MOST_CELLS // (len(self.keys) + 1)))):
                part = self._part(lines, done + 1, format)
                done += len(lines)
                if is_first and len(part.lines) and part.is_malformed.all():
                    raise InputError(f"{self.name} does not start with JSON objects")
                if len(part.lines):
                    is_first = False
                    yield part
        if is_first:
            yield self._part([], 1, format)

    def _part(self, lines: list[bytes], first_line: int, format: str) -> Table:
        numbers, is_malformed = np.arange(first_line, first_line + len(lines)), np.zeros(len(lines), np.bool_)
        try:
            values = self._values_of_known_keys(lines)
        except _NOT_JSON:
            numbers = numbers[[not line.isspace() for line in lines]]
            parsed = [_parse(line) for line in lines if not line.isspace()]
            lines, is_malformed = (
                [line for _, line, _ in parsed],
                np.array([bad for *_, bad in parsed], np.bool_),
            )
            values = self._values([row for row, _, _ in parsed])
        columns, json_columns = frame_of(values)
        unread = pl.Series(dtype=pl.Null).extend_constant(None, len(lines))
        return Table(
            self.name,
            format,
            pl.DataFrame({key: columns.get(key, unread) for key in self.keys or ["text"]}),
            numbers,
            is_malformed,
            json_columns,
            objects=pl.Series(lines, dtype=pl.Binary).cast(pl.String) if self.keeps_objects else None,
        )

    def _decoded_keys(self) -> list[str]:
        return may_hold(list(self.keys), TEXT, self.text_column) if self.keeps_objects else list(self.keys)

    def _values(self, rows: list[dict[str, Any]]) -> dict[str, list[Any]]:
        self.keys.update(dict.fromkeys(chain.from_iterable(rows)))
        if len(self.keys) > _MOST_KEYS:
            raise InputError(f"{self.name} has over {_MOST_KEYS:,} different keys, which is too many columns")
        return {key: [row.get(key) for row in rows] for key in self._decoded_keys()}

    def _values_of_known_keys(self, lines: list[bytes]) -> dict[str, list[Any]]:
        """Quicker than `_values`, for strict JSON with no new key."""
        decoded = set(self._decoded_keys())
        rows = list(map(self._decoder(decoded).decode, lines))
        return {
            key: list(map(attrgetter(name), rows)) for name, key in self._fields().items() if key in decoded
        }

    def _has_known_keys(self, block: bytes) -> bool:
        try:
            self._decoder(set()).decode_lines(block)
        except _NOT_JSON:
            return False
        return True

    def _fields(self) -> dict[str, str]:
        """A key need not be a valid name for a field."""
        return {f"field_{place}": key for place, key in enumerate(self.keys)}

    def _decoder(self, decoded: set[str]) -> Any:
        fields = self._fields()
        types = [(name, Any if key in decoded else msgspec.Raw, None) for name, key in fields.items()]
        return msgspec.json.Decoder(
            msgspec.defstruct("Row", types, rename=fields, forbid_unknown_fields=True, gc=False)
        )


def _parse(line: bytes) -> tuple[dict[str, Any], bytes, bool]:
    """The row, its line as strict JSON, and whether it is malformed."""
    try:
        return _DECODER.decode(line), line, False
    except _NOT_JSON:
        value = parse_leniently(line)
    row = value if isinstance(value, dict) else {_MALFORMED: line.decode().rstrip()}
    return row, msgspec.json.encode(row), row is not value
