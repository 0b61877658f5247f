"""Telling quickly which posts cannot hold a listed phrase."""

from collections.abc import Collection
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from tactful.jit import at, inlined, reading_kernel
from tactful.text.normalize import LINE_FEED, map_normalized
from tactful.text.phrases import ANY_ENDING
from tactful.text.posts import Posts
from tactful.text.words import GAP
from tactful.text.workspace import Codes

_FACTOR, _LOW_BITS = 0x2E3779B1, 0xFFFFFFFF
# So that few other words share a slot, while a short list stays in the processor's cache.
_SLOTS_PER_PHRASE, _FEWEST_BITS, _MOST_BITS = 4096, 16, 24


class Sieve:
    def __init__(self, phrases: Collection[str], language: str) -> None:
        """The phrases are normalised, as `language` reads them."""
        bits = min(max((_SLOTS_PER_PHRASE * len(phrases)).bit_length(), _FEWEST_BITS), _MOST_BITS)
        self._language, self._shift, self._table = language, 32 - bits, np.zeros(1 << bits - 3, np.uint8)
        for phrase in phrases:
            # A stem's word may go on, and any other ends in a space.
            longest = max(phrase.split(" "), key=len)
            start = longest.removesuffix(ANY_ENDING) if longest.endswith(ANY_ENDING) else f"{longest} "
            slot = reduce(_extended, map(ord, start), 0) >> self._shift
            self._table[slot >> 3] |= 1 << (slot & 7)

    def suspects(self, posts: Posts, threads: int | None) -> NDArray[np.bool_]:
        """True for each post that holds a phrase, and for a few others."""

        def sift(lines: Codes) -> NDArray[np.bool_]:
            out = np.empty(len(lines), np.bool_)
            return out[: _sift(lines, self._table, self._shift, out)].copy()

        return np.concatenate(map_normalized(sift, posts, self._language, threads))


@inlined
def _extended(value: int, code: int) -> int:
    return ((value + code) & _LOW_BITS) * _FACTOR & _LOW_BITS


@reading_kernel
def _sift(lines: Codes, table: NDArray[np.uint8], shift: int, out: NDArray[np.bool_]) -> int:
    post = value = found = 0
    for code in lines:
        value = _extended(value, max(code, GAP))
        slot = value >> shift
        found |= table[at(slot >> 3)] >> (slot & 7) & 1
        value *= code > GAP
        if code == LINE_FEED:
            out[post], post, found = found != 0, post + 1, 0
    return post
