"""The cascade as a scorer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tactful.languages import UNKNOWN, language_code
from tactful.recipes.values import NotNegative, Probability
from tactful.scorers.base import (
    Calibration,
    Prediction,
    Reading,
    Rows,
    Spans,
    from_log_odds,
    highest_of_each,
    offence_odds,
    offence_scores,
)
from tactful.scorers.cascade.encoder import OnnxEncoder, Tagged
from tactful.scorers.cascade.parts import Cutting, cut
from tactful.scorers.ngram import NgramScorer
from tactful.text.normalize import PLACEHOLDERS, normalized_words
from tactful.text.posts import Posts, select_posts

_GRAPH, _TOKENIZER = "encoder.onnx", "tokenizer.json"
# Of a long post's doubtful windows, the encoder reads the worst: this many, or this share of all.
_FEWEST_READ, _SHARE_READ = 12, 0.1
# Where no corpus marks words, the encoder's marks spill onto neighbours, so a word must be near the highest.
_MARK_MARGIN = 2.0
_MOST_THREAT = 4
# Many a long harmless post holds a stray swear word, so a window counts for more if it attacks someone.
_ABUSE, _ABUSE_WEIGHT, _MOST_ABUSE, _MOST_ABUSE_ALONE = ("hate", "insult", "threat"), 0.5, 5, 3


class Stack(Struct, frozen=True):
    """How the two models' log-odds become one."""

    #: The encoder reads a text whose log-odds of offence, by the n-grams, lie between these.
    doubt: tuple[float, float]
    ngram_weight: float
    encoder_weight: float
    biases: tuple[float, ...]
    #: The encoder's share in the log-odds of a category.
    category_share: Probability
    #: A word is marked from these log-odds on, and gains `mark_bonus` if the n-grams mark it too.
    marked_from: float
    mark_bonus: float
    #: Threats hold no rude word for the n-grams, so the encoder's log-odds of one count this much more.
    threat_bonus: NotNegative = 0.0
    #: From format 3 on, the n-grams' categories also count for a window's abuse, and more for a clean post.
    leans_on_ngrams: bool = False


@dataclass(frozen=True)
class CascadeScorer:
    kind: ClassVar[str] = "cascade"

    ngrams: NgramScorer
    encoder: OnnxEncoder
    stack: Stack
    cutting: Cutting
    calibration: Calibration

    @property
    def label_count(self) -> int:
        return self.ngrams.label_count

    @property
    def categories(self) -> tuple[str, ...]:
        return self.ngrams.categories

    def predict(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Prediction:
        return self.read(posts, language, threads).prediction

    def read(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Reading:
        case = _Case(self, posts, language, threads)
        return Reading(case.prediction, case.category_odds, case.spans)

    def calibrated(self, calibration: Calibration) -> Self:
        return replace(self, calibration=calibration)

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / _GRAPH).write_bytes(self.encoder.graph)
        (folder / _TOKENIZER).write_bytes(self.encoder.tokenizer)
        return {
            "ngrams": self.ngrams.save(folder),
            "stack": msgspec.to_builtins(self.stack),
            "cutting": self.cutting._asdict(),
            "calibration": self.calibration.saved(),
        }

    @classmethod
    def load(cls, files: Mapping[str, bytes], settings: Mapping[str, Any]) -> Self:
        ngrams, stack = NgramScorer.load(files, settings["ngrams"]), msgspec.convert(settings["stack"], Stack)
        if len(stack.biases) != ngrams.label_count - 1:
            raise ValueError("its stack does not fit its labels")
        return cls(
            ngrams,
            OnnxEncoder(files[_GRAPH], files[_TOKENIZER], len(stack.biases) + len(ngrams.categories)),
            stack,
            msgspec.convert([settings["cutting"][name] for name in Cutting._fields], Cutting),
            Calibration.restored(settings["calibration"], ngrams.label_count),
        )


class _Case:
    """Some posts before a cascade. The encoder reads no part twice, whatever is asked about them."""

    def __init__(self, scorer: CascadeScorer, posts: Posts, language: int, threads: int | None) -> None:
        self._scorer, self._posts, self._language, self._threads = scorer, posts, language, threads
        self._tagged: dict[str, Tagged] = {}
        self.prediction = scorer.ngrams.predict(posts, language, threads)
        self._parts = parts = cut(posts, self.prediction, scorer.ngrams, scorer.cutting, language, threads)

        stack, odds = scorer.stack, parts.odds.copy()
        self._first_odds = offence_odds(odds)
        # A window is only half a sentence, so there the n-grams do not settle that it offends.
        is_doubted = (self._first_odds > stack.doubt[0]) & (
            parts.is_window | (self._first_odds < stack.doubt[1])
        )
        is_passed_over = is_doubted & ~self._among_worst() if parts.is_window.any() else parts.is_window
        read = np.flatnonzero(is_doubted & ~is_passed_over)
        second, categories = np.hsplit(self._outputs(read), [odds.shape[1]])
        odds[read] = stack.ngram_weight * odds[read] + stack.encoder_weight * second + stack.biases
        windows = parts.is_window[read]
        odds[read[windows]] += _ABUSE_WEIGHT * self._abuse(read[windows], categories[windows])[:, None]
        if "threat" in scorer.categories:
            threat = np.minimum(offence_odds(second), categories[:, scorer.categories.index("threat")])
            odds[read] += (stack.threat_bonus * np.clip(threat, 0, _MOST_THREAT) * ~windows)[:, None]
        odds = scorer.calibration.adjusted(odds, parts.languages) - parts.penalties[:, None]
        self._odds = np.where(is_passed_over, -np.inf, offence_odds(odds))
        self._worst = highest_of_each(self._odds, parts.owners)
        self.prediction.probabilities[parts.owners[self._worst]] = from_log_odds(odds[self._worst])

    def _abuse(self, windows: Rows, categories: NDArray[np.float64]) -> NDArray[np.float64]:
        """The log-odds that each window attacks someone. The `categories` are the encoder's."""
        scorer = self._scorer
        abusive = [place for place, name in enumerate(scorer.categories) if name in _ABUSE]
        if not abusive or not len(windows):
            return np.zeros(len(windows))
        abuse: NDArray[np.float64] = categories[:, abusive].max(axis=1)
        most = _MOST_ABUSE_ALONE
        if scorer.stack.leans_on_ngrams:
            abuse, most = (abuse + self._ngram_categories(windows)[:, abusive].max(axis=1)) / 2, _MOST_ABUSE
        return np.clip(abuse, -most, most, out=abuse)

    def _ngram_categories(self, parts: Rows) -> NDArray[np.float64]:
        # A post may have no word, and normalised text is then blank.
        texts = [self._parts.texts[part] or "." for part in parts.tolist()]
        return self._scorer.ngrams.category_odds(texts, self._language, self._threads)

    def _among_worst(self) -> NDArray[np.bool_]:
        owners = self._parts.owners
        ranks = np.argsort(np.lexsort((-self._first_odds, owners))) - np.searchsorted(owners, owners)
        is_among: NDArray[np.bool_] = ranks < np.maximum(
            _FEWEST_READ, _SHARE_READ * np.bincount(owners)[owners]
        )
        return is_among

    def _tag(self, parts: Rows) -> list[Tagged]:
        texts = [self._parts.texts[part] for part in parts.tolist()]
        new = [text for text in dict.fromkeys(texts) if text not in self._tagged]
        self._tagged.update(zip(new, self._scorer.encoder.tag(new, self._threads), strict=True))
        return [self._tagged[text] for text in texts]

    def _outputs(self, parts: Rows) -> NDArray[np.float64]:
        return self._scorer.encoder.stacked(self._tag(parts))

    def _telling(self) -> Rows:
        """Each post's worst part, and its other parts that offend."""
        is_telling = self._odds > 0
        is_telling[self._worst] = True
        return np.flatnonzero(is_telling)

    def category_odds(self) -> NDArray[np.float64]:
        scorer, parts, telling = self._scorer, self._parts, self._telling()
        odds = self._ngram_categories(telling)
        read = np.flatnonzero(self._first_odds[telling] > scorer.stack.doubt[0])
        second = self._outputs(telling[read])[:, scorer.label_count - 1 :]
        odds[read] += scorer.stack.category_share * (second - odds[read])
        highest = np.full((len(self._posts), odds.shape[1]), -np.inf)
        np.maximum.at(highest, parts.owners[telling], odds)
        # The encoder learns categories from offensive posts alone, and a clean post's worst part says little.
        trust = 2 * offence_scores(self.prediction.probabilities)
        rows = np.flatnonzero((trust < 1) & scorer.stack.leans_on_ngrams)
        whole = scorer.ngrams.category_odds(select_posts(self._posts, rows), self._language, self._threads)
        highest[rows] = whole + trust[rows, None] * (highest[rows] - whole)
        return highest

    def spans(self, rows: Rows) -> Spans:
        scorer, parts, telling = self._scorer, self._parts, self._telling()
        telling = telling[np.isin(parts.owners[telling], rows)]
        by_post: dict[int, list[tuple[int, Any]]] = {}
        for part, tagged in zip(telling.tolist(), self._tag(telling), strict=True):
            marks = scorer.encoder.word_marks(parts.texts[part], tagged)
            by_post.setdefault(int(parts.owners[part]), []).append((int(parts.firsts[part]), marks))
        seconded = set(
            map(tuple, scorer.ngrams.explain(self._posts, rows, self._language, self._threads).tolist())
        )

        spans = []
        for row, own in by_post.items():
            words = normalized_words(self._posts[row], language_code(self.prediction.languages[row]))
            marks = np.full(len(words), -np.inf)
            for first, part in own if words else ():
                marks[first : first + len(part)] = np.maximum(marks[first : first + len(part)], part)
            marks += [
                -np.inf
                if word in PLACEHOLDERS.values()
                else scorer.stack.mark_bonus * ((row, start, end) in seconded)
                for word, start, end in words
            ]
            top = float(marks.max(initial=-np.inf))
            is_marked = np.isfinite(marks) & (
                marks >= min(max(scorer.stack.marked_from, top - _MARK_MARGIN), top)
            )
            spans += [(row, *words[word][1:]) for word in np.flatnonzero(is_marked)]
        return np.array(spans, np.int64).reshape(-1, 3)
