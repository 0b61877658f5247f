"""The first half of normalisation: code points become cells, whatever their case, width or encoding."""

import numpy as np

from tactful.jit import VECTOR, at, copy_vector, inlined, routine, wide
from tactful.languages import ARABIC, DANISH, ENGLISH, GREEK, LANGUAGES, TURKISH
from tactful.text import flags
from tactful.text.entities import read_entity
from tactful.text.flags import CAPITAL_I, CODE, DANISH_LETTER, RARE, SPACE, TURKISH_LETTER, UPPER, VARIANT
from tactful.text.tables import CELLS, COMPOSITIONS, EXPANSIONS, PLAIN
from tactful.text.workspace import Codes, Ints

_U = np.uint32
_BLANKS = np.full(3 * VECTOR, SPACE | ord(" "), np.uint32)
_LAST_POINT = np.uint32(CODE)  # Its cell is RARE, and stands for all the code points after it.
_DOTLESS_I = ord("ı")
_IDEOGRAPH = ord("一")  # Stands for the rare ideographs past the end of the table.
_AMPERSAND, _LESS = b"&<"
_LF = tuple(b"LF>")  # <LF> is a line break in the Arabic corpora.
_FIRST_MARK = 0x300

#: For each language, the flags of the cells that it reads in its own way.
LOCAL_FLAGS = np.zeros(len(LANGUAGES), np.int64)
LOCAL_FLAGS[[ARABIC, ENGLISH, GREEK]] = VARIANT | DANISH_LETTER | TURKISH_LETTER
LOCAL_FLAGS[DANISH] = VARIANT | TURKISH_LETTER
LOCAL_FLAGS[TURKISH] = VARIANT | DANISH_LETTER | CAPITAL_I


@inlined
def read_cells(points: Codes, start: int, end: int, cells: Codes, origins: Ints) -> tuple[int, int]:
    """Read points[start:end], and their origins if there is room. Returns the count and all flags seen."""
    count = end - start
    for index in range(count):
        cells[at(index)] = _cell_of(points[at(start + index)])
    joint = _U(0)
    for index in range(count):
        joint = _U(joint | cells[at(index)])
    seen = wide(joint)
    if seen & RARE or len(origins):
        count, seen = _read_one_by_one(points, start, end, cells, origins)
    for blank in range(0, len(_BLANKS), VECTOR):
        copy_vector(cells, count + blank, _BLANKS, 0)
    return count, seen


@inlined
def _cell_of(point: np.uint32) -> int:
    cell: int = CELLS[at(min(point, _LAST_POINT))]
    return cell


@inlined
def _read_one_by_one(points: Codes, start: int, end: int, cells: Codes, origins: Ints) -> tuple[int, int]:
    count = seen = 0
    index = start
    while True:
        ordinary = 0
        while index + ordinary < end:
            cell = _cell_of(points[at(index + ordinary)])
            if cell & RARE:
                break
            cells[at(count + ordinary)] = cell
            seen |= cell
            ordinary += 1
        for offset in range(ordinary + 1 if len(origins) else 0):
            origins[at(count + offset)] = index + offset - start
        index += ordinary
        count += ordinary
        if index == end:
            break
        index, after = _read_rare(points, index, end, cells, count)
        for changed in range(max(count - 1, 0), after):
            seen |= cells[at(changed)]
        for added in range(count + 1, after if len(origins) else 0):
            origins[added] = origins[count]
        count = after
    return count, seen


@routine
def _read_rare(points: Codes, index: int, end: int, cells: Codes, count: int) -> tuple[int, int]:
    point = wide(points[index])
    index += 1
    if point == _AMPERSAND:
        point, index = read_entity(points, index, end)
    elif point == _LESS and index + 2 < end and (points[index], points[index + 1], points[index + 2]) == _LF:
        point, index = ord(" "), index + 3

    if point >= CODE:
        if point >= 0xE0000:  # Tags, variation selectors and private use.
            return index, count
        point = _IDEOGRAPH
    if _FIRST_MARK <= point < _FIRST_MARK + COMPOSITIONS.shape[1] and count:
        cells[count - 1] = _with_mark(cells[count - 1], point)

    cell = point if point in (_AMPERSAND, _LESS) else CELLS[point]
    for part in range(EXPANSIONS.shape[1] if cell & RARE else 1):
        cells[count] = EXPANSIONS[cell & CODE, part] if cell & RARE else cell
        count += cells[count] != 0
    return index, count


@inlined
def _with_mark(cell: int, mark: int) -> int:
    if not cell & flags.LATIN or cell & CODE >= 128:
        return cell
    composed = COMPOSITIONS[(cell & CODE) - (32 if cell & UPPER else 0), mark - _FIRST_MARK]
    return int(CELLS[composed]) if composed else cell


@routine
def localise(cells: Codes, count: int, language: int) -> None:
    """Read capital I as Turkish does, and drop the accents that `language` does not use."""
    for index in range(count):
        cell = cells[at(index)]
        if cell & LOCAL_FLAGS[language]:
            code = _DOTLESS_I if cell & CAPITAL_I else PLAIN[cell & CODE]
            cells[at(index)] = cell & ~CODE | code
