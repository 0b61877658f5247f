"""Dealing rows into folds."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.data.corpora import text_key
from tactful.errors import InputError

NO_FOLD = -1


def deal(texts: pl.Series, targets: NDArray[np.int64], folds: int, seed: int) -> NDArray[np.int64]:
    """Deal each label's texts evenly into folds, keeping repeats of a text together."""
    firsts, group_of_row = _groups(texts)
    order = np.lexsort((np.random.default_rng(seed).random(len(firsts)), targets[firsts]))
    dealt: NDArray[np.int64] = (np.argsort(order) % folds)[group_of_row]
    return dealt


def assign_folds(frame: pl.DataFrame, labels: Sequence[str], folds: int, seed: int) -> NDArray[np.int64]:
    """As `deal`, and it refuses rows that would leave a fold's model without one of the labels.

    Beside rows that people labelled, those labelled from a confidence are never held out.
    """
    targets, is_inferred = frame["target"].to_numpy(), frame["is_inferred"].to_numpy()
    if is_inferred.any() and not is_inferred.all():
        dealt = np.full(len(frame), NO_FOLD)
        dealt[~is_inferred] = assign_folds(frame.filter(~is_inferred), labels, folds, seed)
        return dealt
    dealt = deal(frame["text"], targets, folds, seed)
    for index, label in enumerate(labels):
        if len(np.unique(dealt[targets == index])) < 2:
            raise InputError(f"too few different texts with the label {label!r}; none could be held out")
    return dealt


def folds_by_corpus(frame: pl.DataFrame, labels: Sequence[str], folds: int, seed: int) -> NDArray[np.int64]:
    """A corpus is dealt alone, so that it keeps its folds whatever joins it. Rows with no label have none."""
    dealt = np.full(len(frame), NO_FOLD)
    for rows in frame.with_row_index().filter(pl.col("target") >= 0).partition_by("corpus"):
        dealt[rows["index"]] = (
            assign_folds(rows, labels, folds, seed)
            if rows["calibrates"].any()
            else deal(rows["text"], rows["target"].to_numpy(), folds, seed)
        )
    return dealt


def _groups(texts: pl.Series) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    keys = texts.to_frame("text").lazy().select(key=text_key(pl.col("text"))).collect(engine="streaming")
    first_rows = keys.with_row_index().select(pl.col("index").first().over("key")).to_series()
    return np.unique(first_rows.to_numpy(), return_inverse=True)
