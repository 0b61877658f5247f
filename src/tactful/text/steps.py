"""The steps that a recipe can name, and chains of them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple, Protocol, overload

from tactful.errors import RecipeError
from tactful.languages import language_index
from tactful.text import cleaning
from tactful.text.arabic import emoji, letters, nouns
from tactful.text.normalize import normalized_texts, normalized_words
from tactful.text.posts import Posts, as_posts, as_text, is_too_long
from tactful.text.substitution import Piece

Span = tuple[int, int]

NORMALIZE = "normalize"


class Stage(Protocol):
    """A pure function of a text and, if it is known, the text's language."""

    def rewrite(self, text: str, language: str | None) -> str: ...

    def pieces(self, text: str, language: str | None) -> Iterable[Piece]:
        """The same text, with where each part of it came from."""


class Step(NamedTuple):
    description: str
    stages: tuple[Stage, ...]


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
    for stage in _stages(names):
        pieces = [piece for piece in stage.pieces(text, language) if piece[0]]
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
    texts = list(map(as_text, posts))
    too_long = {row: texts[row] for row in compress(range(len(texts)), map(is_too_long, texts))}
    for row in too_long:
        texts[row] = ""
    texts = rewrite_texts(names, texts, language)
    for row, text in too_long.items():
        texts[row] = text
    return texts


def rewrite_texts(names: Sequence[str], texts: Iterable[str], language: str | None = None) -> list[str]:
    for stage in _stages(names):
        if isinstance(stage, _Normalize):
            texts = list(texts)  # One that an earlier step made too long for a batch is done alone.
            batched = zip(texts, normalized_texts(texts, language), strict=True)
            texts = [words or stage.rewrite(text, language) for text, words in batched]
        else:
            texts = [stage.rewrite(text, language) for text in texts]
    return list(texts)


@overload
def normalize(texts: str, steps: str | Sequence[str] = ..., *, language: str | None = ...) -> str: ...  # type: ignore[overload-overlap]
@overload
def normalize(
    texts: Iterable[str | None], steps: str | Sequence[str] = ..., *, language: str | None = ...
) -> list[str | None]: ...
def normalize(texts: Any, steps: str | Sequence[str] = NORMALIZE, *, language: str | None = None) -> Any:
    """A text, or a list or column of them, after these steps. A missing one is None; one over 1 MB stays."""
    language_index(language)
    posts = [texts] if isinstance(texts, str) else list(as_posts(texts))
    rewritten = rewrite_posts([steps] if isinstance(steps, str) else steps, posts, language)
    results = [new if isinstance(old, str) else None for old, new in zip(posts, rewritten, strict=True)]
    return results[0] if isinstance(texts, str) else results


def find_step(name: str) -> Step:
    if name not in STEPS:
        raise RecipeError(f"unknown step {name!r}; choose from {', '.join(STEPS)}")
    return STEPS[name]


def _stages(names: Sequence[str]) -> list[Stage]:
    return [stage for name in names for stage in find_step(name).stages]


class _Normalize:
    def rewrite(self, text: str, language: str | None) -> str:
        return " ".join(word for word, _, _ in normalized_words(text, language))

    def pieces(self, text: str, language: str | None) -> Iterable[Piece]:
        for index, (word, start, end) in enumerate(normalized_words(text, language)):
            yield " " if index else "", start, start
            yield word, start, end


def _tidying(description: str, *stages: Stage) -> Step:
    return Step(description, (*stages, *cleaning.TIDY_SPACES))


STEPS: dict[str, Step] = {
    NORMALIZE: Step("Fold case, accents, repeats and disguises, as the built-in models do.", (_Normalize(),)),
    "strip-html": Step("Put a space for each HTML tag.", (cleaning.HTML_TAGS,)),
    "strip-quoted-lines": Step("Put a space for each line that starts with >.", (cleaning.QUOTED_LINES,)),
    "split-hashtags": _tidying("Drop a hashtag's # and split it at underscores.", cleaning.HASHTAGS),
    "strip-punctuation-and-diacritics": _tidying(
        "Remove diacritics and tatweel, and put a space for punctuation, symbols and emoji.",
        letters.DIACRITICS,
        cleaning.SYMBOLS,
    ),
    "standardize-arabic": Step(
        "Write each form of alef, yeh, heh and kaf, and each joined shape, as its standard letter.",
        (letters.PRESENTATION_FORMS, letters.STANDARD_LETTERS),
    ),
    "keep-arabic-words": _tidying(
        "Remove each word that holds a character other than Arabic letters.", letters.OTHER_WORDS
    ),
    "strip-tweet-marks": _tidying(
        "Remove mentions, links, digits, RT and <LF>.",
        cleaning.MENTIONS_AND_LINKS,
        cleaning.RETWEET_AND_LINE_MARKS,
        cleaning.DIGITS,
    ),
    "emoji-to-arabic": _tidying(
        "Write emoji and emoticons as their Arabic names.", emoji.EMOTICONS, emoji.EMOJI
    ),
    "dialect-to-msa": Step("Write listed dialect nouns in Modern Standard Arabic.", (nouns.DIALECT_NOUNS,)),
    "categorize-animals": Step(
        "Write each Arabic name of an animal as the word for animal.", (nouns.ANIMAL_NAMES,)
    ),
    "unify-arabic-letters": Step(
        "Give alef, alef maqsura and ta marbuta one form each, and cut a repeated letter to two.",
        (letters.UNIFIED_LETTERS, cleaning.REPEATED_LETTERS),
    ),
    "clean-and-split-hashtags": _tidying(
        "Split hashtags, cut repeats, and remove tags, mentions, links, digits, diacritics and punctuation.",
        cleaning.MENTIONS_AND_LINKS,
        cleaning.HASHTAGS,
        cleaning.RETWEET_AND_LINE_MARKS,
        cleaning.HTML_TAGS,
        cleaning.DIGITS,
        letters.DIACRITICS,
        cleaning.SYMBOLS_BUT_PICTURES,
        cleaning.REPEATED_CHARACTERS,
    ),
}
