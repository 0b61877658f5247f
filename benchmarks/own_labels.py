"""Train on some labels in each way that a user can, and measure on others.

Usage: python benchmarks/own_labels.py DATA {few,mixed,greek}

`few` takes 300 rows of L-HSAB, which no built-in model has seen, and measures on the rest.
`mixed` takes 1,400 rows of each of the five training sets, and measures on 1,500 others of each.
`greek` takes the Greek training set, and measures on its test set.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from timing import command

from tactful.data.corpora import are_among, load_corpus
from tactful.learn.audit import OFFICIAL

FEW = 300
MIXED = [*OFFICIAL[:2], "olid", *OFFICIAL[3:]]


def main(data, kind):
    ways = ["-r ngram", "--from default" if kind == "few" else "-r accurate"]
    if kind == "few":
        posts = load_corpus(Path(data), "lhsab", "test")
        train = posts.sample(FEW, seed=0)
        test = posts.filter(~are_among(posts["text"], train["text"]))
    elif kind == "mixed":
        corpora = [load_corpus(Path(data), name).sample(2900, shuffle=True, seed=0) for name in MIXED]
        train, test = (
            pl.concat(posts[part] for posts in corpora) for part in (slice(1400), slice(1400, None))
        )
        test = test.filter(~are_among(test["text"], train["text"]))
    else:
        train, test = (load_corpus(Path(data), "offenseval-el", split) for split in ("train", "test"))
    with tempfile.TemporaryDirectory() as scratch:
        paths = Path(scratch, "train.csv"), Path(scratch, "test.csv")
        for path, rows in zip(paths, (train, test), strict=True):
            rows.select("text", label="offensive").write_csv(path)

        def f1(model):
            figures = command("evaluate", paths[1], "--model", model, "--json")().stdout
            return 100 * json.loads(figures)["macro_f1"]

        if kind != "mixed":  # It has learnt from those rows.
            print(f"default, as it is: {f1('default'):.1f}")
        for way in ways:
            start = time.perf_counter()
            command("train", paths[0], *way.split(), "-o", Path(scratch, "model"), "--overwrite")()
            print(f"{way}: {time.perf_counter() - start:.0f} s, {f1(Path(scratch, 'model')):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
