"""A recurrent or convolutional net."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

from tactful.recipes.learners import Architecture
from tactful.recipes.values import Width
from tactful.scorers.classifiers.base import Blob, Classifier, Probabilities
from tactful.scorers.classifiers.features import Features
from tactful.scorers.classifiers.words import words_of


class Net(Classifier, tag="net"):
    extra: ClassVar[str | None] = "neural"

    architecture: Architecture
    units: Width
    features: Features  # Bags of n-grams, which are one time step, or else word vectors.
    letters: Blob  # Those that a C-LSTM knows.
    weights: Blob

    def inputs(self, texts: Sequence[str], max_words: int | None = None) -> Any:
        from tactful.scorers.classifiers.batches import Sequences
        from tactful.scorers.classifiers.net_inputs import DenseRows, SpeltWords

        vectors = self.features.vectors
        if vectors is None:
            return DenseRows(self.features.matrix(texts))
        posts = [words_of(text)[:max_words] or [""] for text in texts]
        ids = Sequences([vectors.ids(words) for words in posts])
        return SpeltWords(ids, posts, self.letters.words()) if self.architecture == "c-lstm" else ids

    def untrained(self, dropout: float = 0.0) -> Any:
        from tactful.scorers.classifiers.net_modules import Shape, build

        vectors = self.features.vectors.rows if self.features.vectors else None
        shape = Shape(self.features.width, self.units, self.label_count, dropout)
        return build(self.architecture, shape, vectors, len(self.letters.words()))

    @cached_property
    def _module(self) -> Any:
        import safetensors.torch

        from tactful.scorers.classifiers.batches import device

        module = self.untrained()
        module.load_state_dict(safetensors.torch.load(self.weights.content))
        return module.to(device()).eval()

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        from tactful.scorers.classifiers.batches import predict

        return predict(self._module, self.inputs(texts), self.label_count)
