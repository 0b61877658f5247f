"""One post from a buffer to its language and features. Scoring, spans and training all read through here."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.jit import inlined
from tactful.languages import UNKNOWN
from tactful.scorers.base import EMPTY, OK, TOO_LONG
from tactful.scorers.language import SUMS_SIZE, Identifier, identify
from tactful.text.flags import SPACE
from tactful.text.ngrams import Features, features_for, hash_features
from tactful.text.normalize import cells_of_post
from tactful.text.posts import Block
from tactful.text.words import GAP, read_words, reads_differently
from tactful.text.workspace import PADDING, Codes, Workspace, workspace


class Reader(NamedTuple):
    space: Workspace
    features: Features
    decoded: Codes
    sums: NDArray[np.int64]


def reader_for(longest: int, with_origins: bool = False) -> Reader:
    space = workspace(longest, with_origins)
    return Reader(
        space, features_for(space), np.empty(longest + PADDING, np.uint32), np.empty(SUMS_SIZE, np.int64)
    )


@inlined
def read_post(
    reader: Reader, block: Block, start: int, length: int, language: int, identifier: Identifier
) -> tuple[int, int, int, bool]:
    """Returns the status, the number of words, the language, and whether that is sure.

    With an UNKNOWN language and an identifier without weights, it leaves what identification would see.
    """
    if length < 0:
        return TOO_LONG, 0, UNKNOWN, False
    space = reader.space
    cells, seen = cells_of_post(block, start, length, space, reader.decoded)
    if not seen & ~(SPACE | GAP):
        return EMPTY, 0, UNKNOWN, False

    is_sure = True
    while True:
        words = read_words(space, cells, seen, language)
        hash_features(space.codes, words, reader.features)
        if language != UNKNOWN or not len(identifier.weights):
            break
        language, is_sure = identify(identifier, space, reader.features, words, seen, reader.sums)
        if not reads_differently(seen, language):
            break
    return OK, words, language, is_sure
