"""Logistic regression and the linear SVM."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from tactful.scorers.base import check_shape, softmax
from tactful.scorers.classifiers.base import Classifier, Probabilities, with_scores
from tactful.scorers.classifiers.features import Features

# Log-odds for a margin of 1, which is about what calibration finds for an SVM on text.
_MARGIN_ODDS = 3.0


class Linear(Classifier, tag="linear"):
    extra: ClassVar[str | None] = "train"

    features: Features
    weights: np.ndarray  # A column for each label but the clean one: its lead over the clean one.
    biases: np.ndarray
    gives_margins: bool

    def __post_init__(self) -> None:
        check_shape("the weights", self.weights, np.float32, self.features.width, self.label_count - 1)
        check_shape("the biases", self.biases, np.float32, self.label_count - 1)

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        leads = self.features.matrix(texts) @ self.weights + self.biases
        clean = np.zeros(len(leads))
        if not self.gives_margins:
            return softmax(np.column_stack((clean, leads)))
        # The score passes 0.5 just where the SVM's own choice stops being the clean label.
        odds = _MARGIN_ODDS * leads
        return with_scores(softmax(np.column_stack((clean, odds.max(axis=1))))[:, 1], softmax(odds))
