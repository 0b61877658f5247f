"""What nets read besides the ids of words."""

from collections.abc import Sequence

import numpy as np
import torch

from tactful.scorers.base import Rows
from tactful.scorers.classifiers.batches import Sequences
from tactful.scorers.classifiers.features import FIRST_WORD, UNKNOWN_WORD, Matrix

_LONGEST_WORD = 20


class DenseRows:
    """A text's features as one time step."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self.lengths = np.ones(matrix.shape[0], np.int64)

    def batch(self, rows: Rows) -> Sequence[torch.Tensor]:
        steps = torch.from_numpy(self._matrix[rows].toarray())[:, None]
        return steps, torch.ones(len(rows), 1, dtype=torch.bool)


class SpeltWords:
    """The ids of words, with the letters of each different word in the batch."""

    def __init__(self, ids: Sequences, posts: Sequence[Sequence[str]], letters: Sequence[str]) -> None:
        numbers: dict[str, int] = {}
        self._ids, self.lengths = ids, ids.lengths
        self._words = Sequences([[numbers.setdefault(word, len(numbers)) for word in post] for post in posts])
        known = {letter: id for id, letter in enumerate(letters, FIRST_WORD)}
        self._spellings = Sequences(
            [[known.get(letter, UNKNOWN_WORD) for letter in word[:_LONGEST_WORD] or " "] for word in numbers]
        )

    def batch(self, rows: Rows) -> Sequence[torch.Tensor]:
        words, places = torch.unique(self._words.batch(rows)[0], return_inverse=True)
        return *self._ids.batch(rows), places, *self._spellings.batch(words.numpy())
