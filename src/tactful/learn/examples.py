"""What a model learns from: labelled rows from a user's files, or from the public corpora."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.data.corpora import DETAILS, OWN_TERMS, TrainingCorpora, are_among, catalogue, with_details
from tactful.data.labelled import LabelledTables, Notify
from tactful.data.labels import FLAGS, MISSING, Labels, listing
from tactful.data.ratings import ratings_of
from tactful.data.written import written_words
from tactful.errors import InputError
from tactful.languages import LANGUAGES, language_index
from tactful.learn.lexicon import lexicon_share
from tactful.recipes.learners import NgramSettings
from tactful.recipes.schema import CorpusUse, Recipe
from tactful.results import pick
from tactful.scorers.base import Scorer
from tactful.scorers.folder import Source

_FEWEST_ROWS, _FEWEST_PER_LABEL = 20, 5
_TAUGHT = 0.5


@dataclass(frozen=True)
class Examples:
    #: `text`, `language`, `target` (into `labels`), `weight`, whether it `calibrates`, its `corpus`,
    #: whether its label `is_inferred` from a confidence, the share of its label that is `taught` by a
    #: teacher, and the corpora's DETAILS. A row that only a teacher can label has the target MISSING.
    frame: pl.DataFrame
    labels: list[str]  # The clean one first.
    reports_label: bool
    sources: list[Source]


def from_files(
    files: LabelledTables, clean: str | None, language: str | None, reader: Scorer, notify: Notify
) -> Examples:
    """`reader` only tells each row's language, and whether it can be read."""
    texts, labels = files.texts(), files.labels()
    _, languages, statuses, _ = reader.predict(texts, language_index(language))
    is_inferred = np.concatenate([np.full(len(table.frame), table.is_inferred) for table in files.tables])
    is_usable = files.usable_rows(labels, statuses, notify, overruled=_overruled(texts, labels, is_inferred))
    labels = labels.select(is_usable)
    _check_enough(labels)
    clean_index = labels.clean_index(clean)
    if clean_index is None:
        raise InputError(
            f"cannot tell which of {listing(labels.names)} is the clean label; name it with --clean"
        )
    labels = labels.with_first(clean_index)
    frame = labelled_rows(texts.filter(is_usable), pick(LANGUAGES, languages[is_usable]), labels.indices)
    frame = frame.with_columns(is_inferred=is_inferred[is_usable])
    sources = [
        Source(Path(table.name).name, int(rows.sum()), "labels", "not recorded", "not recorded")
        for table, rows in zip(files.tables, files.by_table(is_usable), strict=True)
    ]
    return Examples(frame, labels.names, True, sources)


def labelled_rows(
    texts: pl.Series, languages: pl.Series | pl.Expr, targets: NDArray[np.int64]
) -> pl.DataFrame:
    return with_details(texts.to_frame("text")).with_columns(
        language=languages,
        target=targets,
        weight=1.0,
        calibrates=True,
        corpus=pl.lit(None, pl.String),
        is_inferred=False,
        taught=_TAUGHT,
    )


def _overruled(texts: pl.Series, labels: Labels, is_inferred: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Rows labelled from a confidence whose text a person labelled too. They would give its fold away."""
    if not is_inferred.any():
        return is_inferred
    return is_inferred & are_among(texts, texts.filter(~is_inferred & (labels.indices != MISSING)))


def _check_enough(labels: Labels) -> None:
    if len(labels.names) == 1:
        raise InputError(f"every row has the label {labels.names[0]!r}; training needs two classes or more")
    if len(labels.indices) < _FEWEST_ROWS:
        raise InputError(f"too few rows: {len(labels.indices)} are usable, and training needs {_FEWEST_ROWS}")
    counts = np.bincount(labels.indices)
    if rare := [name for name, count in zip(labels.names, counts, strict=True) if count < _FEWEST_PER_LABEL]:
        raise InputError(
            f"too few rows with the label {listing(rare)}; each needs at least {_FEWEST_PER_LABEL}"
        )


def from_corpora(corpora: TrainingCorpora, uses: Sequence[CorpusUse], keeps_unlabelled: bool) -> Examples:
    frames, sources = [], []
    for use in uses:
        posts = corpora.load(use.name)
        posts = posts if keeps_unlabelled else posts.drop_nulls("offensive")
        rows = labelled_rows(
            posts["text"], posts["language"], posts["offensive"].fill_null(MISSING).to_numpy()
        )
        own = {"weight": use.weight, "calibrates": use.calibrates, "taught": use.taught}
        frames.append(rows.with_columns(*posts.select(*DETAILS), corpus=pl.lit(use.name), **own))
        purpose = "labels" if posts["offensive"].count() else "text for a teacher to label"
        sources.append(corpus_source(use.name, len(posts), purpose))
        if use.rated:
            count = ratings_of(use.name, posts["text"])["chance"].count()
            sources.append(Source(use.name, count, "ratings", "model-labelled for tactful", OWN_TERMS))
    return Examples(pl.concat(frames), FLAGS, False, sources)


def lexicon_sources(recipe: Recipe, labels: Sequence[str]) -> list[Source]:
    learners = [getattr(part.learner, "ngram", part.learner) for part in recipe.parts()]
    if not any(isinstance(own, NgramSettings) and lexicon_share(own, len(labels)) for own in learners):
        return []
    return [Source("lexicon", len(written_words()), "words", "model-written for tactful", OWN_TERMS)]


def corpus_source(name: str, rows: int, use: str) -> Source:
    corpus = catalogue()[name]
    return Source(name, rows, use, corpus.credit, corpus.terms)
