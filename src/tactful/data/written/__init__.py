"""Model-written, model-labelled training posts, for what the public corpora lack.

A TOML file holds sentences, one a line, under `clean`, under `offensive`, or under a key that lists all of
their categories, such as "hate threat". A `{slot}` in a sentence stands for each word of the list with that
name under `[words]`. A file in `lexicon` holds single words, under their ratings from 0 to 9.
"""

import math
import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from tactful.categories import CATEGORIES
from tactful.data.ratings import CHANCES

WRITTEN = "written"
FILES = {WRITTEN: "??/*.toml", "written-introductions": "introductions/*.toml"}
IS_WRITTEN = pl.col("corpus").is_in(list(FILES)).fill_null(False)

_SLOT = re.compile(r"\{(\w+)\}")
_SENTENCES_PER_WORD = 4


def written_posts(corpus: str = WRITTEN) -> pl.DataFrame:
    rows = []
    for path in sorted(Path(__file__).parent.glob(FILES[corpus])):
        document = tomllib.loads(path.read_text(encoding="utf-8"))
        language, lists = document.pop("language"), document.pop("words", {})
        each = document.pop("sentences_per_word", _SENTENCES_PER_WORD)
        words = {slot: re.split(r"\s*[,\n]\s*", text.strip()) for slot, text in lists.items()}
        for key, lines in document.items():
            categories = [None if key == "offensive" else name in key.split() for name in CATEGORIES]
            sentences = _expand(lines.strip().splitlines(), words, each, random.Random(language))
            rows += [(text, language, int(key != "clean"), *categories) for text in sentences]
    schema = {"text": pl.String, "language": pl.String, "offensive": pl.Int64}
    posts = pl.DataFrame(rows, schema | dict.fromkeys(CATEGORIES, pl.Boolean), orient="row")
    return posts.unique(["text", "language"], keep="first", maintain_order=True)


def written_words() -> pl.DataFrame:
    """Offensive words, with the `chance` that a post which holds one offends."""
    rows = [
        (word, path.stem, CHANCES[int(rating)])
        for path in sorted(Path(__file__).parent.glob("lexicon/*.toml"))
        for rating, words in tomllib.loads(path.read_text(encoding="utf-8")).items()
        for word in words.split()
    ]
    return pl.DataFrame(rows, {"text": pl.String, "language": pl.String, "chance": pl.Float32}, orient="row")


def _expand(
    sentences: list[str], words: dict[str, list[str]], each: int, rng: random.Random
) -> Iterator[str]:
    """Each plain sentence once, and each word in up to `each` sentences whose first slot is its own."""
    by_slot: dict[str, list[str]] = {}
    for sentence in sentences:
        if slot := _SLOT.search(sentence):
            by_slot.setdefault(slot[1], []).append(sentence)
        else:
            yield sentence
    for name, templates in by_slot.items():
        # Past the usual number, a sentence is used again, with other words in its further slots.
        pool = templates * math.ceil(each / _SENTENCES_PER_WORD)
        for word in words[name]:
            for template in rng.sample(pool, min(each, len(pool))):
                filled = template.replace(f"{{{name}}}", word, 1)
                yield _SLOT.sub(lambda other: rng.choice(words[other[1]]), filled)
