"""The tokens of normalised text, and the words that they belong to."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

NO_WORD = -1


def token_words(encoding: Any, text: str) -> NDArray[np.intp]:
    """For each token, the number of its word in a text whose words have one space between them."""
    word_ends = np.cumsum([len(word) + 1 for word in text.split(" ")])
    ends = np.array([end for _, end in encoding.offsets])
    # A token that is only a space belongs to the next word.
    return np.where(encoding.special_tokens_mask, NO_WORD, np.searchsorted(word_ends, ends, side="right"))
