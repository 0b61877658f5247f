"""Steps that replace the matches of a pattern."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

#: Some text of a step's output, and the span of its input that it comes from.
Piece = tuple[str, int, int]


@dataclass(frozen=True)
class Substitution:
    #: A function, for a pattern that takes time to build.
    pattern: str | Callable[[], str]
    #: What stands for a match: a string, or a function of the matched text.
    replacement: str | Callable[[str], str]

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        return re.compile(self.pattern if isinstance(self.pattern, str) else self.pattern())

    def _replace(self, match: re.Match[str]) -> str:
        return self.replacement if isinstance(self.replacement, str) else self.replacement(match[0])

    def rewrite(self, text: str, language: str | None) -> str:
        return self._expression.sub(self._replace, text)

    def pieces(self, text: str, language: str | None) -> Iterator[Piece]:
        done = 0
        for match in self._expression.finditer(text):
            yield text[done : match.start()], done, match.start()
            yield self._replace(match), *match.span()
            done = match.end()
        yield text[done:], done, len(text)
