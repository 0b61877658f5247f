"""The features of many posts at once, read exactly as scoring reads them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.errors import InputError
from tactful.jit import at, kernel, wide
from tactful.scorers.language import Identifier
from tactful.scorers.reader import Reader, read_post, reader_for
from tactful.text.ngrams import Features, language_salt
from tactful.text.posts import Block, Posts, map_blocks
from tactful.text.workspace import Ints, most_codes, most_words

_MOST_CHARACTERS = 2**31 - 1


class Extracted(NamedTuple):
    features: Features  # Of all posts, end to end.
    post_edges: NDArray[np.int64]  # Post p has the words from post_edges[p] to post_edges[p + 1].
    languages: NDArray[np.int8]


def extract(posts: Posts, language: int, identifier: Identifier) -> Extracted:
    def read(block: Block, rows: slice) -> tuple[NDArray[np.generic], ...]:
        size = len(block.utf8) + len(block.points)
        grams, words = most_codes(size), most_words(size)
        out = Features(
            np.empty(grams, np.uint32),
            np.empty(grams, np.uint32),
            np.empty(words, np.uint32),
            np.empty(words, np.int32),
        )
        counts, languages = np.empty(len(block.lengths), np.int32), np.empty(len(block.lengths), np.int8)
        grams, words = _extract_block(
            block, language, identifier, reader_for(block.longest), out, counts, languages
        )
        return (
            out.trigrams[:grams],
            out.fivegrams[:grams],
            out.words[:words],
            out.edges[:words],
            counts,
            languages,
        )

    trigrams, fivegrams, words, lengths, counts, languages = map(
        np.concatenate, zip(*map_blocks(read, posts), strict=True)
    )
    if len(trigrams) > _MOST_CHARACTERS:
        raise InputError(f"cannot train on more than {_MOST_CHARACTERS:,} characters; take a sample")
    edges = np.concatenate(([0], lengths)).cumsum(dtype=np.int32)
    return Extracted(Features(trigrams, fivegrams, words, edges), np.append(0, counts).cumsum(), languages)


@kernel
def _extract_block(
    block: Block,
    language: int,
    identifier: Identifier,
    reader: Reader,
    out: Features,
    counts: Ints,
    languages: NDArray[np.int8],
) -> tuple[int, int]:
    """Append each post's features to `out`, with the words' lengths for their edges. Returns the totals."""
    features = reader.features
    start = grams = words = 0
    for post in range(len(block.lengths)):
        length = block.lengths[post]
        _, count, languages[post], _ = read_post(reader, block, wide(start), length, language, identifier)
        start += max(length, 0)
        counts[post] = count
        salt = language_salt(languages[post])
        for word in range(count):
            out.words[words + word] = features.words[word] + salt
            out.edges[words + word] = features.edges[word + 1] - features.edges[word]
        words += count
        for index in range(features.edges[count] if count else 0):
            out.trigrams[at(grams)] = features.trigrams[at(index)] + salt
            out.fivegrams[at(grams)] = features.fivegrams[at(index)]
            grams += 1
    return grams, words
