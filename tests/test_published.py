"""The benchmarks, as they circulate, give exactly the rows of their parsed copies."""

import polars as pl
import pytest

import tactful
from tactful.categories import CATEGORIES
from tactful.data.columns import ID, LABEL
from tactful.data.corpora import TrainingCorpora, load_corpus
from tactful.data.gold import gold_labels
from tactful.data.labelled import LabelledTables
from tactful.data.read import read_table

OSACT = "OSACT2020-sharedTask"
FILES = [
    ("lhsab/all", "L-HSAB", None),
    ("offenseval-ar/train", "offenseval-ar-training-v1.tsv", None),
    ("offenseval-ar/dev", "offenseval-ar-dev-v1.tsv", None),
    ("offenseval-ar/test", "offenseval-ar-test-v1.tsv", "offenseval-ar-labela-v1.csv"),
    ("offenseval-da/train", "offenseval-da-training-v1.tsv", None),
    ("offenseval-da/test", "offenseval-da-test-v1.tsv", None),
    ("offenseval-da/test", "offenseval-da-test-v1-nolabels.tsv", "danish-goldlabels.csv"),
    ("offenseval-el/train", "offenseval-greek-training-v1.tsv", None),
    ("offenseval-el/test", "offenseval-gr-test-v1.tsv", "offenseval-gr-labela-v1.csv"),
    ("offenseval-en/test", "test_a_tweets.tsv", "test_a_labels.csv"),
    ("offenseval-en/test_b", "test_b_tweets.tsv", "englishB-goldlabels.csv"),
    ("offenseval-en/test_c", "test_c_tweets.tsv", "englishC-goldlabels.csv"),
    ("offenseval-tr/train", "offenseval-tr-training-v1.tsv", None),
    ("offenseval-tr/test", "offenseval-tr-testset-v1.tsv", "turkish-goldlabels.tsv"),
    ("olid/train", "olid-training-v1.0.tsv", None),
    ("olid/test", "testset-levela.tsv", "labels-levela.csv"),
    ("osact4/train", f"{OSACT}-train.txt", None),
    ("osact4/dev", f"{OSACT}-dev.txt", None),
    ("osact4/test", f"{OSACT}-test-tweets.txt", f"{OSACT}-test-taskA-gold-labels.txt"),
]


def parsed(data, split):
    return pl.read_ndjson(data / "parsed" / f"{split}.jsonl.gz", infer_schema_length=None)


def published(data, split, name):
    return read_table(data / "published" / split.partition("/")[0] / name)


@pytest.mark.parametrize(("split", "posts", "gold"), FILES)
def test_texts_labels_and_ids(data, split, posts, gold):
    table, expected = published(data, split, posts), parsed(data, split)
    labels = (
        gold_labels(table, published(data, split, gold), None, None)
        if gold
        else table.strings(table.require(LABEL))
    )
    is_whole = ~table.is_malformed
    assert LabelledTables([table]).texts().filter(is_whole).to_list() == expected["text"].to_list()
    assert labels.filter(is_whole).replace("NOT_OFF", "NOT").to_list() == expected["label"].to_list()
    if table.has(ID):
        assert table.frame["id"].filter(is_whole).to_list() == expected["id"].to_list()
    assert table.lines[table.is_malformed].tolist() == ([2962] if split == "offenseval-da/train" else [])


def test_the_hate_labels_of_osact4(data):
    table = published(data, "osact4", f"{OSACT}-train.txt")
    assert (
        table.strings(table.require(LABEL, "3")).to_list() == parsed(data, "osact4/train")["hate"].to_list()
    )
    posts, gold = (
        published(data, "osact4", f"{OSACT}-test-{name}.txt") for name in ("tweets", "taskB-gold-labels")
    )
    assert gold_labels(posts, gold, None, None).to_list() == parsed(data, "osact4/test")["hate"].to_list()


@pytest.mark.parametrize("level", ["b", "c"])
def test_the_lower_levels_of_olid(data, level):
    labels = LabelledTables(
        [published(data, "olid", "olid-training-v1.0.tsv")], label_column=f"subtask_{level}"
    ).labels()
    assert [[*labels.names, None][index] for index in labels.indices] == parsed(data, "olid/train")[
        f"level_{level}"
    ].to_list()
    posts, gold = (
        published(data, "olid", f"testset-level{level}.tsv"),
        published(data, "olid", f"labels-level{level}.csv"),
    )
    assert (
        gold_labels(posts, gold, None, None).to_list()
        == parsed(data, "olid/test")[f"level_{level}"].drop_nulls().to_list()
    )


def test_wikipedia_detox(data):
    comments = published(data, "wiki-detox", "toxicity_annotated_comments_unanimous.tsv")
    votes = published(data, "wiki-detox", "toxicity_annotations_unanimous.tsv")
    labels = gold_labels(comments, votes, "toxicity", None)
    assert (len(labels), labels.null_count(), comments.is_malformed.sum()) == (3582, 0, 0)


def test_the_malformed_danish_line_is_reported(data, run):
    outcome = run("evaluate", data / "published/offenseval-da/offenseval-da-training-v1.tsv", "--json")
    assert outcome.rows[0]["rows"] == 2960
    assert "1 malformed row (line 2962) skipped" in outcome.err


def test_training_never_sees_a_test_post(data):
    test = set(load_corpus(data, "offenseval-da", "test")["text"])
    assert test & set(load_corpus(data, "offenseval-da")["text"])
    assert not test & set(TrainingCorpora(data).load("offenseval-da")["text"])


def test_a_teacher_gives_a_model_its_categories_and_more_rows(data, run, write):
    corpora = '[{name = "offenseval-da", calibrates = true}, {name = "da-danplus"}]'
    recipe = write("recipe.toml", f'teacher = "default"\ncorpora = {corpora}')
    assert run("train", "--recipe", recipe, "--data", data, "-o", "model", "--json").rows[0]["macro_f1"] > 0.7
    model = tactful.load("model")
    assert model.categories == list(CATEGORIES)
    assert ("da-danplus", "text for a teacher to label") in [
        (own.name, own.use) for own in model.manifest.sources
    ]
    categories = model.check("Du er en idiot").categories
    assert max(categories, key=categories.get) == "insult"
