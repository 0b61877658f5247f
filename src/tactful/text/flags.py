"""A cell is one character in 32 bits: its folded code point, and flags that say what it was."""

CODE = (1 << 17) - 1

LETTER = 1 << 17
DIGIT = 1 << 18
SPACE = 1 << 19
SYMBOL = 1 << 20  # An emoji or pictograph, which is a word by itself.
SIGN = 1 << 21  # @ and $, which can stand for letters anywhere in a word.
UPPER = 1 << 22
RARE = 1 << 23  # Invisible, combining, several letters in one, or the start of an escape.

LATIN = 1 << 24
GREEK = 1 << 25
ARABIC = 1 << 26
FOREIGN = 1 << 27  # A letter of any other script.
SCRIPTS = LATIN | GREEK | ARABIC | FOREIGN

# What a character means can depend on the language of its post.
CAPITAL_I = 1 << 28
DANISH_LETTER = 1 << 29
TURKISH_LETTER = 1 << 30
VARIANT = 1 << 31  # An accented or Persian letter that none of the five languages needs.

#: Letters below this code point can have a plain form or a look-alike.
ALPHABETS_END = 0x2000
