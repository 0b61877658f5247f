"""The compiled normalisation, as a step."""

import numpy as np
from numpy.typing import NDArray

from tactful.jit import kernel
from tactful.languages import language_code, language_index
from tactful.text.cells import read_cells
from tactful.text.flags import CODE
from tactful.text.posts import Block, Posts, map_blocks, select_posts
from tactful.text.utf8 import decode_utf8
from tactful.text.words import LINK, MENTION, read_words, word_span
from tactful.text.workspace import MARGIN, PADDING, Codes, Workspace, most_codes, most_words, workspace

PLACEHOLDERS = {MENTION: "@USER", LINK: "URL"}
_LINE_FEED = ord("\n")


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
        .translate(PLACEHOLDERS)
    )
    starts, ends = spans[:count].T.tolist()
    return list(zip(joined.split(" "), starts, ends, strict=False))


def normalized_texts(posts: Posts, language: str | None = None, threads: int | None = None) -> list[str]:
    """The same words for many posts at once, with a space between them. A post over 1 MB has none."""
    given = language_index(language)

    def run(block: Block, rows: slice) -> list[str]:
        lines = np.empty(most_codes(len(block.utf8) + len(block.points)) + len(block.lengths), np.uint32)
        decoded = np.empty(block.longest + PADDING, np.uint32)
        size = _normalize_block(block, given, workspace(block.longest, False), decoded, lines)
        joined = str(lines[: size - 1].data, "utf-32-le")
        for code, name in PLACEHOLDERS.items():
            joined = joined.replace(chr(code), name)
        return joined.split("\n")

    return [text for texts in map_blocks(run, posts, threads) for text in texts]


def normalized_each(posts: Posts, languages: NDArray[np.int8], threads: int | None = None) -> list[str]:
    """Each post as its own language reads it."""
    texts = np.empty(len(posts), object)
    for language in set(languages.tolist()):
        rows = np.flatnonzero(languages == language)
        texts[rows] = normalized_texts(select_posts(posts, rows), language_code(language), threads)
    return list(texts)


@kernel
def _normalize_block(block: Block, language: int, space: Workspace, decoded: Codes, lines: Codes) -> int:
    start = size = 0
    for length in block.lengths:
        points, first, end = block.points, start, start + max(length, 0)
        start = end
        if len(block.utf8):
            points, first, end = decoded, 0, decode_utf8(block.utf8, first, end, decoded)
        count, seen = read_cells(points, first, end, space.cells, space.origins)
        for index in range(space.edges[read_words(space, count, seen, language)] - 1):
            lines[size] = space.codes[MARGIN + index] & CODE
            size += 1
        lines[size] = _LINE_FEED
        size += 1
    return size


@kernel
def _normalize(points: Codes, language: int, space: Workspace, spans: NDArray[np.int64]) -> int:
    count, seen = read_cells(points, 0, len(points), space.cells, space.origins)
    words = read_words(space, count, seen, language)
    for word in range(words):
        spans[word, 0], spans[word, 1] = word_span(space, word)
    return words
