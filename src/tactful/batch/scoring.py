"""Rows in, the same rows with result columns out."""

from dataclasses import dataclass, replace

import numpy as np

from tactful.batch.tally import Tally
from tactful.data.table import Table
from tactful.detector import Detector
from tactful.scorers.base import MALFORMED


@dataclass(frozen=True)
class Scoring:
    detector: Detector
    language: str | None = None
    threshold: float | None = None
    spans: bool = False
    categories: bool = False

    def __post_init__(self) -> None:
        self.detector.judge([], language=self.language, threshold=self.threshold)  # Bad options fail now.
        self.detector.check_categories(self.categories)

    def identity(self) -> list[object]:
        return [
            self.detector.model,
            self.detector.manifest,
            self.language,
            self.threshold,
            self.spans,
            self.categories,
        ]

    def __call__(self, table: Table, text_column: str) -> tuple[Table, Tally]:
        results = self.detector.judge(
            table.strings(text_column),
            language=self.language,
            threshold=self.threshold,
            spans=self.spans,
            categories=self.categories,
        )
        results = replace(
            results, statuses=np.where(table.is_malformed, np.int8(MALFORMED), results.statuses)
        )
        columns = results.columns(table.frame.columns, self.categories)
        frame = table.frame.hstack(columns) if table.objects is None else columns
        return replace(table, frame=frame), Tally.of(table, results)
