"""The steps that a recipe can name, and chains of them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from tactful.errors import RecipeError
from tactful.text.normalize import normalized_words
from tactful.text.posts import Posts, as_text, is_too_long

Span = tuple[int, int]
#: Some text of a step's output, and the span of its input that it comes from.
Piece = tuple[str, int, int]
#: A pure function of a text and, if it is known, the text's language.
Step = Callable[[str, str | None], Iterable[Piece]]

NORMALIZE = "normalize"


@dataclass(frozen=True)
class Rewritten:
    """A text after some steps, which can say where any part of it came from."""

    text: str
    _stages: tuple[tuple[list[int], list[Piece]], ...]

    def source_span(self, start: int, end: int) -> Span:
        for offsets, pieces in reversed(self._stages):
            start = _source_of(start, offsets, pieces)[0]
            end = _source_of(end - 1, offsets, pieces)[1]
        return start, end


def _source_of(position: int, offsets: list[int], pieces: list[Piece]) -> Span:
    index = bisect_right(offsets, position) - 1
    text, start, end = pieces[index]
    if len(text) != end - start:
        return start, end
    start += position - offsets[index]
    return start, start + 1


def apply_steps(names: Sequence[str], text: str, language: str | None = None) -> Rewritten:
    stages = []
    for name in names:
        pieces = [piece for piece in find_step(name)(text, language) if piece[0]]
        offsets = [0]
        for piece in pieces:
            offsets.append(offsets[-1] + len(piece[0]))
        stages.append((offsets, pieces))
        text = "".join(piece[0] for piece in pieces)
    return Rewritten(text, tuple(stages))


def rewrite_posts(names: Sequence[str], posts: Posts, language: str | None = None) -> Posts:
    """Apply steps to each post, but leave one that is too long for its scorer to refuse."""
    if not names:
        return posts
    texts = map(as_text, posts)
    return [text if is_too_long(text) else apply_steps(names, text, language).text for text in texts]


def find_step(name: str) -> Step:
    if name not in STEPS:
        raise RecipeError(f"unknown step {name!r}; choose from {', '.join(STEPS)}")
    return STEPS[name]


def _normalize(text: str, language: str | None) -> Iterable[Piece]:
    for index, (word, start, end) in enumerate(normalized_words(text, language)):
        yield " " if index else "", start, start
        yield word, start, end


def _blanking(pattern: str) -> Step:
    """A step that puts a space for each match."""
    expression = re.compile(pattern)

    def step(text: str, language: str | None) -> Iterable[Piece]:
        done = 0
        for match in expression.finditer(text):
            yield text[done : match.start()], done, match.start()
            yield " ", *match.span()
            done = match.end()
        yield text[done:], done, len(text)

    return step


STEPS: dict[str, Step] = {
    NORMALIZE: _normalize,
    "strip-html": _blanking(r"</?[A-Za-z][^<>]*>"),
    "strip-quoted-lines": _blanking(r"(?m)^[ \t]*(?:>|&gt;).*"),
}
