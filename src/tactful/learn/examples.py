"""What a model learns from: labelled rows from a user's files, or from the public corpora."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from tactful.data.corpora import TrainingCorpora, catalogue
from tactful.data.labelled import LabelledTables, Notify
from tactful.data.labels import Labels, listing
from tactful.errors import InputError
from tactful.languages import LANGUAGES, language_index
from tactful.recipes.schema import CorpusUse
from tactful.results import pick
from tactful.scorers.base import Scorer
from tactful.scorers.folder import Source

_FEWEST_ROWS, _FEWEST_PER_LABEL = 20, 5


@dataclass(frozen=True)
class Examples:
    #: `text`, `language`, `target` (into `labels`), `weight`, whether it `calibrates`, and its `corpus`.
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
    is_usable = files.usable_rows(labels, statuses, notify)
    labels = labels.select(is_usable)
    _check_enough(labels)
    clean_index = labels.clean_index(clean)
    if clean_index is None:
        raise InputError(
            f"cannot tell which of {listing(labels.names)} is the clean label; name it with --clean"
        )
    labels = labels.with_first(clean_index)
    frame = (
        texts.filter(is_usable)
        .to_frame("text")
        .with_columns(
            language=pick(LANGUAGES, languages[is_usable]),
            target=labels.indices,
            weight=1.0,
            calibrates=True,
            corpus=pl.lit(None, pl.String),
        )
    )
    sources = [
        Source(Path(table.name).name, int(rows.sum()), "labels", "not recorded", "not recorded")
        for table, rows in zip(files.tables, files.by_table(is_usable), strict=True)
    ]
    return Examples(frame, labels.names, True, sources)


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


def from_corpora(corpora: TrainingCorpora, uses: Sequence[CorpusUse]) -> Examples:
    frames, sources = [], []
    for use in uses:
        posts = corpora.load(use.name).drop_nulls("offensive").rename({"offensive": "target"})
        frames.append(
            posts.with_columns(weight=use.weight, calibrates=use.calibrates, corpus=pl.lit(use.name))
        )
        sources.append(corpus_source(use.name, len(posts), "labels"))
    return Examples(pl.concat(frames), ["NOT", "OFF"], False, sources)


def corpus_source(name: str, rows: int, use: str) -> Source:
    corpus = catalogue()[name]
    return Source(name, rows, use, corpus.credit, corpus.terms)
