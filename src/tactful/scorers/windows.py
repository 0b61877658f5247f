"""Cutting long posts into runs of words, each about as long as the posts that a model learnt from."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from tactful.recipes.values import Words
from tactful.text.steps import Span

_LONGEST_WORD = 200
_WORD = re.compile(rf"\S{{1,{_LONGEST_WORD}}}")
_ALWAYS_WHOLE, _SHORTEST_WINDOW, _LONGEST_WINDOW, _OVERLAP = 64, 8, 200, 2


def word_spans(text: str, start: int, end: int) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text, start, end)]


def runs_of(words: int, size: int, overlap: int) -> list[int]:
    """The first word of each run. The last run ends with the last word."""
    last = max(words - size, 0)
    return [*range(0, last, max(size - overlap, 1)), last]


class Windows(NamedTuple):
    whole_up_to: Words
    words: Words

    @classmethod
    def suiting(cls, texts: Sequence[str]) -> Self:
        usual, long = np.quantile([len(text.split()) for text in texts], [0.75, 0.95])
        return cls(max(_ALWAYS_WHOLE, int(long)), int(np.clip(usual, _SHORTEST_WINDOW, _LONGEST_WINDOW)))

    def of(self, text: str, start: int) -> list[Span]:
        if len(text) <= 2 * self.whole_up_to:
            return [(start, len(text))]
        spans = word_spans(text, start, len(text))
        if len(spans) <= max(self.whole_up_to, self.words):
            return [(start, len(text))]
        firsts = runs_of(len(spans), self.words, _OVERLAP)
        return [(spans[first][0], spans[first + self.words - 1][1]) for first in firsts]
