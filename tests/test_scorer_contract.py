"""Every built-in recipe learns from a tiny file, and what it saves keeps the one contract of all scorers."""

import json
import pickle
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest
from conftest import ARABIC_MARKERS, arabic_rows
from msgspec.structs import replace

import tactful
from tactful.data.labelled import LabelledTables
from tactful.data.read import read_table
from tactful.learn import build
from tactful.recipes import built_in_recipes, load_recipe
from tactful.recipes.learners import CascadeSettings, EncoderSettings, FastTextSettings, NetSettings
from tactful.recipes.schema import WeightedMeanSettings

RECIPES = [name for name in built_in_recipes() if name not in ("fast", "default")]
HELD_OUT = arabic_rows(60, seed=1)
TEXTS = HELD_OUT["text"].to_list()
RUDE = ARABIC_MARKERS["rude"]


class Model(NamedTuple):
    folder: object
    detector: tactful.Detector
    trained_scores: np.ndarray


def for_a_tiny_file(recipe, encoder):
    """A tiny file gives few batches, so these take longer steps."""

    def change(part):
        learner = part.learner
        if isinstance(learner, EncoderSettings):
            learner = replace(learner, model=str(encoder), epochs=8, batch=16, rate=0.003, frozen_layers=0)
        elif isinstance(learner, CascadeSettings):
            encoder_settings = replace(learner.encoder, model=str(encoder), epochs=8, batch=16, rate=0.003)
            learner = replace(learner, encoder=encoder_settings)
        elif isinstance(learner, NetSettings):
            learner = replace(learner, units=16, epochs=12, batch=40, rate=0.01, cycle=None)
            if learner.vectors:  # Filler in random order gives skip-gram nothing to learn.
                learner = replace(learner, vectors=replace(learner.vectors, sources=(f"encoder:{encoder}",)))
        elif isinstance(learner, FastTextSettings):
            learner = replace(learner, epochs=50, rate=0.5)
        elif isinstance(learner, WeightedMeanSettings):
            learner = replace(learner, folds=2)
        return replace(part, learner=learner, folds=2 * (part.threshold is None))

    return recipe.changed(change)


@pytest.fixture(scope="module")
def models(tmp_path_factory, tiny_encoder):
    root, trained = tmp_path_factory.mktemp("models"), {}
    arabic_rows().write_csv(root / "rows.csv")
    write_folder = build.write_folder

    def model(name):
        if name not in trained:
            scorers = []
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(
                    build, "write_folder", lambda *given: scorers.append(given[1]) or write_folder(*given)
                )
                recipe = for_a_tiny_file(load_recipe(name), tiny_encoder)
                rows = LabelledTables([read_table(root / "rows.csv")])
                manifest = build.Build(recipe, root / name).from_files(rows, "fine", print)
            scores = tactful.Detector(scorers[0], manifest).score(TEXTS)
            trained[name] = Model(root / name, tactful.load(root / name), scores)
        return trained[name]

    return model


@pytest.fixture(params=RECIPES)
def model(request, models):
    return models(request.param)


def test_it_beats_chance_on_held_out_rows(model):
    said = model.detector.annotate(HELD_OUT.select("text"))["label"]
    assert (said == HELD_OUT["label"]).mean() > 0.7  # Chance is a third.


def test_it_gives_probabilities_that_depend_on_the_text_alone(model):
    probabilities = model.detector.judge(TEXTS).probabilities
    assert probabilities.dtype == np.float32
    assert probabilities.min() >= 0
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
    scores = model.detector.score(TEXTS)
    assert [model.detector.score([text])[0] for text in TEXTS[:6]] == pytest.approx(scores[:6], abs=1e-5)
    assert model.detector.score(pl.Series(TEXTS[::-1]))[::-1] == pytest.approx(scores, abs=1e-5)
    assert pickle.loads(pickle.dumps(model.detector)).score(TEXTS) == pytest.approx(scores, abs=1e-5)


def test_the_apostrophe_that_guards_a_cell_changes_no_score(model):
    texts = [f"{start}{TEXTS[0]}" for start in ("@anna ", "=", " -")]
    detector = model.detector
    assert detector.score([f"'{text}" for text in texts]) == pytest.approx(detector.score(texts), abs=1e-6)


def test_it_reports_what_it_cannot_read_whatever_its_steps_leave(model):
    texts = [
        None,
        " ",
        "x" * 1_000_001,
        "This is plain English and says nothing",
        "😀",
        "!!!",
        "\ud800 نهر",
        "نهر",
    ]
    results = model.detector.judge(texts, spans=True)
    statuses = [verdict.status for verdict in results.verdicts()]
    english = "ok" if "en" in model.detector.manifest.languages else "unsupported_language"
    assert statuses == ["empty", "empty", "too_long", english, "ok", "ok", "ok", "ok"]
    assert np.isnan(results.scores).tolist() == [True] * 3 + [False] * 5
    assert model.detector.score([]).shape == model.detector.judge([], spans=True).scores.shape == (0,)


def test_it_finds_and_marks_the_word_even_at_the_end_of_a_long_post(model):
    harmless = " ".join(arabic_rows(30, seed=2, labels=["fine"])["text"])
    for before in ("نهر حديقة طاولة", f"{harmless} نهر مع حديقة طاولة قرب جسر قديم"):
        text = f"{before} {RUDE}"
        verdict = model.detector.check(text)
        assert verdict.offensive
        assert RUDE in [text[start:end] for start, end in verdict.spans]


def test_its_folder_holds_no_pickle_and_names_no_path(model, tiny_encoder):
    for path in model.folder.iterdir():
        assert path.suffix in (".json", ".md", ".safetensors", ".txt", ".float16", ".bin", ".onnx")
        assert str(tiny_encoder.parent).encode() not in path.read_bytes()


def test_each_loads_in_a_new_process_with_the_scores_it_was_trained_with(models):
    program = (
        "import json, sys, tactful; texts = json.load(sys.stdin);"
        "print(json.dumps([tactful.load(folder).score(texts).tolist() for folder in sys.argv[1:]]))"
    )
    command = [sys.executable, "-c", program, *(models(name).folder for name in RECIPES)]
    done = subprocess.run(command, input=json.dumps(TEXTS), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name, scores in zip(RECIPES, json.loads(done.stdout), strict=True):
        assert scores == pytest.approx(models(name).trained_scores, abs=1e-6), name
