"""What the cascade judges: short posts whole, and long ones as overlapping runs of words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.recipes.values import NotNegative, Words
from tactful.scorers.base import OK, Prediction, log_odds
from tactful.scorers.ngram import NgramScorer
from tactful.scorers.windows import runs_of
from tactful.text.normalize import normalized_each
from tactful.text.posts import Posts, select_posts

_MOST_REPEATS_COUNTED = 3


class Cutting(NamedTuple):
    whole_up_to: Words
    words: Words
    overlap: Words
    #: The worst of many harmless windows looks worse than one post. This much in log-odds is taken off each
    #: time that the number of windows doubles, from the first of `counted` to the second.
    penalty: NotNegative
    counted: tuple[Words, Words]


class Parts(NamedTuple):
    """In the order of their posts. An unread post has none."""

    owners: NDArray[np.intp]
    firsts: NDArray[np.intp]  # The number of its first word in its post.
    texts: list[str]  # Normalised.
    odds: NDArray[np.float64]  # What the n-grams say: each label's log-odds against clean.
    languages: NDArray[np.int8]
    is_window: NDArray[np.bool_]
    penalties: NDArray[np.float64]


def cut(
    posts: Posts, said: Prediction, ngrams: NgramScorer, cutting: Cutting, language: int, threads: int | None
) -> Parts:
    """`said` is what the `ngrams` say of the whole posts."""
    rows = np.flatnonzero(said.statuses == OK)
    odds, languages = log_odds(said.probabilities[rows]), said.languages[rows]
    texts = normalized_each(select_posts(posts, rows), languages, threads)
    runs = {
        place: _runs(text, cutting)
        for place, text in enumerate(texts)
        if text.count(" ") >= cutting.whole_up_to
    }
    if not runs:
        return Parts(
            rows, np.zeros_like(rows), texts, odds, languages, np.zeros(len(rows), bool), np.zeros(len(rows))
        )

    counts = np.ones(len(rows), np.intp)
    counts[list(runs)] = [len(own) for own in runs.values()]
    places = np.repeat(np.arange(len(rows)), counts)
    is_window = np.isin(places, list(runs))
    firsts, odds, languages = np.zeros_like(places), odds[places], languages[places]
    firsts[is_window] = [first for own in runs.values() for first in own.values()]
    again = ngrams.predict([text for own in runs.values() for text in own], language, threads)
    odds[is_window], languages[is_window] = log_odds(again.probabilities), again.languages
    windows = np.ones(len(rows))
    windows[list(runs)] = [
        texts[place].count(" ") / max(cutting.words - cutting.overlap, 1) for place in runs
    ]
    # A repeat is no further chance of a false alarm, so repeats count only up to a point.
    windows = np.maximum(counts, np.minimum(windows, _MOST_REPEATS_COUNTED * cutting.counted[0]))
    penalties = cutting.penalty * np.log2(np.clip(windows, *cutting.counted) / cutting.counted[0])
    texts = [part for place, text in enumerate(texts) for part in runs.get(place, (text,))]
    return Parts(rows[places], firsts, texts, odds, languages, is_window, penalties[places])


def _runs(text: str, cutting: Cutting) -> dict[str, int]:
    """Each different run, and the number of its first word."""
    words, runs = text.split(" "), dict[str, int]()
    for first in runs_of(len(words), cutting.words, cutting.overlap):
        runs.setdefault(" ".join(words[first : first + cutting.words]), first)
    return runs
