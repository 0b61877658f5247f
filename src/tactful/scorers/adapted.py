"""A finished model, corrected for a user's own labels."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from tactful.languages import UNKNOWN
from tactful.scorers.base import (
    OK,
    Calibration,
    Prediction,
    Reading,
    Rows,
    Scorer,
    Spans,
    check_shape,
    log_odds,
    offence_odds,
    offence_scores,
    sigmoid,
    sorted_spans,
)
from tactful.scorers.ngram import NgramScorer
from tactful.text.posts import Posts

_MOST_ODDS = 10


def base_features(reading: Reading) -> NDArray[np.float64]:
    """The base model's log-odds of offence, and its probability of each category."""
    probabilities = reading.prediction.probabilities
    odds = np.clip(offence_odds(log_odds(probabilities)), -_MOST_ODDS, _MOST_ODDS)
    return np.column_stack((odds, offence_scores(probabilities)[:, None] * sigmoid(reading.category_odds())))


@dataclass(frozen=True)
class AdaptedScorer:
    kind: ClassVar[str] = "adapted"

    base: Scorer
    weights: NDArray[np.float64]  # From each of the base's features to each label but the clean one.
    correction: NgramScorer
    calibration: Calibration

    @property
    def label_count(self) -> int:
        return self.correction.label_count

    @property
    def categories(self) -> tuple[str, ...]:
        return self.base.categories

    def predict(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Prediction:
        return self.read(posts, language, threads).prediction

    def read(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Reading:
        base = self.base.read(posts, language, threads)
        base = base._replace(category_odds=cache(base.category_odds))
        own = self.correction.predict(posts, language, threads)
        with np.errstate(invalid="ignore"):  # Unread posts are NaN.
            odds = base_features(base) @ self.weights + log_odds(own.probabilities)
        rows = np.flatnonzero(own.statuses == OK)
        own.probabilities[rows] = self.calibration.apply(odds[rows], own.languages[rows])

        def spans(rows: Rows) -> Spans:
            """Where the base model sees no offence, the correction gave the verdict."""
            is_seen = offence_scores(base.prediction.probabilities[rows]) >= 0.5
            corrected = self.correction.explain(posts, rows[~is_seen], language, threads)
            unexplained = np.setdiff1d(rows, corrected[:, 0])
            return sorted_spans(corrected, base.spans(unexplained))

        return Reading(own, base.category_odds, spans)

    def calibrated(self, calibration: Calibration) -> Self:
        return replace(self, calibration=calibration)

    def save(self, folder: Path) -> dict[str, Any]:
        content = self.correction.weights()
        name = (
            f"correction-{hashlib.sha256(content).hexdigest()[:8]}.safetensors"  # The base may have one too.
        )
        (folder / name).write_bytes(content)
        return {
            "base": {"kind": self.base.kind, **self.base.save(folder)},
            "weights": self.weights.tolist(),
            "correction": {"file": name, **self.correction.settings()},
            "calibration": self.calibration.saved(),
        }

    @classmethod
    def load(cls, files: Mapping[str, bytes], settings: Mapping[str, Any]) -> Self:
        from tactful.scorers.folder import SCORERS

        base = SCORERS[settings["base"]["kind"]].load(files, settings["base"])
        correction = NgramScorer.from_weights(files[settings["correction"]["file"]], settings["correction"])
        weights = np.array(settings["weights"], np.float64)
        check_shape("the weights", weights, np.float64, 1 + len(base.categories), correction.label_count - 1)
        return cls(
            base, weights, correction, Calibration.restored(settings["calibration"], correction.label_count)
        )
