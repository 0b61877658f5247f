"""A language model's ratings of posts in the public corpora. docs/corpora.md tells how they were made.

A corpus's file holds no text. Each line has a hash of a post, its rating from 0 to 9, the initials of its
categories (`-` for none) and the spans of its offending words. Either of the last two may be unknown.
"""

import hashlib
from pathlib import Path

import polars as pl

from tactful.categories import CATEGORIES
from tactful.errors import RecipeError

_SCHEMA = {"key": pl.String, "rating": pl.Int64, "initials": pl.String, "spans": pl.String}
# About how often people labelled a training post offensive, for each rating.
CHANCES = dict(enumerate((0.01, 0.07, 0.16, 0.28, 0.47, 0.62, 0.76, 0.87, 0.96, 0.99)))


def rated_corpora() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.tsv"))}


def key_of_post(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def ratings_of(corpus: str, texts: pl.Series) -> pl.DataFrame:
    """For each text, the `chance` that it offends, its categories and its `spans`; nulls if it is unrated."""
    files = rated_corpora()
    if corpus not in files:
        raise RecipeError(f"the corpus {corpus!r} has no ratings; these have: {', '.join(files)}")
    ratings = pl.read_csv(files[corpus], separator="\t", schema=_SCHEMA)
    keys = pl.DataFrame({"key": map(key_of_post, texts)}, {"key": pl.String})
    span = pl.element().str.split("-").cast(pl.List(pl.Int64))
    return keys.join(ratings, "key", "left", maintain_order="left").select(
        *(pl.col("initials").str.contains(name[0]).cast(pl.Float32).alias(name) for name in CATEGORIES),
        chance=pl.col("rating").replace_strict(CHANCES, return_dtype=pl.Float32),
        spans=pl.col("spans").str.split(" ").list.eval(span),
    )
