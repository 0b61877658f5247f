"""Time each feature through each interface and on each kind of input, beside the list call or a peer.

Usage: python benchmarks/interfaces.py DATA {default,fast} [PART...]

The parts are calls, inputs, files, learning and start-up. The posts are training and unlabelled text, to
which no speed was tuned. A call that takes over three times as long as the list's is profiled.
"""

import cProfile
import pstats
import sys
import tempfile
import urllib.request
from collections import Counter
from functools import partial
from pathlib import Path

import commands
import msgspec
import pandas as pd
import polars as pl
from server_speed import serving
from timing import show

import tactful
from tactful.data.corpora import load_corpus

SOURCES = {
    "ar": "ar-tweets",
    "da": "offenseval-da",
    "el": "offenseval-el",
    "en": "olid",
    "tr": "offenseval-tr",
}
POSTS, FILE_ROWS = {"default": 3000, "fast": 100_000}, {"default": 6000, "fast": 1_000_000}
ROUNDS = {"default": 1, "fast": 5}
POSTS_A_REQUEST, LONG_BYTES, LABELLED_ROWS = 1000, 20_000, 8000
DETAILS = {"": {}, ", categories": {"categories": True}, ", spans": {"spans": True}}
LISTED = ["noob", "free money", "crypto*", "taber", "χαζός", "aptal*", "سخيف"]


def over_http(url, texts, **options):
    for start in range(0, len(texts), POSTS_A_REQUEST):
        body = msgspec.json.encode({"texts": texts[start : start + POSTS_A_REQUEST], **options})
        urllib.request.urlopen(f"{url}/v1/score", body).read()


def as_served(detector, texts, **options):
    """What the server does with those requests, without a socket."""
    for start in range(0, len(texts), POSTS_A_REQUEST):
        posts = msgspec.json.decode(msgspec.json.encode(texts[start : start + POSTS_A_REQUEST]))
        msgspec.json.encode(detector.judge(posts, **options).verdicts())


def in_process(load, texts):
    detector, few = load(), texts[:1000]
    frames = {"Polars": pl.DataFrame({"text": texts}), "pandas": pd.DataFrame({"text": texts})}
    jobs = {"a list": partial(detector.score, texts)}
    for details, options in DETAILS.items():
        jobs |= {name + details: partial(detector.annotate, own, **options) for name, own in frames.items()}
    jobs["a list, with a word list"] = partial(load(block=LISTED).score, texts)
    jobs["normalize, a list"] = partial(tactful.normalize, texts)
    singly = {
        "score, one a call": lambda: [detector.score([text]) for text in few],
        "check, one a call": lambda: [detector.check(text) for text in few],
    }
    return jobs | singly, dict.fromkeys(jobs, len(texts)) | dict.fromkeys(singly, len(few))


def calls(model, texts):
    jobs, counts = in_process(partial(tactful.load, model), texts)
    # The profiler sees one thread.
    on_one_thread = in_process(partial(tactful.load, model, threads=1), texts)[0]
    with serving(model) as (_, url):
        for details, options in DETAILS.items():
            name = f"HTTP, 1,000 a request{details}"
            jobs[name], counts[name] = partial(over_http, url, texts, **options), len(texts)
            on_one_thread[name] = partial(as_served, tactful.load(model, threads=1), texts, **options)
        ratios = show(f"Calls, {len(texts):,} posts", jobs, counts, ROUNDS[model])
    for name in (name for name, ratio in ratios.items() if ratio > 3):
        print(f"  profile of {name}: {profiled(on_one_thread[name])}")


def profiled(job):
    with cProfile.Profile() as profile:
        job()
    own = Counter()
    for (path, _, name), (_, _, seconds, *_) in pstats.Stats(profile).stats.items():
        own[f"{Path(path).stem}.{name}"] += seconds
    return ", ".join(f"{name} {seconds / own.total():.0%}" for name, seconds in own.most_common(5))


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
    show("Inputs", jobs, {name: len(own) for name, own in kinds.items()}, ROUNDS[detector.manifest.name])


def main(data, model, *parts):
    detector, data = tactful.load(model), Path(data)
    pools = {
        language: load_corpus(data, name)["text"].unique(maintain_order=True)
        for language, name in SOURCES.items()
    }
    everything = pl.concat(pools.values()).sample(fraction=1, shuffle=True, seed=0)
    texts = everything.head(POSTS[model]).to_list()
    rows = (
        pl.concat([everything] * (FILE_ROWS[model] // len(everything) + 1)).head(FILE_ROWS[model]).to_list()
    )
    labelled = load_corpus(data, "offenseval-tr").select("text", label="offensive").head(LABELLED_ROWS)
    print(detector.model)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        timings = {
            "calls": lambda: calls(model, texts),
            "inputs": lambda: inputs(detector, data, texts, pools),
            "files": lambda: (commands.files(detector, model, rows, folder), commands.normalizing(folder)),
            "learning": lambda: commands.learning(model, labelled, folder),
            "start-up": lambda: commands.start_up(model),
        }
        for part in parts or timings:
            timings[part]()


if __name__ == "__main__":
    main(*sys.argv[1:])
