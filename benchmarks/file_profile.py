"""Processor time for each stage of `tactful score`, from a file to the same format.

Usage: python benchmarks/file_profile.py DATA ROWS

The stages run one after another, on the files of file_speed.py.
"""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from file_speed import FORMATS, MAKE

import tactful
from tactful.batch.inputs import for_survey, survey
from tactful.batch.scoring import Scoring
from tactful.data.read import Reading
from tactful.data.write import Writer


def profile(source, kind, scoring):
    seconds = Counter()

    @contextmanager
    def timed(stage):
        start = time.process_time()
        yield
        seconds[stage] += time.process_time() - start

    reading, writer = Reading(keeps_objects=True), Writer(kind)
    with timed("finding the columns"):
        survey(for_survey(reading).parts(source), None, kind)
    parts = reading.parts(source)
    with tempfile.TemporaryFile() as pieces, tempfile.TemporaryFile() as output:
        while True:
            with timed("reading"):
                part = next(parts, None)
            if part is None:
                break
            with timed("scoring"):
                scored, _ = scoring(part, "text")
            with timed("writing"):
                pieces.write(writer.piece(scored, False))
        if not writer.is_text:
            with timed("writing"):
                writer.assemble(pieces, output, None)
    return seconds


def main(data, rows):
    scoring = Scoring(tactful.load("fast"))
    scoring.detector.score(["warm"])
    for kind in FORMATS:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [sys.executable, "-c", MAKE, data, rows, source := Path(folder, f"in.{kind}")], check=True
            )
            print(
                kind,
                *(f"{stage} {time:.1f} s" for stage, time in profile(source, kind, scoring).items()),
                sep="   ",
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
