"""Time `detector.score` beside fastText and alt-profanity-check, on real posts with none repeated.

Usage: python benchmarks/scoring_speed.py DATA
"""

import sys
import tempfile
from pathlib import Path

import fasttext
import pandas as pd
import polars as pl
import profanity_check
from timing import median_seconds

import tactful
from tactful.data.corpora import load_corpus
from tactful.threads import usable_threads

TRAIN = ["offenseval-ar", "offenseval-da", "offenseval-el", "offenseval-tr", "olid"]
TEST = ["offenseval-ar", "offenseval-da", "offenseval-el", "offenseval-tr", "offenseval-en"]
PEERS = ["fastText", "alt-profanity-check"]


def train_fasttext(posts):
    """With its default settings, which are its fastest: no subwords and no word n-grams."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        lines = (
            f"__label__{label} {text}\n" for text, label in posts.select("text", "offensive").iter_rows()
        )
        path.write_text("".join(lines), encoding="utf-8")
        return fasttext.train_supervised(str(path), thread=usable_threads(), verbose=0)


def race(title, posts, jobs, rounds):
    texts = posts["text"].unique(maintain_order=True).shuffle(seed=0).to_list()
    containers = {"tactful, Polars": pl.Series, "tactful, pandas": pd.Series}

    def fresh_input(name):
        # Python keeps a string's UTF-8 form once a library has asked for it, which would favour later rounds.
        return (containers.get(name, list)([text.encode().decode() for text in texts]),)

    seconds = median_seconds(jobs, rounds, fresh_input)
    best_peer = min(seconds[name] for name in PEERS)
    print(f"\n{title}: {len(texts):,} posts of {sum(map(len, texts)) / len(texts):.0f} characters")
    for name, time in seconds.items():
        print(f"  {name:<22}{len(texts) / time:>12,.0f} posts/s{best_peer / time:>7.1f} x the faster peer")


def main(data):
    train = pl.concat(load_corpus(Path(data), name) for name in TRAIN)
    test = pl.concat(load_corpus(Path(data), name, "test") for name in TEST)
    detector, peer = tactful.load("fast"), train_fasttext(train)
    jobs = {
        "tactful": detector.score,
        "tactful, one thread": tactful.load("fast", threads=1).score,
        "tactful, Polars": detector.score,
        "tactful, pandas": detector.score,
        "fastText": peer.predict,
        "alt-profanity-check": profanity_check.predict_prob,
    }
    print(f"{detector.model} on {usable_threads()} cores")
    race("Training and test posts", pl.concat([train, test]), jobs, rounds=15)
    race("Test posts", test, jobs, rounds=31)

    def singly(score):
        return lambda texts: [score([text]) for text in texts]

    jobs = {name: singly(jobs[name]) for name in ("tactful", *PEERS)}
    race("One post a call", test.sample(500, seed=0), jobs, rounds=5)


if __name__ == "__main__":
    main(*sys.argv[1:])
