"""The n-gram scorer: normalisation, language identification and scoring in one compiled pass."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from tactful.languages import LANGUAGES, UNKNOWN
from tactful.scorers.base import Calibration, Prediction, Spans, check_shape
from tactful.scorers.language import LANES, Identifier
from tactful.scorers.ngram_kernel import Head, score_block, scratch_for
from tactful.scorers.pooling import Pooling
from tactful.text.ngrams import hash_shift
from tactful.text.posts import Block, Posts, map_blocks
from tactful.text.workspace import most_words

_FILE = "ngrams.safetensors"
_NO_SPANS = np.empty((0, 3), np.int64)


@dataclass(frozen=True)
class NgramScorer:
    kind: ClassVar[str] = "ngram"

    identifier: Identifier
    head: Head
    pooling: Pooling

    @property
    def label_count(self) -> int:
        return len(self.head.weights) + 1

    def predict(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Prediction:
        out = Prediction.allocate(len(posts), self.label_count)
        map_blocks(
            lambda block, rows: self._run(block, language, out.select(rows), _NO_SPANS), posts, threads
        )
        return out

    def explain(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Spans:
        def mark(block: Block, rows: slice) -> Spans:
            room = np.empty((most_words(len(block.utf8) + len(block.points)), 3), np.int64)
            out = Prediction.allocate(len(block.lengths), self.label_count)
            spans = room[: self._run(block, language, out, room)].copy()
            spans[:, 0] += rows.start
            return spans

        return np.concatenate([_NO_SPANS, *map_blocks(mark, posts, threads)])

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
        return self.pooling._asdict()

    def weights(self) -> bytes:
        arrays: dict[str, NDArray[Any]] = {
            "weights": self.head.weights,
            "units": self.head.units,
            "scales": self.head.scales,
            "biases": self.head.biases,
            "language_weights": self.identifier.weights,
            "language_biases": self.identifier.biases,
        }
        return safetensors.numpy.save(arrays)

    @classmethod
    def load(cls, files: Mapping[str, bytes], settings: Mapping[str, Any]) -> Self:
        return cls.from_weights(files[_FILE], settings)

    @classmethod
    def from_weights(cls, weights: bytes, settings: Mapping[str, Any]) -> Self:
        arrays = safetensors.numpy.load(weights)
        labels, features = arrays["weights"].shape
        language_features = len(arrays["language_weights"])
        pooling = msgspec.convert([settings[name] for name in Pooling._fields], Pooling)
        if pooling.window < 1 or min(labels, features, language_features) < 1:
            raise ValueError("a table or the window is empty")

        def array(name: str, dtype: type, *shape: int) -> NDArray[Any]:
            return check_shape(name, arrays[name], dtype, *shape)

        identifier = Identifier(
            array("language_weights", np.uint64, language_features),
            array("language_biases", np.int64, LANES),
            hash_shift(language_features),
        )
        head = Head(
            array("weights", np.int16, labels, features),
            array("units", np.float64, labels),
            array("scales", np.float64, len(LANGUAGES)),
            array("biases", np.float64, len(LANGUAGES), labels),
            hash_shift(features),
        )
        return cls(identifier, head, pooling)
