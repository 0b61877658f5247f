"""The ValenceList: common words that occur in offensive posts alone."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tactful.scorers.classifiers.words import words_of


def valences(texts: Sequence[str], is_offensive: NDArray[np.bool_]) -> dict[str, float]:
    """Of the words of offensive posts, the commonest first. 1 is in no clean post, 0 as often in both."""
    clean, offensive = counts = Counter[str](), Counter[str]()
    for text, side in zip(texts, is_offensive.tolist(), strict=True):
        counts[side].update(words_of(text))
    clean_total, offensive_total = (max(side.total(), 1) for side in counts)
    shares = {word: count / offensive_total for word, count in offensive.most_common()}
    return {word: 2 * share / (share + clean[word] / clean_total) - 1 for word, share in shares.items()}


def valence_list(texts: Sequence[str], is_offensive: NDArray[np.bool_], size: int) -> list[str]:
    return [word for word, valence in valences(texts, is_offensive).items() if valence == 1][:size]
