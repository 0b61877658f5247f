"""The n-gram scorer as a member of an ensemble."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tactful.languages import language_index
from tactful.scorers.classifiers.base import Blob, Classifier, Probabilities
from tactful.scorers.ngram import NgramScorer


class Hashed(Classifier, tag="ngram"):
    weights: Blob
    settings: dict[str, Any]

    def __post_init__(self) -> None:
        self._scorer = NgramScorer.from_weights(self.weights.content, self.settings)
        if self._scorer.label_count != self.label_count:
            raise ValueError("its labels do not fit its weights")

    @classmethod
    def of(cls, scorer: NgramScorer) -> Hashed:
        return cls(scorer.label_count, Blob(".safetensors", scorer.weights()), scorer.pooling._asdict())

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        said = self._scorer.predict(list(texts), language_index(language)).probabilities
        said[np.isnan(said[:, 0])] = np.eye(self.label_count)[0]  # Steps left nothing of these.
        return said
