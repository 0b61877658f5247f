"""A scorer, overruled by an operator's lists of words to allow and to block."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.errors import InputError
from tactful.languages import LANGUAGES, UNKNOWN
from tactful.scorers.base import OK, Prediction, Predictor, Reading, Rows, Spans, sorted_spans
from tactful.text.normalize import PLACEHOLDERS, normalized_texts, normalized_words
from tactful.text.phrases import ANY_ENDING, Phrases
from tactful.text.posts import Posts, select_posts
from tactful.text.sieve import Sieve
from tactful.text.steps import Span, rewrite_texts


class _Finding(NamedTuple):
    without_allowed: str | None  # With spaces in their place, so that offsets still hold.
    blocked: list[Span]


class Listed:
    def __init__(
        self,
        scorer: Predictor,
        allow: Iterable[str] | None,
        block: Iterable[str] | None,
        steps: Sequence[str],
    ) -> None:
        """The posts will have been through the `steps`."""
        entries = _entries(allow), _entries(block)
        #: A short hash of the lists.
        self.digest = hashlib.sha256(ascii(entries).encode()).hexdigest()[:8]
        if both := set(map(str.casefold, entries[0])) & set(map(str.casefold, entries[1])):
            raise InputError(f"{min(both)!r} is both allowed and blocked")
        self._scorer, self._by_language, self._sieves = scorer, [], []
        for language in LANGUAGES:  # Each reads some letters in its own way.
            allowed, blocked = (list(_normalized(own, steps, language)) for own in entries)
            self._by_language.append((Phrases(allowed), Phrases(blocked)))
            self._sieves.append(Sieve(allowed + blocked, language))

    def read(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Reading:
        first = self._scorer.read(posts, language, threads)
        said = first.prediction
        findings = self._findings(posts, said, threads)
        changed = {row: found.without_allowed for row, found in findings.items() if found.without_allowed}
        again: list[tuple[Rows, Reading]] = []  # The posts without their allowed words, by language.
        for own in {said.languages[row] for row in changed}:
            rows = np.array([row for row in changed if said.languages[row] == own])
            reading = self._scorer.read([changed[row] for row in rows], int(own), threads)
            is_read, clean = reading.prediction.statuses == OK, np.arange(said.probabilities.shape[1]) == 0
            said.probabilities[rows] = np.where(is_read[:, None], reading.prediction.probabilities, clean)
            again.append((rows, reading))
        blocked = [row for row, found in findings.items() if found.blocked]
        said.probabilities[blocked] = _without_clean(said.probabilities[blocked])

        def category_odds() -> NDArray[np.float64]:
            odds = first.category_odds()
            for rows, reading in again:
                odds[rows] = np.nan_to_num(reading.category_odds(), nan=-np.inf)
            return odds

        def spans(asked: Rows) -> Spans:
            listed = [
                (row, *span) for row in np.intersect1d(asked, blocked) for span in findings[row].blocked
            ]
            asked = np.setdiff1d(asked, blocked)
            parts = [
                np.array(listed, np.int64).reshape(-1, 3),
                first.spans(np.setdiff1d(asked, list(changed))),
            ]
            for rows, reading in again:
                parts.append(reading.spans(np.flatnonzero(np.isin(rows, asked))))
                parts[-1][:, 0] = rows[parts[-1][:, 0]]
            return sorted_spans(*parts)

        return Reading(said, category_odds, spans)

    def _findings(self, posts: Posts, said: Prediction, threads: int | None) -> dict[int, _Finding]:
        findings = {}
        for language in set(said.languages.tolist()) - {UNKNOWN}:
            own = np.flatnonzero(said.languages == language)
            for row in own[self._sieves[language].suspects(select_posts(posts, own), threads)].tolist():
                if any(found := self._find(posts[row], language)):
                    findings[row] = found
        return findings

    def _find(self, text: str, language: int) -> _Finding:
        if not (located := normalized_words(text, LANGUAGES[language])):
            return _Finding(None, [])
        words, starts, ends = zip(*located, strict=True)
        allowed, blocked = (list(phrases.found_in(words)) for phrases in self._by_language[language])
        reach = dict.fromkeys((place for found in allowed for place in found), 0)
        characters = list(text)
        for found in allowed:
            reach.update({place: max(reach[place], found.stop) for place in found})
            start, end = starts[found.start], ends[found.stop - 1]
            characters[start:end] = " " * (end - start)
        # A blocked word may be part of an allowed phrase, and the other way round. The longer one wins.
        spans = {
            (starts[found[0]], ends[found[-1]]) for found in blocked if found.stop > reach.get(found.start, 0)
        }
        return _Finding("".join(characters) if allowed else None, sorted(spans))


def _without_clean(probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
    """In steps that float32 adds exactly, so that the score is 1 and reaches any threshold."""
    others = np.maximum(probabilities[:, 1:], 1e-30)
    sums = np.round(others.cumsum(axis=1) / others.sum(axis=1)[:, None] * 2**16) / 2**16
    shares: NDArray[np.float32] = np.diff(sums, axis=1, prepend=np.zeros((len(sums), 2), np.float32))
    return shares


def _entries(given: Iterable[str] | None) -> list[str]:
    if given is None:
        return []
    entries = None if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if entries is None or not all(isinstance(entry, str) for entry in entries):
        raise InputError("give the words to allow or block as a list of strings")
    return sorted({entry.strip() for entry in entries} - {""})


def _normalized(entries: list[str], steps: Sequence[str], language: str) -> Iterator[str]:
    # Several stars are a starred-out word's own.
    stems = [entry if entry.endswith(2 * ANY_ENDING) else entry.removesuffix(ANY_ENDING) for entry in entries]
    phrases = normalized_texts(rewrite_texts(steps, stems, language), language)
    for entry, stem, words in zip(entries, stems, phrases, strict=True):
        if not words or any(word in PLACEHOLDERS.values() for word in words.split()):
            raise InputError(f"{entry!r} cannot be listed: the model does not read it as words")
        yield words + entry[len(stem) :]
