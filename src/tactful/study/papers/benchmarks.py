"""The papers' corpora as rows to learn from, split as they were published."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from tactful.data.corpora import Split, are_among, catalogue, load_corpus, read_split
from tactful.data.labels import MISSING, parse_labels
from tactful.learn.examples import Examples, labelled_rows
from tactful.study.papers import Further, Task


def benchmark(data: Path, name: str, *splits: Split) -> Examples:
    parts = [read_split(data, name, split) for split in splits]
    texts = pl.concat(part.texts() for part in parts)
    labels = parse_labels(pl.concat(part.label_cells() for part in parts))
    is_usable = (labels.indices != MISSING) & texts.is_not_null().to_numpy()
    labels = labels.select(is_usable)
    labels = labels.with_first(labels.clean_index(None) or 0)
    frame = labelled_rows(texts.filter(is_usable), pl.lit(catalogue()[name].language), labels.indices)
    return Examples(frame, labels.names, True, [])


def task_examples(data: Path, task: Task, seed: int) -> Examples:
    examples = benchmark(data, task.corpus, *task.splits)
    if task.further is None:
        return examples
    return replace(
        examples, frame=pl.concat([examples.frame, _further(data, task.further, examples.frame, seed)])
    )


def _further(data: Path, further: Further, own: pl.DataFrame, seed: int) -> pl.DataFrame:
    frames = [load_corpus(data, name).drop_nulls("offensive") for name in further.corpora]
    frames = [frame.filter(~are_among(frame["text"], own["text"])) for frame in frames]
    size = further.rows
    if further.is_inferred:
        frames, size = (
            pl.concat(frames).sort("offensive", maintain_order=True).partition_by("offensive"),
            size and size // 2,
        )
    rng = np.random.default_rng(seed)
    posts = pl.concat(frame[np.sort(rng.permutation(len(frame))[:size])] for frame in frames)
    rows = labelled_rows(posts["text"], posts["language"], posts["offensive"].to_numpy())
    return rows.with_columns(is_inferred=further.is_inferred)
