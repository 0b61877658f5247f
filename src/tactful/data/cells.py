"""Columns from buffers and from Python's values, with no value retyped."""

import datetime
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

_DTYPES: dict[type, Any] = {
    str: pl.String,
    bool: pl.Boolean,
    int: pl.Int64,
    float: pl.Float64,
    datetime.date: pl.Date,
    datetime.datetime: pl.Datetime,
    datetime.time: pl.Time,
    datetime.timedelta: pl.Duration,
    type(None): pl.Null,
}


def strings_at(utf8: Any, bounds: NDArray[np.int64], is_filled: NDArray[np.bool_]) -> pl.Series:
    """The text between each bound and the next, without copying it."""
    validity = pa.py_buffer(np.packbits(is_filled, bitorder="little"))
    return pl.Series(
        pa.LargeStringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(utf8), validity)
    )


def column_of(values: list[Any]) -> tuple[pl.Series, bool]:
    """In the one plain type that holds them all exactly, or else as JSON text; and whether it is that."""
    kinds = set(map(type, values))
    kind, *others = kinds - {type(None)} or {type(None)}
    if not others and kind in _DTYPES:
        column = pl.Series(values, dtype=_DTYPES[kind], strict=kind is not int)
        if kind is not int or column.null_count() == values.count(None):
            return column, False
    encode = msgspec.json.Encoder().encode
    return pl.Series([None if value is None else encode(value) for value in values]).cast(pl.String), True


def frame_of(values: Mapping[str, list[Any]]) -> tuple[dict[str, pl.Series], frozenset[str]]:
    """The columns, and the names of those that are JSON text."""
    columns = {name: column_of(column) for name, column in values.items()}
    return (
        {name: column for name, (column, _) in columns.items()},
        frozenset(name for name, (_, is_json) in columns.items() if is_json),
    )
