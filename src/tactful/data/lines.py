"""Blocks of bytes in any encoding, as whole lines of UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from tactful.errors import InputError
from tactful.text.posts import without_surrogates

#: The longest line, or element of a JSON array, that is read at all.
LONGEST_RECORD = 100_000_000

_RETURN_FIRST = re.compile(rb"[^\r\n]*+\r++[^\n]")
_BYTE_ORDER_MARK = "\ufeff".encode()
# Latin letters in UTF-16 happen to be valid UTF-8.
_UTF16_START = re.compile(rb"(?:[^\0]\0){4}|(?:\0[^\0]){4}")


def count_lines(content: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))


def as_utf8(name: str, blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """With no byte order mark, and with line feeds where a file ends its lines in carriage returns alone."""
    ends_lines_in_returns = None
    for block in filter(None, _decoded(name, blocks, encoding)):
        if ends_lines_in_returns is None:
            block = block.removeprefix(_BYTE_ORDER_MARK)
            ends_lines_in_returns = bool(_RETURN_FIRST.match(block)) and block.count(b"\r") > count_lines(
                block
            )
        yield block.replace(b"\r", b"\n") if ends_lines_in_returns else block


def _decoded(name: str, blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        "a".encode(encoding)
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}") from error
    decoder, line = codecs.getincrementaldecoder(encoding)("surrogatepass"), 1
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    try:
        for number, block in enumerate(blocks):
            if is_utf8 and number == 0 and _UTF16_START.match(block) and b"\n\0" in block:
                raise UnicodeError
            if not is_utf8 or decoder.getstate()[0] or not _is_utf8(block):
                block = without_surrogates(decoder.decode(block)).encode()
            line += count_lines(block)
            yield block
        yield without_surrogates(decoder.decode(b"", final=True)).encode()
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"line {line} of {name} is not {encoding}; name the file's encoding with --encoding, "
            "such as utf-16 or cp1252"
        ) from error


def _is_utf8(block: bytes) -> bool:
    """Several times as fast as decoding it."""
    try:
        pl.Series([block]).cast(pl.String)
    except pl.exceptions.PolarsError:
        return False
    return True


def whole_lines(name: str, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Each ends in a line feed."""
    unfinished = bytearray()
    for block in blocks:
        if end := block.rfind(b"\n") + 1:
            yield bytes(unfinished) + block[:end]
            unfinished.clear()
        unfinished += block[end:]
        if len(unfinished) > LONGEST_RECORD:
            raise InputError(f"{name} has a line of over {LONGEST_RECORD // 10**6} MB")
    if unfinished:
        yield bytes(unfinished + b"\n")
