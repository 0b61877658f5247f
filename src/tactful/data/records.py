"""Splitting delimited text into records when its quotes cannot be trusted.

Some files quote as CSV does, some hold quotation marks as plain text, and some do both. A field counts as
quoted only if it is quoted correctly from end to end, so a stray mark never swallows the rows after it.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.data.cells import strings_at
from tactful.jit import at, inlined, kernel, routine

Bytes = NDArray[np.uint8]

#: The delimiter of a one-column file. It is no byte.
NO_DELIMITER = 256
#: What quotation marks are: CSV's, as often text as not, or always text.
STANDARD, DOUBTFUL, LITERAL = range(3)

_QUOTE, _TAB, _SPACE, _CR, _LF = b'"\t \r\n'


# A quotation mark that is not closed within this many bytes is text.
_LONGEST_QUOTED = 16_000_000
_MOST_RECORDS, _MOST_CELLS = 100_000, 2_000_000
_NOT_QUOTED, _UNFINISHED = -1, -2

Numbers = NDArray[np.int64]


class Records(NamedTuple):
    cells: pl.Series  # Record after record.
    lines: Numbers  # Counted from 0.
    widths: Numbers  # Each record's fields, but for blank ones past the last column; 0 if all are blank.
    size: int  # Of the content that they took up.
    line_count: int
    quoting: int  # For the rest of the file.


class _Room(NamedTuple):
    text: Bytes
    ends: Numbers  # A 0, and then where each cell ends in `text`.
    is_filled: NDArray[np.bool_]
    lines: Numbers
    widths: Numbers


def split_records(content: bytes, delimiter: int, width: int, quoting: int, is_last: bool) -> Records:
    """The first records of `content`, which ends in a line feed, as `width` cells each.

    A short record is filled with nulls, and a long one keeps its surplus in the last cell. A blank one is a
    record only where there is one column.
    """
    data = np.frombuffer(content, np.uint8)
    most = min(len(data), _MOST_RECORDS, _MOST_CELLS // width + 1)
    room = _Room(
        np.empty(len(data), np.uint8),
        np.zeros(most * width + 1, np.int64),
        np.empty(most * width, np.bool_),
        *np.empty((2, most), np.int64),
    )
    count, size, line_count = _split(data, delimiter, width, quoting, is_last, room)
    if count < 0:
        return split_records(content, delimiter, width, DOUBTFUL, is_last)
    cells = strings_at(room.text, room.ends[: count * width + 1], room.is_filled[: count * width])
    return Records(cells, room.lines[:count], room.widths[:count], size, line_count, quoting)


@kernel
def _split(
    data: Bytes, delimiter: int, width: int, quoting: int, is_last: bool, room: _Room
) -> tuple[int, int, int]:
    """Returns the number of records, of bytes and of lines; or -1 if a TSV's quotes prove doubtful."""
    index = count = line = 0
    while index < len(data) and count < len(room.lines):
        record_start = last_start = index
        cell = count * width
        fields = filled = 0
        while fields == 0 or data[index - 1] != _LF:
            start = index
            first, end, index = _quoted_field(data, start, delimiter, quoting)
            if end == _UNFINISHED and not is_last:
                return count, record_start, line
            is_quoted = end >= 0
            if is_quoted and delimiter == _TAB and fields < width:
                is_quoted = _is_quoting(data, record_start, first, end, width, quoting)
            if not is_quoted:
                first, end, index = _bare_field(data, start, delimiter)
            if fields < width:
                if (
                    not is_quoted
                    and delimiter == _TAB
                    and quoting == STANDARD
                    and _count(data, first, end, _QUOTE)
                ):
                    return -1, 0, 0
                last_start = start
                _write_cell(data, first, end, is_quoted, room, cell + fields)
            fields += 1
            filled = filled if _is_blank(data, first, end) else fields
        if filled > width:
            _write_cell(data, last_start, index - 1 - (data[index - 2] == _CR), False, room, cell + width - 1)
        for missing in range(fields, width):
            _write_cell(data, index, index, False, room, cell + missing)
        room.lines[count], room.widths[count] = line, max(filled, min(fields, width)) if filled else 0
        count += filled > 0 or width == 1
        line += _count(data, record_start, index, _LF)
    return count, index, line


@inlined
def _bare_field(data: Bytes, start: int, delimiter: int) -> tuple[int, int, int]:
    """Where a field's text starts and ends, and where the next field starts."""
    end = start
    while data[at(end)] != delimiter and data[at(end)] != _LF:
        end += 1
    return start, end - (end > start and data[end] == _LF and data[end - 1] == _CR), end + 1


@routine
def _quoted_field(data: Bytes, start: int, delimiter: int, quoting: int) -> tuple[int, int, int]:
    """The same for a field that is quoted correctly. Its end is negative if it is not, or not yet."""
    while data[start] == _SPACE and delimiter != _TAB:
        start += 1
    if data[start] != _QUOTE or quoting == LITERAL:
        return 0, _NOT_QUOTED, 0
    end, limit = start + 1, min(start + _LONGEST_QUOTED, len(data))
    while end < limit and (data[at(end)] != _QUOTE or data[at(end + 1)] == _QUOTE):
        end += 1 + (data[at(end)] == _QUOTE)
    if end >= limit:
        return 0, _UNFINISHED if end == len(data) else _NOT_QUOTED, 0
    after = end + 1
    while data[after] == _CR or (data[after] == _SPACE and delimiter != _TAB):
        after += 1
    return start + 1, end if data[after] == delimiter or data[after] == _LF else _NOT_QUOTED, after + 1


@routine
def _is_quoting(data: Bytes, record_start: int, first: int, end: int, width: int, quoting: int) -> bool:
    """Whether the marks around a TSV field quote it, and are not part of the posts."""
    if _count(data, first, end, _TAB) or _count(data, first, end, _LF):
        last_line = end
        while last_line > record_start and data[last_line - 1] != _LF:
            last_line -= 1
        return not (_is_whole_row(data, record_start, width) and _is_whole_row(data, last_line, width))
    return quoting == STANDARD or _count(data, first, end, _QUOTE) > 0


@routine
def _is_whole_row(data: Bytes, start: int, width: int) -> bool:
    return _count(data, start, _bare_field(data, start, NO_DELIMITER)[1], _TAB) == width - 1


@inlined
def _count(data: Bytes, start: int, end: int, byte: int) -> int:
    count = 0
    for index in range(start, end):
        count += data[at(index)] == byte
    return count


@inlined
def _is_blank(data: Bytes, start: int, end: int) -> bool:
    while start < end and data[start] == _SPACE:
        start += 1
    return start == end


@routine
def _write_cell(data: Bytes, start: int, end: int, is_quoted: bool, room: _Room, cell: int) -> None:
    """An empty one that was not quoted is a null."""
    text, size = room.text, room.ends[cell]
    room.is_filled[cell] = is_quoted or end > start
    if is_quoted and _count(data, start, end, _QUOTE):
        while start < end:
            text[size] = data[start]
            size += 1
            start += 1 + (data[start] == _QUOTE)
    else:
        for index in range(end - start):
            text[at(size + index)] = data[at(start + index)]
        size += end - start
    room.ends[cell + 1] = size
