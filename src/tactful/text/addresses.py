"""Mentions, e-mail addresses and links. A function returns where one ends, or `start` if there is none."""

import numpy as np

from tactful.jit import inlined, routine
from tactful.text.flags import CODE, DIGIT, LATIN, SPACE, SYMBOL
from tactful.text.workspace import Codes


def _rows(*words: str) -> Codes:
    return np.array([[*map(ord, word.ljust(12, "\0"))] for word in words], np.uint32)


_LINK_STARTS = _rows("https://", "http://", "www.")
# The only common words that are disguised with a leading @ and so read as handles.
_NOT_HANDLES = _rows("@ss", "@sses", "@sshole", "@ssholes", "@ssh0le", "@sshat")
_AT, _DOT, _UNDERSCORE, _HYPHEN, _PLUS, _QUOTE, _LESS, _GREATER, _S = b'@._-+"<>s'
_LONGEST_NAME = 64


@inlined
def _match_length(cells: Codes, start: int, words: Codes, row: int) -> int:
    length = 0
    while words[row, length] == cells[start + length] & CODE:
        length += 1
    return length if words[row, length] == 0 else 0


@routine
def link_end(cells: Codes, start: int) -> int:
    for row in range(len(_LINK_STARTS)):
        end = start + _match_length(cells, start, _LINK_STARTS, row)
        if end > start and cells[end] & (LATIN | DIGIT):
            while not cells[end] & (SPACE | SYMBOL) and cells[end] not in (_QUOTE, _LESS, _GREATER):
                end += 1
            return end
    return start


@routine
def _name_end(cells: Codes, start: int) -> int:
    end = start
    while end - start < _LONGEST_NAME and (
        cells[end] & (LATIN | DIGIT)
        or cells[end] == _UNDERSCORE
        or (end > start and cells[end] in (_DOT, _HYPHEN, _PLUS) and cells[end + 1] & (LATIN | DIGIT))
    ):
        end += 1
    return end


@routine
def _host_end(cells: Codes, start: int) -> int:
    """The end of `@host.tld`."""
    if cells[start] & CODE != _AT:
        return start
    end = _name_end(cells, start + 1)
    for dot in range(max(start + 2, end - 7), end - 2):
        if cells[dot] == _DOT:
            return end
    return start


@routine
def mention_end(cells: Codes, start: int) -> int:
    """The end of `@name`, `@name@host.tld` or `name@host.tld`."""
    is_handle = cells[start] & CODE == _AT
    name_end = _name_end(cells, start + is_handle)
    if name_end == start + is_handle:
        return start
    end = _host_end(cells, name_end)
    if not is_handle:
        return end if end > name_end else start
    for row in range(len(_NOT_HANDLES) if cells[start + 1] & CODE == _S else 0):
        if _match_length(cells, start, _NOT_HANDLES, row) == end - start:
            return start
    return end
