"""What every scorer offers."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from tactful.languages import LANGUAGES, UNKNOWN
from tactful.text.posts import Posts

STATUSES = ("ok", "unsupported_language", "empty", "too_long", "malformed")
OK, UNSUPPORTED, EMPTY, TOO_LONG, MALFORMED = range(len(STATUSES))

#: A row of post, start and end for each span, in the order of the posts.
Spans = NDArray[np.int64]
NO_SPANS = np.empty((0, 3), np.int64)
Rows = NDArray[np.intp]
#: A word is marked if it scores at least this share of the post's highest word.
MARKED_SHARE = 0.6


class Prediction(NamedTuple):
    probabilities: NDArray[np.float32]  # A row per post and a column per label, clean first; NaN if unread.
    languages: NDArray[np.int8]  # UNKNOWN if unread.
    statuses: NDArray[np.int8]  # OK, EMPTY or TOO_LONG.
    #: False where a post says too little for its language to be held against it.
    is_language_sure: NDArray[np.bool_]

    @classmethod
    def allocate(cls, posts: int, labels: int) -> Self:
        return cls(
            np.empty((posts, labels), np.float32),
            np.empty(posts, np.int8),
            np.empty(posts, np.int8),
            np.empty(posts, np.bool_),
        )

    def assign(self, rows: Any, part: Self) -> None:
        arrays: list[Any] = list(self)
        for array, values in zip(arrays, part, strict=True):
            array[rows] = values

    def select(self, rows: Any) -> Self:
        return type(self)(*[array[rows] for array in self])


class Reading(NamedTuple):
    """What a scorer says of some posts. The details are worked out only if they are asked for."""

    prediction: Prediction
    #: A row per post and a column per category: its log-odds, given that the post offends.
    category_odds: Callable[[], NDArray[np.float64]]
    #: For the posts in these rows, the words that speak most for their likeliest label other than clean.
    spans: Callable[[Rows], Spans]


def sorted_spans(*spans: Spans) -> Spans:
    joined = np.concatenate(spans)
    return joined[np.argsort(joined[:, 0], kind="stable")]


class Calibration(NamedTuple):
    """By language: a label's log-odds against clean become `scale * odds + bias`."""

    scales: NDArray[np.float64]
    biases: NDArray[np.float64]  # A column for each label but the clean one.

    @classmethod
    def unchanging(cls, label_count: int) -> Self:
        return cls(np.ones(len(LANGUAGES)), np.zeros((len(LANGUAGES), label_count - 1)))

    @classmethod
    def restored(cls, saved: Any, label_count: int) -> Self:
        scales, biases = (np.array(values, np.float64) for values in saved)
        return cls(
            check_shape("the calibration", scales, np.float64, len(LANGUAGES)),
            check_shape("the calibration", biases, np.float64, len(LANGUAGES), label_count - 1),
        )

    def saved(self) -> list[Any]:
        return [self.scales.tolist(), self.biases.tolist()]

    def apply(self, odds: NDArray[np.float64], languages: NDArray[Any]) -> NDArray[np.float32]:
        return from_log_odds(self.adjusted(odds, languages))

    def adjusted(self, odds: NDArray[np.float64], languages: NDArray[Any]) -> NDArray[np.float64]:
        adjusted: NDArray[np.float64] = odds * self.scales[languages, None] + self.biases[languages]
        return adjusted


def log_odds(probabilities: NDArray[np.float32]) -> NDArray[np.float64]:
    """Of each label against the clean one."""
    logs = np.log(np.maximum(probabilities, 1e-30), dtype=np.float64)
    odds: NDArray[np.float64] = logs[:, 1:] - logs[:, :1]
    return odds


def offence_odds(odds: NDArray[np.float64]) -> NDArray[np.float64]:
    """From each label's log-odds against clean, those of all the labels together."""
    summed: NDArray[np.float64] = np.logaddexp.reduce(odds, axis=1)
    return summed


def highest_of_each(values: NDArray[Any], owners: NDArray[Any]) -> Rows:
    """For each owner, the row of its highest value."""
    order = np.lexsort((-values, owners))
    return order[np.diff(owners[order], prepend=-1) > 0]


def from_log_odds(odds: NDArray[Any], dtype: type = np.float32) -> NDArray[Any]:
    return softmax(np.column_stack((np.zeros(len(odds)), odds)), dtype)


def sigmoid(odds: NDArray[Any]) -> NDArray[np.float32]:
    shares: NDArray[np.float32] = (1 / (1 + np.exp(np.minimum(-odds, 80)))).astype(np.float32)
    return shares


def softmax(logits: NDArray[Any], dtype: type = np.float32) -> NDArray[Any]:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    shares: NDArray[Any] = (powers / powers.sum(axis=1, keepdims=True)).astype(dtype)
    return shares


def offence_scores(probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
    """One minus the probability of the clean label, summed so that small scores keep their precision."""
    scores: NDArray[np.float32] = np.minimum(probabilities[:, 1:].sum(axis=1), 1)
    return scores


def check_shape(name: str, array: NDArray[Any], dtype: type, *shape: int) -> NDArray[Any]:
    """Compiled code checks no bounds, so whatever is loaded is checked first."""
    if array.dtype != dtype or array.shape != shape:
        raise ValueError(f"{name} has the wrong type or shape")
    return array


class Predictor(Protocol):
    """Texts in, probabilities per label out."""

    def read(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Reading: ...


class Scorer(Predictor, Protocol):
    """It also saves and loads, and cannot train."""

    kind: ClassVar[str]

    @property
    def label_count(self) -> int: ...

    @property
    def categories(self) -> tuple[str, ...]: ...

    def predict(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Prediction: ...

    def calibrated(self, calibration: Calibration) -> Self: ...

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the weights, and return the settings that `load` needs with them."""

    @classmethod
    def load(cls, files: Mapping[str, bytes], settings: Mapping[str, Any]) -> Self: ...
