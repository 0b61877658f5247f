import itertools

import numpy as np
import polars as pl
import pytest
from conftest import arabic_rows
from sklearn.metrics import f1_score

from tactful.learn import workshop
from tactful.study import runs
from tactful.study.significance import holm, paired_difference

SVM = 'threshold = 0.5\nsteps = %s\n[learner]\nkind = "svm"\nngrams = [{ unit = "word", sizes = [1, 1] }]\n'


@pytest.fixture
def compare(run, write):
    rows = arabic_rows(90)

    def compare(*arguments, rows=rows):
        return run(
            "compare", write("rows.csv", rows.write_csv()), "--clean", "fine", "--cache", "cache", *arguments
        )

    return compare


@pytest.fixture
def fits(monkeypatch):
    """The task of each model that is trained, but for the n-gram learner's."""
    tasks, fit = [], workshop._fit
    monkeypatch.setattr(workshop, "_fit", lambda settings, task: tasks.append(task) or fit(settings, task))
    return tasks


def test_it_ranks_recipes_and_tests_them_against_the_best(compare, write, tmp_path):
    write("blind.toml", SVM.replace("[1, 1]", "[8, 8]") % "[]")
    [figures] = compare("-r", "blind.toml", "alt-svm", "-r", "ngram", "--json", "--report", "r.html").rows
    blind, ngram, svm = sorted(figures["results"], key=lambda result: "bna".index(result["recipe"][0]))
    assert (figures["rows"], figures["folds"], len(svm["fold_macro_f1"])) == (90, 5, 5)
    assert min(svm["macro_f1"], ngram["macro_f1"]) > 0.8 > 0.5 > blind["macro_f1_interval"][1]
    assert blind["against_best"]["p_value"] < 0.001
    assert blind["against_best"]["difference_interval"][1] < -0.3
    assert [result["against_best"] for result in figures["results"]].count(None) == 1
    assert "data:image/svg+xml" in (tmp_path / "r.html").read_text()
    assert "Against the best" in compare("-r", "alt-svm").out


def test_a_second_run_trains_nothing_and_a_change_trains_again(compare, fits, monkeypatch, tmp_path):
    first = compare("-r", "alt-svm-words", "-r", "ngram", "--json")
    assert len(fits) == 5
    assert not list((tmp_path / "cache/jobs").iterdir())
    monkeypatch.setattr(runs, "train", None)
    second = compare("-r", "alt-svm-words", "-r", "ngram", "--json")
    assert (second.out, len(fits)) == (first.out, 5)
    assert "10 of 10 runs are in the cache" in second.err
    compare("-r", "alt-svm-words", "--seed", "1")
    compare("-r", "alt-svm-words", rows=arabic_rows(90, seed=1))
    assert len(fits) == 15


def test_a_killed_run_keeps_its_finished_folds(compare, fits, monkeypatch):
    fit = workshop._fit
    with monkeypatch.context() as patch:
        patch.setattr(workshop, "_fit", lambda *given: fit(*given) if len(fits) < 3 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            compare("-r", "alt-svm-words")
    assert compare("-r", "alt-svm-words").status == 0
    assert len(fits) == 5


def test_several_jobs_give_the_same_figures(compare):
    assert (
        compare("-r", "alt-svm", "--jobs", "2", "--json").out
        == compare("-r", "alt-svm", "--cache", "b", "--json").out
    )


def test_nothing_is_fitted_on_a_held_out_row_or_its_repeat(compare, write):
    """Each text has a word of its own and a random label, and is there twice. Only a leak beats chance."""
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in itertools.product("bdfgk", repeat=3)]
    once = pl.DataFrame(
        {"text": [f"this is the {word}" for word in words], "label": rng.choice(["fine", "rude"], 125)}
    )
    rows = pl.concat([once, once.with_columns(pl.col("text").str.to_uppercase() + "!")])
    write("svm.toml", SVM % "[]")
    write("valence.toml", '[learner]\nkind = "valence"\nmembers = ["svm.toml"]')
    write("mean.toml", 'threshold = 0.5\n[learner]\nkind = "weighted-mean"\nmembers = ["svm.toml", "ngram"]')
    [figures] = compare(
        "-r", "svm.toml", "valence.toml", "mean.toml", "ngram", "--folds", "3", "--json", rows=rows
    ).rows
    assert max(result["accuracy"] for result in figures["results"]) < 0.62


def test_ablation(compare, write):
    """The telling word is in a hashtag with a word of its own, so only splitting finds it."""
    rows = pl.DataFrame(
        {
            "text": [f"we saw #{'zorblax' if n % 2 else 'river'}_{n} today" for n in range(60)],
            "label": ["fine", "rude"] * 30,
        }
    )
    write("r.toml", SVM % '["strip-html", "split-hashtags"]')
    [figures] = compare("-r", "r.toml", "--ablate", "--json", rows=rows).rows
    scores = {result["steps"]: result["macro_f1"] for result in figures["results"]}
    assert list(scores) == ["raw text", "strip-html", "split-hashtags", "all steps"]
    assert scores["raw text"] == scores["strip-html"] < 0.6
    assert scores["split-hashtags"] == scores["all steps"] == 1
    low, values = scores["raw text"], list(scores.values())
    expected = {
        "minimum": low,
        "maximum": 1,
        "mean": np.mean(values),
        "deviation": np.std(values, ddof=1),
        "range": 1 - low,
    }
    assert figures["spreads"]["r.toml"] == pytest.approx(expected)


def test_the_paired_test_matches_trying_every_swap():
    truth, first, second = np.random.default_rng(3).integers(3, size=(3, 9))
    first[:6] = truth[:6]

    def difference(swaps):
        ours, theirs = np.where(swaps, second, first), np.where(swaps, first, second)
        return f1_score(truth, ours, average="macro") - f1_score(truth, theirs, average="macro")

    differences = np.array([difference(np.array(swaps)) for swaps in itertools.product((0, 1), repeat=9)])
    test = paired_difference(truth, first, second, 3, 0)
    assert test["difference"] == pytest.approx(differences[0])
    assert test["p_value"] == pytest.approx(
        np.mean(abs(differences) >= abs(differences[0]) - 1e-12), abs=0.015
    )
    assert paired_difference(truth, first, first, 3, 0)["p_value"] == 1
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize(
    ("recipe", "arguments", "message"),
    [
        ("", ["--ablate"], "no steps to leave out"),
        ("", ["--vectors", "v.vec"], "would use --vectors"),
        ("", ["--report", "rows.csv"], "also an input"),
        ("folds = 0", [], "fixed `threshold`"),
        ('[learner]\nkind = "svm"', [], "needs `ngrams`"),
        ('[learner]\nkind = "perceptron"', [], "learner.kind"),
        ('[learner]\nkind = "vote"\nmembers = ["r.toml", "ngram"]', [], "member of itself"),
        ('[learner]\nkind = "vote"\nmembers = ["ngram"]', [], "length >= 2"),
        ('[learner]\nkind = "svm"\nvectors = { sources = ["no.vec"] }', [], "cannot read no.vec"),
        (
            '[learner]\nkind = "svm"\nngrams = [{ unit = "word", sizes = [12, 12] }]',
            [],
            "nothing of the training rows",
        ),
        ('[learner]\nkind = "encoder"\nmodel = "./nosuch"', [], "--encoder"),
    ],
)
def test_it_refuses(compare, write, recipe, arguments, message):
    assert message in compare("-r", write("r.toml", recipe), *arguments).error


def test_a_missing_extra_gives_the_install_command(compare, monkeypatch):
    monkeypatch.setattr("tactful.extras.find_spec", lambda name: None)
    assert "pip install 'tactful[neural]'" in compare("-r", "tac").error
    assert "pip install 'tactful[train]'" in compare("-r", "alt-svm").error
    assert compare("-r", "ngram").status == 0


def test_a_cautious_recipe_has_results_of_its_own(run, write, toy_rows):
    toy_rows().write_csv("rows.csv")
    command = "compare", "rows.csv", "--clean", "fine", "--folds", "2", "--cache", "cache", "-r"
    assert run(*command, write("plain.toml", "cautious = false")).status == 0
    assert "in the cache" in run(*command, "plain.toml").err
    assert "in the cache" not in run(*command, write("cautious.toml", "cautious = true")).err
