"""Comparing a model's verdicts, or another system's, with gold labels."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.data.columns import LANGUAGE, TEXT, Role
from tactful.data.labelled import LabelledTables, Notify
from tactful.data.labels import FLAGS, MISSING, Labels, parse_labels
from tactful.detector import Detector
from tactful.errors import InputError
from tactful.languages import LANGUAGES
from tactful.metrics import calibration_error, operating_point, report
from tactful.results import NONE, Results, pick
from tactful.scorers.base import OK, UNSUPPORTED
from tactful.study.alignment import align_with_labels, align_with_scored

_PREDICTIONS = Role("predictions", ())


class Judged(NamedTuple):
    figures: dict[str, Any]
    #: `file`, `line`, `text`, `spans`, `score`, and `truth` and `predicted` into the figures' labels.
    #: `has_flagged_word` says whether the model flags one of the spans on its own.
    rows: pl.DataFrame


@dataclass(frozen=True)
class Evaluation:
    files: LabelledTables
    notify: Notify
    clean: str | None = None
    language: str | None = None
    threshold: float | None = None
    target_precision: float | None = None
    target_false_alarms: float | None = None
    seed: int = 0
    marks_words: bool = False  # In the posts that a model gets wrong.

    def of_model(self, detector: Detector) -> Judged:
        results = self._judge(detector)
        gold = self.files.labels()
        rows = self.files.usable_rows(gold, results.statuses, self.notify)
        # A post in an unsupported language has no verdict under the threshold; here it is not flagged.
        said = Labels(list(results.labels), np.maximum(results.choices[rows], 0))
        figures, judged = self._measure(gold, rows, said, results.scores[rows], results)
        if self.marks_words:
            judged = self._with_marks(judged, detector)
        unsupported = int(np.count_nonzero(results.statuses[rows] == UNSUPPORTED))
        return Judged({"model": detector.model, **figures, "unsupported": unsupported}, judged)

    def of_column(self, column: str, detector: Detector) -> Judged:
        """Judge the labels or probabilities in a column. The detector only tells the rows' languages."""
        values = self.files.column(_PREDICTIONS, column)
        scores = self._as_scores(values)
        if scores is None:
            said = parse_labels(values)
        else:
            flags = scores >= (0.5 if self.threshold is None else self.threshold)
            said = Labels(FLAGS, np.where(np.isnan(scores), MISSING, flags))
        has_text = self.files.has(TEXT, self.files.text_column)
        results = self._judge(detector) if has_text or self.files.text_column else None
        gold = self.files.labels()
        statuses = np.full(len(values), OK, np.int8)
        rows = self.files.usable_rows(gold, statuses, self.notify, unpredicted=said.indices == MISSING)
        if scores is None:
            said = said.select(rows)
        else:
            said, scores = Labels(FLAGS, said.indices[rows]), scores[rows]
        figures, judged = self._measure(gold, rows, said, scores, results)
        return Judged({"predictions": column, **figures}, judged)

    def _with_marks(self, judged: pl.DataFrame, detector: Detector) -> pl.DataFrame:
        wrong = judged.with_row_index().filter(pl.col("predicted") != pl.col("truth"))
        marked = detector.judge(wrong["text"], language=self.language, threshold=0, spans=True)
        assert marked.spans is not None
        words = [wrong["text"][post][start:end] for post, start, end in marked.spans.tolist()]
        is_flagged = detector.judge(words, language=self.language, threshold=self.threshold).choices > 0
        is_loaded = np.isin(np.arange(len(wrong)), marked.spans[is_flagged, 0])
        marks = wrong.select("index", spans=marked.columns()["spans"], has_flagged_word=is_loaded)
        unmarked = judged.drop("spans", "has_flagged_word").with_row_index()
        return unmarked.join(marks, on="index", how="left", maintain_order="left").drop("index")

    def _judge(self, detector: Detector) -> Results:
        return detector.judge(self.files.texts(), language=self.language, threshold=self.threshold)

    def _as_scores(self, values: pl.Series) -> NDArray[np.float64] | None:
        """The values as probabilities, unless they are labels."""
        cells = values.str.strip_chars().str.replace(",", ".", literal=True)
        numbers = cells.cast(pl.Float64, strict=False).fill_nan(None)
        if (numbers == numbers.round()).all():
            return None
        if not numbers.is_between(0, 1).all():
            raise InputError(f"column {values.name!r} holds neither labels nor probabilities from 0 to 1")
        return numbers.to_numpy()

    def _languages(self, results: Results | None, rows: NDArray[np.bool_]) -> pl.Series:
        """By the files' own language column if they have one, and else as identified."""
        if self.files.has(LANGUAGE):
            return self.files.column(LANGUAGE).str.strip_chars().str.to_lowercase().filter(rows)
        found = results.languages[rows] if results else np.full(rows.sum(), NONE)
        return pick(LANGUAGES, found)

    def _measure(
        self,
        gold: Labels,
        rows: NDArray[np.bool_],
        said: Labels,
        scores: NDArray[Any] | None,
        results: Results | None,
    ) -> Judged:
        align = align_with_labels if scores is None else align_with_scored
        truth, predicted, names = align(gold.select(rows), said, self.clean, self.notify)
        figures = report(truth, predicted, names, self._languages(results, rows), self.seed)
        figures["skipped"] = int((~rows).sum())
        if scores is not None:
            figures["calibration_error"] = calibration_error(truth > 0, scores)
        if self.target_precision is not None or self.target_false_alarms is not None:
            if scores is None:
                raise InputError(
                    "a threshold can be found only for probabilities, and these predictions are labels"
                )
            figures["operating_point"] = operating_point(
                truth > 0,
                scores,
                precision=self.target_precision or 0,
                false_alarm_rate=1 if self.target_false_alarms is None else self.target_false_alarms,
            )
        places = pl.concat(
            pl.DataFrame({"line": table.lines}).with_columns(file=pl.lit(table.name))
            for table in self.files.tables
        )
        judged = places.with_columns(text=self.files.texts() if results else pl.lit(None, pl.String)).filter(
            rows
        )
        score = pl.lit(None, pl.Float32) if scores is None else pl.Series(scores)
        return Judged(
            figures,
            judged.with_columns(
                truth=truth, predicted=predicted, score=score, spans=None, has_flagged_word=False
            ),
        )
