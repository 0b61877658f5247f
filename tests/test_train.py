from pathlib import Path

import numpy as np
import polars as pl
import pytest
from conftest import arabic_rows

import tactful
from tactful.learn.calibration import fit_calibration, pick_thresholds
from tactful.learn.folds import assign_folds
from tactful.learn.variants import with_variants
from tactful.recipes.schema import VariantUse


def test_two_classes(run, toy_rows):
    toy_rows().write_csv("rows.csv")
    outcome = run("train", "rows.csv", "-o", "forum", "--clean", "fine")
    assert "Held-out results of forum-1-" in outcome.out
    detector = tactful.load("forum")
    verdict = detector.check("we saw the zorblax near the river")
    assert (verdict.offensive, verdict.label, verdict.spans) == (True, "rude", [(11, 18)])
    assert detector.check("we saw the garden near the river").label == "fine"
    assert detector.manifest.metrics["macro_f1"] > 0.95
    card = Path("forum/README.md").read_text()
    assert detector.model in card
    assert "| rows.csv | 200 |" in card


def test_three_classes(run, toy_rows):
    toy_rows(("rude", "fine", "spam"), 300).with_columns(pl.col("label").replace("fine", "Normal")).write_csv(
        "rows.csv"
    )
    assert run("train", "rows.csv", "-o", "model", "--json").rows[0]["macro_f1"] > 0.95
    toy_rows(("rude", "fine", "spam"), 30, seed=1).write_csv("new.csv")
    rows = run("score", "new.csv", "--model", "model", "--format", "jsonl").rows
    assert [row["tactful_label"] for row in rows] == ["rude", "Normal", "spam"] * 10
    for row in rows:
        assert row["score"] == pytest.approx(1 - row["probability_Normal"], abs=1e-6)
        assert row["score"] == pytest.approx(row["probability_rude"] + row["probability_spam"], abs=1e-6)


def test_held_out_figures_do_not_reward_memorising(run, toy_rows):
    labels = np.random.default_rng(0).choice(["OFF", "NOT"], 150)
    pl.concat([toy_rows(("fine",), 150).with_columns(label=labels)] * 4).write_csv("rows.csv")
    assert run("train", "rows.csv", "-o", "model", "--json").rows[0]["macro_f1"] < 0.62


def test_a_model_supports_the_languages_that_it_learnt(run):
    rows = [
        (f"Wir fahren morgen früh nach Hamburg {word} {n}", int(bool(word)))
        for n in range(30)
        for word in ("", "Depp")
    ]
    pl.DataFrame(rows, ["text", "label"], orient="row").write_csv("rows.csv")
    run("train", "rows.csv", "-o", "model")
    detector = tactful.load("model")
    assert detector.check("Wir fahren heute nicht nach Hamburg").offensive is False
    english = detector.check("We are not going to the station today")
    assert (english.status, english.offensive, english.label) == ("unsupported_language", None, None)


def test_the_seed_fixes_the_model(run, toy_rows):
    toy_rows().write_csv("rows.csv")
    arguments = ("train", "rows.csv", "-o", "m", "--clean", "fine", "--overwrite", "--json", "--seed")
    first, same, other = (run(*arguments, seed).rows[0]["model"] for seed in (1, 1, 2))
    assert first == same != other


def test_an_edited_recipe_with_steps(run, write, toy_rows):
    toy_rows().write_csv("rows.csv")
    write(
        "mine.toml",
        run("recipes", "ngram").out.replace('["normalize"]', '["strip-quoted-lines", "normalize"]'),
    )
    run("train", "rows.csv", "-o", "model", "--clean", "fine", "--recipe", "mine.toml")
    detector = tactful.load("model")
    assert detector.check("> zorblax\nwe saw the river").offensive is False
    assert detector.check("> the garden\nwe saw a zorblax").spans == [(22, 29)]


def test_the_fast_recipe_on_a_users_file(run, toy_rows):
    toy_rows().write_csv("rows.csv")
    outcome = run("train", "rows.csv", "-o", "model", "--clean", "fine", "--recipe", "fast", "--json")
    assert outcome.rows[0]["rows"] == 200
    assert "only with --data" in outcome.err


def test_skipped_rows_are_named(run, write, toy_rows):
    write("rows.csv", toy_rows(rows=40).write_csv() + ",rude\nno label,\nmalformed\n")
    outcome = run("train", "rows.csv", "-o", "model", "--clean", "fine", "--json")
    assert outcome.rows[0]["rows"] == 40
    for message in ("empty row (line 42)", "unlabelled row (line 43)", "malformed row (line 44)"):
        assert message in outcome.err


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows.head(12), (), "too few rows: 12"),
        (lambda rows: rows.with_columns(label=pl.lit("OFF")), (), "two classes or more"),
        (
            lambda rows: rows.rename({"label": "verdict"}),
            (),
            "no label column; its columns are 'text', 'verdict'",
        ),
        (lambda rows: rows.rename({"text": "words"}), (), "no text column"),
        (lambda rows: rows, (), "--clean"),
        (lambda rows: rows, ("--clean", "nice"), "the labels are 'fine', 'rude'"),
        (lambda rows: pl.concat([rows, rows.head(1).with_columns(label=pl.lit("rued"))]), (), "label 'rued'"),
        (lambda rows: rows.with_columns(text="label"), ("--clean", "fine"), "too few different texts"),
        (lambda rows: rows.with_columns(label="text"), (), "too many for labels"),
        (lambda rows: rows, ("--data", "."), "either files"),
    ],
)
def test_rows_that_cannot_train_say_why(run, toy_rows, change, options, message):
    change(toy_rows()).write_csv("rows.csv")
    assert message in run("train", "rows.csv", "-o", "model", *options).error
    assert not Path("model").exists()


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("[learner]\nepoch = 3", "unknown field `epoch`"),
        ("[learner]\nbits = 99", "learner.bits"),
        ('[learner]\nkind = "jungle"', "jungle"),
        ("steps = []", "last step"),
        ("steps = [", "invalid"),
    ],
)
def test_a_bad_recipe_says_why(run, write, recipe, message):
    assert message in run("train", "rows.csv", "-o", "model", "--recipe", write("r.toml", recipe)).error


def test_training_replaces_nothing_unasked(run, toy_rows):
    toy_rows().write_csv("rows.csv")
    arguments = ("train", "rows.csv", "--clean", "fine", "-o")
    assert "holds other files" in run(*arguments, ".", "--overwrite").error
    assert "cannot write" in run(*arguments, "rows.csv/model").error
    assert run(*arguments, "model").status == 0
    assert "--overwrite" in run(*arguments, "model").error
    assert run(*arguments, "model", "--overwrite").status == 0
    assert sorted(path.name for path in Path().iterdir()) == ["model", "rows.csv"]


def test_repeats_share_a_fold():
    texts = [f"post {letter}" for letter in "abcdefghij"]
    frame = pl.DataFrame(
        {"text": texts + [f"@anna {text.upper()}!" for text in texts], "target": [0, 1] * 10}
    )
    folds = assign_folds(frame.with_columns(is_inferred=False), ["no", "yes"], 5, 0)
    assert folds[:10].tolist() == folds[10:].tolist()
    assert np.bincount(folds).tolist() == [4] * 5


@pytest.mark.parametrize(
    ("kind", "language", "text", "pattern"),
    [
        ("latin-script", "el", "Καλό Ταξίδι", "kalo ta(ks|x|3)idi"),
        ("latin-script", "ar", "باب كتاب", "bab k[aeio]tab"),
        ("no-accents", "tr", "Çığ düştü", "Cig dustu"),
        ("starred", "en", "word " * 20, r".*\*.*"),
        ("buried", "en", "word", "word( word)+"),
    ],
)
def test_a_variant_keeps_its_fold_and_label(kind, language, text, pattern):
    row = {"text": text, "language": language, "target": 0, "weight": 1.0, "calibrates": True, "fold": 3}
    variant = with_variants(pl.DataFrame([row]), [VariantUse(kind, 1.0, 0.5)], 0)[1]
    assert variant["text"].str.contains(f"^{pattern}$").item()
    assert variant.drop("text").row(0) == (language, 0, 0.5, False, 3)


def test_calibration_recovers_the_true_odds():
    rng = np.random.default_rng(0)
    odds, languages = rng.normal(0, 4, (40_000, 1)), rng.integers(0, 2, 40_000)
    targets = (rng.random(40_000) < 1 / (1 + np.exp(-(0.5 * odds[:, 0] - languages)))).astype(int)
    calibration = fit_calibration(odds, targets, languages)
    assert calibration.scales[:2] == pytest.approx([0.5, 0.5], abs=0.03)
    assert calibration.biases[:2, 0] == pytest.approx([0, -1], abs=0.08)
    thresholds = pick_thresholds(calibration.apply(odds, languages), targets, languages)
    assert thresholds[0] == pytest.approx(0.5, abs=0.05)
    assert len(set(thresholds[2:])) == 1  # Languages without rows get the shared one.


def test_a_language_that_the_steps_erase_is_not_supported(run, write, toy_rows):
    rows = pl.concat([arabic_rows(60, labels=("fine", "rude")), toy_rows(rows=60)])
    outcome = run("train", write("a.csv", rows.write_csv()), "-r", "alt-svm", "--clean", "fine", "-o", "m")
    assert "no text of 60 of 120 rows" in outcome.err
    assert tactful.load("m").check("we saw the old zorblax near the river").status == "unsupported_language"
