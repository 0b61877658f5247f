"""A fine-tuned Hugging Face encoder."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

from tactful.scorers.classifiers.base import Blob, Classifier, Probabilities, worst_windows


class Encoder(Classifier, tag="encoder"):
    extra: ClassVar[str | None] = "neural"

    config: Blob
    weights: Blob
    tokenizer: Blob
    max_tokens: int
    padding: int

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from tactful.scorers.classifiers.encoder_module import EncoderModule, windowing_tokenizer

        return (
            EncoderModule.restored(self.config.content, self.weights.content),
            windowing_tokenizer(self.tokenizer.content.decode(), self.max_tokens),
        )

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        from tactful.scorers.classifiers.batches import predict
        from tactful.scorers.classifiers.encoder_module import token_windows

        module, tokenizer = self._loaded
        windows, owners = token_windows(tokenizer, texts, self.padding)
        probabilities = predict(module, windows, self.label_count)
        return probabilities[worst_windows(probabilities, owners)]
