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
    golds: Sequence[Table] = ()  # One for each table, or none if the labels are in the tables.
    text_column: str | None = None
    label_column: str | None = None
    id_column: str | None = None

    def __post_init__(self) -> None:
        if self.golds and len(self.golds) != len(self.tables):
            raise InputError(
                f"give --labels once for each of the {len(self.tables)} files, in the same order"
            )

    def has(self, role: Role, given: str | None = None) -> bool:
        return all(table.has(role, given) for table in self.tables)

    def column(self, role: Role, given: str | None = None) -> pl.Series:
        return pl.concat([table.strings(table.require(role, given)) for table in self.tables])

    def texts(self) -> pl.Series:
        return self.column(TEXT, self.text_column)

    def labels(self) -> Labels:
        if not self.golds:
            return parse_labels(self.column(LABEL, self.label_column))
        pairs = zip(self.tables, self.golds, strict=True)
        columns = [gold_labels(table, gold, self.label_column, self.id_column) for table, gold in pairs]
        return parse_labels(pl.concat(columns))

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
