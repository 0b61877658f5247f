"""Texts as rows of numbers: bags of n-grams, and averaged word vectors."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tactful.recipes.values import Size
from tactful.scorers.base import check_shape
from tactful.scorers.classifiers.base import Blob
from tactful.scorers.classifiers.ngram_counts import Counts, Occurrences, Table, count, occurrences, table_of
from tactful.scorers.classifiers.words import words_of

#: SciPy's compressed sparse rows, of float32.
Matrix = Any
PADDING, UNKNOWN_WORD, FIRST_WORD = range(3)


def sparse_rows(counts: Counts, width: int) -> Matrix:
    from scipy.sparse import csr_matrix

    return csr_matrix(tuple(counts), shape=(len(counts.edges) - 1, width))


class Bag(Struct, dict=True, eq=False):
    unit: Literal["char", "word"]
    sizes: tuple[Size, Size]
    weighting: Literal["count", "tf-idf", "log-tf-idf"]
    strip_accents: bool
    vocabulary: np.ndarray
    rarities: np.ndarray  # The inverse document frequencies.

    def __post_init__(self) -> None:
        check_shape("a vocabulary", self.vocabulary, np.uint64, self.vocabulary.size)
        check_shape("a vocabulary's weights", self.rarities, np.float32, self.vocabulary.size)
        if self.sizes[0] > self.sizes[1]:
            raise ValueError("the sizes of its n-grams are out of order")

    @cached_property
    def _table(self) -> Table:
        return table_of(self.vocabulary)

    def matrix(self, texts: Sequence[str]) -> Matrix:
        return self.weigh(occurrences(texts, self.unit == "word", self.sizes, self.strip_accents))

    def weigh(self, found: Occurrences) -> Matrix:
        counts = count(found, self._table, len(self.vocabulary))
        if self.weighting != "count":
            values, sizes = counts.values, np.diff(counts.edges)
            if self.weighting == "log-tf-idf":
                values[:] = 1 + np.log(values)
            values *= self.rarities[counts.columns]
            norms = np.sqrt(np.add.reduceat(values * values, counts.edges[:-1][sizes > 0]))
            values /= np.repeat(norms, sizes[sizes > 0])
        return sparse_rows(counts, len(self.vocabulary))


class WordVectors(Struct, dict=True, eq=False):
    words: Blob
    table: Blob  # Float16, a row for each word.
    dimensions: int

    def __post_init__(self) -> None:
        if self.dimensions < 1 or len(self.table.content) != 2 * self.dimensions * len(self.words.words()):
            raise ValueError("its word vectors do not fit its words")

    @classmethod
    def of(cls, words: Sequence[str], table: NDArray[Any]) -> WordVectors:
        return cls(Blob.of_words(words), Blob(".float16", table.astype("<f2").tobytes()), table.shape[1])

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: id for id, word in enumerate(self.words.words(), FIRST_WORD)}

    @cached_property
    def rows(self) -> NDArray[np.float32]:
        """By id. Padding and unknown words are zero."""
        table = np.frombuffer(self.table.content, "<f2").reshape(-1, self.dimensions)
        return np.vstack((np.zeros((FIRST_WORD, self.dimensions)), table), dtype=np.float32)

    def ids(self, words: Sequence[str]) -> list[int]:
        return [self._ids.get(word, UNKNOWN_WORD) for word in words]

    def matrix(self, texts: Sequence[str]) -> Matrix:
        """The mean of each text's known words, at length 1 like a TF-IDF row."""
        from scipy.sparse import csr_matrix

        ids = [self.ids(words_of(text)) for text in texts]
        columns = np.array([id for text in ids for id in text], np.int32)
        counts = Counts(np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, ids)]))
        sums = sparse_rows(counts, len(self.rows)) @ self.rows
        return csr_matrix(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12))


class Features(Struct, eq=False):
    bags: list[Bag]
    vectors: WordVectors | None = None

    @property
    def width(self) -> int:
        return sum(len(bag.vocabulary) for bag in self.bags) + (
            self.vectors.dimensions if self.vectors else 0
        )

    def matrix(self, texts: Sequence[str]) -> Matrix:
        return side_by_side([part.matrix(texts) for part in (*self.bags, self.vectors) if part is not None])


def side_by_side(matrices: Sequence[Matrix]) -> Matrix:
    from scipy.sparse import hstack

    return matrices[0] if len(matrices) == 1 else hstack(matrices, format="csr")
