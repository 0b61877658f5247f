"""The n-gram scorer: normalisation, language identification and scoring in one compiled pass."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from tactful.categories import CATEGORIES
from tactful.languages import LANGUAGES, UNKNOWN
from tactful.scorers.base import (
    NO_SPANS,
    Calibration,
    Prediction,
    Reading,
    Rows,
    Spans,
    check_shape,
    log_odds,
)
from tactful.scorers.language import LANES, Identifier
from tactful.scorers.ngram_kernel import Head, score_block, scratch_for
from tactful.scorers.pooling import Pooling
from tactful.text.ngrams import hash_shift
from tactful.text.posts import Block, Posts, map_blocks, select_posts
from tactful.text.workspace import most_words

_FILE = "ngrams.safetensors"
_HEAD_ARRAYS, _OF_CATEGORIES = ("weights", "units", "scales", "biases"), "category_"


@dataclass(frozen=True)
class NgramScorer:
    kind: ClassVar[str] = "ngram"

    identifier: Identifier
    head: Head
    pooling: Pooling
    categories: tuple[str, ...] = ()
    category_head: Head | None = None

    @property
    def label_count(self) -> int:
        return len(self.head.weights) + 1

    def predict(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Prediction:
        out = Prediction.allocate(len(posts), self.label_count)
        map_blocks(lambda block, rows: self._run(block, language, out.select(rows), NO_SPANS), posts, threads)
        return out

    def read(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Reading:
        return Reading(
            self.predict(posts, language, threads),
            lambda: self.category_odds(posts, language, threads),
            lambda rows: self.explain(posts, rows, language, threads),
        )

    def category_odds(self, posts: Posts, language: int, threads: int | None) -> NDArray[np.float64]:
        if self.category_head is None:
            return np.empty((len(posts), 0))
        # Each category is weighed as a label is, against a clean one that stays at zero.
        scorer = NgramScorer(self.identifier, self.category_head, self.pooling._replace(window_penalty=0.0))
        return log_odds(scorer.predict(posts, language, threads).probabilities)

    def explain(self, posts: Posts, rows: Rows, language: int, threads: int | None) -> Spans:
        def mark(block: Block, part: slice) -> Spans:
            room = np.empty((most_words(len(block.utf8) + len(block.points)), 3), np.int64)
            out = Prediction.allocate(len(block.lengths), self.label_count)
            spans = room[: self._run(block, language, out, room)].copy()
            spans[:, 0] = rows[part][spans[:, 0]]
            return spans

        return np.concatenate([NO_SPANS, *map_blocks(mark, select_posts(posts, rows), threads)])

    def _run(self, block: Block, language: int, out: Prediction, spans: Spans) -> int:
        scratch = scratch_for(block.longest, with_spans=len(spans) > 0)
        return score_block(block, language, self.identifier, self.head, self.pooling, scratch, out, spans)

    def calibrated(self, calibration: Calibration) -> Self:
        scales, biases = calibration
        head = self.head._replace(
            scales=self.head.scales * scales, biases=self.head.biases * scales[:, None] + biases
        )
        return replace(self, head=head)

    @classmethod
    def blank(cls, identifier: Identifier) -> Self:
        """One that tells statuses and languages, and gives every post the same score."""
        languages = len(LANGUAGES)
        weights = np.zeros((1, 16), np.int16)
        head = Head(
            weights, np.ones(1), np.ones(languages), np.zeros((languages, 1)), hash_shift(weights.size)
        )
        return cls(identifier, head, Pooling(1, 1, 0.0))

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / _FILE).write_bytes(self.weights())
        return self.settings()

    def settings(self) -> dict[str, Any]:
        return self.pooling._asdict() | {"categories": list(self.categories)}

    def weights(self) -> bytes:
        arrays: dict[str, NDArray[Any]] = {
            "language_weights": self.identifier.weights,
            "language_biases": self.identifier.biases,
        }
        for prefix, head in (("", self.head), (_OF_CATEGORIES, self.category_head)):
            arrays |= {prefix + name: getattr(head, name) for name in _HEAD_ARRAYS if head}
        return safetensors.numpy.save(arrays)

    @classmethod
    def load(cls, files: Mapping[str, bytes], settings: Mapping[str, Any]) -> Self:
        return cls.from_weights(files[_FILE], settings)

    @classmethod
    def from_weights(cls, weights: bytes, settings: Mapping[str, Any]) -> Self:
        arrays = safetensors.numpy.load(weights)
        pooling = msgspec.convert([settings[name] for name in Pooling._fields], Pooling)
        features = len(arrays["language_weights"])
        if min(pooling.window, features) < 1:
            raise ValueError("a table or the window is empty")
        identifier = Identifier(
            check_shape("language_weights", arrays["language_weights"], np.uint64, features),
            check_shape("language_biases", arrays["language_biases"], np.int64, LANES),
            hash_shift(features),
        )
        categories = msgspec.convert(settings.get("categories", ()), tuple[str, ...])
        category_head = _head(arrays, _OF_CATEGORIES) if categories else None
        if category_head and len(category_head.weights) != len(set(categories) & set(CATEGORIES)):
            raise ValueError("its categories do not fit its weights")
        return cls(identifier, _head(arrays, ""), pooling, categories, category_head)


def _head(arrays: Mapping[str, NDArray[Any]], prefix: str) -> Head:
    def array(name: str, dtype: type, *shape: int) -> NDArray[Any]:
        return check_shape(prefix + name, arrays[prefix + name], dtype, *shape)

    labels, features = arrays[f"{prefix}weights"].shape
    if min(labels, features) < 1:
        raise ValueError("a table is empty")
    return Head(
        array("weights", np.int16, labels, features),
        array("units", np.float64, labels),
        array("scales", np.float64, len(LANGUAGES)),
        array("biases", np.float64, len(LANGUAGES), labels),
        hash_shift(features),
    )
