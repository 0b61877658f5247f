"""What every classifier offers, and the arithmetic that several share."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tactful.scorers.base import highest_of_each, offence_scores

#: A row for each text and a column for each label, the clean one first.
Probabilities = NDArray[np.float32]


class Blob:
    """Content that is saved as a file of its own."""

    def __init__(self, suffix: str, content: bytes) -> None:
        self.suffix, self.content = suffix, content

    @classmethod
    def of_words(cls, words: Sequence[str]) -> Blob:
        return cls(".txt", "\n".join(words).encode())

    def words(self) -> list[str]:
        return self.content.decode().split("\n") if self.content else []


class Classifier(Struct, tag_field="kind", dict=True, eq=False):
    """Short texts in, probabilities out. Its fields are all that is saved of it."""

    #: The extra that it needs to score.
    extra: ClassVar[str | None] = None

    label_count: int

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        raise NotImplementedError

    def extras(self) -> set[str]:
        return {self.extra} if self.extra else set()


def with_scores(scores: NDArray[Any], weights: NDArray[Any]) -> Probabilities:
    """Share each offence score among the labels but the clean one, in proportion to `weights`."""
    weights = weights.astype(np.float64) + 1e-30
    shares = scores[:, None] * (weights / weights.sum(axis=1, keepdims=True))
    return np.column_stack((1 - scores, shares)).astype(np.float32)


def worst_windows(probabilities: Probabilities, owners: NDArray[Any]) -> NDArray[np.intp]:
    """For each text, the row of its most offensive window. `owners` says whose each window is."""
    return highest_of_each(offence_scores(probabilities), owners)
