"""Undoing the ways in which a word is disguised. Each rule stops short of text that is often innocent."""

from tactful.jit import inlined, routine
from tactful.text.flags import (
    ALPHABETS_END,
    CODE,
    DIGIT,
    GREEK,
    LATIN,
    LETTER,
    SIGN,
    SPACE,
    SYMBOL,
    UPPER,
)
from tactful.text.tables import DISGUISES
from tactful.text.workspace import Codes

_APOSTROPHE, _STAR, _BANG, _ONE, _F, _G, _S = b"'*!1fgs"
_IN_WORD = LETTER | DIGIT | SIGN
# Longer runs are read as several words, or the score of `hahaha...` would grow with its length.
_LONGEST_WORD = 32
_LONGEST_MASK = 12


@routine
def spaced_out_end(cells: Codes, start: int) -> int:
    """The end of three or more lone letters with the same character between them, or `start`."""
    gap = cells[start + 1]
    if gap & (_IN_WORD | SYMBOL) or (start and cells[start - 1] == _APOSTROPHE):
        return start
    last = start
    while (
        last - start < 2 * _LONGEST_WORD
        and cells[last] & LETTER
        and cells[last + 1] == gap
        and cells[last + 2] & LETTER
        and not cells[last + 3] & _IN_WORD
        and not (gap & SPACE and cells[last + 3] == _APOSTROPHE)
    ):
        last += 2
    return last + 1 if last - start >= 4 else start


@routine
def word_end(cells: Codes, start: int) -> int:
    """The end of a word that may hold digits, signs, the stars of `f**k` and the bang of `sh!t`."""
    end, length = start, 0
    while True:
        while cells[end] & _IN_WORD:
            # A stretched letter counts once.
            length += not cells[end] & LETTER or (cells[end] ^ cells[end + 1]) & CODE != 0
            end += 1
            if length >= _LONGEST_WORD:
                return end
        if not cells[end - 1] & LETTER:
            return end
        after = end
        while cells[after] == _STAR:
            after += 1
        is_mask = 0 < after - end < _LONGEST_MASK and (
            cells[after] & LETTER or (after - end > 1 and end - start < 3)
        )
        # In **a** the stars are emphasis.
        if is_mask and (cells[after] & LETTER or not (start and cells[start - 1] == _STAR)):
            end, length = after, length + after - end
        elif cells[end] == _BANG and _is_bang_a_letter(cells, start, end):
            end += 1
        else:
            return end


@inlined
def _is_bang_a_letter(cells: Codes, start: int, bang: int) -> bool:
    before, after = cells[bang - 1], cells[bang + 1]
    if not before & after & (LATIN | GREEK) or after & UPPER > before & UPPER:
        return False
    # Between two longer words, it ends a sentence.
    return bang - start <= 2 or not cells[bang + 2] & cells[bang + 3] & LETTER


@inlined
def _passes_for(cell: int, script: int) -> int:
    code = cell & CODE
    return int(DISGUISES[int(script == GREEK), int(cell & UPPER != 0), code]) if code < ALPHABETS_END else 0


@routine
def main_script(word: Codes, start: int, end: int) -> int:
    """LATIN or GREEK if the word can be read in that script alone, with the fewest changes; else 0."""
    best, most = 0, 0
    for script in (LATIN, GREEK):
        native = 0
        for index in range(start, end):
            if word[index] & script:
                native += 1
            elif word[index] & LETTER and not _passes_for(word[index], script):
                native = 0
                break
        if native > most:
            best, most = script, native
    return best


@routine
def has_stand_ins(word: Codes, start: int, end: int, script: int) -> bool:
    """Whether the digits and signs in a word stand for letters, unlike those of `A55`, `45s` and `5pics`."""
    letters = digits = 0
    is_inside = is_hex = False
    for index in range(start, end):
        cell = word[index]
        if cell & LETTER:
            is_inside |= letters > 0 and word[index - 1] & DIGIT != 0
            is_hex = cell & CODE <= _F and (is_hex or letters == 0)
            letters += 1
        elif cell != _STAR:
            digits += cell & DIGIT != 0
            if not _passes_for(cell, script):
                return False
    if digits == 0:
        return True
    if is_hex or digits > letters + 1:
        return False
    leads = word[start] & DIGIT and word[start] & CODE <= _ONE and letters >= 3
    trails = word[end - 1] & DIGIT and letters >= 4
    return bool(is_inside or (digits == 1 and (leads or trails)))


@routine
def unmask(word: Codes, start: int, end: int, script: int, stand_ins: bool) -> None:
    """Write the look-alikes in a word, and its digits and signs if `stand_ins`, as letters of `script`."""
    for index in range(start, end):
        cell = word[index]
        if not cell & script and (cell & LETTER or stand_ins) and cell != _STAR:
            word[index] = LETTER | script | _passes_for(cell, script)


@routine
def unstretch(word: Codes, start: int, end: int) -> int:
    """Shorten runs of three letters or more, and drop the cells' flags. Returns the word's new end."""
    size = index = start
    while index < end:
        cell = word[index]
        run = 1
        while index + run < end and word[index + run] & CODE == cell & CODE:
            run += 1
        index += run
        if run > 2 and cell & LETTER:
            # Several insults are spelt with ss or gg. Two of any letter would make `butt` of `but`.
            run = 2 if cell & CODE in (_S, _G) and size > start else 1
        for _ in range(run):
            word[size] = cell & CODE
            size += 1
    return size
