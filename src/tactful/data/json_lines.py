"""JSON Lines, read so that each value can be written back as it was."""

import json
import re
from typing import Any

import msgspec
import numpy as np
import polars as pl

from tactful.data.columns import distinct_names
from tactful.data.table import Table
from tactful.errors import InputError

_DECODER = msgspec.json.Decoder()
_DTYPES = {str: pl.String, bool: pl.Boolean, int: pl.Int64, float: pl.Float64}
_SURROGATE = re.compile("[\ud800-\udfff]")
_MOST_KEYS = 2000


def parse_object(line: bytes) -> dict[str, Any] | None:
    try:
        try:
            value = _DECODER.decode(line)
        except msgspec.DecodeError:
            # Python writes NaN, and a post cut inside an emoji leaves half of a surrogate pair.
            value = json.loads(line.decode(), parse_constant=lambda _: None, strict=False)
            value = json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def read_json_lines(name: str, content: bytes) -> Table:
    if content[:100].lstrip().startswith(b"["):
        raise InputError(f"{name} is a JSON array, not JSON Lines; save it with one object a line")
    lines = {
        number: line for number, line in enumerate(content.split(b"\n"), 1) if line and not line.isspace()
    }
    parsed = list(map(parse_object, lines.values()))
    is_malformed = np.array([row is None for row in parsed], np.bool_)
    if len(parsed) and is_malformed.all():
        raise InputError(f"{name} is not JSON Lines: no line of it is a JSON object")
    rows = [row or {} for row in parsed]
    keys = list({key: None for shape in dict.fromkeys(map(tuple, rows)) for key in shape})
    if len(keys) > _MOST_KEYS:
        raise InputError(f"{name} has {len(keys):,} different keys; at most {_MOST_KEYS:,} can be columns")

    columns, json_columns = {}, set()
    for key in keys:
        values = [row.get(key) for row in rows]
        column = _typed(values)
        if column is None:
            json_columns.add(key)
            documents = [None if value is None else msgspec.json.encode(value).decode() for value in values]
            column = pl.Series(documents, dtype=pl.String)
        columns[key] = column
    if is_malformed.any():
        unread = [
            line.decode().rstrip() if row is None else None
            for row, line in zip(parsed, lines.values(), strict=True)
        ]
        columns[distinct_names([*keys, "malformed_line"])[-1]] = pl.Series(unread)
    frame = pl.DataFrame(columns or {"text": pl.repeat(None, len(rows), dtype=pl.String, eager=True)})
    return Table(name, "jsonl", frame, np.fromiter(lines, np.int64), is_malformed, frozenset(json_columns))


def _typed(values: list[Any]) -> pl.Series | None:
    """The values as a column, if one plain type holds them all exactly."""
    kinds = set(map(type, values)) - {type(None)} or {str}
    if len(kinds) > 1 or (kind := kinds.pop()) not in _DTYPES:
        return None
    column = pl.Series(values, dtype=_DTYPES[kind], strict=False)
    return column if column.null_count() == values.count(None) else None
