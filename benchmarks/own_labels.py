"""Train on some labels in each way that a user can, and measure on others.

Usage: python benchmarks/own_labels.py DATA {few,many}

`few` takes 300 rows of L-HSAB, which no built-in model has seen, and measures on the rest.
`many` takes the Greek training set, and measures on its test set.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tactful.data.corpora import are_among, load_corpus

FEW = 300


def tactful(*arguments):
    command = [sys.executable, "-m", "tactful", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def main(data, kind):
    if kind == "few":
        posts = load_corpus(Path(data), "lhsab", "test")
        train = posts.sample(FEW, seed=0)
        test, ways = posts.filter(~are_among(posts["text"], train["text"])), ["-r ngram", "--from default"]
    else:
        train, test = (load_corpus(Path(data), "offenseval-el", split) for split in ("train", "test"))
        ways = ["-r ngram", "-r accurate"]
    with tempfile.TemporaryDirectory() as scratch:
        paths = Path(scratch, "train.csv"), Path(scratch, "test.csv")
        for path, rows in zip(paths, (train, test), strict=True):
            rows.select("text", label="offensive").write_csv(path)

        def f1(model):
            return 100 * json.loads(tactful("evaluate", paths[1], "--model", model, "--json"))["macro_f1"]

        print(f"default, as it is: {f1('default'):.1f}")
        for way in ways:
            start = time.perf_counter()
            tactful("train", paths[0], *way.split(), "-o", Path(scratch, "model"), "--overwrite")
            print(f"{way}: {time.perf_counter() - start:.0f} s, {f1(Path(scratch, 'model')):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
