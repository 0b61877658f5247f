"""The learner of the n-gram scorer: logistic regression, with a feature's pace set by naive Bayes."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.languages import LANGUAGES
from tactful.learn.extract import extract
from tactful.learn.lexicon import lexicon_share, listed_words, raise_listed
from tactful.learn.ngram_kernel import (
    Floats,
    Model,
    Training,
    count_features,
    descend,
    renumber,
    scratch_for,
)
from tactful.recipes.learners import NgramSettings
from tactful.scorers.base import Rows
from tactful.scorers.language import Identifier
from tactful.scorers.ngram import NgramScorer
from tactful.scorers.ngram_kernel import Head
from tactful.scorers.pooling import Pooling
from tactful.scorers.weights import CHECK_BITS, pack
from tactful.text.ngrams import hash_shift
from tactful.text.posts import Posts

_SMOOTHING = 0.5
_LEAST_RATIO = 0.6
_COMMON_FROM = 100
# A small file needs no full table.
_SLOTS_PER_CHARACTER = 4


class NgramLearner:
    """Reads the examples once; `fit` can then train on any of them, from several threads."""

    def __init__(
        self,
        settings: NgramSettings,
        posts: Posts,
        examples: pl.DataFrame,
        language: int,
        identifier: Identifier,
    ) -> None:
        self.settings, self.identifier = settings, identifier
        self.data = Training(
            extract(posts, language, identifier),
            _floats(examples["shares"].to_numpy()),
            examples["weight"].cast(pl.Float32).to_numpy(writable=True),
            np.empty((0, 0), np.float32),
        )
        # Where most posts are long, their labels are about the whole post.
        words = np.diff(self.data.posts.post_edges)[examples["calibrates"].to_numpy()]
        whole_up_to = max(settings.whole_up_to, int(np.quantile(words, 0.9)) if len(words) else 0)
        self.pooling = Pooling(whole_up_to, settings.window, settings.window_penalty)
        self.listed = listed_words(identifier) if lexicon_share(settings, self.data.shares.shape[1]) else []
        features = [self.data.posts.features, *(listed.features for listed in self.listed)]
        characters = sum(len(own.trigrams) for own in features)
        self.slots = 1 << min(settings.bits, (_SLOTS_PER_CHARACTER * characters + 15).bit_length())
        numbers, count = np.full(self.slots << CHECK_BITS, -1, np.int32), 0
        self.keys = np.empty(min(len(numbers), 3 * characters), np.int64)
        for own in features:
            for hashes in (own.trigrams, own.words, own.fivegrams):
                count = renumber(hashes, hash_shift(len(numbers)), numbers, self.keys, count)
        self.keys = self.keys[:count]

    def fit(self, rows: Rows, seed: int, shares: Any = None, offsets: Any = None) -> NgramScorer:
        """`shares` stand in for the examples' own. With `offsets`, it learns only what to add to those."""
        data = self.data._replace(
            shares=self.data.shares if shares is None else _floats(shares),
            offsets=self.data.offsets if offsets is None else _floats(offsets),
        )
        rows, labels = rows[data.posts.languages[rows] >= 0], data.shares.shape[1]
        counts = np.zeros((labels, len(self.keys)), np.float32)
        count_features(data, rows, counts, np.full(len(self.keys), -1, np.int32))
        commonness = counts.sum(axis=0)
        rates = self._rates(counts, commonness)
        totals = (data.shares[rows] * data.row_weights[rows, None]).sum(axis=0, dtype=np.float64) + 1
        biases = (np.log(totals[1:] / totals[0]) - 0.5) * (offsets is None)
        model = Model(np.zeros_like(rates), rates, np.tile(biases, (len(LANGUAGES), 1)))

        scratch = scratch_for(self.data.posts, labels)
        epochs, rng = self.settings.epochs, np.random.default_rng(seed)
        for epoch in range(epochs):
            pace = 1 - epoch / epochs, 1 - (epoch + 1) / epochs
            descend(data, rng.permutation(rows), pace, model, self.pooling, scratch)
        for listed in self.listed:
            raise_listed(listed, self.settings.lexicon, model.weights[0], commonness)
        return NgramScorer(
            self.identifier,
            self._head(model, commonness, self.data.posts.languages[rows]),
            self.pooling,
        )

    def _rates(self, counts: Floats, commonness: Floats) -> Floats:
        """A feature learns faster the better it tells its label from clean, and slower if it is common."""
        totals = counts.sum(axis=1, keepdims=True) + np.float32(_SMOOTHING * np.count_nonzero(commonness) + 1)
        shares = np.log((counts + _SMOOTHING) / totals)
        ratios = np.abs(shares[1:] - shares[0]) + _LEAST_RATIO
        rates: Floats = self.settings.rate * ratios**2 / np.sqrt(np.sqrt(1 + commonness / _COMMON_FROM))
        return rates

    def _head(self, model: Model, commonness: Floats, languages: NDArray[np.int8]) -> Head:
        usefulness = np.abs(model.weights) * np.sqrt(commonness)
        packed = [
            pack(self.keys, *label, self.slots) for label in zip(model.weights, usefulness, strict=True)
        ]
        tables, units = map(np.array, zip(*packed, strict=True))
        # A language with few rows has not moved its bias far; it takes the others' instead.
        rows = np.bincount(languages, minlength=len(LANGUAGES))[:, None] + 1e-9
        shared = (rows * model.biases).sum(axis=0) / rows.sum()
        biases = shared + (model.biases - shared) * rows / (rows + 100)
        return Head(tables, units, np.ones(len(LANGUAGES)), biases, hash_shift(self.slots))


def _floats(values: Any) -> Floats:
    """In the one layout that the kernels are compiled for."""
    return np.array(values, np.float32, order="C")
