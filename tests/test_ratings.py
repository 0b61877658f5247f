"""The model-labelled ratings and the model-written lexicon, and how training takes them."""

import numpy as np
import polars as pl
import pytest

import tactful
from tactful.categories import CATEGORIES
from tactful.data import ratings
from tactful.data.corpora import TrainingCorpora
from tactful.data.labels import MISSING
from tactful.data.ratings import key_of_post, rated_corpora, ratings_of
from tactful.data.written import written_words
from tactful.learn.cascade.teaching import drawn
from tactful.learn.examples import labelled_rows
from tactful.learn.lessons import rated, with_shares
from tactful.recipes.learners import TaggerSettings
from tactful.recipes.schema import CorpusUse

TEXTS = ["a fool and a damn fool", "nice day", "never rated", "you fool", "nor this"]
TARGETS = [0, 1, 1, MISSING, MISSING]
LINES = {TEXTS[0]: "9\tip\t2-6 13-22", TEXTS[1]: "0", TEXTS[3]: "7\t\t4-8"}


@pytest.fixture
def rows(monkeypatch, write):
    lines = [f"{key_of_post(text)}\t{line}" for text, line in LINES.items()]
    path = write("toy.tsv", "\n".join(["key\trating\tinitials\tspans", *lines]))
    monkeypatch.setattr(ratings, "rated_corpora", lambda: {"toy": path})
    posts = labelled_rows(pl.Series(TEXTS), pl.lit("en"), np.array(TARGETS))
    return with_shares(posts.with_columns(corpus=pl.lit("toy"), insult=pl.lit(0.25, pl.Float32)), 2)


def test_a_rating_has_its_share_in_a_label_and_stands_in_for_a_missing_one(rows):
    learnt = rated(rows, [CorpusUse("toy", rated=0.5)])
    np.testing.assert_allclose(learnt["shares"].arr.last(), [0.495, 0.505, 1, 0.87, np.nan], rtol=1e-5)
    assert learnt["target"].to_list() == TARGETS
    assert learnt["spans"].to_list() == [[[2, 6], [13, 22]], None, None, [[4, 8]], None]


def test_ratings_fill_in_only_the_categories_that_nobody_gave(rows):
    learnt = rated(rows, [CorpusUse("toy", rated=0.5)]).select(CATEGORIES)
    assert learnt.row(0) == (0, 0.25, 1, 0, 0)
    assert learnt.row(3) == (None, 0.25, None, None, None)


def test_a_corpus_that_is_not_rated_is_left_alone(rows):
    assert rated(rows, [CorpusUse("toy")]).drop("is_rated").equals(rows)


def test_part_of_an_epoch_takes_rated_rows_first(rows):
    sample = drawn(rated(rows, [CorpusUse("toy", rated=1)]), TaggerSettings("any", epochs=0.6), seed=0)
    assert set(sample["text"]) == set(LINES)


@pytest.mark.parametrize(
    ("corpus", "learner", "message"),
    [
        ("written", "ngram", "the corpus 'written' has no ratings; these have: ar-arsarcasm, "),
        ("olid", "fasttext", "only the `ngram` and `cascade` learners"),
    ],
)
def test_ratings_that_cannot_be_used_are_refused(run, write, data, corpus, learner, message):
    recipe = (
        f'corpora = [{{ name = "{corpus}", calibrates = true, rated = 0.5 }}]\nlearner.kind = "{learner}"'
    )
    assert message in run("train", "--data", data, "-r", write("r.toml", recipe), "-o", "model").error


def test_every_rating_is_of_a_training_post_and_marks_words_within_it(data):
    corpora = TrainingCorpora(data)
    for name, path in rated_corpora().items():
        texts = corpora.load(name)["text"].unique()
        said = ratings_of(name, texts)
        assert said["chance"].count() == len(path.read_text().splitlines()) - 1
        ends = said["spans"].list.last().list.last()
        assert (ends <= texts.str.len_chars()).all()


def test_the_lexicon_holds_single_words_each_once():
    words = written_words()
    for (language,), own in words.partition_by("language", as_dict=True).items():
        read = tactful.normalize(own["text"].to_list(), language=language)
        assert len(set(read)) == len(read) > 1000
        assert all(word.split() == [word] for word in read)


def scores_after_training(run, write, rows, lexicon, texts):
    rows.write_csv("rows.csv")
    recipe = write("r.toml", f'learner = {{ kind = "ngram", lexicon = {lexicon} }}')
    options = "-r", recipe, "-o", "model", "--overwrite", "--language", "en", "--clean", "fine"
    assert run("train", "rows.csv", *options).status == 0
    return tactful.load("model").score(texts, language="en")


def test_the_lexicon_raises_an_unseen_insult_and_no_word_like_it(run, write, toy_rows, tmp_path):
    texts = ["the old dickhead", "the old dickens", "the old head"]
    without, helped = (scores_after_training(run, write, toy_rows(), share, texts) for share in (0, 1))
    assert without[0] < 0.5 < helped[0]
    np.testing.assert_allclose(helped[1:], without[1:], atol=0.02)
    assert "model-written for tactful" in (tmp_path / "model/README.md").read_text()


def test_the_lexicon_is_left_out_among_several_offensive_labels(run, write, toy_rows, tmp_path):
    rows = toy_rows(("fine", "rude", "spam"))
    without, helped = (scores_after_training(run, write, rows, share, ["old dickhead"]) for share in (0, 1))
    assert without == helped
    assert "model-written for tactful" not in (tmp_path / "model/README.md").read_text()
