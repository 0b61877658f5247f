"""Splitting delimited text into records when its quotes cannot be trusted.

Some files quote as CSV does, some hold quotation marks as plain text, and some do both. A field counts as
quoted only if it is quoted correctly from end to end, so a stray mark never swallows the rows after it.
The records are rewritten as strict CSV, which Polars then parses.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.jit import at, inlined, kernel, routine

Bytes = NDArray[np.uint8]

#: The delimiter of a one-column file. It is no byte.
NO_DELIMITER = 256
#: What quotation marks are: CSV's, as often text as not, or always text.
STANDARD, DOUBTFUL, LITERAL = range(3)

_QUOTE, _COMMA, _TAB, _SPACE, _CR, _LF = b'",\t \r\n'


class Records(NamedTuple):
    csv: bytes
    lines: NDArray[np.int64]  # Counted from 0.
    widths: NDArray[
        np.int64
    ]  # Each record's fields, but for blank ones past the last column; 0 if all are blank.


def split_records(content: bytes, start: int, delimiter: int, width: int, quoting: int) -> Records:
    """Read content[start:], which ends in a line feed, as records of `width` fields.

    A short record is filled with nulls, and a long one keeps its surplus in the last field. Each ends
    in one further, empty field.
    """
    data = np.frombuffer(content, np.uint8)[start:]
    most = content.count(b"\n", start)
    csv = np.empty(3 * len(data) + most * (width + 4), np.uint8)
    lines, widths = np.empty(most, np.int64), np.empty(most, np.int64)
    size, count = _rewrite(data, delimiter, width, quoting, csv, lines, widths)
    if size < 0:
        size, count = _rewrite(data, delimiter, width, DOUBTFUL, csv, lines, widths)
    return Records(csv[:size].tobytes(), lines[:count], widths[:count])


@kernel
def _rewrite(
    data: Bytes,
    delimiter: int,
    width: int,
    quoting: int,
    csv: Bytes,
    lines: NDArray[np.int64],
    widths: NDArray[np.int64],
) -> tuple[int, int]:
    """Returns the size of the CSV and its number of records, or -1 if a TSV's quotes prove doubtful."""
    index = size = count = line = 0
    while index < len(data):
        record_start = last_start = index
        last_size = size
        fields = filled = 0
        while fields == 0 or data[index - 1] != _LF:
            start = index
            first, end, index = _quoted_field(data, start, delimiter, quoting)
            is_quoted = end >= 0
            if is_quoted and delimiter == _TAB and fields < width:
                is_quoted = _is_quoting(data, record_start, first, end, width, quoting)
            if not is_quoted:
                first, end, index = _bare_field(data, start, delimiter)
            fields += 1
            filled = filled if _is_blank(data, first, end) else fields
            if fields <= width:
                last_start, last_size = start, size
                size = _write_field(data, first, end, is_quoted, csv, size)
                has_bare_quote = not is_quoted and size - last_size > end - first + 3
                if has_bare_quote and delimiter == _TAB and quoting == STANDARD:
                    return -1, 0
        if filled > width:
            size = _write_field(data, last_start, index - 1 - (data[index - 2] == _CR), False, csv, last_size)
        for _ in range(fields, width):
            csv[size] = _COMMA
            size += 1
        csv[size] = _LF  # After one more comma, so that no record is a blank line for Polars to skip.
        size += 1
        lines[count], widths[count] = line, max(filled, min(fields, width)) if filled else 0
        count += 1
        line += _count(data, record_start, index, _LF)
    return size, count


@inlined
def _bare_field(data: Bytes, start: int, delimiter: int) -> tuple[int, int, int]:
    """Where a field's text starts and ends, and where the next field starts."""
    end = start
    while data[at(end)] != delimiter and data[at(end)] != _LF:
        end += 1
    return start, end - (end > start and data[end] == _LF and data[end - 1] == _CR), end + 1


@routine
def _quoted_field(data: Bytes, start: int, delimiter: int, quoting: int) -> tuple[int, int, int]:
    """The same for a field that is quoted correctly. Its end is -1 if it is not."""
    while data[start] == _SPACE and delimiter != _TAB:
        start += 1
    if data[start] != _QUOTE or quoting == LITERAL:
        return 0, -1, 0
    end = start + 1
    while end < len(data) and (data[at(end)] != _QUOTE or data[at(end + 1)] == _QUOTE):
        end += 1 + (data[at(end)] == _QUOTE)
    if end == len(data):
        return 0, -1, 0
    after = end + 1
    while data[after] == _CR or (data[after] == _SPACE and delimiter != _TAB):
        after += 1
    return start + 1, end if data[after] == delimiter or data[after] == _LF else -1, after + 1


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
def _write_field(data: Bytes, start: int, end: int, is_escaped: bool, csv: Bytes, size: int) -> int:
    """Write a field and a comma. An empty one that was not quoted is a null."""
    if is_escaped or end > start:
        csv[size] = _QUOTE
        size += 1
        if is_escaped or not _count(data, start, end, _QUOTE):
            for index in range(end - start):
                csv[at(size + index)] = data[at(start + index)]
            size += end - start
        else:
            for index in range(start, end):
                csv[size] = csv[size + 1] = data[index]
                size += 1 + (data[index] == _QUOTE)
        csv[size] = _QUOTE
        size += 1
    csv[size] = _COMMA
    return size + 1
