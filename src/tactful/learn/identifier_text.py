"""Text to teach language identification with, dressed so that style does not give the language away."""

import random
import re
import zlib

import polars as pl

from tactful.languages import LANGUAGES, OTHER
from tactful.learn.respelling import respelt, without_accents

_EMOJI = "😂😭❤🙏👍🔥😍😊🤔😅👏💔🙄😡🤣✨"
_ASIDES = (
    "lol",
    "haha",
    "ok",
    "omg",
    "xD",
    ":)",
    "wow",
    "RT",
    "Netflix",
    "YouTube",
    "iPhone",
    "Messi",
    "Trump",
)
_TAGS = ("#news", "#tbt", "#love", "#COVID19", "#UCL", "#Eurovision", "#music", "#2020", "#live", "#F1")
_MOST_PER_LANGUAGE = 40_000
_COPIES_OF_OTHERS = 3


def held_out_part(texts: pl.Series) -> pl.Series:
    """A tenth of the sentences in other languages is `development`, a tenth `test`, and the rest `train`."""
    parts = {0: "development", 1: "test"}
    return pl.Series([parts.get(zlib.crc32(text.encode()) % 10, "train") for text in texts], dtype=pl.String)


def dress_as_post(text: str, rng: random.Random) -> str:
    """Add what posts have and tidy sentences lack: mentions, hashtags, emoji, links and careless case."""
    words = re.findall(r"\w{4,}", text)
    text = rng.choices((text, text.lower(), text.upper()), (10, 9, 1))[0]
    before = ["@USER"] * rng.choice((0, 0, 1, 1, 2)) + rng.choices(_ASIDES, k=rng.random() < 0.1)
    after = [
        *rng.choices(_ASIDES, k=rng.random() < 0.1),
        *rng.choices([str(rng.randrange(2030))], k=rng.random() < 0.1),
        *rng.choices([f"#{word}" for word in words] or _TAGS, k=rng.random() < 0.15),
        *rng.choices(_TAGS, k=rng.random() < 0.1),
        *rng.choices(_EMOJI, k=rng.choice((0, 0, 0, 1, 2))),
        *rng.choices(["URL"], k=rng.random() < 0.15),
    ]
    return " ".join([*before, text, *after])


def identifier_text(posts: pl.DataFrame, families: tuple[tuple[str, ...], ...], seed: int) -> pl.DataFrame:
    """From `text` and `language`, the `text` to train on and the `lane` that each belongs to."""
    rng = random.Random(seed)
    is_supported = pl.col("language").is_in(LANGUAGES[:OTHER])
    supported = (
        posts.filter(is_supported).select("text", "language").sample(fraction=1, shuffle=True, seed=seed)
    )
    supported = supported.filter(pl.int_range(pl.len()).over("language") < _MOST_PER_LANGUAGE)
    others = posts.filter(~is_supported).select("text", "language")
    others = others.filter(held_out_part(others["text"]) == "train")
    bare_others = others.with_columns(pl.Series("text", map(without_accents, others["text"]), pl.String))
    rows = pl.concat(
        [
            supported,
            respelt(supported, "latin-script", 0.4, seed),
            respelt(supported, "no-accents", 0.2, seed),
            *[others] * _COPIES_OF_OTHERS,
            bare_others,
        ]
    )

    def fragment(text: str) -> str:
        words = text.split()
        size = rng.choice((2, 3, 4, 6, 8, 12, 20, 20))
        start = rng.randrange(max(len(words) - size, 0) + 1)
        return " ".join(words[start : start + size])

    lanes = {code: lane for lane, code in enumerate(LANGUAGES[:OTHER])}
    lanes |= {code: OTHER + family for family, codes in enumerate(families) for code in codes}
    return pl.DataFrame(
        {
            "text": [dress_as_post(fragment(text), rng) for text in rows["text"]],
            "lane": rows["language"].replace_strict(
                lanes, default=OTHER + len(families), return_dtype=pl.Int64
            ),
        }
    )
