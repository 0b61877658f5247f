"""The compiled normalisation, as a step."""

import numpy as np
from numpy.typing import NDArray

from tactful.jit import kernel
from tactful.languages import language_index
from tactful.text.cells import read_cells
from tactful.text.flags import CODE
from tactful.text.words import LINK, MENTION, read_words, word_span
from tactful.text.workspace import MARGIN, Codes, Workspace, most_words, workspace

_PLACEHOLDERS = {MENTION: "@USER", LINK: "URL"}


def normalized_words(text: str, language: str | None = None) -> list[tuple[str, int, int]]:
    """The words that the built-in models see, each with its start and end in `text`."""
    space = workspace(len(text), with_origins=True)
    spans = np.empty((most_words(len(text)), 2), np.int64)
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    count = _normalize(points, language_index(language), space, spans)
    joined = (
        (space.codes[MARGIN : MARGIN + space.edges[count]] & CODE)
        .tobytes()
        .decode("utf-32-le")
        .translate(_PLACEHOLDERS)
    )
    starts, ends = spans[:count].T.tolist()
    return list(zip(joined.split(" "), starts, ends, strict=False))


@kernel
def _normalize(points: Codes, language: int, space: Workspace, spans: NDArray[np.int64]) -> int:
    count, seen = read_cells(points, 0, len(points), space.cells, space.origins)
    words = read_words(space, count, seen, language)
    for word in range(words):
        spans[word, 0], spans[word, 1] = word_span(space, word)
    return words
