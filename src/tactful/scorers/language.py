"""Language identification: by script where that settles it, else by a linear model on the shared features."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.jit import at, inlined, routine, wide
from tactful.languages import GREEK, OTHER
from tactful.text import flags
from tactful.text.ngrams import Features
from tactful.text.workspace import Codes, Workspace

#: The five languages, then three families of other ones, which one linear score could not cover.
LANES = 8
#: Stored weights are unsigned bytes, this many to a unit of log-odds.
UNITS = 16

# Places in a post, in 65,536ths. They are uneven, or a repeated sentence could give one trigram 32 times.
_SAMPLES = np.array([2048 * index + 1237 * index**2 % 2048 for index in range(32)])
_SAMPLED_FROM_WORDS, _SAMPLE_MARGIN = 7, 5 * UNITS
_SURE_FROM_WORDS = 4
# A post of under four words is in another language only on evidence this strong.
_SHORT_POST_MARGIN = 6 * UNITS
# A run of words in one of the five languages makes a post mixed if it has this much evidence and length.
_STRETCH_MARGIN = 8 * UNITS
_STRETCH_SHARE = 0.3

_EVEN_BYTES = 0x00FF00FF00FF00FF
_SUMS_THAT_FIT = 128
_ROWS_START = 3 * LANES

#: Room for the lanes' sums, two more numbers for each lane, and the rows being summed.
Sums = NDArray[np.int64]
SUMS_SIZE = _ROWS_START + _SUMS_THAT_FIT


class Identifier(NamedTuple):
    weights: NDArray[np.uint64]  # A byte for each lane, so that one load fetches all of a feature's weights.
    biases: NDArray[np.int64]
    shift: int


@inlined
def _sum_rows(count: int, sums: Sums) -> None:
    """Add fetched rows to the sums. One loop for both would compile to vector gathers, which are slower."""
    even = odd = 0  # Four 16-bit sums each.
    for index in range(_ROWS_START, _ROWS_START + count):
        even += sums[at(index)] & _EVEN_BYTES
        odd += sums[at(index)] >> 8 & _EVEN_BYTES
    for pair in range(LANES // 2):
        sums[2 * pair] += even >> 16 * pair & 0xFFFF
        sums[2 * pair + 1] += odd >> 16 * pair & 0xFFFF


@inlined
def _add_hashes(identifier: Identifier, hashes: Codes, start: int, end: int, sums: Sums) -> None:
    for first in range(start, end, _SUMS_THAT_FIT):
        count = min(_SUMS_THAT_FIT, end - first)
        for index in range(count):
            sums[at(_ROWS_START + index)] = identifier.weights[
                at(hashes[at(first + index)] >> identifier.shift)
            ]
        _sum_rows(count, sums)


@inlined
def _clear(sums: Sums) -> None:
    for lane in range(LANES):
        sums[lane] = 0


@inlined
def _evidence(identifier: Identifier, features: Features, first: int, end: int, sums: Sums) -> None:
    _clear(sums)
    _add_hashes(identifier, features.trigrams, wide(features.edges[first]), wide(features.edges[end]), sums)
    _add_hashes(identifier, features.words, first, end, sums)


@inlined
def _best(sums: Sums, first: int, end: int) -> int:
    best = first
    for lane in range(first + 1, end):
        best = lane if sums[lane] > sums[at(best)] else best
    return best


@inlined
def identify(
    identifier: Identifier, space: Workspace, features: Features, words: int, seen: int, sums: Sums
) -> tuple[int, bool]:
    """The language of the words in `space`, and whether it is sure."""
    is_prose = words >= _SAMPLED_FROM_WORDS and space.kinds[at(words >> 1)] & flags.LETTER
    if is_prose and not seen & (flags.GREEK | flags.FOREIGN):
        # A sample of the trigrams settles most posts.
        for index in range(len(_SAMPLES)):
            trigram = features.trigrams[at(features.edges[at(words)] * _SAMPLES[index] >> 16)]
            sums[_ROWS_START + index] = identifier.weights[at(trigram >> identifier.shift)]
        _clear(sums)
        _sum_rows(wide(len(_SAMPLES)), sums)
        language, rivals = _best(sums, wide(0), wide(OTHER)), 0
        for lane in range(LANES):
            rivals += sums[lane] + _SAMPLE_MARGIN > sums[at(language)]
        if rivals == 1:
            return language, True
    return _identify_in_full(identifier, space, features, words, sums)


@inlined
def _identify_in_full(
    identifier: Identifier, space: Workspace, features: Features, words: int, sums: Sums
) -> tuple[int, bool]:
    letters = greek = foreign = latin = 0
    for word in range(words):
        kind, length = space.kinds[at(word)], space.edges[at(word + 1)] - space.edges[at(word)] - 1
        letters += length * (kind & flags.LETTER != 0)
        greek += length * (kind & flags.SCRIPTS == flags.GREEK)
        latin += length * (kind & flags.SCRIPTS == flags.LATIN)
        foreign += length * (kind & flags.FOREIGN != 0)
    if letters == 0:
        return OTHER, False
    if 2 * greek >= letters:
        return GREEK, True
    if foreign > (1 - _STRETCH_SHARE) * letters:
        return OTHER, True

    _evidence(identifier, features, wide(0), words, sums)
    for lane in range(LANES):
        sums[lane] += identifier.biases[lane]
    language, family = _best(sums, wide(0), wide(OTHER)), _best(sums, wide(OTHER), wide(LANES))
    lead = sums[at(family)] - sums[at(language)]
    if latin == letters and _is_short(space, words):
        return OTHER if lead > _SHORT_POST_MARGIN else language, False
    if lead <= 0:
        return language, True
    return _language_of_a_stretch(identifier, features, words, family, sums), True


@routine
def _is_short(space: Workspace, words: int) -> bool:
    """Counts words as people do, between spaces: `c'est` is one."""
    count = done = 0
    for word in range(words):
        if space.kinds[word] & flags.LETTER and space.first_cells[word] >= done:
            count += 1
            if count == _SURE_FROM_WORDS:
                return False
            done = space.end_cells[word]
            while not space.cells[done] & flags.SPACE:
                done += 1
    return True


@routine
def _language_of_a_stretch(
    identifier: Identifier, features: Features, words: int, family: int, sums: Sums
) -> int:
    """Of a post that leans to another language: the language of its clearest supported stretch, or OTHER."""
    leads, starts = sums[LANES:], sums[2 * LANES :]
    for language in range(OTHER):
        leads[language] = starts[language] = 0
    best, best_lead = OTHER, _STRETCH_MARGIN
    for word in range(words):
        _evidence(identifier, features, word, word + 1, sums)
        for language in range(OTHER):
            if leads[language] <= 0:
                leads[language], starts[language] = 0, features.edges[word]
            leads[language] += sums[language] - sums[family]
            length = features.edges[word + 1] - starts[language]
            if leads[language] > best_lead and length >= _STRETCH_SHARE * features.edges[words]:
                best, best_lead = language, leads[language]
    return best
