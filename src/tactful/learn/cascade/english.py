"""What a classifier with the labels of Jigsaw's first toxicity challenge makes of English text."""

from functools import cache
from typing import Any

import numpy as np
import transformers
from numpy.typing import NDArray

from tactful.categories import CATEGORIES
from tactful.errors import RecipeError
from tactful.learn.encoder import open_for_training
from tactful.learn.int8 import int8_where_faster
from tactful.learn.pretrained import open_tokenizer
from tactful.scorers.base import sigmoid
from tactful.scorers.classifiers.batches import all_logits, bfloat16_where_native, device
from tactful.scorers.classifiers.encoder_module import EncoderModule, token_windows, windowing_tokenizer

_NAMES = {
    "hate": "identity_hate",
    "insult": "insult",
    "profanity": "obscene",
    "threat": "threat",
    "severe": "severe_toxic",
}
_LABELS = ["toxic", *(_NAMES[name] for name in CATEGORIES)]
_MAX_TOKENS = 96


@cache
def _opened(name: str) -> tuple[EncoderModule, Any]:
    model = open_for_training(transformers.AutoModelForSequenceClassification, name)
    if missing := set(_LABELS) - set(model.config.label2id):
        raise RecipeError(f"the English teacher {name!r} has no label {min(missing)!r}")
    tokenizer = windowing_tokenizer(open_tokenizer(name).backend_tokenizer.to_str(), _MAX_TOKENS)
    return EncoderModule(model).to(device()).eval(), tokenizer


def english_probabilities(name: str, texts: list[str]) -> NDArray[np.float32]:
    """For each text: that it is toxic, and that it is in each category."""
    module, tokenizer = _opened(name)
    config = module.model.config
    tokens, _ = token_windows(tokenizer, texts, config.pad_token_id or 0, only_first=True)
    with bfloat16_where_native(), int8_where_faster(True):
        logits = all_logits(module, tokens, config.num_labels)
    return sigmoid(logits[:, [config.label2id[label] for label in _LABELS]])
