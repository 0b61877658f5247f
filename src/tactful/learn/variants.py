"""Changed copies of training rows. Each stays in its original's fold, so gives away no held-out row."""

import random
import tomllib
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from tactful.learn.respelling import respelt
from tactful.recipes.schema import VariantUse

_MOST_HOSTS = 4


def with_variants(examples: pl.DataFrame, uses: Sequence[VariantUse], seed: int) -> pl.DataFrame:
    frames = [examples]
    for number, use in enumerate(uses):
        rows = examples if use.corpus is None else examples.filter(corpus=use.corpus)
        rows = rows if use.language is None else rows.filter(language=use.language)
        if use.kind == "buried":
            copies = _buried(rows, examples, use.share, random.Random(f"{number} {seed}"))
        elif use.kind == "group-named":
            copies = _group_named(rows, use.share, random.Random(f"{number} {seed}"))
        else:
            copies = respelt(rows, use.kind, use.share, seed + number)
        # A copy's words stand elsewhere than its original's.
        copies = copies.drop("spans", strict=False)
        frames.append(copies.with_columns(pl.col("weight") * use.weight, calibrates=False))
    return pl.concat(frames, how="diagonal_relaxed")


def _buried(rows: pl.DataFrame, examples: pl.DataFrame, share: float, rng: random.Random) -> pl.DataFrame:
    """Put rows among clean posts, so that an insult must outweigh whatever surrounds it."""
    clean = examples.filter(target=0, calibrates=True).partition_by("language", "fold", as_dict=True)
    hosts = {key: frame["text"].to_list() for key, frame in clean.items()}

    def bury(text: str, language: str, fold: int) -> str | None:
        if rng.random() >= share or (language, fold) not in hosts:
            return None
        posts = rng.choices(hosts[language, fold], k=rng.randint(1, _MOST_HOSTS))
        posts.insert(rng.randint(0, len(posts)), text)
        return " ".join(posts)

    texts = [bury(*row) for row in rows.select("text", "language", "fold").iter_rows()]
    return rows.with_columns(text=pl.Series(texts, dtype=pl.String)).drop_nulls("text")


def _group_named(rows: pl.DataFrame, share: float, rng: random.Random) -> pl.DataFrame:
    """Put the name of a group into rows, so that the name alone comes to say nothing of the label."""
    lists = tomllib.loads(Path(__file__).with_name("groups.toml").read_text(encoding="utf-8"))
    groups = {language: names.split() for language, names in lists.items()}

    def name(text: str, language: str) -> str | None:
        if rng.random() >= share or language not in groups:
            return None
        words = text.split()
        words.insert(rng.randint(0, len(words)), rng.choice(groups[language]))
        return " ".join(words)

    texts = [name(*row) for row in rows.select("text", "language").iter_rows()]
    # Whether an offensive row is hate now, nobody has said.
    return rows.with_columns(text=pl.Series(texts, dtype=pl.String), hate=None).drop_nulls("text")
