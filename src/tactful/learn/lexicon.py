"""Teaching n-grams the offensive words that their training rows hardly hold.

Only a word's own feature is raised. Learnt as posts, the list would spill onto harmless words that share
its letters.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from tactful.data.written import written_words
from tactful.languages import language_index
from tactful.learn.extract import extract
from tactful.learn.ngram_kernel import Floats
from tactful.learn.respelling import respelt
from tactful.recipes.learners import NgramSettings
from tactful.scorers.language import Identifier
from tactful.scorers.pooling import PEAK_WEIGHT, mean_weight
from tactful.text.ngrams import Features

# What a word is set against: a clean post of this many characters, with these log-odds.
_USUAL_LENGTH, _USUAL_ODDS = 100, -1.5
# A word that is in this many training rows gets half of the help.
_HALF_KNOWN = 5
# Without its accents, a shorter word is too often another.
_SHORTEST_RESPELT = 5


class Listed(NamedTuple):
    features: Features
    due_scores: Floats  # For each word: what would give a usual post the word's chance of offending.


def lexicon_share(settings: NgramSettings, label_count: int) -> float:
    """The list cannot say which of several offensive labels a word belongs to."""
    return settings.lexicon if label_count == 2 else 0


def listed_words(identifier: Identifier) -> list[Listed]:
    """Those of each language."""
    words = written_words()
    plain = respelt(words.filter(pl.col("text").str.len_chars() >= _SHORTEST_RESPELT), "no-accents", 1, 0)
    lists = []
    for own in pl.concat([plain, words]).partition_by("language"):
        read = extract(own["text"], language_index(own["language"][0]), identifier)
        chances = np.repeat(own["chance"].to_numpy(), np.diff(read.post_edges))
        due = (np.log(chances / (1 - chances)) - _USUAL_ODDS) / (PEAK_WEIGHT + mean_weight(_USUAL_LENGTH))
        lists.append(Listed(read.features, due))
    return lists


def raise_listed(listed: Listed, share: float, weights: Floats, commonness: Floats) -> None:
    """Make up a `share` of what each word's score lacks. Its features are numbered as the `weights` are."""
    trigrams, fivegrams, words, edges = listed.features
    scores = np.add.reduceat(weights[trigrams] + weights[fivegrams], edges[:-1]) + weights[words]
    trust = share * _HALF_KNOWN / (_HALF_KNOWN + commonness[words])
    weights[words] += trust * np.maximum(listed.due_scores - scores, 0)
    commonness[words] += 1  # A feature that never occurs would not be kept.
