"""The compiled normalisation, as a step."""

from collections.abc import Callable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tactful.jit import inlined, reading_kernel, wide
from tactful.languages import language_code, language_index
from tactful.text.cells import read_cells
from tactful.text.flags import CODE
from tactful.text.posts import Block, Posts, map_blocks, select_posts
from tactful.text.utf8 import decode_utf8
from tactful.text.words import LINK, MENTION, read_words, word_span
from tactful.text.workspace import MARGIN, PADDING, Codes, Workspace, most_codes, most_words, workspace

PLACEHOLDERS = {MENTION: "@USER", LINK: "URL"}
LINE_FEED = ord("\n")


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

    def texts(lines: Codes) -> list[str]:
        joined = str(lines[:-1].data, "utf-32-le")
        for code, name in PLACEHOLDERS.items():
            joined = joined.replace(chr(code), name)
        return joined.split("\n")

    return list(chain.from_iterable(map_normalized(texts, posts, language, threads)))


def map_normalized[T](
    function: Callable[[Codes], T], posts: Posts, language: str | None, threads: int | None
) -> list[T]:
    """Call `function` on blocks of normalised posts, each of which ends in a line feed."""
    given = language_index(language)

    def run(block: Block, rows: slice) -> T:
        lines = np.empty(most_codes(len(block.utf8) + len(block.points)) + len(block.lengths), np.uint32)
        decoded = np.empty(block.longest + PADDING, np.uint32)
        return function(
            lines[: _normalize_block(block, given, workspace(block.longest, False), decoded, lines)]
        )

    return map_blocks(run, posts, threads)


def normalized_each(posts: Posts, languages: NDArray[np.int8], threads: int | None = None) -> list[str]:
    """Each post as its own language reads it."""
    texts = np.empty(len(posts), object)
    for language in set(languages.tolist()):
        rows = np.flatnonzero(languages == language)
        texts[rows] = normalized_texts(select_posts(posts, rows), language_code(language), threads)
    return list(texts)


@inlined
def cells_of_post(block: Block, start: int, length: int, space: Workspace, decoded: Codes) -> tuple[int, int]:
    """Read a post into `space.cells`. Returns their count, and all the flags seen."""
    points, end = block.points, start + length
    if len(block.utf8):
        points, start, end = decoded, 0, decode_utf8(block.utf8, start, end, decoded)
    return read_cells(points, start, end, space.cells, space.origins)


@reading_kernel
def _normalize_block(block: Block, language: int, space: Workspace, decoded: Codes, lines: Codes) -> int:
    start = size = 0
    for length in block.lengths:
        count, seen = cells_of_post(block, wide(start), max(length, 0), space, decoded)
        start += max(length, 0)
        for index in range(space.edges[read_words(space, count, seen, language)] - 1):
            lines[size] = space.codes[MARGIN + index] & CODE
            size += 1
        lines[size] = LINE_FEED
        size += 1
    return size


@reading_kernel
def _normalize(points: Codes, language: int, space: Workspace, spans: NDArray[np.int64]) -> int:
    count, seen = read_cells(points, wide(0), len(points), space.cells, space.origins)
    words = read_words(space, count, seen, language)
    for word in range(words):
        spans[word, 0], spans[word, 1] = word_span(space, word)
    return words
