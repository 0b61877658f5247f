"""What users hold: a scorer with its labels, thresholds and provenance."""

import os
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tactful.categories import CATEGORIES, USUAL_ODDS
from tactful.errors import InputError, ModelError
from tactful.languages import LANGUAGES, UNKNOWN, language_index
from tactful.results import NONE, Results, Verdict
from tactful.scorers.base import OK, UNSUPPORTED, Predictor, Reading, Scorer, Spans, offence_scores, sigmoid
from tactful.scorers.folder import MANIFEST, Manifest, read_folder
from tactful.scorers.listed import Listed
from tactful.text.posts import Posts, as_posts
from tactful.text.steps import apply_steps, rewrite_posts

__all__ = ["Detector", "Verdict", "check", "choose_labels", "load"]


_BUILT_IN = ("default", "fast")
_LEAST_ODDS = -30


class Detector:
    """Scores posts with one model. It can be shared between threads, and pickled for other processes."""

    def __init__(
        self, scorer: Scorer, manifest: Manifest, threads: int | None = None, listed: Listed | None = None
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}")
        self.scorer = scorer
        self.manifest = manifest
        self.threads = threads
        #: A name, a version and a short hash of the weights, fit to cite.
        self.model = manifest.model_id + (f"+{listed.digest}" if listed else "")
        self._predictor: Predictor = listed or scorer
        # Of two labels, the second stands for every kind of offence, whatever it is called.
        names = [label.strip().casefold() for label in manifest.labels] if len(manifest.labels) > 2 else []
        self._category_labels = {
            name: place for place, name in enumerate(names) if place and name in CATEGORIES
        }
        #: Those that the model can tell.
        self.categories = [
            name for name in CATEGORIES if name in (*scorer.categories, *self._category_labels)
        ]
        self._thresholds = np.array([manifest.thresholds[language] for language in LANGUAGES])
        self._is_supported = np.array([language in manifest.languages for language in LANGUAGES])

    def __repr__(self) -> str:
        return f"<Detector {self.model}>"

    def score(self, texts: Iterable[str | None], *, language: str | None = None) -> NDArray[np.float32]:
        """The probability that each text is offensive; NaN if it is missing, blank or over 1 MB."""
        posts = rewrite_posts(self.manifest.steps, as_posts(texts), language)
        reading = self._predictor.read(posts, language_index(language), self.threads)
        return offence_scores(reading.prediction.probabilities)

    def check(
        self, text: str | None, *, language: str | None = None, threshold: float | None = None
    ) -> Verdict:
        """The verdict on one text, with its categories and the spans of the words that drove it."""
        results = self.judge([text], language=language, threshold=threshold, spans=True, categories=True)
        return results.verdicts()[0]

    def annotate[Frame](
        self,
        frame: Frame,
        column: Any = "text",
        *,
        language: str | None = None,
        threshold: float | None = None,
        spans: bool = False,
        categories: bool = False,
    ) -> Frame:
        """A copy of a pandas or Polars frame with the result columns added."""
        table: Any = frame
        if not hasattr(table, "hstack") and not hasattr(table, "assign"):
            raise InputError(f"expected a pandas or Polars DataFrame, not {type(frame).__name__}")
        names = list(table.columns)
        if names.count(column) != 1:
            raise InputError(f"the frame needs one column named {column!r}; it has {names}")
        self.check_categories(categories)
        results = self.judge(
            table[column], language=language, threshold=threshold, spans=spans, categories=categories
        )
        annotated: Frame = (
            table.hstack(results.columns(names, categories))
            if hasattr(table, "hstack")
            else table.assign(**results.pandas_columns(names, categories))
        )
        return annotated

    def check_categories(self, are_wanted: bool) -> None:
        if are_wanted and not self.categories:
            raise InputError(f"the model {self.model} has no categories")

    def judge(
        self,
        texts: Iterable[str | None],
        *,
        language: str | None = None,
        threshold: float | None = None,
        spans: bool = False,
        categories: bool = False,
    ) -> Results:
        """Everything that the model says of each text, as arrays."""
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be between 0 and 1, not {threshold}")
        posts, given = as_posts(texts), language_index(language)
        reading = self._predictor.read(
            rewrite_posts(self.manifest.steps, posts, language), given, self.threads
        )
        probabilities, languages, statuses, is_sure = reading.prediction
        scores = offence_scores(probabilities)
        choices = choose_labels(
            probabilities, self._thresholds[languages] if threshold is None else threshold
        )
        statuses = np.where(is_sure & ~self._is_supported[languages], np.int8(UNSUPPORTED), statuses)
        # We never call clean what we could not read.
        choices[(languages == UNKNOWN) | ((statuses != OK) & (choices == 0))] = NONE
        return Results(
            scores=scores,
            probabilities=probabilities,
            choices=choices,
            languages=languages,
            statuses=statuses,
            spans=self._spans(posts, reading.spans(np.flatnonzero(choices > 0)), language) if spans else None,
            labels=self.manifest.labels,
            reports_label=self.manifest.reports_label,
            model=self.model,
            categories=(self._categories(reading, scores) if categories else {})
            | {name: probabilities[:, place] for name, place in self._category_labels.items()},
        )

    def _categories(self, reading: Reading, scores: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
        # Kinds are learnt from offensive posts, so the cleaner a post, the less its own odds are believed.
        names, trust = self.scorer.categories, np.sqrt(np.minimum(2 * scores, 1))
        usual = np.array([USUAL_ODDS[name] for name in names])[:, None]
        odds = usual + trust * (np.maximum(reading.category_odds().T, _LEAST_ODDS) - usual)
        return dict(zip(names, scores * sigmoid(odds), strict=True))

    def _spans(self, posts: Posts, spans: Spans, language: str | None) -> Spans:
        """From the text that the steps left, back to the posts."""
        if steps := self.manifest.steps:
            for post, post_spans in groupby(spans, key=lambda span: int(span[0])):
                rewritten = apply_steps(steps, posts[post], language)
                for span in post_spans:
                    span[1:] = rewritten.source_span(*span[1:])
        return spans


def choose_labels(
    probabilities: NDArray[np.float32], thresholds: float | NDArray[np.float64]
) -> NDArray[np.intp]:
    """The clean label under the threshold, and from there on the likeliest of the others."""
    is_flagged = offence_scores(probabilities) >= np.float32(thresholds)
    choices: NDArray[np.intp] = is_flagged * (1 + probabilities[:, 1:].argmax(axis=1))
    return choices


def load(
    model: str | os.PathLike[str] = "default",
    *,
    threads: int | None = None,
    allow: Iterable[str] | None = None,
    block: Iterable[str] | None = None,
) -> Detector:
    """Open `default`, `fast` or a model folder. Large inputs use `threads` threads, or one for each core.

    The model does not see the words and phrases in `allow`, and a post with one in `block` scores 1.
    """
    if isinstance(model, str) and model in _BUILT_IN:
        folder = Path(__file__).with_name("models") / model
    else:
        folder = Path(model)
        if not (folder / MANIFEST).is_file():
            raise ModelError(f"no model at {folder}: give default, fast or a folder with a {MANIFEST}")
    scorer, manifest = read_folder(folder)
    listed = None if allow is None and block is None else Listed(scorer, allow, block, manifest.steps)
    return Detector(scorer, manifest, threads, listed)


@cache
def _default() -> Detector:
    return load()


def check(text: str | None, *, language: str | None = None, threshold: float | None = None) -> Verdict:
    """The default model's verdict on one text."""
    return _default().check(text, language=language, threshold=threshold)
