"""HTML character references."""

from html.entities import name2codepoint

import numpy as np

from tactful.jit import routine, wide
from tactful.text.workspace import Codes

_LONGEST = 8
_KEYS, _POINTS = np.array(
    sorted(
        (int.from_bytes(name.encode()), point)
        for name, point in (name2codepoint | {"apos": ord("'")}).items()
    )
).T.copy()
_AMPERSAND, _HASH, _SEMICOLON, _ZERO, _NINE, _A, _F, _X = b"&#;09afx"
_LOWER = 0x20


@routine
def read_entity(points: Codes, start: int, end: int) -> tuple[int, int]:
    """The code point that the ampersand before `start` opens, and where its reference ends."""
    point = wide(_AMPERSAND)
    while point == _AMPERSAND:  # Exports often escape twice, as in &amp;lt;
        stop = start
        while stop < end and stop - start <= _LONGEST and points[stop] < 128 and points[stop] != _SEMICOLON:
            stop += 1
        if stop == end or stop - start > _LONGEST or points[stop] != _SEMICOLON:
            break
        found = _numbered(points, start + 1, stop) if points[start] == _HASH else _named(points, start, stop)
        if found <= 0 or found > 0x10FFFF:
            break
        point, start = wide(found), stop + 1
    return point, start


@routine
def _numbered(points: Codes, start: int, stop: int) -> int:
    is_hex = (points[start] | _LOWER) == _X
    value = 0
    for index in range(start + is_hex, stop):
        point = wide(points[index])
        if _ZERO <= point <= _NINE:
            value = value * (16 if is_hex else 10) + int(point - _ZERO)
        elif is_hex and _A <= (point | _LOWER) <= _F:
            value = value * 16 + int((point | _LOWER) - _A) + 10
        else:
            return 0
    return value


@routine
def _named(points: Codes, start: int, stop: int) -> int:
    key = 0
    for index in range(start, stop):
        key = key << 8 | wide(points[index])
    for index in range(len(_KEYS)):
        if _KEYS[index] == key:
            return int(_POINTS[index])
    return 0
