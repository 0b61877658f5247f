"""Arabic letters and their marks."""

import unicodedata

from tactful.text.cleaning import MARKS
from tactful.text.substitution import Substitution

#: With those that dialects borrow from Persian, such as گ and چ, and without the tatweel.
LETTERS = "\u0621-\u063f\u0641-\u064a\u0671-\u06d3"
TATWEEL = "\u0640"

_UNIFIED = {"أ": "ا", "إ": "ا", "آ": "ا", "ى": "ي", "ة": "ه"}
# Keyboards for Persian and Urdu have their own kaf, yeh and heh.
_STANDARD = _UNIFIED | {"ٱ": "ا", "ک": "ك", "ڪ": "ك", "ی": "ي", "ھ": "ه", "ہ": "ه", "ۃ": "ه"}


def _mapping(letters: dict[str, str]) -> Substitution:
    return Substitution(f"[{''.join(letters)}]", letters.__getitem__)


DIACRITICS = Substitution(f"[{MARKS}{TATWEEL}]+", "")
#: The shape that a letter has at one place in a word, stored as a character of its own.
PRESENTATION_FORMS = Substitution(
    "[\ufb50-\ufdef\ufe80-\ufefc]", lambda shape: unicodedata.normalize("NFKC", shape)
)
STANDARD_LETTERS = _mapping(_STANDARD)
UNIFIED_LETTERS = _mapping(_UNIFIED | {"ئ": "ي"})
OTHER_WORDS = Substitution(
    rf"(?<!\S)[{LETTERS}{MARKS}{TATWEEL}]*+[^\s{LETTERS}{MARKS}{TATWEEL}]\S*",
    " ",
)


def plain_spelling(word: str) -> str:
    """A word as lists are searched for it."""
    return STANDARD_LETTERS.rewrite(DIACRITICS.rewrite(word, None), None)
