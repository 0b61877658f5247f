"""From feature weights to a post's log-odds. Scoring runs this on integers, and training on floats.

A word's score is the sum of its features' weights. A window of words scores its highest word, plus the mean
weight of all its characters. A long post scores its highest window, less a fixed penalty.
"""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tactful.jit import at, inlined

PEAK_WEIGHT = 2.0


class Pooling(NamedTuple):
    whole_up_to: int  # A post of up to this many words is one window.
    window: int  # The words in each window of a longer post.
    window_penalty: float  # In log-odds. The worst few words of any long post look worse than a short post.


@inlined
def sum_words(
    grams: NDArray[Any],
    words: NDArray[Any],
    edges: NDArray[Any],
    first: int,
    count: int,
    running: NDArray[Any],
) -> None:
    """From the characters' and words' weights, leave in running[w] the total score of the first w words."""
    # One flat loop over the characters mispredicts once a post, where a loop per word would once a word.
    start = edges[at(first)]
    running[0] = 0
    total = running[0]
    for index in range(edges[at(first + count)] - start):
        total += grams[at(index)]
        running[at(index + 1)] = total
    total = running[0]
    for word in range(count):
        total += words[at(word)]
        running[at(word + 1)] = running[at(edges[at(first + word + 1)] - start)] + total


@inlined
def mean_weight(characters: int) -> float:
    """What one unit of weight counts for in a window of so many characters."""
    return 120 / (20 + characters)


@inlined
def pool(
    running: NDArray[Any], edges: NDArray[Any], first: int, words: int, unit: float, pooling: Pooling
) -> tuple[float, int, int]:
    """The log-odds of a post before its bias, and the first word and the end of the window that gave them."""
    size = words if words <= pooling.whole_up_to else min(words, pooling.window)
    best, best_start = -math.inf, 0
    start = 0
    while True:
        peak = running[0]
        for word in range(start, start + size):
            peak = max(peak, running[at(word + 1)] - running[at(word)])
        characters = edges[at(first + start + size)] - edges[at(first + start)]
        value = PEAK_WEIGHT * peak + (running[at(start + size)] - running[at(start)]) * mean_weight(
            characters
        )
        if value > best:
            best, best_start = value, start
        if start + size == words:
            break
        start = min(start + (size + 2) // 3, words - size)
    odds = best * unit - pooling.window_penalty * (words > size)
    return odds, best_start, best_start + size
