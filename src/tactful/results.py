"""What a detector says of posts, one by one or as columns."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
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
        spans: dict[int, list[Span]] = {}
        for row, start, end in () if self.spans is None else self.spans.tolist():
            spans.setdefault(row, []).append((start, end))
        categories = {name: scores.tolist() for name, scores in self.categories.items()}
        arrays = self.choices, self.scores, self.languages, self.statuses
        verdicts = []
        for row, (choice, score, language, status) in enumerate(
            zip(*(array.tolist() for array in arrays), strict=True)
        ):
            is_read = language != NONE
            has_label = self.reports_label and is_read
            verdicts.append(
                Verdict(
                    None if choice == NONE else choice > 0,
                    score if is_read else None,
                    LANGUAGES[language] if is_read else None,
                    STATUSES[status],
                    {name: scores[row] for name, scores in categories.items()} if is_read else {},
                    spans.get(row, []),
                    self.model,
                    self.labels[choice] if has_label and choice != NONE else None,
                    dict(zip(self.labels, self.probabilities[row].tolist(), strict=True))
                    if has_label
                    else {},
                )
            )
        return verdicts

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
