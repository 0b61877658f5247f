"""Lessons that look like the windows of a long post, which start and end in the middle of a sentence."""

import random

import polars as pl

_WORDS = pl.col("text").str.extract_all(r"\S+")


def window_lessons(lessons: pl.DataFrame, size: int, share: float, seed: int) -> pl.DataFrame:
    """About `share` as many as the lessons, each of `size` words.

    Half are short posts of any label between the ends of two clean ones. The others are cut from clean posts.
    """
    rows = lessons.drop("spans").with_columns(words=_WORDS).drop_nulls("language")
    clean = rows.filter(pl.col("target") == 0, pl.col("shares").arr.first() > 0.9)
    hosts: dict[str, list[list[str]]] = {
        key: own["words"].to_list() for (key,), own in clean.partition_by("language", as_dict=True).items()
    }
    short = rows.filter(pl.col("words").list.len() <= size, pl.col("language").is_in(list(hosts)))
    rng, count = random.Random(seed), round(share * len(lessons) / 2)

    def surrounded(words: list[str], language: str) -> list[str]:
        before, after = rng.choices(hosts[language], k=2)
        spare = size - len(words)
        first = rng.randint(0, min(spare, len(before)))
        return before[len(before) - first :] + words + after[: spare - first]

    def cut(words: list[str], language: str) -> list[str]:
        first = rng.randint(0, max(len(words) - 1, 0))
        return (words[first:] + rng.choice(hosts[language]))[:size]

    parts = []
    for pool, change in ((short, surrounded), (clean, cut)):
        own = pool.sample(min(count, len(pool)), seed=seed)
        texts = [" ".join(change(*row)) for row in own.select("words", "language").iter_rows()]
        parts.append(own.drop("words").with_columns(text=pl.Series(texts, dtype=pl.String)))
    return pl.concat(parts)
