"""The compiled loops that train the n-gram scorer, on features numbered densely."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.jit import at, inlined, kernel
from tactful.learn.extract import Extracted
from tactful.scorers.base import Rows
from tactful.scorers.pooling import PEAK_WEIGHT, Pooling, mean_weight, pool, sum_words
from tactful.text.ngrams import Features
from tactful.text.workspace import Codes, Ints

Floats = NDArray[np.float32]

_BIAS_RATE = 0.02
# A post that the model already gets this nearly right is not worth an update.
_NEGLIGIBLE_ERROR = 0.003


class Training(NamedTuple):
    posts: Extracted
    shares: Floats  # By row and label.
    row_weights: Floats
    offsets: Floats  # By row, if any, and label: log-odds that another model gives already.


class Model(NamedTuple):
    weights: Floats  # By label, but for the clean one, and feature.
    rates: Floats  # The same: each weight has its own learning rate.
    biases: NDArray[np.float64]  # By language and label.


class Scratch(NamedTuple):
    gram_weights: NDArray[np.float64]
    word_weights: NDArray[np.float64]
    running: NDArray[np.float64]
    odds: NDArray[np.float64]
    windows: Rows  # By label: the first word, the end and the highest word of the window that counted.


def scratch_for(posts: Extracted, labels: int) -> Scratch:
    longest = np.diff(posts.features.edges[posts.post_edges]).max() + 1
    return Scratch(
        np.empty(longest),
        np.empty(longest),
        np.empty(longest),
        np.empty(labels),
        np.empty((labels, 3), np.int64),
    )


@kernel
def renumber(hashes: Codes, shift: int, numbers: Ints, keys: Rows, count: int) -> int:
    """Replace hashes by the order in which their keys first occur, which keeps training in the cache."""
    for index in range(len(hashes)):
        key = at(hashes[index] >> shift)
        if numbers[key] < 0:
            numbers[key], keys[count] = count, key
            count += 1
        hashes[index] = numbers[key]
    return count


@kernel
def count_features(data: Training, rows: Rows, counts: Floats, last_visit: Ints) -> None:
    """Add each row's weighed share to counts[label, feature], once for each of its distinct features."""
    features, post_edges = data.posts.features, data.posts.post_edges
    for row in rows:
        first, end = post_edges[row], post_edges[row + 1]
        start, stop = features.edges[first], features.edges[end]
        for label in range(len(counts)):
            totals, weight = counts[label], data.row_weights[row] * data.shares[row, label]
            if weight == 0:
                continue
            visit = np.int32(row * len(counts) + label)
            for numbers in (
                features.trigrams[start:stop],
                features.fivegrams[start:stop],
                features.words[first:end],
            ):
                for number in numbers:
                    totals[number] += weight * (last_visit[number] != visit)
                    last_visit[number] = visit


@kernel
def descend(
    data: Training,
    order: Rows,
    pace: tuple[float, float],
    model: Model,
    pooling: Pooling,
    scratch: Scratch,
) -> None:
    """One epoch of stochastic gradient descent, with a pace that falls from pace[0] to pace[1]."""
    features, labels = data.posts.features, len(model.weights)
    gram_weights, word_weights, running, odds, windows = scratch
    for step in range(len(order)):
        row = order[step]
        first, end = data.posts.post_edges[row], data.posts.post_edges[row + 1]
        language = data.posts.languages[row]
        top = 0.0
        for label in range(labels):
            weights, offset = model.weights[label], features.edges[first]
            for index in range(offset, features.edges[end]):
                gram_weights[at(index - offset)] = (
                    weights[features.trigrams[at(index)]] + weights[features.fivegrams[at(index)]]
                )
            for word in range(first, end):
                word_weights[at(word - first)] = weights[features.words[at(word)]]
            sum_words(gram_weights, word_weights, features.edges, first, end - first, running)
            value, start, stop = pool(running, features.edges, first, end - first, 1.0, pooling)
            odds[label] = value + model.biases[language, label]
            if len(data.offsets):
                odds[label] += data.offsets[row, label]
            top = max(top, odds[label])
            peak, peak_score = -1, 0.0
            for word in range(start, stop):
                if running[word + 1] - running[word] > peak_score:
                    peak, peak_score = first + word, running[word + 1] - running[word]
            windows[label, 0], windows[label, 1], windows[label, 2] = first + start, first + stop, peak

        total = math.exp(-top)
        for label in range(labels):
            odds[label] = math.exp(odds[label] - top)
            total += odds[label]
        speed = data.row_weights[row] * (pace[0] + (pace[1] - pace[0]) * step / len(order))
        for label in range(labels):
            error = speed * (odds[label] / total - data.shares[row, label + 1])
            model.biases[language, label] -= _BIAS_RATE * error
            if abs(error) < _NEGLIGIBLE_ERROR:
                continue
            start, stop, peak = windows[label, 0], windows[label, 1], windows[label, 2]
            weights, rates = model.weights[label], model.rates[label]
            share = mean_weight(features.edges[stop] - features.edges[start])
            _move(weights, rates, features, start, stop, np.float32(error * share))
            if peak >= 0:
                _move(weights, rates, features, peak, peak + 1, np.float32(error * PEAK_WEIGHT))


@inlined
def _move(
    weights: Floats, rates: Floats, features: Features, first: int, end: int, slope: np.float32
) -> None:
    for index in range(features.edges[first], features.edges[end]):
        trigram, fivegram = features.trigrams[at(index)], features.fivegrams[at(index)]
        weights[trigram] -= slope * rates[trigram]
        weights[fivegram] -= slope * rates[fivegram]
    for word in features.words[first:end]:
        weights[word] -= slope * rates[word]
