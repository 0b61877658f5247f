"""A file's rows in memory, with the line that each came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.data.columns import TEXT, Role, matching_columns
from tactful.data.json_text import unquoted
from tactful.data.labels import listing
from tactful.errors import InputError

_LINES_NAMED = 10


@dataclass(frozen=True)
class Table:
    name: str
    format: str
    frame: pl.DataFrame
    lines: NDArray[np.int64]  # Where each row starts, from 1. In Parquet, the row's number.
    is_malformed: NDArray[np.bool_]
    #: Columns of JSON values with no one type, which are kept as JSON text.
    json_columns: frozenset[str] = field(default_factory=frozenset)
    title_lines: int = 0  # Those above the header.
    is_plain_text: bool = False  # A post on each line, with no header and no quoting.
    own_labels: pl.Series | None = None  # Made from votes or confidences, where no column holds labels.
    is_inferred: bool = False  # Whether they are made from confidences.

    def select(self, rows: NDArray[np.bool_]) -> "Table":
        return replace(
            self,
            frame=self.frame.filter(rows),
            lines=self.lines[rows],
            is_malformed=self.is_malformed[rows],
            own_labels=None if self.own_labels is None else self.own_labels.filter(rows),
        )

    def has(self, role: Role, given: str | None = None) -> bool:
        return len(matching_columns(self.frame.columns, role, given)) == 1

    def find(self, role: Role, given: str | None = None) -> str | None:
        """The column that plays a role, if there is one. A column that is `given` must be there."""
        found = matching_columns(self.frame.columns, role, given)
        if len(found) > 1:
            raise InputError(
                f"{self.name} has several {role.name} columns, {listing(found)}; "
                f"choose one with --{role.name}-column"
            )
        if not found and given is not None:
            raise InputError(f"{self.name} has no column {given!r}; it has {listing(self.frame.columns)}")
        return found[0] if found else None

    def require(self, role: Role, given: str | None = None) -> str:
        column = self.find(role, given)
        if column is None and self.frame.is_empty() and self.frame.width <= 1:
            raise InputError(f"{self.name} has no rows")
        if column is None:
            advice = "" if self.format in ("jsonl", "parquet") else ", or pass --no-header if that is a row"
            raise InputError(
                f"{self.name} has no {role.name} column; its columns are {listing(self.frame.columns)}. "
                f"Name one with --{role.name}-column{advice}"
            )
        return column

    def _is_nested(self, column: str) -> NDArray[np.bool_]:
        """The rows where a column of JSON values has a list or an object."""
        if column not in self.json_columns:
            return np.zeros(len(self.frame), np.bool_)
        return self.frame.get_column(column).str.contains(r"^[\[{]").fill_null(False).to_numpy()

    def with_odd_texts_malformed(self, text_column: str | None) -> "Table":
        """A list or an object in place of a post makes its row malformed, unless no row has a post."""
        if not self.has(TEXT, text_column):
            return self
        column = self.require(TEXT, text_column)
        is_nested = self._is_nested(column)
        if is_nested.sum() == self.frame.get_column(column).count():
            return self
        return replace(self, is_malformed=self.is_malformed | is_nested)

    def strings(self, column: str) -> pl.Series:
        """A column's values as text, with none for a malformed row."""
        values = self.frame.get_column(column)
        if (is_nested := self._is_nested(column) & ~self.is_malformed).any():
            raise InputError(
                f"{self.describe_rows(is_nested, 'unusable')}: {column!r} is a list or an object"
            )
        if column in self.json_columns:
            values = pl.select(unquoted(pl.lit(values)).alias(column)).to_series()
        if values.dtype.is_nested() or values.dtype == pl.Binary:
            raise InputError(f"column {column!r} of {self.name} holds {values.dtype}, not text")
        values = values.cast(pl.String)
        return values.set(pl.Series(self.is_malformed), None) if self.is_malformed.any() else values

    def describe_rows(self, rows: NDArray[np.bool_], what: str) -> str:
        """Such as `posts.csv: 2 malformed rows (lines 7, 12)`."""
        lines = self.lines[rows]
        plural = "s" * (len(lines) != 1)
        named = ", ".join(map(str, lines[:_LINES_NAMED])) + ", …" * (len(lines) > _LINES_NAMED)
        unit = "row" if self.format == "parquet" else "line"
        return f"{self.name}: {len(lines):,} {what} row{plural} ({unit}{plural} {named})"


def stacked(parts: Sequence[Table]) -> Table:
    """Parts of one file, as one table."""
    labels = [part.own_labels for part in parts if part.own_labels is not None]
    return replace(
        parts[0],
        frame=pl.concat(part.frame for part in parts),
        lines=np.concatenate([part.lines for part in parts]),
        is_malformed=np.concatenate([part.is_malformed for part in parts]),
        own_labels=pl.concat(labels) if labels else None,
    )
