"""The second half of normalisation: cells become words."""

import numpy as np

from tactful.jit import VECTOR, at, copy_vector, inlined, lowest_bit, routine, wide
from tactful.languages import ARABIC, GREEK, UNKNOWN
from tactful.text.addresses import link_end, mention_end
from tactful.text.cells import LOCAL_FLAGS, localise
from tactful.text.disguises import has_stand_ins, main_script, spaced_out_end, unmask, unstretch, word_end
from tactful.text.flags import CODE, DIGIT, LATIN, LETTER, SCRIPTS, SIGN, SPACE, SYMBOL
from tactful.text.workspace import MARGIN, Codes, Masks, Workspace

GAP = ord(" ")
#: A mention and a link are one code each, from the control characters that reading drops.
MENTION, LINK = 1, 2
_URL = tuple(b"url")
_APOSTROPHE, _STAR, _COLON = b"'*:"
_GROUP = 32
_U = np.uint32
_BITS = _U(1) << np.arange(_GROUP, dtype=_U)


@inlined
def _mark_cells(cells: Codes, count: int, masks: Masks) -> None:
    """Set a bit for each cell that can start a word, and another for each letter that needs no closer look.

    Each pair of masks covers 64 cells from a multiple of 32, so one shift gives the bits from any cell on.
    """
    next_starts = next_plain = 0
    for group in range(count // _GROUP, -1, -1):
        starts = plain = _U(0)
        for offset in range(_GROUP):
            index = group * _GROUP + offset
            cell, second, third = cells[at(index)], cells[at(index + 1)], cells[at(index + 2)]
            changes_script = (_U(second & LETTER) != 0) & (_U((cell ^ second) & SCRIPTS) != 0)
            is_stretched = _U(((cell ^ second) | (cell ^ third)) & CODE) == 0
            is_before_mark = (_U(second & (LETTER | SPACE)) == 0) & (second != _APOSTROPHE)
            may_go_on = (_U(second & (DIGIT | SIGN)) != 0) | (second == _STAR) | (second == _COLON)
            may_go_on |= is_before_mark & (_U(third & (LETTER | DIGIT)) != 0)
            is_unusual = changes_script | is_stretched | may_go_on
            bit = _BITS[offset]
            starts = _U(starts | (bit if _U(cell & (LETTER | DIGIT | SIGN | SYMBOL)) else _U(0)))
            plain = _U(plain | (bit if (_U(cell & LETTER) != 0) & (not is_unusual) else _U(0)))
        next_starts = next_starts << _GROUP | wide(starts)
        next_plain = next_plain << _GROUP | wide(plain)
        masks[at(2 * group)], masks[at(2 * group + 1)] = next_starts, next_plain


@inlined
def split_words(space: Workspace, count: int, language: int) -> int:
    """Write the words of the first `count` cells. Returns their number."""
    cells, codes, masks = space.cells, space.codes, space.masks
    _mark_cells(cells, count, masks)
    codes[0], codes[1] = 0, GAP
    space.edges[0] = 0
    size = wide(MARGIN)
    words = index = wide(0)
    while index < count:
        # Bits and one vector copy read a plain word, with no loop whose end the processor could mispredict.
        group, offset = 2 * (index >> 5), index & (_GROUP - 1)
        starts, plain = masks[at(group)] >> offset, masks[at(group + 1)] >> offset
        start, first = index, size
        kind, run = wide(cells[at(index)]), lowest_bit(~plain)
        may_be_spaced_out = (run == 1) & (cells[at(index + 3)] & LETTER == 0)
        may_be_url = (run == len(_URL)) & (kind & CODE == _URL[0])
        is_plain = (run > 0) & (run <= VECTOR) & (cells[at(index + run)] & LETTER == 0)
        if is_plain & (not may_be_spaced_out | may_be_url):
            copy_vector(codes, size, cells, index)
            end = index + run
            size += run
            index = end + lowest_bit(starts >> run | 1 << (_GROUP - VECTOR))
        elif starts & 1:
            end, size, kind = _read_unusual(cells, start, codes, first, language)
            index = end + (cells[at(end)] & SPACE != 0)
            if size == first:
                continue
            if not kind & (LETTER | DIGIT) and words and codes[first - 2] == codes[first]:
                size = first  # A repeated emoji, mention or link counts once.
                space.end_cells[words - 1] = end
                continue
        else:
            index += lowest_bit(starts | 1 << _GROUP)
            continue

        codes[at(size)] = GAP
        space.first_cells[at(words)] = start
        space.end_cells[at(words)] = end
        space.kinds[at(words)] = kind
        words += 1
        size += 1
        space.edges[at(words)] = size - MARGIN
    codes[at(size)] = codes[at(size + 1)] = 0
    return words


@routine
def _read_unusual(cells: Codes, start: int, codes: Codes, first: int, language: int) -> tuple[int, int, int]:
    """Write whatever starts at cells[start] at codes[first]. Returns its ends in both, and its flags."""
    if cells[start] & SYMBOL:
        codes[first] = cells[start] & CODE
        return start + 1, first + 1, SYMBOL
    end = spaced_out_end(cells, start)
    stride = 2
    if end == start and cells[start] & (LATIN | DIGIT | SIGN):
        codes[first] = MENTION
        end = mention_end(cells, start)
        if end == start:
            codes[first] = LINK
            end = link_end(cells, start)
        if end > start:
            return end, first + 1, 0
    if end == start:
        end = word_end(cells, start)
        stride = 1

    size = first
    kind = 0
    for index in range(start, end, stride):
        codes[size] = cells[index]
        kind |= cells[index]
        size += 1
    if size - first == 3 and (codes[first] & CODE, codes[first + 1] & CODE, codes[first + 2] & CODE) == _URL:
        codes[first] = LINK
        return end, first + 1, 0
    if not kind & (LETTER | DIGIT):
        return end, first, 0
    script = main_script(codes, first, size) if size - first > 1 else 0
    if script:
        # Arabizi and Greeklish spell with digits.
        spells_with_digits = kind & DIGIT and script == LATIN and language in (ARABIC, GREEK)
        unmask(
            codes, first, size, script, not spells_with_digits and has_stand_ins(codes, first, size, script)
        )
        kind = kind & ~SCRIPTS | script
    return end, unstretch(codes, first, size), kind


@inlined
def reads_differently(seen: int, language: int) -> bool:
    """Whether a post whose cells have the flags `seen` can have other words in `language` than in none."""
    has_digits = language in (ARABIC, GREEK) and seen & (DIGIT | LATIN) == DIGIT | LATIN
    return bool(has_digits or seen & LOCAL_FLAGS[language])


@inlined
def read_words(space: Workspace, count: int, seen: int, language: int) -> int:
    """Turn the cells that `read_cells` left into words, as `language` reads them if it is known."""
    if language != UNKNOWN and seen & LOCAL_FLAGS[language]:
        localise(space.cells, count, language)
    return split_words(space, count, wide(language))


@inlined
def word_span(space: Workspace, word: int) -> tuple[int, int]:
    """Where a word stands in its post, in code points."""
    start = space.origins[space.first_cells[word]]
    # One code point, such as ½, can end a word and start the next.
    return start, max(space.origins[space.end_cells[word]], space.origins[space.end_cells[word] - 1] + 1)
