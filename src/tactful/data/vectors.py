"""Reading word vectors: word2vec's text and binary formats, GloVe's, and fastText's `.vec`."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from tactful.data.streams import open_source, reading
from tactful.errors import InputError

Vector = NDArray[np.float32]
#: A word as the file spells it, and its numbers, which are parsed only if the word is wanted.
Entries = Iterator[tuple[bytes, Callable[[], Vector]]]

_LONGEST_LINE = 1_000_000
_HEADER = re.compile(rb"(\d+) (\d+)\s*")
_NUMBERS = re.compile(rb"(?:[ \t][-+]?[\d.]+(?:[eE][-+]?\d+)?)+\s*\Z")
_FORMATS = "word2vec's text or binary format, GloVe's or fastText's .vec"


def read_vectors(path: Path, is_wanted: Callable[[str], bool]) -> dict[str, Vector]:
    """Streams the file, and asks `is_wanted` of each word in turn."""
    vectors: dict[str, Vector] = {}
    try:
        with reading(path), open_source(path) as source:
            for spelling, numbers in _entries(source.stream):
                word = spelling.decode(errors="replace")  # word2vec cuts long words inside a letter.
                if word not in vectors and is_wanted(word):
                    vectors[word] = numbers()
                    if not np.isfinite(vectors[word]).all():
                        raise ValueError(f"the vector of {word!r} is not finite")
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path} is not a whole file of word vectors in {_FORMATS}: {error}") from error
    return vectors


def _entries(stream: IO[bytes]) -> Entries:
    first = stream.readline(_LONGEST_LINE).removeprefix("\ufeff".encode())
    header = _HEADER.fullmatch(first)
    if header is None:
        if not _is_text_line(first, len(first.split()) - 1):
            raise ValueError("its first line is neither a header nor a vector")
        return _text_entries(itertools.chain([first], stream), len(first.split()) - 1, None)
    words, dimensions = map(int, header.groups())
    if not 0 < dimensions < _LONGEST_LINE // 4:
        raise ValueError(f"its header promises {dimensions:,} dimensions")
    start = stream.tell()
    is_text = _is_text_line(stream.readline(_LONGEST_LINE), dimensions)
    stream.seek(start)
    return _text_entries(stream, dimensions, words) if is_text else _binary_entries(stream, dimensions, words)


def _is_text_line(line: bytes, dimensions: int) -> bool:
    fields = line.split()
    return 0 < dimensions < len(fields) and bool(_NUMBERS.match(b" " + b" ".join(fields[-dimensions:])))


def _text_entries(lines: Iterator[bytes], dimensions: int, promised: int | None) -> Entries:
    found = 0
    for line in lines:
        if line.isspace():
            continue
        found += 1
        # A few of GloVe's words hold spaces.
        is_plain = line.rstrip().count(b" ") == dimensions
        word, *rest = line.split(b" ", 1) if is_plain else line.rsplit(None, dimensions)
        if not is_plain and len(rest) != dimensions:
            raise ValueError(f"vector {found:,} does not have {dimensions} numbers")

        def numbers(rest: list[bytes] = rest) -> Vector:
            return np.array(b" ".join(rest).split(), np.float32).reshape(dimensions)

        yield word, numbers
    if promised is not None and found < promised:
        raise ValueError(f"it has {found:,} of the {promised:,} vectors that its header promises")


def _binary_entries(stream: IO[bytes], dimensions: int, promised: int) -> Entries:
    entry = re.compile(rb"\n?([^ ]{0,%d}) (.{%d})" % (_LONGEST_LINE, 4 * dimensions), re.DOTALL)
    buffer, place = b"", 0
    for found in range(promised):
        if (match := entry.match(buffer, place)) is None:
            buffer = buffer[place:] + stream.read(4 * _LONGEST_LINE)
            if (match := entry.match(buffer)) is None:
                raise ValueError(f"it has {found:,} of the {promised:,} vectors that its header promises")
        place = match.end()

        def numbers(content: bytes = match[2]) -> Vector:
            return np.frombuffer(content, "<f4")

        yield match[1], numbers
