"""The compiled loop that scores a block of posts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.jit import at, inlined, kernel, routine
from tactful.scorers.base import OK, Prediction
from tactful.scorers.language import Identifier
from tactful.scorers.pooling import Pooling, pool, sum_words
from tactful.scorers.reader import Reader, read_post
from tactful.scorers.weights import Entries, add_weights
from tactful.text.flags import DIGIT, LETTER, SYMBOL
from tactful.text.ngrams import Features, language_salt, padded
from tactful.text.posts import Block
from tactful.text.words import word_span
from tactful.text.workspace import Codes, Ints, Workspace

# A word is marked if it scores at least this share of the post's highest word.
_MARKED_SHARE = 0.6


class Head(NamedTuple):
    """The weights of each label but the clean one."""

    weights: Entries  # A table for each label.
    units: NDArray[np.float64]  # By label: the log-odds of a weight of 1.
    scales: NDArray[np.float64]  # By language.
    biases: NDArray[np.float64]  # By language and label.
    shift: int


class Scratch(NamedTuple):
    room: Codes
    gram_weights: Ints
    word_weights: Ints
    running: NDArray[np.int64]


def scratch_for(reader: Reader) -> Scratch:
    size = len(reader.space.codes)
    return Scratch(np.empty(size, np.uint32), np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int64))


@kernel
def score_block(
    block: Block,
    language: int,
    identifier: Identifier,
    head: Head,
    pooling: Pooling,
    reader: Reader,
    scratch: Scratch,
    out: Prediction,
    spans: Ints,
) -> int:
    """Fill `out`. If `spans` has room, write a row of post, start and end for each span, and count them."""
    labels, running = len(head.weights), scratch.running
    start = span_count = 0
    for post in range(len(block.lengths)):
        length = block.lengths[post]
        status, words, found, is_sure = read_post(
            reader, block, np.int64(start), length, language, identifier
        )
        start += max(length, 0)
        out.statuses[post], out.languages[post], out.is_language_sure[post] = status, found, is_sure
        row = out.probabilities[post]
        if status != OK:
            for label in range(labels + 1):
                row[label] = np.nan
            continue

        top_odds = -math.inf
        first_span = span_count
        for label in range(labels):
            _score_words(head.weights[label], head.shift, found, reader.features, words, scratch)
            odds = pool(running, reader.features.edges, 0, words, head.units[label], pooling)[0]
            row[label + 1] = odds * head.scales[at(found)] + head.biases[at(found), label]
            if row[label + 1] > top_odds:
                top_odds = row[label + 1]
                if len(spans):
                    span_count = _mark_words(reader.space, running, words, post, spans, np.int64(first_span))
        _softmax(row, max(top_odds, 0.0))
    return span_count


@inlined
def _score_words(entries: Entries, shift: int, language: int, features: Features, words: int, scratch: Scratch) -> None:
    room, gram_weights, word_weights, running = scratch
    salt, grams = language_salt(language), padded(features.edges[at(words)])
    for index in range(grams):
        gram_weights[at(index)] = word_weights[at(index)] = 0
    add_weights(entries, shift, 0, features.fivegrams, grams, room, gram_weights)
    add_weights(entries, shift, salt, features.trigrams, grams, room, gram_weights)
    add_weights(entries, shift, salt, features.words, padded(words), room, word_weights)
    sum_words(gram_weights, word_weights, features.edges, 0, words, running)


@inlined
def _softmax(row: NDArray[np.float32], top: float) -> None:
    row[0] = 0
    total = 0.0
    for label in range(len(row)):
        row[label] = 1.0 if row[label] == top else math.exp(row[label] - top)
        total += row[label]
    for label in range(len(row)):
        row[label] /= total


@routine
def _mark_words(
    space: Workspace, running: NDArray[np.int64], words: int, post: int, spans: Ints, count: int
) -> int:
    peak = 0
    for word in range(words):
        if space.kinds[word] & (LETTER | DIGIT | SYMBOL):  # Never a mention or a link.
            peak = max(peak, running[word + 1] - running[word])
    for word in range(words):
        score = running[word + 1] - running[word]
        if space.kinds[word] & (LETTER | DIGIT | SYMBOL) and score > 0 and score >= _MARKED_SHARE * peak:
            spans[count, 0] = post
            spans[count, 1], spans[count, 2] = word_span(space, word)
            count += 1
    return count
