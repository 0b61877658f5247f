"""A system's mistakes, grouped by what the rows themselves can tell of their cause."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tactful.data.columns import Role
from tactful.data.corpora import text_key
from tactful.data.labels import label_key
from tactful.data.read import read_table
from tactful.errors import InputError
from tactful.scorers.classifiers.words import words_of
from tactful.study.evaluation import Judged

FALSE_POSITIVE, FALSE_NEGATIVE, WRONG_CLASS = KINDS = "false positive", "false negative", "wrong class"
WRONG_LABEL, LOADED_WORD, RARE_WORD, OTHER = "likely wrong label", "loaded word", "rare word", "other"
GROUPS = {
    WRONG_LABEL: "The same text has another label elsewhere in these rows, or the system is surer of its"
    " verdict than of half its right ones.",
    LOADED_WORD: "A post labelled clean, with a marked word that the model flags on its own, or that is in at"
    " least three other posts, 70% of them labelled offensive. Where nothing is marked, any word counts.",
    RARE_WORD: "A false positive in which each marked word is in fewer than three other posts. A false"
    " negative with a word that is in only one or two other posts, each labelled offensive, or of which half"
    " the words are in no other post.",
    OTHER: "Nothing that can be counted explains these. Humour and sarcasm land here.",
}

_ERROR, _CATEGORY = Role("error", ("error",)), Role("category", ("category",))
_COMMON_FROM, _LOADED_SHARE = 3, 0.7


def mistakes(judged: Judged) -> pl.DataFrame:
    """The rows of `judged` that are wrong, with their `error` and `group`. The surest come first."""
    is_offensive, is_flagged = pl.col("truth") > 0, pl.col("predicted") > 0
    is_wrong = pl.col("truth") != pl.col("predicted")
    words = pl.Series([words_of(text or "") for text in judged.rows["text"]], dtype=pl.List(pl.String))
    rows = judged.rows.with_columns(words=words.list.unique()).with_columns(
        is_disputed=(pl.col("truth").n_unique().over(text_key(pl.col("text"))) > 1)
        & pl.col("text").is_not_null(),
        sureness=pl.when(is_flagged).then(pl.col("score")).otherwise(-pl.col("score")),
    )
    rows = rows.with_columns(usual=pl.col("sureness").filter(~is_wrong).median().over(is_flagged))
    counts = _word_counts(rows.select("words", offensive=is_offensive))
    wrong = rows.filter(is_wrong).with_columns(
        error=pl.when(~is_offensive)
        .then(pl.lit(FALSE_POSITIVE))
        .when(~is_flagged)
        .then(pl.lit(FALSE_NEGATIVE))
        .otherwise(pl.lit(WRONG_CLASS))
    )
    groups = [_group(row, counts) for row in wrong.iter_rows(named=True)]
    return wrong.with_columns(group=pl.Series(groups, dtype=pl.String)).sort(
        "sureness", descending=True, maintain_order=True
    )


def _word_counts(rows: pl.DataFrame) -> dict[str, tuple[int, int]]:
    """In how many posts each word is, and in how many offensive ones."""
    counts = rows.explode("words").drop_nulls().group_by("words").agg(pl.len(), pl.sum("offensive"))
    return {word: (posts, offensive) for word, posts, offensive in counts.iter_rows()}


def _group(row: dict[str, Any], counts: dict[str, tuple[int, int]]) -> str:
    is_surer = row["usual"] is not None and row["sureness"] > row["usual"] and row["error"] != WRONG_CLASS
    if row["is_disputed"] or is_surer:
        return WRONG_LABEL
    if row["error"] == FALSE_POSITIVE:
        marked = [word for start, end in row["spans"] or () for word in words_of(row["text"][start:end])]
        others = [(counts[word][0] - 1, counts[word][1]) for word in marked or row["words"] if word in counts]
        if row["has_flagged_word"] or any(
            posts >= _COMMON_FROM and offensive >= _LOADED_SHARE * posts for posts, offensive in others
        ):
            return LOADED_WORD
        if marked and all(posts < _COMMON_FROM for posts, _ in others):
            return RARE_WORD
    elif row["error"] == FALSE_NEGATIVE and row["words"]:
        others = [(counts[word][0] - 1, counts[word][1] - 1) for word in row["words"]]
        unseen = sum(posts == 0 for posts, _ in others)
        if 2 * unseen >= len(others) or any(
            0 < posts == offensive < _COMMON_FROM for posts, offensive in others
        ):
            return RARE_WORD
    return OTHER


def sample_to_categorize(wrong: pl.DataFrame, labels: list[str], size: int, seed: int) -> pl.DataFrame:
    """It leaves the computed group out, so as not to steer whoever fills in `category`."""
    names = pl.Series(labels)
    drawn = wrong.sort("file", "line", maintain_order=True)[
        np.random.default_rng(seed).permutation(len(wrong))[:size]
    ]
    return drawn.select(
        "file",
        "line",
        "text",
        label=names.gather(drawn["truth"]),
        predicted=names.gather(drawn["predicted"]),
        score="score",
        error="error",
        category=pl.lit(None, pl.String),
    )


def read_categories(path: Path, encoding: str) -> dict[str, dict[str, int]]:
    """For each kind of error in a filled-in sample, each category's rows, the commonest first."""
    table = read_table(path, wanted=("error", "category"), encoding=encoding)
    if not (table.has(_ERROR) and table.has(_CATEGORY)):
        raise InputError(f"{path} needs the columns error and category, as --errors writes them")
    if table.is_malformed.any():
        raise InputError(f"{table.describe_rows(table.is_malformed, 'malformed')}; mend or remove them")
    errors, categories = (
        table.strings(table.require(role)).str.strip_chars() for role in (_ERROR, _CATEGORY)
    )
    if not categories.str.len_chars().sum():
        raise InputError(f"no row of {path} has a category yet")
    spellings: dict[str, str] = {}
    counts: dict[str, Counter[str]] = {}
    for error, category in zip(errors, categories, strict=True):
        if error or category:
            name = spellings.setdefault(label_key(category or ""), category or "(none given)")
            counts.setdefault((error or "other").lower(), Counter())[name] += 1
    return {error: dict(counts[error].most_common()) for error in sorted(counts, reverse=True)}
