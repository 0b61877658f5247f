"""One set of columns for tables that differ in theirs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from tactful.data.json_text import json_text
from tactful.data.table import Table

# Workbooks give whole numbers and days wherever they can, so there two types of one family are one.
_WIDER = {
    frozenset((pl.Int64(), pl.Float64())): pl.Float64(),
    frozenset((pl.Date(), pl.Datetime())): pl.Datetime(),
}


@dataclass
class Schema:
    """A column whose type differs between tables is kept as JSON text, so that no value is retyped."""

    dtypes: dict[str, Any] = field(default_factory=dict)
    json_columns: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, table: Table) -> Schema:
        return cls(dict(table.frame.schema), set(table.json_columns))

    def add(self, other: Schema, format: str) -> None:
        """`format` is that of the table that it describes."""
        self.json_columns |= other.json_columns
        for name, dtype in other.dtypes.items():
            kinds = frozenset((dtype, self.dtypes.get(name, dtype))) - {pl.Null()}
            if format == "xlsx" and kinds in _WIDER:
                kinds = frozenset([_WIDER[kinds]])
            if len(kinds) > 1:
                self.json_columns.add(name)
            self.dtypes[name] = pl.String() if name in self.json_columns else next(iter(kinds), dtype)

    def aligned(self, table: Table) -> Table:
        if self == Schema.of(table) and table.frame.columns == list(self.dtypes):
            return table

        def column(name: str) -> pl.Series:
            if name not in table.frame.columns:
                return pl.Series(dtype=self.dtypes[name]).extend_constant(None, len(table.frame))
            values = table.frame.get_column(name)
            if name in self.json_columns - table.json_columns:
                values = pl.select(json_text(pl.lit(values))).to_series()
            return values.cast(self.dtypes[name])

        frame = pl.DataFrame({name: column(name) for name in self.dtypes})
        return replace(table, frame=frame, json_columns=frozenset(self.json_columns))


def stacked(parts: Sequence[Table]) -> Table:
    """Parts of one file, as one table."""
    schema = Schema()
    for part in parts:
        schema.add(Schema.of(part), part.format)
    labels = [part.own_labels for part in parts if part.own_labels is not None]
    return replace(
        parts[0],
        frame=pl.concat(schema.aligned(part).frame for part in parts),
        lines=np.concatenate([part.lines for part in parts]),
        is_malformed=np.concatenate([part.is_malformed for part in parts]),
        json_columns=frozenset(schema.json_columns),
        own_labels=pl.concat(labels) if labels else None,
    )
