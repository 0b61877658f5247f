"""Texts as words, for every classifier that reads words."""

import re
import unicodedata

from tactful.text.cleaning import MARKS, PICTURES

_WORD = re.compile(rf"[\w{MARKS}]+|[{PICTURES}]")
_MARKS = re.compile(f"[{MARKS}]")


def words_of(text: str) -> list[str]:
    """In lower case. Each emoji is a word."""
    return _WORD.findall(text.lower())


def without_accents(text: str) -> str:
    return text if text.isascii() else _MARKS.sub("", unicodedata.normalize("NFKD", text))
