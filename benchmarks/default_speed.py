"""Time the `default` model beside `unitary/toxic-bert` on the English test posts, and alone on each language.

Usage: python benchmarks/default_speed.py DATA [MODEL]
"""

import sys
from functools import partial
from pathlib import Path

from timing import median_seconds
from toxic_bert import ToxicBert

import tactful
from tactful.data.corpora import load_corpus
from tactful.learn.audit import OFFICIAL

# The peer would take minutes on them all.
PEER_POSTS = 640


def main(data, model="default"):
    detector, peer = tactful.load(model), ToxicBert()
    tests = {
        name: load_corpus(Path(data), name, "test")["text"].unique(maintain_order=True) for name in OFFICIAL
    }
    english = tests["offenseval-en"].sample(PEER_POSTS, seed=0).to_list()
    jobs = {
        "toxic-bert": partial(peer, english),
        "tactful": partial(detector.score, english),
        "with spans and categories": partial(detector.judge, english, spans=True, categories=True),
    }
    seconds = median_seconds(jobs, rounds=2)
    print(f"{detector.model}, on {PEER_POSTS} English test posts")
    for name, time in seconds.items():
        print(f"  {name:<26}{PEER_POSTS / time:>8,.0f} posts/s{seconds['toxic-bert'] / time:>7.1f} x")
    for name, time in median_seconds(
        {name: partial(detector.score, own) for name, own in tests.items()}, 1
    ).items():
        print(f"  all of {name:<19}{len(tests[name]) / time:>8,.0f} posts/s")


if __name__ == "__main__":
    main(*sys.argv[1:])
