"""A scorer around any classifier: it adds statuses, languages, long posts, calibration and spans."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from tactful.extras import require_extra
from tactful.languages import UNKNOWN, language_code
from tactful.scorers.base import (
    MARKED_SHARE,
    OK,
    Calibration,
    Prediction,
    Reading,
    Rows,
    Spans,
    log_odds,
    offence_odds,
)
from tactful.scorers.classifiers.base import Classifier, Probabilities, worst_windows
from tactful.scorers.classifiers.packing import pack, unpack
from tactful.scorers.ngram import NgramScorer
from tactful.scorers.windows import Windows, word_spans
from tactful.text.cleaning import MARKS, PICTURES
from tactful.text.formulas import guard_length
from tactful.text.posts import Posts, select_posts, without_surrogates
from tactful.text.steps import Span

_CHARACTERS_AT_ONCE = 500_000
_WORD_WITHOUT_PUNCTUATION = re.compile(rf"[\w{PICTURES}](?:\S*[\w{MARKS}{PICTURES}])?")


@dataclass(frozen=True)
class PipelineScorer:
    kind: ClassVar[str] = "pipeline"
    categories: ClassVar[tuple[str, ...]] = ()

    #: It tells a post's status and language before any step, since a step may leave no word of it.
    reader: NgramScorer
    classifier: Classifier
    windows: Windows
    calibration: Calibration | None = None

    @property
    def label_count(self) -> int:
        return self.classifier.label_count

    def predict(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Prediction:
        read, rows, texts = self._read(posts, language, threads)
        said = self._judge(texts, language)[0]
        probabilities = np.full((len(posts), self.label_count), np.nan, np.float32)
        probabilities[rows] = (
            said if self.calibration is None else self.calibration.apply(log_odds(said), read.languages[rows])
        )
        return read._replace(probabilities=probabilities)

    def read(self, posts: Posts, language: int = UNKNOWN, threads: int | None = None) -> Reading:
        return Reading(
            self.predict(posts, language, threads),
            lambda: np.empty((len(posts), 0)),
            lambda rows: self._explain(posts, rows, language, threads),
        )

    def _explain(self, posts: Posts, rows: Rows, language: int, threads: int | None) -> Spans:
        """The words whose removal lowers the score most."""
        _, read, texts = self._read(select_posts(posts, rows), language, threads)
        spans = []
        for row, text, whole, (start, end) in zip(
            rows[read], texts, *self._judge(texts, language), strict=True
        ):
            matches = (_WORD_WITHOUT_PUNCTUATION.search(text, *span) for span in word_spans(text, start, end))
            words = [match.span() for match in matches if match]
            without = self._classify((text[start:first] + text[last:end] for first, last in words), language)
            falls = offence_odds(log_odds(whole[None])) - offence_odds(log_odds(without))
            is_marked = (falls > 0) & (falls >= MARKED_SHARE * falls.max(initial=0))
            spans += [(row, *words[word]) for word in np.flatnonzero(is_marked)]
        return np.array(spans, np.int64).reshape(-1, 3)

    def _read(self, posts: Posts, language: int, threads: int | None) -> tuple[Prediction, Any, list[str]]:
        read = self.reader.predict(posts, language, threads)
        rows = np.flatnonzero(read.statuses == OK)
        return read, rows, [without_surrogates(text) for text in select_posts(posts, rows)]

    def _judge(self, texts: Sequence[str], language: int) -> tuple[Probabilities, list[Span]]:
        """Each text's worst window: its probabilities and its span."""
        windows = [
            (row, span)
            for row, text in enumerate(texts)
            for span in self.windows.of(text, guard_length(text))
        ]
        said = self._classify((texts[row][start:end] for row, (start, end) in windows), language)
        worst = worst_windows(said, np.array([row for row, _ in windows]))
        return said[worst], [windows[window][1] for window in worst]

    def _classify(self, texts: Iterable[str], language: int) -> Probabilities:
        parts = [self.classifier.probabilities(chunk, language_code(language)) for chunk in _chunks(texts)]
        return np.concatenate([np.empty((0, self.label_count), np.float32), *parts])

    def calibrated(self, calibration: Calibration) -> Self:
        return replace(self, calibration=calibration)

    def save(self, folder: Path) -> dict[str, Any]:
        tree, files = pack(self.classifier)
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return {
            "reader": self.reader.save(folder),
            "windows": self.windows._asdict(),
            "calibration": self.calibration and self.calibration.saved(),
            "classifier": tree,
        }

    @classmethod
    def load(cls, files: Mapping[str, bytes], settings: Mapping[str, Any]) -> Self:
        classifier = unpack(settings["classifier"], files)
        for extra in sorted(classifier.extras()):
            require_extra(extra, "this model")
        try:
            classifier.probabilities([""], None)  # Builds its modules now, and not in some thread later.
        except (RuntimeError, IndexError) as error:
            raise ValueError(f"its settings do not fit its weights: {str(error).splitlines()[0]}") from error
        saved = settings["calibration"]
        calibration = None if saved is None else Calibration.restored(saved, classifier.label_count)
        windows = msgspec.convert([settings["windows"][name] for name in Windows._fields], Windows)
        return cls(NgramScorer.load(files, settings["reader"]), classifier, windows, calibration)


def _chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    chunk, size = [], 0
    for text in texts:
        chunk.append(text)
        size += len(text) + 1
        if size >= _CHARACTERS_AT_ONCE:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
