"""What a detector says of posts, one by one or as columns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tactful.languages import LANGUAGES
from tactful.scorers.base import STATUSES, Spans
from tactful.text.steps import Span

if TYPE_CHECKING:
    import polars as pl

#: In a column of indices, no value.
NONE = -1


# Not frozen, which would make it five times as slow to create.
@dataclass(slots=True)
class Verdict:
    """What a model makes of one post. Whatever it cannot say is None."""

    offensive: bool | None
    score: float | None
    language: str | None
    status: str
    categories: dict[str, float]
    spans: list[Span]
    model: str
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    """The verdicts on many posts, as arrays."""

    scores: NDArray[np.float32]
    probabilities: NDArray[np.float32]
    choices: NDArray[np.intp]  # Into `labels`, where 0 is clean.
    languages: NDArray[np.int8]
    statuses: NDArray[np.int8]
    spans: Spans | None
    labels: Sequence[str]
    reports_label: bool
    model: str
    categories: Mapping[str, NDArray[np.float32]]

    def verdicts(self) -> list[Verdict]:
        # Field by field, which leaves Python the least to do for each post.
        is_read, count = self.languages != NONE, len(self.scores)
        labels = self.labels if self.reports_label else [None] * len(self.labels)
        probabilities = (
            dict(zip(self.labels, self.probabilities.T, strict=True)) if self.reports_label else {}
        )
        return list(
            map(
                Verdict,
                _picked([index > 0 for index in range(len(labels))], self.choices),
                np.where(is_read, self.scores, np.array(None)).tolist(),
                _picked(LANGUAGES, self.languages),
                _picked(STATUSES, self.statuses),
                _by_post(self.categories, is_read),
                self.span_lists(tuple),
                [self.model] * count,
                _picked(labels, self.choices),
                _by_post(probabilities, is_read),
                strict=True,
            )
        )

    def span_lists(self, pair: Callable[[list[int]], Any]) -> list[Any]:
        """A list for each post, of what `pair` makes of each start and end."""
        lists: list[Any] = [[] for _ in range(len(self.scores))]
        for row, *span in () if self.spans is None else self.spans.tolist():
            lists[row].append(pair(span))
        return lists

    def columns(self, taken: Collection[Any] = (), categories: bool = False) -> pl.DataFrame:
        """The result columns, under names that are not `taken`."""
        import polars as pl

        columns = {
            "offensive": pick([index > 0 for index in range(len(self.labels))], self.choices),
            "score": pl.Series(self.scores, nan_to_null=True),
            "language": pick(LANGUAGES, self.languages),
            "status": pick(STATUSES, self.statuses),
            "model": pl.repeat(self.model, len(self.scores), eager=True),
        }
        if self.reports_label:
            columns["label"] = pick(self.labels, self.choices)
        if len(self.labels) > 2:
            for label, probabilities in zip(self.labels, self.probabilities.T, strict=True):
                columns[f"probability_{label}"] = pl.Series(probabilities, nan_to_null=True)
        for name, scores in self.categories.items() if categories else ():
            columns[name] = pl.Series(scores, nan_to_null=True)
        if self.spans is not None:
            columns["spans"] = _span_column(self.spans, self.languages == NONE)
        return pl.DataFrame({_free_name(name, taken): column for name, column in columns.items()})

    def pandas_columns(self, taken: Collection[Any], categories: bool) -> dict[str, Any]:
        """The same as pandas arrays, which have no index to be aligned by."""
        import pandas as pd

        dtypes = {"Boolean": pd.BooleanDtype(), "String": pd.StringDtype()}
        columns = {
            column.name: dtype.__from_arrow__(column.to_arrow())
            if (dtype := dtypes.get(str(column.dtype)))
            else column.to_numpy()
            for column in replace(self, spans=None).columns(taken, categories)
        }
        if self.spans is not None:
            lists = np.fromiter(self.span_lists(list), object, len(self.scores))
            columns[_free_name("spans", taken)] = np.where(self.languages == NONE, np.array(None), lists)
        return columns


def _picked(values: Sequence[Any], indices: NDArray[Any]) -> Iterator[Any]:
    return map([*values, None].__getitem__, indices.tolist())  # NONE counts from the end.


def _by_post(columns: Mapping[str, NDArray[Any]], is_read: NDArray[np.bool_]) -> list[dict[str, float]]:
    if not columns:
        return [{} for _ in range(len(is_read))]
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [
        dict(zip(columns, row, strict=True)) if read else {}
        for row, read in zip(rows, is_read.tolist(), strict=True)
    ]


def pick(values: Sequence[Any], indices: NDArray[Any]) -> pl.Series:
    """The value at each index, or null for NONE."""
    import polars as pl

    return pl.Series([*values, None]).gather(indices)  # NONE counts from the end.


def _span_column(spans: Spans, is_unread: NDArray[np.bool_]) -> pl.Series:
    import polars as pl

    pairs = pl.Series(np.ascontiguousarray(spans[:, 1:]), dtype=pl.Array(pl.Int64, 2)).arr.to_list()
    by_post = pl.DataFrame({"post": spans[:, 0], "spans": pairs}).group_by("post").agg("spans")
    choices = by_post["spans"].extend(pl.Series([[], None], dtype=pl.List(pairs.dtype)))
    indices = np.where(is_unread, NONE, len(choices) - 2)
    indices[by_post["post"].to_numpy()] = np.arange(len(choices) - 2)
    return choices.gather(indices)


def _free_name(name: str, taken: Collection[Any]) -> str:
    while name in taken:
        name = f"tactful_{name}"
    return name
