"""Time a model through each interface and on each kind of input, beside the Python list call.

Usage: python benchmarks/interfaces.py DATA {default,fast}

The posts are training and unlabelled text, to which no speed was tuned. A command's time holds its start-up.
"""

import json
import subprocess
import sys
import tempfile
import urllib.request
from functools import partial
from pathlib import Path

import pandas as pd
import polars as pl
from server_speed import serving
from timing import median_seconds

import tactful
from tactful.data.corpora import load_corpus

SOURCES = {
    "ar": "ar-tweets",
    "da": "offenseval-da",
    "el": "offenseval-el",
    "en": "olid",
    "tr": "offenseval-tr",
}
POSTS = {"default": 3000, "fast": 100_000}
POSTS_A_REQUEST, LONG_BYTES = 1000, 20_000


def command(*arguments):
    return partial(subprocess.run, [sys.executable, *map(str, arguments)], check=True, capture_output=True)


def show(title, jobs, counts=None, rounds=1):
    """Each job beside the first."""
    print(f"\n{title}")
    seconds = median_seconds(jobs, rounds)
    costs = {name: time / (counts[name] if counts else 1) for name, time in seconds.items()}
    for name, cost in costs.items():
        figure = f"{1 / cost:>12,.0f} posts/s" if counts else f"{cost:>8.2f} s"
        print(f"  {name:<28}{figure}{cost / next(iter(costs.values())):>8.1f} x the time", flush=True)


def over_http(url, texts):
    for start in range(0, len(texts), POSTS_A_REQUEST):
        body = json.dumps({"texts": texts[start : start + POSTS_A_REQUEST]}).encode()
        urllib.request.urlopen(f"{url}/v1/score", body).read()


def interfaces(detector, model, texts, folder):
    frame, few = pl.DataFrame({"text": texts}), texts[:1000]
    jobs = {
        "a list": partial(detector.score, texts),
        "Polars": partial(detector.annotate, frame),
        "pandas": partial(detector.annotate, pd.DataFrame({"text": texts})),
        "Polars, categories": partial(detector.annotate, frame, categories=True),
        "Polars, spans": partial(detector.annotate, frame, spans=True),
        "a list, with a word list": partial(tactful.load(model, block=["noob"]).score, texts),
    }
    singly = {
        "score, one a call": lambda: [detector.score([text]) for text in few],
        "check, one a call": lambda: [detector.check(text) for text in few],
    }
    for suffix, write in (
        ("csv", frame.write_csv),
        ("jsonl", frame.write_ndjson),
        ("parquet", frame.write_parquet),
    ):
        write(path := folder / f"posts.{suffix}")
        jobs[f"score, {suffix}"] = command(
            "-m", "tactful", "score", path, "-o", folder / f"out.{suffix}", "--model", model
        )
    with serving(model) as (_, url):
        jobs["HTTP, 1,000 a request"] = partial(over_http, url, texts)
        counts = dict.fromkeys(jobs, len(texts)) | dict.fromkeys(singly, len(few))
        show(f"Interfaces, {len(texts):,} posts", jobs | singly, counts)


def inputs(detector, data, texts, pools):
    joined = " ".join(texts).encode()
    kinds = {
        "all five languages": texts,
        **{language: pool.head(len(texts) // 3).to_list() for language, pool in pools.items()},
        "chat-length lines": load_corpus(data, "xed-subtitles")["text"].head(len(texts)).to_list(),
        "20 kB comments": [
            joined[start : start + LONG_BYTES].decode(errors="ignore")
            for start in range(0, len(joined), LONG_BYTES)
        ],
    }
    jobs = {name: partial(detector.score, own) for name, own in kinds.items()}
    show("Inputs", jobs, {name: len(own) for name, own in kinds.items()})


def main(data, model):
    detector, data = tactful.load(model), Path(data)
    pools = {
        language: load_corpus(data, name)["text"].unique(maintain_order=True)
        for language, name in SOURCES.items()
    }
    everything = pl.concat(pools.values())
    texts = everything.sample(min(POSTS[model], len(everything)), shuffle=True, seed=0).to_list()
    print(detector.model)
    with tempfile.TemporaryDirectory() as scratch:
        interfaces(detector, model, texts, Path(scratch))
    inputs(detector, data, texts, pools)
    cold = {
        "alt-profanity-check": command(
            "-c", "import profanity_check; profanity_check.predict(['you moron'])"
        ),
        "tactful check": command("-m", "tactful", "check", "you moron", "--model", model),
        "tactful --help": command("-m", "tactful", "--help"),
    }
    show("A cold process", cold, rounds=3)


if __name__ == "__main__":
    main(*sys.argv[1:])
