"""Counting the n-grams of texts. An n-gram is known by a 64-bit hash, so a model holds none of its text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.jit import inlined, kernel
from tactful.scorers.classifiers.words import without_accents, words_of

Hashes = NDArray[np.uint64]
Places = NDArray[np.int64]

_U = np.uint64
_START, _PRIME, _SPREAD = _U(0xCBF29CE484222325), _U(0x100000001B3), _U(0x9E3779B97F4A7C15)
_SPACE = ord(" ")


class Occurrences(NamedTuple):
    hashes: Hashes
    edges: Places  # Where each text's hashes start, and the last one's end.


class Table(NamedTuple):
    """Open addressing, from a hash to its column. Zero marks a free slot."""

    hashes: Hashes
    columns: NDArray[np.int32]


class Counts(NamedTuple):
    """The arrays of a compressed sparse row matrix."""

    values: NDArray[np.float32]
    columns: NDArray[np.int32]
    edges: Places


def occurrences(
    texts: Sequence[str], by_word: bool, sizes: tuple[int, int], strip_accents: bool
) -> Occurrences:
    texts = [without_accents(text) for text in texts] if strip_accents else texts
    texts = [" ".join(words_of(text) if by_word else text.lower().split()) for text in texts]
    points = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    ends = np.cumsum([len(text) for text in texts], dtype=np.int64)
    units = np.count_nonzero(points == _SPACE) + len(texts) if by_word else len(points)
    found = Occurrences(
        np.empty(units * (sizes[1] - sizes[0] + 1), np.uint64), np.zeros(len(texts) + 1, np.int64)
    )
    _hash_ngrams(points, ends, by_word, *sizes, found)
    return found._replace(hashes=found.hashes[: found.edges[-1]])


def table_of(vocabulary: Hashes) -> Table:
    slots = 1 << (2 * len(vocabulary) + 1).bit_length()
    table = Table(np.zeros(slots, np.uint64), np.full(slots, -1, np.int32))
    _fill(table, vocabulary)
    return table


def count(found: Occurrences, table: Table, width: int) -> Counts:
    room = len(found.hashes)
    counts = Counts(np.empty(room, np.float32), np.empty(room, np.int32), np.zeros_like(found.edges))
    _count(found, table, np.full(width, -1, np.int64), counts)
    used = counts.edges[-1]
    return Counts(counts.values[:used], counts.columns[:used], counts.edges)


@kernel
def _hash_ngrams(
    points: NDArray[np.uint32], ends: Places, by_word: bool, low: int, high: int, out: Occurrences
) -> None:
    start = total = 0
    for text, end in enumerate(ends):
        for first in range(start, end):
            if by_word and first > start and points[first - 1] != _SPACE:
                continue
            value, size = _START, 0
            for place in range(first, end):
                value = (value ^ _U(points[place])) * _PRIME
                if by_word and place + 1 < end and points[place + 1] != _SPACE:
                    continue
                size += 1
                if size >= low:
                    out.hashes[total] = max(value, _U(1))
                    total += 1
                if size == high:
                    break
        out.edges[text + 1], start = total, end


@inlined
def _slot(table: Table, value: np.uint64) -> int:
    mask = len(table.hashes) - 1
    slot = int(np.int64(value * _SPREAD >> _U(32))) & mask
    while table.hashes[slot] != value and table.hashes[slot] != 0:
        slot = (slot + 1) & mask
    return slot


@kernel
def _fill(table: Table, vocabulary: Hashes) -> None:
    for column, value in enumerate(vocabulary):
        slot = _slot(table, value)
        table.hashes[slot], table.columns[slot] = value, column


@kernel
def _count(found: Occurrences, table: Table, last_places: Places, out: Counts) -> None:
    total = 0
    for text in range(len(found.edges) - 1):
        for index in range(found.edges[text], found.edges[text + 1]):
            column = table.columns[_slot(table, found.hashes[index])]
            if column < 0:
                continue
            if last_places[column] < out.edges[text]:
                last_places[column], out.columns[total], out.values[total] = total, column, 0
                total += 1
            out.values[last_places[column]] += 1
        out.edges[text + 1] = total
