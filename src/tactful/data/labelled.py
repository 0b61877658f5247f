"""Texts with their labels, gathered from one or more tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.data.columns import LABEL, TEXT, Role
from tactful.data.gold import gold_labels
from tactful.data.labels import MISSING, Labels, parse_labels
from tactful.data.table import Table
from tactful.errors import InputError
from tactful.scorers.base import EMPTY, STATUSES, TOO_LONG

#: Receives a line for the user about something that did not stop the work.
Notify = Callable[[str], None]


@dataclass(frozen=True)
class LabelledTables:
    tables: Sequence[Table]
    golds: Sequence[
        Table
    ] = ()  # One for each table that has no `own_labels`, or none if the labels are in the tables.
    text_column: str | None = None
    label_column: str | None = None
    id_column: str | None = None

    def __post_init__(self) -> None:
        needed = sum(table.own_labels is None for table in self.tables)
        if self.golds and len(self.golds) != needed:
            raise InputError(f"give --labels once for each of the {needed} files, in the same order")

    def has(self, role: Role, given: str | None = None) -> bool:
        return all(table.has(role, given) for table in self.tables)

    def column(self, role: Role, given: str | None = None) -> pl.Series:
        return pl.concat([table.strings(table.require(role, given)) for table in self.tables])

    def texts(self) -> pl.Series:
        return self.column(TEXT, self.text_column)

    def label_cells(self) -> pl.Series:
        golds = iter(self.golds)

        def cells(table: Table) -> pl.Series:
            if table.own_labels is not None:
                return table.own_labels
            if self.golds:
                return gold_labels(table, next(golds), self.label_column, self.id_column)
            return table.strings(table.require(LABEL, self.label_column))

        return pl.concat(map(cells, self.tables))

    def labels(self) -> Labels:
        return parse_labels(self.label_cells())

    def usable_rows(
        self, labels: Labels, statuses: NDArray[np.int8], notify: Notify, **others: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """The rows with a text and a label. It names the lines of the rest, and of `others`, to `notify`."""
        reasons = {
            "malformed": np.concatenate([table.is_malformed for table in self.tables]),
            STATUSES[EMPTY]: statuses == EMPTY,
            STATUSES[TOO_LONG]: statuses == TOO_LONG,
            "unlabelled": labels.indices == MISSING,
        }
        is_usable = np.ones(len(statuses), np.bool_)
        for reason, rows in (reasons | others).items():
            for table, skipped in zip(self.tables, self.by_table(rows & is_usable), strict=True):
                if skipped.any():
                    notify(f"{table.describe_rows(skipped, reason)} skipped")
            is_usable &= ~rows
        if not is_usable.any():
            raise InputError(f"no usable rows in {', '.join(table.name for table in self.tables)}")
        return is_usable

    def by_table(self, rows: NDArray[np.bool_]) -> list[NDArray[np.bool_]]:
        return np.split(rows, np.cumsum([len(table.frame) for table in self.tables])[:-1])
