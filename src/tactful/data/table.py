"""Rows of a file in memory, with the line that each came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.data.columns import TEXT, Role, matching_columns, root_column
from tactful.data.json_text import unquoted
from tactful.data.labels import listing
from tactful.data.nested import nested_values, text_paths
from tactful.errors import InputError

LINES_NAMED = 10


@dataclass(frozen=True)
class Table:
    name: str
    format: str
    frame: pl.DataFrame
    lines: NDArray[np.int64]  # Where each row starts, from 1. In a format without lines, the row's number.
    is_malformed: NDArray[np.bool_]
    #: Columns of JSON values with no one type, which are kept as JSON text.
    json_columns: frozenset[str] = field(default_factory=frozenset)
    #: Each row's own JSON, where it is kept. The frame then has values only for the text.
    objects: pl.Series | None = None
    note: str = ""  # For the user, on what was not read as rows.
    share_read: float = 1.0  # Of the file, up to the end of these rows.
    is_plain_text: bool = False  # A post on each line, with no header and no quoting.
    own_labels: pl.Series | None = None  # Made from votes or confidences, where no column holds labels.
    is_inferred: bool = False  # Whether they are made from confidences.

    @property
    def unit(self) -> str:
        """What `lines` counts."""
        return "line" if self.format in ("csv", "tsv", "jsonl") else "row"

    def select(self, rows: NDArray[np.bool_]) -> Table:
        return replace(
            self,
            frame=self.frame.filter(rows),
            lines=self.lines[rows],
            is_malformed=self.is_malformed[rows],
            own_labels=None if self.own_labels is None else self.own_labels.filter(rows),
        )

    def _matching(self, role: Role, given: str | None) -> list[str]:
        found = matching_columns(self.frame.columns, role, given)
        if not found and given and root_column(self.frame.columns, given) and self._values(given)[0].count():
            return [given]
        return found

    def has(self, role: Role, given: str | None = None) -> bool:
        return len(self._matching(role, given)) == 1

    def find(self, role: Role, given: str | None = None) -> str | None:
        """The column that plays a role, if there is one. A column that is `given` must be there."""
        found = self._matching(role, given)
        if len(found) > 1:
            raise InputError(
                f"{self.name} has several {role.name} columns, {listing(found)}; "
                f"choose one with --{role.name}-column"
            )
        if not found and given is not None:
            columns = listing(self.frame.columns) + self._nested_hint()
            raise InputError(f"{self.name} has no column {given!r}; it has {columns}")
        return found[0] if found else None

    def require(self, role: Role, given: str | None = None) -> str:
        column = self.find(role, given)
        if column is None and self.frame.is_empty() and self.frame.width <= 1:
            raise InputError(f"{self.name} has no rows")
        if column is None:
            advice = ", or pass --no-header if that is a row" * (self.format in ("csv", "tsv", "xlsx"))
            raise InputError(
                f"{self.name} has no {role.name} column; its columns are {listing(self.frame.columns)}"
                f"{self._nested_hint()}. Name one with --{role.name}-column{advice}"
            )
        values, is_json = self._values(column)
        if is_json and _is_nested(values).sum() == values.count() > 0:
            raise InputError(f"each {column!r} in {self.name} is a list or an object{self._nested_hint()}")
        return column

    def _nested_hint(self) -> str:
        """Names the wordiest text inside the objects of the first row."""
        if self.frame.is_empty():
            return ""
        row = self.frame.row(0, named=True)
        row |= {name: msgspec.json.decode(row[name] or "null") for name in self.json_columns}
        row = row if self.objects is None else msgspec.json.decode(self.objects[0])
        paths = {
            path: size
            for key in row
            if isinstance(row[key], dict)
            for path, size in text_paths(key, row[key]).items()
        }
        return f", with nested text such as {max(paths, key=paths.__getitem__)!r}" if paths else ""

    def _values(self, column: str) -> tuple[pl.Series, bool]:
        """Of a column or a dotted name; and whether they are JSON text."""
        root = column if column in self.frame.columns else root_column(self.frame.columns, column)
        assert root is not None
        values, is_json = self.frame.get_column(root), root in self.json_columns
        if root == column:
            return values, is_json
        return nested_values(values, is_json, column[len(root) + 1 :].split("."))

    def with_odd_texts_malformed(self, text_column: str | None) -> Table:
        """A list or an object in place of a post makes its row malformed."""
        if not self.json_columns or len(found := self._matching(TEXT, text_column)) != 1:
            return self
        values, is_json = self._values(found[0])
        return replace(self, is_malformed=self.is_malformed | _is_nested(values)) if is_json else self

    def strings(self, column: str) -> pl.Series:
        """A column's values as text, with none for a malformed row."""
        values, is_json = self._values(column)
        if is_json:
            if (is_nested := _is_nested(values) & ~self.is_malformed).any():
                raise InputError(
                    f"{self.describe_rows(is_nested, 'unusable')}: {column!r} is a list or an object"
                )
            values = unquoted(values)
        if values.dtype.is_nested() or values.dtype in (pl.Binary, pl.Duration):
            raise InputError(
                f"column {column!r} of {self.name} holds {values.dtype}, not text{self._nested_hint()}"
            )
        values = values.cast(pl.String).alias(column)
        return values.set(pl.Series(self.is_malformed), None) if self.is_malformed.any() else values

    def describe_rows(self, rows: NDArray[np.bool_], what: str) -> str:
        return describe_rows(
            self.name, what, int(rows.sum()), self.unit, self.lines[rows][:LINES_NAMED].tolist()
        )


def describe_rows(name: str, what: str, count: int, unit: str, first_lines: Sequence[int]) -> str:
    """Such as `posts.csv: 2 malformed rows (lines 7, 12)`."""
    plural = "s" * (count != 1)
    named = ", ".join(map(str, first_lines)) + ", …" * (count > len(first_lines))
    return f"{name}: {count:,} {what} row{plural} ({unit}{plural} {named})"


def _is_nested(json: pl.Series) -> NDArray[np.bool_]:
    return json.str.contains(r"^[\[{]").fill_null(False).to_numpy()
