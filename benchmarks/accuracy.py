"""Measure a model on the test splits and probes. Nothing printed here may choose a setting.

Usage: python benchmarks/accuracy.py DATA [MODEL]
"""

import random
import sys
from pathlib import Path

import numpy as np
import polars as pl
from probes import disguised, joined, span_f1
from scipy.stats import spearmanr

import tactful
from tactful.categories import ATTRIBUTES
from tactful.data.corpora import load_corpus
from tactful.languages import LANGUAGES
from tactful.learn.audit import OFFICIAL
from tactful.learn.identifier_text import dress_as_post, held_out_part
from tactful.learn.respelling import respelt
from tactful.metrics import area_under_roc, percent, summarise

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


def mean_f1(tests):
    return 100 * np.mean([summary(posts)["macro_f1"] for posts in tests.values()])


def offence(detector, data, tests):
    """The model card has the figures for each test set and group."""
    print(f"Mean macro-F1, language not given: {mean_f1(tests):.2f}")
    for name in ("offenseval-ar", "offenseval-el"):
        posts = judged(detector, respelt(load_corpus(data, name, "test"), "latin-script", 1, seed=1))
        print(f"  {name}, respelt in Latin letters: {percent(summary(posts)['macro_f1'])}")
    hidden = {}
    for name in OFFICIAL:
        posts = load_corpus(data, name, "test")
        texts = pl.Series(disguised(posts["text"], detector.judge(posts["text"], spans=True).verdicts()))
        hidden[name] = judged(
            detector, posts.with_columns(text=pl.when(offensive=1).then(texts).otherwise("text"))
        )
    print(f"  with the marked words of offensive posts disguised: {mean_f1(hidden):.2f}")
    posts = load_corpus(data, "en-toxic-spans-test", "test")
    verdicts = detector.judge(posts["text"], spans=True).verdicts()
    print(f"Span F1: {percent(span_f1(posts['spans'].to_list(), verdicts))}")


def length(detector, tests):
    pools = {name[-2:]: posts.filter(truth=0)["text"].to_list() for name, posts in tests.items()}
    for count, each in ((1, 1000), (5, 200), (20, 200), (100, 40)):
        alarms, found = (
            (detector.judge(joined(pools, count, each, planted)).choices > 0).mean()
            for planted in (False, True)
        )
        print(f"Flagged, {count} joined clean test posts: {alarms:.1%}; with an insult planted: {found:.1%}")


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
    results = detector.judge(comments["text"], categories=True)
    ours = np.array([*map(detector.manifest.perspective_scales["TOXICITY"], results.scores)])
    for threshold in (0.5, 0.8):
        said, truth = ours >= threshold, comments["TOXICITY"].to_numpy() >= threshold
        f1 = 2 * (said & truth).sum() / (said.sum() + truth.sum())
        print(f"F1 against Perspective at {threshold}: {f1:.3f}")
    for attribute, name in ATTRIBUTES.items():
        theirs, both = comments[attribute].to_numpy(), (results.categories[name], results.scores)
        ranks = " and ".join(f"{spearmanr(theirs, scores).statistic:.3f}" for scores in both)
        areas = " and ".join(f"{area_under_roc(theirs >= 0.5, scores):.3f}" for scores in both)
        print(f"By {name} and by score: Spearman {ranks}; AUC {areas}, for {(theirs >= 0.5).sum()} from 0.5")


def main(data, model="default"):
    detector, data = tactful.load(model), Path(data)
    print(detector.model)
    tests = {name: judged(detector, load_corpus(data, name, "test")) for name in OFFICIAL}
    offence(detector, data, tests)
    perspective(detector, data)
    length(detector, tests)
    language(detector, data, tests)


if __name__ == "__main__":
    main(*sys.argv[1:])
