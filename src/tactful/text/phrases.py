"""Finding listed words and phrases among a post's normalised words."""

from collections.abc import Iterable, Iterator, Sequence

ANY_ENDING = "*"


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        """Each is normalised words with a space between them. Its last may end in ANY_ENDING."""
        self._by_first: dict[str, set[tuple[str, ...]]] = {}
        for phrase in phrases:
            first, *rest = phrase.split(" ")
            self._by_first.setdefault(first, set()).add(tuple(rest))
        self._stem_sizes = {len(first) - 1 for first in self._by_first if first.endswith(ANY_ENDING)}

    def _keys(self, word: str) -> list[str]:
        keys = (word, *(word[:size] + ANY_ENDING for size in self._stem_sizes))
        return [key for key in keys if key in self._by_first]

    def found_in(self, words: Sequence[str]) -> Iterator[range]:
        """The positions of each phrase's words."""
        for start, word in enumerate(words):
            for rest in (rest for key in self._keys(word) for rest in self._by_first[key]):
                following = words[start + 1 : start + 1 + len(rest)]
                if len(following) == len(rest) and all(map(_fits, following, rest, strict=True)):
                    yield range(start, start + 1 + len(rest))


def _fits(word: str, listed: str) -> bool:
    return word.startswith(listed[:-1]) if listed.endswith(ANY_ENDING) else word == listed
