"""Labels that need not be certain: each row's `shares` of the labels, and what teachers add to them.

A category's value is its probability given that the post offends, or null where nobody has said.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.categories import CATEGORIES
from tactful.data.ratings import ratings_of
from tactful.learn.progress import Progress
from tactful.learn.store import Store, key_of
from tactful.recipes.schema import CorpusUse

Floats = NDArray[np.float32]

#: The rows to which a teacher that also tells categories has something to add.
IS_TEACHABLE = (pl.col("target") != 0) | (pl.col("taught") > 0)
_ROWS_AT_ONCE = 2000


def with_shares(rows: pl.DataFrame, label_count: int) -> pl.DataFrame:
    """All on its own label, or NaN for a row that has none."""
    choices = np.vstack([np.eye(label_count), np.full(label_count, np.nan)]).astype(np.float32)
    return rows.with_columns(shares=choices[rows["target"].to_numpy()])  # MISSING counts from the end.


def reweighed(by_corpus: Mapping[str, float]) -> pl.Expr:
    """Each row's weight, times its corpus's factor if that has one."""
    return pl.col("weight") * pl.col("corpus").replace_strict(by_corpus, default=1.0, return_dtype=pl.Float64)


def is_labelled(rows: pl.DataFrame) -> NDArray[np.bool_]:
    return rows["shares"].arr.first().is_not_nan().to_numpy()


def asked(
    store: Store, title: str, teacher: Any, texts: pl.Series, ask: Callable[[list[str]], Floats], width: int
) -> Floats:
    """What a teacher says of each text, or NaN for a null. It is stored under `teacher`."""
    distinct = texts.drop_nulls().unique(maintain_order=True)
    progress, parts = Progress(title, len(distinct), unit="post"), []
    for start in range(0, len(distinct), _ROWS_AT_ONCE):
        part = distinct[start : start + _ROWS_AT_ONCE].to_list()
        parts.append(store.result(key_of(teacher, part), lambda part=part: {"said": ask(part)})["said"])  # type: ignore[misc]
        progress.update(start + len(part))
    places = texts.replace_strict(distinct, range(len(distinct)), default=-1, return_dtype=pl.Int64)
    said: Floats = np.vstack([*parts, np.full((1, width), np.nan, np.float32)])[places.to_numpy()]
    return said


def rated(rows: pl.DataFrame, uses: Sequence[CorpusUse]) -> pl.DataFrame:
    """The packaged ratings as a teacher, which also marks words. It notes whether each row `is_rated`."""
    shares = {use.name: use.rated for use in uses}
    parts = []
    for (corpus,), own in rows.partition_by("corpus", as_dict=True).items():
        if share := shares.get(corpus):
            said = ratings_of(corpus, own["text"])
            chances = said["chance"].to_numpy()
            own = taught(own, np.column_stack((1 - chances, chances)), said[CATEGORIES].to_numpy(), share)
            parts.append(own.with_columns(pl.coalesce("spans", said["spans"]), is_rated=~np.isnan(chances)))
        else:
            parts.append(own.with_columns(is_rated=False))
    return pl.concat(parts)


def taught(
    rows: pl.DataFrame, shares: Floats, categories: Floats | None = None, share: float | None = None
) -> pl.DataFrame:
    """Mix a teacher's shares into the rows' own, and fill in their categories. NaN says nothing.

    The teacher has this `share` in each label, or else the row's `taught`.
    """
    own, weights = rows["shares"].to_numpy(), share or rows["taught"].to_numpy()[:, None]
    mixed = np.where(np.isnan(own), shares, np.where(np.isnan(shares), own, own + weights * (shares - own)))
    said = {} if categories is None else dict(zip(CATEGORIES, categories.T, strict=True))
    filled = [pl.col(name).fill_null(pl.Series(values, nan_to_null=True)) for name, values in said.items()]
    return rows.with_columns(*filled, shares=mixed.astype(np.float32))
