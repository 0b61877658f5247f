"""Decoding UTF-8 with no branch for a change of script to mispredict."""

import numpy as np
from numpy.typing import NDArray

from tactful.jit import at, inlined
from tactful.text.workspace import Codes

_U = np.uint32
_LONGEST = 4


@inlined
def _point(first: np.uint32, second: np.uint32, third: np.uint32, fourth: np.uint32) -> np.uint32:
    two = _U((first & 0x1F) << 6 | second & 0x3F)
    three = _U((two & 0x3FF) << 6 | third & 0x3F)
    four = _U((three & 0x7FFF) << 6 | fourth & 0x3F)
    return _U(first) if first < 0x80 else two if first < 0xE0 else three if first < 0xF0 else four


@inlined
def decode_utf8(utf8: NDArray[np.uint8], start: int, end: int, points: Codes) -> int:
    """Decode utf8[start:end] into `points`, and count them."""
    # Read a code point at every byte, on vectors, and then keep those that began at a first byte.
    last = len(utf8) - 1
    inner = max(min((end - start + 31) & -32, len(utf8) - _LONGEST - start), 0)
    for offset in range(inner):
        index = start + offset
        points[at(offset)] = _point(
            utf8[at(index)], utf8[at(index + 1)], utf8[at(index + 2)], utf8[at(index + 3)]
        )
    for index in range(start + inner, end):
        second, third, fourth = min(index + 1, last), min(index + 2, last), min(index + 3, last)
        points[index - start] = _point(utf8[index], utf8[second], utf8[third], utf8[fourth])
    count = 0
    for offset in range(end - start):
        points[at(count)] = points[at(offset)]
        count += utf8[at(start + offset)] & 0xC0 != 0x80
    return count
