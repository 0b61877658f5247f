"""The second half of normalisation: cells become words."""

import numpy as np

from tactful.jit import at, inlined, routine
from tactful.languages import ARABIC, GREEK, UNKNOWN
from tactful.text.addresses import link_end, mention_end
from tactful.text.cells import LOCAL_FLAGS, localise
from tactful.text.disguises import has_stand_ins, main_script, spaced_out_end, unmask, unstretch, word_end
from tactful.text.flags import CODE, DIGIT, LATIN, LETTER, SCRIPTS, SIGN, SPACE, SYMBOL
from tactful.text.workspace import MARGIN, Codes, Workspace

GAP = ord(" ")
#: A mention and a link are one code each, from the control characters that reading drops.
MENTION, LINK = 1, 2
_URL = ord("u") << 34 | ord("r") << 17 | ord("l")


@routine
def split_words(space: Workspace, count: int, language: int) -> int:
    """Write the words of the first `count` cells. Returns their number."""
    cells, codes = space.cells, space.codes
    codes[0], codes[1] = 0, GAP
    space.edges[0] = 0
    size = MARGIN
    words = index = 0
    while index < count:
        cell = cells[at(index)]
        if not cell & (LETTER | DIGIT | SIGN | SYMBOL):
            index += 1
            continue

        # Nearly every word is a run of letters in one script, and needs only copying.
        start, first = index, size
        kind = recent = 0
        is_stretched = False
        while cell & LETTER:
            code = cell & CODE
            codes[at(size)] = code
            recent = recent << 17 | code
            is_stretched |= (recent ^ recent >> 17) & (CODE << 17 | CODE) == 0
            kind |= cell
            size += 1
            index += 1
            cell = cells[at(index)]
        scripts = kind & SCRIPTS
        if (
            is_stretched
            | (index - start < 2)
            | (scripts & (scripts - 1) != 0)
            | (recent == _URL)
            | (cell & (DIGIT | SIGN) != 0)
            | ((cell | cells[at(index + 1)]) & SPACE == 0)
        ):
            index, size, kind = _read_unusual(cells, start, codes, first, language)
            if size == first:
                continue
            if not kind & (LETTER | DIGIT) and words and codes[first - 2] == codes[first]:
                size = first  # A repeated emoji, mention or link counts once.
                space.end_cells[words - 1] = index
                continue

        codes[at(size)] = GAP
        space.first_cells[at(words)] = start
        space.end_cells[at(words)] = index
        space.kinds[at(words)] = kind
        words += 1
        size += 1
        space.edges[at(words)] = size - MARGIN
        index += cells[at(index)] & SPACE != 0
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
    kind = recent = 0
    for index in range(start, end, stride):
        codes[size] = cells[index]
        kind |= cells[index]
        recent = recent << 17 | cells[index] & CODE
        size += 1
    if recent == _URL:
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
    return split_words(space, count, int(np.int64(language)))


@inlined
def word_span(space: Workspace, word: int) -> tuple[int, int]:
    """Where a word stands in its post, in code points."""
    start = space.origins[space.first_cells[word]]
    # One code point, such as ½, can end a word and start the next.
    return start, max(space.origins[space.end_cells[word]], space.origins[space.end_cells[word] - 1] + 1)
