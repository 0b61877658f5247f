"""Labels from a gold file, matched by id or by line."""

import numpy as np
import polars as pl

from tactful.data.columns import ID, LABEL
from tactful.data.table import Table
from tactful.errors import InputError


def gold_labels(table: Table, gold: Table, label_column: str | None, id_column: str | None) -> pl.Series:
    """The label in `gold` of each row of `table`, or null where it has none."""
    only_column = gold.frame.columns[0] if gold.frame.width == 1 else None
    labels = gold.strings(only_column or gold.require(LABEL, label_column))
    own_ids = table.find(ID, id_column)
    # A position counts the posts' columns, and a gold file often calls the same column `id`.
    is_shared_name = id_column is not None and not id_column.isdecimal() and gold.has(ID, id_column)
    gold_ids = gold.find(ID, id_column if is_shared_name else None)
    if id_column is not None and gold_ids is None:
        raise InputError(f"{gold.name} has no id column to match {id_column!r} with; name it the same, or id")
    if own_ids is None or gold_ids is None or only_column:
        return _by_line(table, gold, labels)

    pairs = pl.DataFrame({"id": plain_ids(gold, gold_ids), "label": labels}).drop_nulls("id").unique()
    if len(repeated := pairs.filter(pl.col("id").is_duplicated())):
        raise InputError(f"{gold.name} gives id {repeated['id'].min()!r} more than one label")
    matched = (
        plain_ids(table, own_ids)
        .to_frame("id")
        .join(pairs, on="id", how="left", maintain_order="left")["label"]
    )
    if matched.null_count() == len(matched):
        raise InputError(f"no id in {table.name} has a label in {gold.name}")
    return matched.rename(labels.name)


def plain_ids(table: Table, column: str) -> pl.Series:
    return table.strings(column).str.strip_chars().str.replace(r"^(\d+)(?:\.0+|,0)$", "$1")


def _by_line(table: Table, gold: Table, labels: pl.Series) -> pl.Series:
    def rows_before_blank_end(source: Table) -> int:
        is_filled = source.frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
        return int(np.flatnonzero(is_filled | source.is_malformed).max(initial=-1)) + 1

    rows = len(table.frame)
    if len(labels) != rows and rows_before_blank_end(table) != rows_before_blank_end(gold):
        raise InputError(
            f"{table.name} has {rows:,} rows and {gold.name} has {len(labels):,} labels, "
            "and they share no id column to match them by"
        )
    return labels.extend_constant(None, max(rows - len(labels), 0)).head(rows)
