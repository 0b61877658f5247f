"""fastText's classifier, in its own format."""

import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from tactful.scorers.classifiers.base import Blob, Classifier, Probabilities
from tactful.scorers.classifiers.words import words_of

#: No word has a hyphen, so a post cannot pass one of its words off as a label.
LABEL_PREFIX = "-label-"


def fasttext_line(text: str) -> str:
    return " ".join(words_of(text))


class FastText(Classifier, tag="fasttext"):
    extra: ClassVar[str | None] = "train"

    model: Blob

    @cached_property
    def _model(self) -> Any:
        import fasttext

        with tempfile.TemporaryDirectory() as scratch:  # It reads only from a path.
            (path := Path(scratch, "model.bin")).write_bytes(self.model.content)
            return fasttext.load_model(str(path))

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        shares = np.full((len(texts), self.label_count), 1e-5, np.float32)  # The least that it gives.
        answers = self._model.predict([fasttext_line(text) for text in texts], k=-1)
        for row, labels, values in zip(shares, *answers, strict=True):
            row[[int(label.removeprefix(LABEL_PREFIX)) for label in labels]] = values
        shares /= shares.sum(axis=1, keepdims=True)
        return shares
