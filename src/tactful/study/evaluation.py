"""Comparing a model's verdicts, or another system's, with gold labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.data.columns import LANGUAGE, TEXT, Role
from tactful.data.labelled import LabelledTables, Notify
from tactful.data.labels import MISSING, Labels, find_label, listing, parse_labels, renumber
from tactful.detector import Detector
from tactful.errors import InputError
from tactful.languages import LANGUAGES
from tactful.metrics import calibration_error, operating_point, report
from tactful.results import Results
from tactful.scorers.base import OK, UNSUPPORTED

_PREDICTIONS = Role("predictions", ())
_FLAGS = ["NOT", "OFF"]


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

    def of_model(self, detector: Detector) -> dict[str, Any]:
        results = self._judge(detector)
        gold = self.files.labels()
        rows = self.files.usable_rows(gold, results.statuses, self.notify)
        # A post in an unsupported language has no verdict under the threshold; here it is not flagged.
        said = Labels(list(results.labels), np.maximum(results.choices[rows], 0))
        figures = self._measure(
            gold.select(rows), said, 0, results.scores[rows], self._languages(results, rows)
        )
        unsupported = int(np.count_nonzero(results.statuses[rows] == UNSUPPORTED))
        return {"model": detector.model, **figures, "skipped": int((~rows).sum()), "unsupported": unsupported}

    def of_column(self, column: str, detector: Detector) -> dict[str, Any]:
        """Judge the labels or probabilities in a column. The detector only tells the rows' languages."""
        values = pl.concat(
            [table.strings(table.require(_PREDICTIONS, column)) for table in self.files.tables]
        )
        scores = self._as_scores(values)
        if scores is None:
            said = parse_labels(values)
        else:
            flags = scores >= (0.5 if self.threshold is None else self.threshold)
            said = Labels(_FLAGS, np.where(np.isnan(scores), MISSING, flags))
        has_text = all(table.has(TEXT, self.files.text_column) for table in self.files.tables)
        results = self._judge(detector) if has_text or self.files.text_column else None
        gold = self.files.labels()
        statuses = np.full(len(values), OK, np.int8)
        rows = self.files.usable_rows(gold, statuses, self.notify, unpredicted=said.indices == MISSING)
        if scores is None:
            said = said.select(rows)
            figures = self._measure(gold.select(rows), said, None, None, self._languages(results, rows))
        else:
            said = Labels(said.names, said.indices[rows])
            figures = self._measure(gold.select(rows), said, 0, scores[rows], self._languages(results, rows))
        return {"predictions": column, **figures, "skipped": int((~rows).sum())}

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
        tables = self.files.tables
        if all(table.has(LANGUAGE) for table in tables):
            given = pl.concat([table.strings(table.require(LANGUAGE)) for table in tables])
            return given.str.strip_chars().str.to_lowercase().filter(rows)
        found = results.languages[rows] if results else np.full(rows.sum(), -1)
        return pl.Series([*LANGUAGES, None]).gather(found)

    def _measure(
        self,
        gold: Labels,
        said: Labels,
        said_clean: int | None,
        scores: NDArray[Any] | None,
        languages: pl.Series,
    ) -> dict[str, Any]:
        truth, predicted, names = self._align(gold, said, said_clean)
        figures = report(truth, predicted, names, languages, self.seed)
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
        return figures

    def _align(
        self, gold: Labels, said: Labels, said_clean: int | None
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], list[str]]:
        """Both sides' labels as indices into one list of names. If `said` has scores, clean is first."""
        in_said = [find_label(name, said.names) for name in gold.names]
        in_gold = [find_label(name, gold.names) for name in said.names]
        if said_clean is not None:
            # --clean can say that the gold labels mean the opposite of the model's.
            is_same_scheme = None not in in_said and (
                self.clean is None or in_said[gold.clean_index(self.clean) or 0] == 0
            )
        else:
            has_no_clean = gold.clean_index(self.clean) is None and in_said.count(None) < len(in_said)
            is_same_scheme = None not in in_said or None not in in_gold or has_no_clean
        if is_same_scheme:
            names = said.names + [
                name for name, index in zip(gold.names, in_said, strict=True) if index is None
            ]
            indices = [
                names.index(name) if index is None else index
                for name, index in zip(gold.names, in_said, strict=True)
            ]
            return renumber(gold.indices, indices), said.indices, names

        # The two sides name different things, so compare them as clean against offensive.
        truth = gold.as_flags(self.clean)
        flags = said.as_flags(None) if said_clean is None else (said.indices != said_clean).astype(np.int64)
        sides = [gold.select(truth == flag).names for flag in (0, 1)]
        if len(sides[1]) > 1:
            self.notify(f"counting {listing(sides[1])} as offensive")
        return truth, flags, ["+".join(names) or usual for names, usual in zip(sides, _FLAGS, strict=True)]
