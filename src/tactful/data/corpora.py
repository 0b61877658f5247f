"""The public corpora, as frames of `text`, `language`, `offensive` (1, 0 or null) and DETAILS."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.categories import CATEGORIES
from tactful.data.labelled import LabelledTables
from tactful.data.labels import MISSING
from tactful.data.read import read_table
from tactful.data.written import FILES as WRITTEN_FILES
from tactful.data.written import written_posts
from tactful.errors import RecipeError

#: What only some rows have: each category, the offending `spans`, and the same line in `english`.
DETAILS: dict[str, Any] = {
    **dict.fromkeys(CATEGORIES, pl.Float32),
    "spans": pl.List(pl.List(pl.Int64)),
    "english": pl.String,
}

OWN_TERMS = "Apache-2.0"

Split = Literal["train", "test"]
# Two of the behaviour cases that the models are tested on are in public corpora too.
_CASES = pl.Series(["you are an idiot", "εισαι ηλιθιος"])


class Corpus(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    credit: str
    terms: str
    folder: str = ""
    #: Set for a benchmark as it was published. The other corpora have `lang` and `offensive` on each row.
    language: str | None = None
    train: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    reserved: tuple[str, ...] = ()
    #: For files with no header: the positions of the text and the label.
    columns: tuple[str, str] | None = None
    #: Its labels say only what is hate, so the other rows may be offensive or not.
    marks_hate: bool = False
    #: A corpus that marks hate in the same posts.
    hate_from: str | None = None
    #: A column, and the value in it that marks a threat.
    threat: tuple[str, str] | None = None


@cache
def catalogue() -> dict[str, Corpus]:
    public = msgspec.toml.decode(
        Path(__file__).with_name("corpora.toml").read_bytes(), type=dict[str, Corpus]
    )
    return public | dict.fromkeys(
        WRITTEN_FILES, Corpus("model-written and model-labelled for tactful", OWN_TERMS)
    )


def read_split(data: Path, name: str, split: Split) -> LabelledTables:
    corpus = catalogue().get(name)
    if corpus is None or not getattr(corpus, split):
        known = [
            other for other, entry in catalogue().items() if getattr(entry, split) or other in WRITTEN_FILES
        ]
        raise RecipeError(f"no corpus {name!r} to {split} on; choose from {', '.join(known)}")
    return _read(data, corpus, getattr(corpus, split))


def load_corpus(data: Path, name: str, split: Split = "train") -> pl.DataFrame:
    if name in WRITTEN_FILES:
        return with_details(written_posts(name))
    rows, corpus = read_split(data, name, split), catalogue()[name]
    columns: dict[str, pl.Expr | pl.Series]
    if corpus.language:
        flags = pl.Series(rows.labels().as_flags(None))
        offensive = flags.replace(0, MISSING) if corpus.marks_hate else flags
        columns = {"language": pl.lit(corpus.language), "offensive": offensive}
        if corpus.hate_from:
            hateful = load_corpus(data, corpus.hate_from, split).filter(offensive=1)["text"]
            columns["hate"] = pl.Series(are_among(rows.texts(), hateful))
    else:
        frame = pl.concat(table.frame for table in rows.tables)
        names = {"language": "lang", "offensive": "offensive", "hate": "hate", "english": "en"}
        columns = {name: frame.get_column(own, default=pl.lit(None)) for name, own in names.items()}
        if "spans" in frame.columns:
            columns["spans"] = frame["spans"].str.json_decode(DETAILS["spans"])
        if corpus.threat:
            columns["threat"] = frame[corpus.threat[0]] == corpus.threat[1]
    posts = rows.texts().to_frame("text").with_columns(**columns).drop_nulls("text")
    return with_details(posts.with_columns(pl.col("offensive").cast(pl.Int64).replace(MISSING, None)))


def with_details(posts: pl.DataFrame) -> pl.DataFrame:
    details = [
        pl.lit(posts.get_column(name, default=None)).cast(kind).alias(name) for name, kind in DETAILS.items()
    ]
    return posts.drop(DETAILS, strict=False).with_columns(details)


class TrainingCorpora:
    """Training splits, without the rows that also occur in a test split or probe."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self._loaded: dict[str, pl.DataFrame] = {}
        texts = pl.concat(
            _read(data, corpus, [entry]).texts()
            for corpus in catalogue().values()
            for entry in corpus.test + corpus.reserved
        )
        self._reserved = pl.select(text_key(pl.lit(texts.append(_CASES)))).to_series().drop_nulls().implode()

    def load(self, name: str) -> pl.DataFrame:
        if name not in self._loaded:
            is_reserved = text_key(pl.col("text")).is_in(self._reserved)
            self._loaded[name] = load_corpus(self._data, name).filter(~is_reserved)
        return self._loaded[name]


def _read(data: Path, corpus: Corpus, entries: Sequence[str]) -> LabelledTables:
    files = [
        [
            read_table(data / corpus.folder / name, has_header=not corpus.columns)
            for name in entry.split(" + ")
        ]
        for entry in entries
    ]
    golds = [gold for _, *golds in files for gold in golds]
    return LabelledTables([posts for posts, *_ in files], golds, *corpus.columns or ())


def text_key(text: pl.Expr) -> pl.Expr:
    """The same for texts that differ only in case, punctuation, spacing, mentions and links."""
    bare = text.str.to_lowercase().str.replace_all(r"@\w+|\burl\b|https?://\S+|<lf>|[\p{P}\s]+", "")
    return pl.when(bare != "").then(bare).otherwise(text)


def are_among(texts: pl.Series, others: pl.Series) -> NDArray[np.bool_]:
    is_among = text_key(pl.lit(texts)).is_in(text_key(pl.lit(others)).implode())
    return pl.select(is_among.fill_null(False)).to_series().to_numpy()
