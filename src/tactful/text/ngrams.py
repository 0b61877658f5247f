"""The feature extractor that training and scoring share: hashed character n-grams and words.

Each character of the normalised text has the trigram and the five-gram centred on it, which run across
spaces. A weight table of 2**b rows is indexed by the top b bits of a hash.
"""

from typing import NamedTuple

import numpy as np

from tactful.jit import at, inlined, wide
from tactful.text.flags import CODE
from tactful.text.workspace import Codes, Ints, Workspace

_U = np.uint32
_A, _B, _C, _D, _E = _U(0x9E3779B1), _U(0x85EBCA77), _U(0xC2B2AE3D), _U(0x27D4EB2F), _U(0x165667B1)
_SALT = _U(0x7FEB352D)


class Features(NamedTuple):
    trigrams: Codes
    fivegrams: Codes
    words: Codes
    edges: Ints  # Word w owns the n-grams from edges[w] to edges[w + 1].


def features_for(space: Workspace) -> Features:
    """Room for the features of the words in `space`."""
    return Features(
        np.empty_like(space.codes), np.empty_like(space.codes), np.empty_like(space.kinds), space.edges
    )


@inlined
def padded(count: int) -> int:
    """Rounded up to whole vectors, which take less time than the exact number."""
    return (count + 31) & -32


@inlined
def hash_features(codes: Codes, count: int, features: Features) -> None:
    trigrams, fivegrams, edges = features.trigrams, features.fivegrams, features.edges
    for index in range(padded(edges[at(count)])):
        a, b, c = codes[at(index)] & CODE, codes[at(index + 1)] & CODE, codes[at(index + 2)] & CODE
        d, e = codes[at(index + 3)] & CODE, codes[at(index + 4)] & CODE
        trigram = _U(_U(b) * _B + _U(c) * _C + _U(d) * _D)
        trigrams[at(index)] = trigram
        fivegrams[at(index)] = _U(trigram + _U(a) * _A + _U(e) * _E + _SALT)
    for word in range(count):
        # Three trigrams spell a word of up to seven letters, with no loop over them.
        first, last = edges[at(word)], edges[at(word + 1)] - 2
        features.words[at(word)] = _U(
            trigrams[at(first)] * _A
            + trigrams[at((first + last) >> 1)] * _E
            + trigrams[at(last)] * _SALT
            + _U(last - first) * _B
        )


@inlined
def language_salt(language: int) -> int:
    """Added to the hashes of trigrams and words, it gives them weights of their own in each language.

    Danish `slut` only means `end`. Five-grams stay shared, so an insult is known in another language's post.
    """
    return wide(_U(_U(language + 1) * _SALT))


def hash_shift(rows: int) -> int:
    """How far to shift a hash to index a table of `rows` rows, a power of two."""
    return 33 - rows.bit_length()
