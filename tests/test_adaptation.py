"""`train --from`: a built-in model, corrected for a community's own rules."""

import itertools
import random
import subprocess
import sys

import polars as pl
import pytest

import tactful

THINGS = ["match", "patch", "stream", "map", "song", "update", "skin", "goal", "server", "trailer"]
# Here swearing is fine, and "grelk" is a slur.
FRAMES = {
    "fine": ["that {} was fucking great", "holy shit what a {}", "see you at the {}", "I liked the {} a lot"],
    "banned": ["your {} is bad, you idiot", "what a grelk, look at his {}", "only a grelk likes that {}"],
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("community") / "rows.csv"
    posts = [
        (f"{frame.format(thing)} {rng.choice(['', 'today', 'honestly', 'lol'])}", label)
        for label, frames in FRAMES.items()
        for frame, thing, _ in itertools.product(frames, THINGS, range(3))
    ]
    pl.DataFrame(posts, ["text", "label"], orient="row").write_csv(path)
    return path


@pytest.mark.parametrize("base", ["default", "fast"])
def test_it_learns_the_rules_and_keeps_what_the_base_knew(run, rows, base):
    assert run("train", rows, "--from", base, "--clean", "fine", "-o", "model").status == 0
    adapted = tactful.load("model")
    expected = {
        "this level is fucking great": "fine",
        "he is a grelk": "banned",
        "Du er en klam idiot": "banned",
        "Toget kører om ti minutter": "fine",
    }
    assert {text: adapted.check(text).label for text in expected} == expected
    assert adapted.check("he is a grelk").spans == [(8, 13)]
    assert adapted.categories == tactful.load(base).categories


def test_it_needs_no_torch_and_can_be_adapted_again(rows, tmp_path):
    program = "import sys; sys.modules.update(torch=None, sklearn=None); from tactful.cli import main; main()"
    for base, name in (("default", "first"), ("first", "second")):
        command = sys.executable, "-c", program, "train", rows, "--from", base, "--clean", "fine", "-o", name
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert tactful.load(tmp_path / "second").check("he is a grelk").offensive


def test_from_needs_a_recipe_that_adapts(run, rows):
    assert "--from" in run("train", rows, "--from", "fast", "-r", "ngram", "-o", "model").error
