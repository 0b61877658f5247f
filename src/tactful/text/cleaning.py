"""Substitutions that take markup and noise out of a post in any language."""

import re

from tactful.text.substitution import Substitution

#: Combining marks of the five languages' scripts, which Python's `\w` does not count as part of a word.
MARKS = "\u0300-\u036f\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8\u06ea-\u06ed"
#: Emoji and other pictures, without the characters that only change or join them.
PICTURES = "\u2600-\u27bf\u2b05-\u2b55\U0001f000-\U0001f3fa\U0001f400-\U0001faff"

_NO_LATIN_BEFORE, _NO_LATIN_AFTER = "(?<![A-Za-z])", "(?![A-Za-z])"


def _hashtag_words(hashtag: str) -> str:
    return re.sub("[#_]", " ", hashtag)  # Of the same length, so that each word keeps its own offsets.


HTML_TAGS = Substitution(r"</?[A-Za-z][^<>]*>", " ")
QUOTED_LINES = Substitution(r"(?m)^[ \t]*(?:>|&gt;).*", " ")
HASHTAGS = Substitution(rf"(?<!&)#[\w{MARKS}]+", _hashtag_words)
#: The corpora write @USER and URL; a user's own posts have the real thing.
MENTIONS_AND_LINKS = Substitution(
    rf"@USER|(?<!\w)@[A-Za-z0-9_]+|{_NO_LATIN_BEFORE}(?:URL{_NO_LATIN_AFTER}|(?:https?://|www\.)\S+)", " "
)
RETWEET_AND_LINE_MARKS = Substitution(rf"<LF>|(?<![\w{MARKS}])RT(?![\w{MARKS}])", " ")
DIGITS = Substitution(r"\d+", "")
SYMBOLS = Substitution(rf"[^\w\s{MARKS}]|_", " ")
SYMBOLS_BUT_PICTURES = Substitution(rf"[^\w\s{MARKS}{PICTURES}]|_", " ")
REPEATED_LETTERS = Substitution(r"([^\W\d_])\1{2,}", lambda run: run[:2])
REPEATED_CHARACTERS = Substitution(r"(\S)\1{2,}", lambda run: run[:2])
#: One space between words, and none at either end.
TIDY_SPACES = Substitution(r"\s{2,}|[^\S ]", " "), Substitution(r"\A | \Z", "")
