"""Values inside a column of objects, reached by a dotted name such as `snippet.text` or `replies.0.body`."""

from collections.abc import Sequence
from typing import Any

import msgspec
import polars as pl

from tactful.data.cells import column_of


def nested_values(column: pl.Series, is_json: bool, path: Sequence[str]) -> tuple[pl.Series, bool]:
    """Null where a row lacks the path; and whether the values are JSON text."""
    if is_json:
        return column_of([_reached(msgspec.json.decode(value or "null"), path) for value in column.to_list()])
    for key in path:
        if isinstance(column.dtype, pl.Struct) and key in column.struct.fields:
            column = column.struct.unnest().get_column(key)
        elif isinstance(column.dtype, pl.List) and key.isdecimal():
            column = column.list.get(int(key), null_on_oob=True)
        else:
            return column_of([None] * len(column))
    return column, False


def _reached(value: Any, path: Sequence[str]) -> Any:
    for key in path:
        if isinstance(value, list) and key.isdecimal():
            value = value[int(key)] if int(key) < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def text_paths(name: str, value: Any) -> dict[str, int]:
    """The dotted name of each text in an object, with its number of spaces."""
    if isinstance(value, dict):
        return {path: size for key in value for path, size in text_paths(f"{name}.{key}", value[key]).items()}
    return {name: value.count(" ")} if isinstance(value, str) else {}
