"""The first half of normalisation: code points become cells, whatever their case, width or encoding."""

import numpy as np

from tactful.jit import at, inlined, routine
from tactful.languages import ARABIC, DANISH, ENGLISH, GREEK, LANGUAGES, TURKISH
from tactful.text import flags
from tactful.text.entities import read_entity
from tactful.text.flags import CAPITAL_I, CODE, DANISH_LETTER, RARE, SPACE, TURKISH_LETTER, UPPER, VARIANT
from tactful.text.tables import CELLS, COMPOSITIONS, EXPANSIONS, PLAIN
from tactful.text.workspace import PADDING, Codes, Ints

_BLANK = SPACE | ord(" ")
_DOTLESS_I = ord("ı")
_IDEOGRAPH = ord("一")  # Stands for the rare ideographs past the end of the table.
_AMPERSAND, _LESS, _L, _F, _GREATER = b"&<LF>"
_FIRST_MARK = 0x300

#: For each language, the flags of the cells that it reads in its own way.
LOCAL_FLAGS = np.zeros(len(LANGUAGES), np.int64)
LOCAL_FLAGS[[ARABIC, ENGLISH, GREEK]] = VARIANT | DANISH_LETTER | TURKISH_LETTER
LOCAL_FLAGS[DANISH] = VARIANT | TURKISH_LETTER
LOCAL_FLAGS[TURKISH] = VARIANT | DANISH_LETTER | CAPITAL_I


@inlined
def read_cells(points: Codes, start: int, end: int, cells: Codes, origins: Ints) -> tuple[int, int]:
    """Read points[start:end]. Returns the number of cells, and all their flags together."""
    count = 0
    seen = 0
    index = start
    while index < end:
        point = points[at(index)]
        cell = CELLS[at(point)] if point <= CODE else RARE
        if cell & RARE:
            index, after = _read_rare(points, index, end, cells, count, origins, index - start)
            for changed in range(max(count - 1, 0), after):
                seen |= cells[at(changed)]
            count = after
        else:
            cells[at(count)] = cell
            origins[at(count)] = index - start
            seen |= cell
            count += 1
            index += 1
    origins[at(count)] = end - start
    for blank in range(PADDING // 2):
        cells[at(count + blank)] = _BLANK
    return count, seen


@routine
def _read_rare(
    points: Codes, index: int, end: int, cells: Codes, count: int, origins: Ints, origin: int
) -> tuple[int, int]:
    point = int(np.int64(points[index]))
    index += 1
    if point == _AMPERSAND:
        point, index = read_entity(points, index, end)
    elif point == _LESS and index + 2 < end and points[index] == _L:
        if points[index + 1] == _F and points[index + 2] == _GREATER:  # A line break, in the Arabic corpora.
            point, index = ord(" "), index + 3

    if point > CODE:
        if point >= 0xE0000:  # Tags, variation selectors and private use.
            return index, count
        point = _IDEOGRAPH
    if _FIRST_MARK <= point < _FIRST_MARK + COMPOSITIONS.shape[1] and count:
        cells[count - 1] = _with_mark(cells[count - 1], point)

    cell = point if point in (_AMPERSAND, _LESS) else CELLS[point]
    for part in range(EXPANSIONS.shape[1] if cell & RARE else 1):
        cells[count] = EXPANSIONS[cell & CODE, part] if cell & RARE else cell
        origins[count] = origin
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
            cells[at(index)] = cell >> 17 << 17 | code
