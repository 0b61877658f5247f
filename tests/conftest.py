import io
import json
import os
import random
import sys
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pytest
from hypothesis import settings

import tactful
from tactful.cli import main

# The first example of a property may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=300)
settings.load_profile("seeded")

_FILLER = (
    "the a new old river garden table window morning letter train music paper bridge with from near we saw"
)
MARKERS = {"fine": "", "rude": "zorblax", "spam": "quibnix"}


@pytest.fixture(scope="session")
def fast():
    return tactful.load("fast")


@pytest.fixture(scope="session")
def data():
    if "TACTFUL_DATA" not in os.environ:
        pytest.skip("set TACTFUL_DATA to the folder of public corpora")
    return Path(os.environ["TACTFUL_DATA"])


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def error(self):
        """The one line that bad input ends in."""
        assert self.status == 2
        assert self.out == ""
        errors = [line for line in self.err.splitlines() if line.startswith("tactful: error: ")]
        assert errors == self.err.splitlines()[-1:]
        return errors[0]


@pytest.fixture
def run(monkeypatch, capfd, tmp_path):
    """Run the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["tactful", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit:
            main()
        return Outcome(exit.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def toy_rows():
    """Posts whose label is told by one made-up word."""

    def toy_rows(labels=("fine", "rude"), rows=200, seed=0):
        rng = random.Random(seed)
        chosen = [labels[row % len(labels)] for row in range(rows)]
        posts = [[*rng.sample(_FILLER.split(), 6), MARKERS[label]] for label in chosen]
        return pl.DataFrame({"text": [" ".join(rng.sample(words, 7)) for words in posts], "label": chosen})

    return toy_rows
