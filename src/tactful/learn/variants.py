"""Changed copies of training rows. Each stays in its original's fold, so gives away no held-out row."""

import random
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from tactful.learn.respelling import respelt
from tactful.recipes.schema import VariantUse

#: From a row's text, language and fold, the text of its copy, if it has one.
Change = Callable[[str, str, int], str | None]

_MOST_HOSTS = 4


def with_variants(examples: pl.DataFrame, uses: Sequence[VariantUse], seed: int) -> pl.DataFrame:
    frames = [examples]
    for number, use in enumerate(uses):
        rows = examples if use.corpus is None else examples.filter(corpus=use.corpus)
        rows = rows if use.language is None else rows.filter(language=use.language)
        rng = random.Random(f"{number} {seed}")
        if use.kind == "buried":
            copies = _changed(rows, use.share, rng, _burying(examples, rng))
        elif use.kind == "group-named":
            # Whether an offensive row is hate now, nobody has said.
            copies = _changed(rows, use.share, rng, _naming_groups(rng)).with_columns(hate=None)
        else:
            copies = respelt(rows, use.kind, use.share, seed + number)
        # A copy's words stand elsewhere than its original's.
        copies = copies.drop("spans", strict=False)
        frames.append(copies.with_columns(pl.col("weight") * use.weight, calibrates=False))
    return pl.concat(frames, how="diagonal_relaxed")


def _changed(rows: pl.DataFrame, share: float, rng: random.Random, change: Change) -> pl.DataFrame:
    texts = [
        change(*row) if rng.random() < share else None
        for row in rows.select("text", "language", "fold").iter_rows()
    ]
    return rows.with_columns(text=pl.Series(texts, dtype=pl.String)).drop_nulls("text")


def _burying(examples: pl.DataFrame, rng: random.Random) -> Change:
    """Put rows among clean posts, so that an insult must outweigh whatever surrounds it."""
    clean = examples.filter(target=0, calibrates=True).partition_by("language", "fold", as_dict=True)
    hosts = {key: frame["text"].to_list() for key, frame in clean.items()}

    def bury(text: str, language: str, fold: int) -> str | None:
        if (language, fold) not in hosts:
            return None
        posts = rng.choices(hosts[language, fold], k=rng.randint(1, _MOST_HOSTS))
        posts.insert(rng.randint(0, len(posts)), text)
        return " ".join(posts)

    return bury


def _naming_groups(rng: random.Random) -> Change:
    """Put the name of a group into rows, so that the name alone comes to say nothing of the label."""
    lists = tomllib.loads(Path(__file__).with_name("groups.toml").read_text(encoding="utf-8"))
    groups = {language: names.split() for language, names in lists.items()}

    def name(text: str, language: str, fold: int) -> str | None:
        if language not in groups:
            return None
        words = text.split()
        words.insert(rng.randint(0, len(words)), rng.choice(groups[language]))
        return " ".join(words)

    return name
