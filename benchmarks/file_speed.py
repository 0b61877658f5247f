"""Time `tactful score` from file to file, beside Polars just reading and writing the same file.

Usage: python benchmarks/file_speed.py DATA ROWS...

The files hold the training posts, shuffled and repeated, each with a number appended, beside an id and a
user's name. Each figure is the best of three whole processes. Memory is their peak resident size.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FORMATS = {"csv": "csv", "jsonl": "ndjson", "parquet": "parquet"}
COPY = "import sys, polars; polars.read_{0}(sys.argv[1]).write_{0}(sys.argv[2])"
MAKE = """
import sys
from pathlib import Path
import polars as pl, pyarrow.parquet as pq
from tactful.data.corpora import load_corpus

data, rows, path = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
names = "offenseval-ar", "offenseval-da", "offenseval-el", "offenseval-tr", "olid"
posts = pl.concat(load_corpus(data, name)["text"] for name in names)
number = pl.int_range(rows)
text = pl.format("{} {}", posts.sample(rows, with_replacement=True, seed=0), number)
frame = pl.select(id=number + 10**18, user=pl.format("user{}", number % 9973), text=text)
if path.endswith("parquet"):
    pq.write_table(frame.to_arrow(), path)  # In row groups of a million, as pandas writes them.
else:
    frame.write_csv(path) if path.endswith("csv") else frame.write_ndjson(path)
"""


def measured(*arguments):
    """Seconds and megabytes."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        runs.append((time.perf_counter() - start, usage.ru_maxrss / 1000))
    return min(runs)


def main(data, *sizes):
    for suffix, polars_name in FORMATS.items():
        for rows in sizes:
            with tempfile.TemporaryDirectory() as folder:
                source, output = Path(folder, f"in.{suffix}"), Path(folder, f"out.{suffix}")
                # In another process, since a child's peak memory starts from its parent's.
                subprocess.run([sys.executable, "-c", MAKE, data, rows, source], check=True)
                ours = measured("-m", "tactful", "score", source, "-o", output, "--model", "fast")
                peer = measured("-c", COPY.format(polars_name), source, output)
                print(
                    f"{suffix:<8}{int(rows):>10,} rows {source.stat().st_size / 1e6:5.0f} MB   "
                    f"tactful {ours[0]:5.2f} s {ours[1]:4.0f} MB   "
                    f"Polars {peer[0]:5.2f} s {peer[1]:4.0f} MB   {ours[0] / peer[0]:.1f} times",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
