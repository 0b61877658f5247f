"""The learner of the language identifier: naive Bayes, then a softmax regression that starts from it."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.jit import kernel
from tactful.languages import OTHER, UNKNOWN
from tactful.learn.extract import Extracted, extract
from tactful.learn.identifier_text import identifier_text
from tactful.recipes.schema import IdentifierSettings
from tactful.scorers.language import LANES, UNITS, Identifier
from tactful.text.ngrams import hash_shift

_NONE_YET = Identifier(np.empty(0, np.uint64), np.zeros(LANES, np.int64), 0)
# Naive Bayes counts overlapping trigrams as independent, and so is far too sure.
_BAYES_WEIGHT = 0.3
_BAYES_SMOOTHING = 5e-8


def fit_identifier(posts: pl.DataFrame, settings: IdentifierSettings, seed: int) -> Identifier:
    """`posts` has `text` and `language`: one of the five, or any other code."""
    rows = identifier_text(posts, settings.families, seed)
    lanes = rows["lane"].to_numpy(writable=True)
    extracted = extract(rows["text"], UNKNOWN, _NONE_YET)
    shift, features = hash_shift(1 << settings.bits), extracted.features
    for hashes in (features.trigrams, features.words):
        hashes >>= shift

    counts = np.zeros((1 << settings.bits, LANES))
    for buckets, edges in (
        (features.trigrams, features.edges[extracted.post_edges]),
        (features.words, extracted.post_edges),
    ):
        cells = buckets.astype(np.int64) * LANES + np.repeat(lanes, np.diff(edges))
        counts += np.bincount(cells, minlength=counts.size).reshape(counts.shape)
    weights = _BAYES_WEIGHT * np.log(counts / np.maximum(counts.sum(axis=0), 1) + _BAYES_SMOOTHING)

    biases, rng = np.zeros(LANES), np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(len(lanes)) for _ in range(settings.epochs)])
    _descend(extracted, lanes, order, settings.rate, weights, biases, np.empty(LANES))
    biases[OTHER:] += settings.other_bias
    # Only the differences between lanes matter, so each row's highest weight is stored as 255.
    stored = np.clip(np.rint(255 + UNITS * (weights - weights.max(axis=1, keepdims=True))), 0, 255)
    return Identifier(
        stored.astype(np.uint8).view("<u8").ravel(), np.rint(UNITS * biases).astype(np.int64), shift
    )


@kernel
def _descend(
    posts: Extracted,
    lanes: NDArray[np.int64],
    order: NDArray[np.int64],
    rate: float,
    weights: NDArray[np.float64],
    biases: NDArray[np.float64],
    sums: NDArray[np.float64],
) -> None:
    features = posts.features
    for step, row in enumerate(order):
        first, end = posts.post_edges[row], posts.post_edges[row + 1]
        groups = features.trigrams[features.edges[first] : features.edges[end]], features.words[first:end]
        top, total = -math.inf, 0.0
        for lane in range(LANES):
            sums[lane] = biases[lane]
            for buckets in groups:
                for bucket in buckets:
                    sums[lane] += weights[bucket, lane]
            top = max(top, sums[lane])
        for lane in range(LANES):
            sums[lane] = math.exp(sums[lane] - top)
            total += sums[lane]
        for lane in range(LANES):
            change = rate * (1 - step / len(order)) * (sums[lane] / total - (lane == lanes[row]))
            biases[lane] -= change
            for buckets in groups:
                for bucket in buckets:
                    weights[bucket, lane] -= change
