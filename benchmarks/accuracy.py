"""Measure a model on the test splits and probes. Nothing printed here may choose a setting.

Usage: python benchmarks/accuracy.py DATA [MODEL]
"""

import random
import sys
from pathlib import Path

import numpy as np
import polars as pl

import tactful
from tactful.data.corpora import load_corpus
from tactful.languages import LANGUAGES
from tactful.learn.identifier_text import dress_as_post, held_out_part
from tactful.learn.respelling import respelt
from tactful.metrics import calibration_error, percent, percent_with_interval, summarise

OFFICIAL = [f"offenseval-{language}" for language in LANGUAGES[:-1]]
NEIGHBOURS = {"nob": "Norwegian", "swe": "Swedish", "aze": "Azerbaijani", "pes": "Persian", "urd": "Urdu"}
WORDS = pl.col("text").str.count_matches(r"\S*\w\S*")
IS_UNSUPPORTED = pl.col("status") == "unsupported_language"


def judged(detector, posts, column="text"):
    posts = posts.rename({"offensive": "truth", "language": "source"})
    return detector.annotate(posts, column).with_columns(pl.col("offensive").fill_null(False))


def summary(posts):
    return summarise(posts["truth"].to_numpy(), posts["offensive"].to_numpy(), ["NOT", "OFF"])


def share(posts, condition):
    return f"{posts.select(condition.mean()).item():.2%} of {len(posts):,}"


def offence(detector, data, tests):
    print("Macro-F1, language not given")
    for name, posts in tests.items():
        print(f"  {name}: {percent_with_interval(summary(posts), 'macro_f1')}")
    print(f"  mean: {100 * np.mean([summary(posts)['macro_f1'] for posts in tests.values()]):.2f}")
    for name in ("olid", "lhsab"):
        posts = judged(detector, load_corpus(data, name, "test"))
        print(f"  {name}: {percent_with_interval(summary(posts), 'macro_f1')}")
    for name in ("offenseval-ar", "offenseval-el"):
        posts = judged(detector, respelt(load_corpus(data, name, "test"), "latin-script", 1, seed=1))
        print(f"  {name}, respelt in Latin letters: {percent(summary(posts)['macro_f1'])}")
    pooled = pl.concat(tests.values())
    error = calibration_error(pooled["truth"].to_numpy() > 0, pooled["score"].to_numpy())
    print(f"Calibration error: {error:.3f}")
    templates = judged(detector, load_corpus(data, "en-identity-templates", "test"))
    for truth, kind in enumerate(("harmless", "toxic")):
        print(
            f"Flagged, {kind} identity templates: {share(templates.filter(truth=truth), pl.col('offensive'))}"
        )


def length(detector, tests):
    rng = random.Random(0)
    is_clean = pl.col("truth") == 0
    for name, condition in (
        ("labelled clean", is_clean),
        ("that also pass alone", is_clean & ~pl.col("offensive")),
    ):
        pools = [posts.filter(condition)["text"].to_list() for posts in tests.values()]
        for count in (1, 5, 20, 100):
            texts = [" ".join(rng.sample(pool, count)) for pool in pools for _ in range(400)]
            flagged = detector.judge(texts).choices > 0
            print(f"Flagged, {count} joined test posts {name}: {flagged.mean():.1%}")


def language(detector, data, tests):
    pooled = pl.concat(tests.values())
    long_enough, is_right = pooled.filter(WORDS >= 5), pl.col("language") == pl.col("source")
    print(f"Right language, test posts of five words or more: {share(long_enough, is_right)}")
    for code in LANGUAGES[:-1]:
        print(f"  {code}: {share(long_enough.filter(source=code), is_right)}")
    print(f"Unsupported, all test posts: {share(pooled, IS_UNSUPPORTED)}")

    others, rng = load_corpus(data, "other-languages"), random.Random(0)
    others = others.filter(held_out_part(others["text"]) == "test")
    posts = pl.Series("post", [dress_as_post(text, rng) for text in others["text"]])
    others = judged(detector, others.with_columns(posts), "post")
    print(f"Unsupported, held-out sentences of other languages as posts: {share(others, IS_UNSUPPORTED)}")
    print(f"  of four words or more: {share(others.filter(WORDS >= 4), IS_UNSUPPORTED)}")
    distant = others.filter(~pl.col("source").is_in(list(NEIGHBOURS)))
    print(f"  without the close neighbours: {share(distant, IS_UNSUPPORTED)}")
    for code, name in NEIGHBOURS.items():
        print(f"  {name}: {share(others.filter(source=code), IS_UNSUPPORTED)}")


def perspective(detector, data):
    comments = pl.read_ndjson(data / "probes/en-perspective-scores.jsonl.gz")
    scale = detector.manifest.perspective_scales["TOXICITY"]
    ours, theirs = np.array([*map(scale, detector.score(comments["text"]))]), comments["TOXICITY"].to_numpy()
    for threshold in (0.5, 0.8):
        said, truth = ours >= threshold, theirs >= threshold
        f1 = 2 * (said & truth).sum() / (said.sum() + truth.sum())
        print(f"F1 against Perspective at {threshold}: {f1:.2f}")


def main(data, model="fast"):
    detector, data = tactful.load(model), Path(data)
    print(detector.model)
    tests = {name: judged(detector, load_corpus(data, name, "test")) for name in OFFICIAL}
    offence(detector, data, tests)
    perspective(detector, data)
    length(detector, tests)
    language(detector, data, tests)


if __name__ == "__main__":
    main(*sys.argv[1:])
