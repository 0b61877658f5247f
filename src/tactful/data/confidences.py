"""Labels from a mean confidence and its deviation, as SOLID gives them for nine million tweets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from tactful.data.columns import LABEL, Role
from tactful.data.labelled import Notify
from tactful.data.labels import FLAGS
from tactful.data.schema import stacked
from tactful.data.table import Table
from tactful.recipes.schema import ConfidenceRule

AVERAGE, DEVIATION = Role("average", ("average",)), Role("deviation", ("std",))


def has_confidences(table: Table, label_column: str | None) -> bool:
    return table.has(AVERAGE) and table.has(DEVIATION) and not table.has(LABEL, label_column)


def labelled_by_confidence(parts: Iterable[Table], rule: ConfidenceRule, seed: int, notify: Notify) -> Table:
    """The rows that the rule labels, and malformed ones. With a balanced sample, no more is ever held."""
    rng, read = np.random.default_rng(seed), 0
    kept: list[Table] = []
    lots = np.empty(0)
    for part in parts:
        read += len(part.frame)
        kept.append(_labelled(part, rule))
        if rule.balanced_sample:
            table, lots = stacked(kept), np.append(lots, rng.random(len(kept[-1].frame)))
            is_drawn = _lowest_of_each_label(table, lots, rule.balanced_sample // 2)
            kept, lots = [table.select(is_drawn)], lots[is_drawn]
    table = stacked(kept)
    if rule.balanced_sample:
        table = table.select(_lowest_of_each_label(table, lots, min(rows.sum() for rows in _by_label(table))))
    clean, offensive = (int(rows.sum()) for rows in _by_label(table))
    notify(f"{table.name}: of {read:,} rows, confidences label {offensive:,} offensive and {clean:,} clean")
    return table


def _labelled(table: Table, rule: ConfidenceRule) -> Table:
    average, deviation = (
        table.strings(table.require(role))
        .str.strip_chars()
        .str.replace(",", ".", literal=True)
        .cast(pl.Float64, strict=False)
        .to_numpy()
        for role in (AVERAGE, DEVIATION)
    )
    is_malformed = ~((average >= 0) & (average <= 1) & (deviation >= 0))
    is_offensive = average >= rule.offensive_from
    is_clear = is_offensive | (average <= (1 if rule.clean_up_to is None else rule.clean_up_to))
    labels = pl.Series(FLAGS).gather(is_offensive.astype(np.int64)).set(pl.Series(is_malformed), None)
    table = replace(table, is_malformed=is_malformed, own_labels=labels, is_inferred=True)
    return table.select(is_malformed | (is_clear & (deviation <= rule.max_std)))


def _by_label(table: Table) -> Iterator[np.ndarray]:
    assert table.own_labels is not None
    return (table.own_labels.eq_missing(label).to_numpy() for label in FLAGS)


def _lowest_of_each_label(table: Table, lots: np.ndarray, count: int) -> np.ndarray:
    is_drawn = table.is_malformed.copy()
    for rows in map(np.flatnonzero, _by_label(table)):
        is_drawn[rows[np.argsort(lots[rows])[:count]]] = True
    return is_drawn
