"""The arrays in which compiled code reads one post after another."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.text.tables import EXPANSIONS

Codes = NDArray[np.uint32]
Ints = NDArray[np.int32]
Masks = NDArray[np.int64]

#: Every array has this much room past its contents, so that looking ahead needs no bounds check.
PADDING = 80
#: The codes before the first word: a zero and a space, for the n-grams that reach back.
MARGIN = 2


class Workspace(NamedTuple):
    cells: Codes  # The post's characters, folded and flagged.
    origins: Ints  # Where each cell starts in the post; empty if no spans are wanted.
    masks: Masks
    codes: Codes  # The normalised words' cells from codes[MARGIN] on, each followed by a space.
    edges: Ints  # Word w and its space are codes[MARGIN + edges[w] : MARGIN + edges[w + 1]].
    first_cells: Ints
    end_cells: Ints
    kinds: Codes  # The flags of each word.


def most_words(length: int) -> int:
    return int(EXPANSIONS.shape[1]) * length + PADDING


def most_codes(length: int) -> int:
    return 2 * most_words(length)


def workspace(length: int, with_origins: bool) -> Workspace:
    """Room for any post of up to `length` code points. Pages that stay untouched cost no memory."""
    size = most_words(length)
    return Workspace(
        cells=np.empty(size, np.uint32),
        origins=np.empty(size * with_origins, np.int32),
        masks=np.empty(size // 16 + 2, np.int64),
        codes=np.empty(most_codes(length), np.uint32),
        edges=np.empty(size, np.int32),
        first_cells=np.empty(size, np.int32),
        end_cells=np.empty(size, np.int32),
        kinds=np.empty(size, np.uint32),
    )
