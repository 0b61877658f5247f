"""The compiled loop that scores a block of posts."""

import math
import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.jit import at, inlined, reading_kernel, routine, wide
from tactful.scorers.base import MARKED_SHARE, OK, Prediction, Spans
from tactful.scorers.language import Identifier
from tactful.scorers.pooling import Pooling, pool, sum_words
from tactful.scorers.reader import Reader, read_post, reader_for
from tactful.scorers.weights import Entries, add_weights
from tactful.text.flags import DIGIT, LETTER, SYMBOL
from tactful.text.ngrams import language_salt, padded
from tactful.text.posts import Block
from tactful.text.words import word_span
from tactful.text.workspace import Codes, Ints, Workspace, most_codes

_KEPT, _KEPT_LENGTH = threading.local(), 5000


class Head(NamedTuple):
    """The weights of each label but the clean one."""

    weights: Entries  # A table for each label.
    units: NDArray[np.float64]  # By label: the log-odds of a weight of 1.
    scales: NDArray[np.float64]  # By language.
    biases: NDArray[np.float64]  # By language and label.
    shift: int


class Scratch(NamedTuple):
    reader: Reader
    room: Codes
    gram_weights: Ints
    word_weights: Ints
    running: NDArray[np.int64]


def scratch_for(longest: int, with_spans: bool) -> Scratch:
    """Allocating takes longer than scoring a post, so each thread keeps room for posts of usual lengths."""
    if longest > _KEPT_LENGTH:
        return _new_scratch(longest, with_spans)
    kept: dict[bool, Scratch] = vars(_KEPT).setdefault("scratch", {})
    if with_spans not in kept:
        kept[with_spans] = _new_scratch(_KEPT_LENGTH, with_spans)
    return kept[with_spans]


def _new_scratch(longest: int, with_spans: bool) -> Scratch:
    size = most_codes(longest)
    arrays: list[Any] = [np.empty(size, dtype) for dtype in (np.uint32, np.int32, np.int32, np.int64)]
    return Scratch(reader_for(longest, with_origins=with_spans), *arrays)


@reading_kernel
def score_block(
    block: Block,
    language: int,
    identifier: Identifier,
    head: Head,
    pooling: Pooling,
    scratch: Scratch,
    out: Prediction,
    spans: Spans,
) -> int:
    """Fill `out`. If `spans` has room, write a row of post, start and end for each span, and count them."""
    labels, reader, running = len(head.weights), scratch.reader, scratch.running
    start = span_count = 0
    for post in range(len(block.lengths)):
        length = block.lengths[post]
        status, words, found, is_sure = read_post(reader, block, wide(start), length, language, identifier)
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
            _score_words(head.weights[label], head.shift, found, words, scratch)
            odds = pool(running, reader.features.edges, 0, words, head.units[label], pooling)[0]
            row[label + 1] = odds * head.scales[at(found)] + head.biases[at(found), label]
            if row[label + 1] > top_odds:
                top_odds = row[label + 1]
                if len(spans):
                    span_count = _mark_words(reader.space, running, words, post, spans, wide(first_span))
        _softmax(row, max(top_odds, 0.0))
    return span_count


@inlined
def _score_words(entries: Entries, shift: int, language: int, words: int, scratch: Scratch) -> None:
    reader, room, gram_weights, word_weights, running = scratch
    features = reader.features
    salt, grams = language_salt(language), padded(features.edges[at(words)])
    for index in range(grams):
        gram_weights[at(index)] = word_weights[at(index)] = 0
    add_weights(entries, shift, wide(0), features.fivegrams, grams, room, gram_weights)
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
    space: Workspace, running: NDArray[np.int64], words: int, post: int, spans: Spans, count: int
) -> int:
    peak = 0
    for word in range(words):
        if space.kinds[word] & (LETTER | DIGIT | SYMBOL):  # Never a mention or a link.
            peak = max(peak, running[word + 1] - running[word])
    for word in range(words):
        score = running[word + 1] - running[word]
        if space.kinds[word] & (LETTER | DIGIT | SYMBOL) and score > 0 and score >= MARKED_SHARE * peak:
            spans[count, 0] = post
            spans[count, 1], spans[count, 2] = word_span(space, word)
            count += 1
    return count
