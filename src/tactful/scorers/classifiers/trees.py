"""Decision trees whose probabilities are averaged: a random forest, or bagging."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from tactful.jit import kernel
from tactful.scorers.base import check_shape
from tactful.scorers.classifiers.base import Classifier, Probabilities
from tactful.scorers.classifiers.features import Features

LEAF = -1


class Trees(Classifier, tag="trees"):
    extra: ClassVar[str | None] = "train"

    features: Features
    roots: np.ndarray
    nodes: np.ndarray  # For each: its feature or LEAF, its child up to the threshold, and its child over it.
    thresholds: np.ndarray
    shares: np.ndarray  # For each node, of each label.

    def __post_init__(self) -> None:
        size = self.thresholds.size
        check_shape("the thresholds", self.thresholds, np.float64, size)
        check_shape("the roots", self.roots, np.int32, max(self.roots.size, 1))
        check_shape("the nodes", self.nodes, np.int32, size, 3)
        check_shape("the leaves", self.shares, np.float32, size, self.label_count)
        inner = np.flatnonzero(self.nodes[:, 0] != LEAF)
        columns, children = self.nodes[inner, 0], self.nodes[inner, 1:]
        if not (
            ((self.roots >= 0) & (self.roots < size)).all()
            and ((columns >= 0) & (columns < self.features.width)).all()
            and ((children > inner[:, None]) & (children < size)).all()
        ):
            raise ValueError("its trees are not trees")

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        matrix = self.features.matrix(texts)
        leaves = np.empty((len(texts), len(self.roots)), np.int32)
        row = np.zeros(self.features.width, np.float32)
        _descend(
            matrix.data, matrix.indices, matrix.indptr, self.roots, self.nodes, self.thresholds, row, leaves
        )
        means: Probabilities = self.shares[leaves].mean(axis=1)
        return means


@kernel
def _descend(
    values: NDArray[np.float32],
    columns: NDArray[Any],
    edges: NDArray[Any],
    roots: NDArray[np.int32],
    nodes: NDArray[np.int32],
    thresholds: NDArray[np.float64],
    row: NDArray[np.float32],
    leaves: NDArray[np.int32],
) -> None:
    for text in range(len(leaves)):
        for index in range(edges[text], edges[text + 1]):
            row[columns[index]] = values[index]
        for tree, node in enumerate(roots):
            while nodes[node, 0] != LEAF:
                node = nodes[node, 1 if row[nodes[node, 0]] <= thresholds[node] else 2]
            leaves[text, tree] = node
        for index in range(edges[text], edges[text + 1]):
            row[columns[index]] = 0
