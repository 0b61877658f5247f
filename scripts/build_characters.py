"""Rebuild text/characters.npz from Unicode's data and text/spelling.toml.

The result is committed, so that a score does not depend on the Unicode version of the Python that runs it.
"""

import re
import tomllib
import unicodedata
from pathlib import Path

import numpy as np

from tactful.text import flags

FOLDER = Path(flags.__file__).parent
SPELLING = tomllib.loads((FOLDER / "spelling.toml").read_text(encoding="utf-8"))
SAME = {key: value for keys, value in SPELLING["same"].items() for key in keys}
PLAIN = {key: value for keys, value in SPELLING["plain"].items() for key in keys}
SCRIPTS = {"LATIN": flags.LATIN, "GREEK": flags.GREEK, "ARABIC": flags.ARABIC}

LONGEST_EXPANSION = 4
COMBINING = range(0x300, 0x370)
# Tatweel, Hangul fillers and skin tones: not marks or format characters, but they add nothing to a word.
FILLERS = {0x640, 0x115F, 0x1160, 0x3164, 0xFFA0, *range(0x1F3FB, 0x1F400)}
# Indic and South-East Asian scripts, whose marks are vowels.
VOWEL_MARKS = range(0x900, 0x1AB0)
DECORATED_LETTER = re.compile(
    r"(?:LATIN LETTER SMALL CAPITAL|(?:NEGATIVE \w+|PARENTHESIZED) LATIN (CAPITAL|SMALL) LETTER) ([A-Z])"
)


def is_invisible(character: str) -> bool:
    category, point = unicodedata.category(character), ord(character)
    if point in FILLERS or category in ("Cf", "Me"):
        return True
    if category == "Cc":
        return not character.isspace() and point != 0
    return category == "Mn" and point not in VOWEL_MARKS


def compatible(character: str) -> str:
    """The ordinary characters that a full-width, mathematical or presentation form stands for."""
    if decorated := DECORATED_LETTER.fullmatch(unicodedata.name(character, "")):
        return decorated[2] if decorated[1] == "CAPITAL" else decorated[2].lower()
    form = unicodedata.normalize("NFKC", character)
    if character in SAME or len(form) > LONGEST_EXPANSION or character in "™℠№℡…":
        return character
    # The isolated form of a diacritic decomposes to a space and a mark.
    return "".join(part for part in form if not is_invisible(part) and (part != " " or len(form) == 1))


def without_accents(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]


def plain(letter: str) -> str:
    base = without_accents(letter) if script_of(letter) == flags.LATIN else letter
    return PLAIN.get(base, base)


def script_of(letter: str) -> int:
    return SCRIPTS.get(unicodedata.name(letter, "").partition(" ")[0], flags.FOREIGN)


def letter_cell(character: str) -> int:
    script = script_of(character)
    letter = character.lower()[0]
    if script == flags.GREEK:
        letter = without_accents(letter)
    letter = SAME.get(letter, letter)
    cell = flags.LETTER | script | ord(letter) | flags.UPPER * character.isupper()
    if character == "I":
        return cell | flags.CAPITAL_I
    if letter in "æøå":
        return cell | flags.DANISH_LETTER
    if letter in "çğıöşü":
        return cell | flags.TURKISH_LETTER
    return cell | flags.VARIANT * (plain(letter) != letter and ord(letter) < flags.ALPHABETS_END)


def cell_of(character: str) -> int:
    category, point = unicodedata.category(character), ord(character)
    if character.isspace() or character in "\0\u2800":
        return flags.SPACE | ord(" ")
    if category == "Nd":
        return flags.DIGIT | ord(str(unicodedata.digit(character)))
    if category[0] in "LM" and character != "ʼ":
        return letter_cell(character)
    if character in "@$":
        return flags.SIGN | point
    # Flags are punctuation: a model should not learn that a country is offensive.
    is_flag = 0x1F1E6 <= point <= 0x1F1FF
    is_future_emoji = category == "Cn" and point >= 0x1F000
    if (category == "So" and not is_flag and character != "\ufffd") or is_future_emoji:
        return flags.SYMBOL | point
    return 0xFFFD if category == "Cs" else ord(SAME.get(character, character))


def cell_tables() -> dict[str, np.ndarray]:
    cells = np.zeros(flags.CODE + 1, np.uint32)
    expansions = [[0] * LONGEST_EXPANSION]  # Row 0 is what an invisible character expands to.
    for point in range(len(cells)):
        character = chr(point)
        form = "" if is_invisible(character) else compatible(character)
        parts = [cell_of(part if ord(part) <= flags.CODE else "一") for part in form]
        if character in "&<" or point in COMBINING or not parts:
            cells[point] = flags.RARE
        elif len(parts) == 1:
            cells[point] = parts[0]
        else:
            cells[point] = flags.RARE | len(expansions)
            expansions.append(parts + [0] * (LONGEST_EXPANSION - len(parts)))
    cells[-1] = flags.RARE
    return {"cells": cells, "expansions": np.array(expansions, np.uint32)}


def compositions() -> np.ndarray:
    """For each ASCII letter and combining mark, the letter that they make together, or 0."""
    table = np.zeros((128, len(COMBINING)), np.uint16)
    for base in filter(str.isalpha, map(chr, range(128))):
        for mark in COMBINING:
            if len(composed := unicodedata.normalize("NFC", base + chr(mark))) == 1:
                table[ord(base), mark - COMBINING.start] = ord(composed)
    return table


def disguises() -> np.ndarray:
    """By script (Latin, Greek), case and folded code, the letter that a character passes for, or 0."""
    table = np.zeros((2, 2, flags.ALPHABETS_END), np.uint16)
    for row, script in enumerate(("latin", "greek")):
        for disguise, letter in (SPELLING["lookalikes"][script] + SPELLING["stand_ins"][script]).split():
            table[row, int(disguise.isupper()), cell_of(disguise) & flags.CODE] = ord(letter)
    return table


if __name__ == "__main__":
    np.savez_compressed(
        FOLDER / "characters.npz",
        **cell_tables(),
        compositions=compositions(),
        disguises=disguises(),
        plain=np.array([ord(plain(chr(point))) for point in range(flags.ALPHABETS_END)], np.uint16),
    )
