"""Labels from SOLID's confidences and from Wikipedia Detox's votes."""

import gzip

import pytest

import tactful
from tactful.cli.inputs import read_labelled
from tactful.data import streams
from tactful.recipes import load_recipe
from tactful.recipes.schema import ConfidenceRule

HEADER = "id\ttext\taverage\tstd\n"
SOLID = HEADER + (
    '1\tlow "a\t0.1\t0.1\n2\tedge\t0.3\t0.15\n3\tmiddle\t0.39\t0.1\n4\tfour\t0.4\t0.1\n'
    "5\thalf\t0.5\t0.1\n6\tdisputed\t0.9\t0.3\n"
)


def labelled(*paths, golds=(), **options):
    tables = read_labelled(
        [str(path) for path in paths],
        [str(path) for path in golds],
        "utf-8",
        False,
        None,
        None,
        None,
        **options,
    )
    return list(zip(tables.texts(), tables.label_cells(), strict=True))


@pytest.mark.parametrize(
    ("recipe", "clean", "offensive"),
    [
        ("alt-english-svm", ['low "a', "edge", "middle"], ["four", "half"]),
        ("alt-english-fasttext", ['low "a', "edge"], ["half", "disputed"]),
    ],
)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", SOLID),
        ("a.tsv.gz", gzip.compress(("\ufeff" + SOLID).replace("\n", "\r\n").encode(), mtime=0)),
        ("a.csv", SOLID.replace('low "a', '"low ""a"').replace("\t", ";").replace(".", ",")),
    ],
    ids=["published", "windows", "spreadsheet"],
)
def test_both_rules(write, name, content, recipe, clean, offensive):
    expected = [(text, "NOT") for text in clean] + [(text, "OFF") for text in offensive]
    assert labelled(write(name, content), rule=load_recipe(recipe).confidences) == expected


def test_a_balanced_sample_is_drawn_from_the_whole_file_part_by_part(write, monkeypatch):
    path = write(
        "a.tsv", HEADER + "".join(f"{n}\t{n}\t{0.9 if n % 10 == 0 else 0.1}\t0.1\n" for n in range(2000))
    )
    whole = labelled(path, rule=ConfidenceRule(balanced_sample=100))
    monkeypatch.setattr(streams, "PART_BYTES", 1000)
    assert labelled(path, rule=ConfidenceRule(balanced_sample=100)) == whole
    assert sorted(label for _, label in whole) == ["NOT"] * 50 + ["OFF"] * 50
    assert 700 < sum(int(text) for text, _ in whole) / 100 < 1300
    assert labelled(path, rule=ConfidenceRule(balanced_sample=100), seed=1) != whole
    assert len(labelled(path, rule=ConfidenceRule(balanced_sample=1000))) == 400


def test_rows_that_cannot_be_read_are_named_in_any_part(run, write, monkeypatch):
    monkeypatch.setattr(streams, "PART_BYTES", 30)
    outcome = run("evaluate", write("a.tsv", SOLID + "7\tcut\n8\todd\thigh\t0.1\n"), "--json")
    assert "2 malformed rows (lines 8, 9)" in outcome.err
    assert outcome.rows[0]["rows"] == 5
    assert "no usable rows" in run("evaluate", write("b.tsv", HEADER)).error


def votes(question, **by_id):
    rows = (
        f"{id[1:]}.0\t{worker}\t{vote}.0\n" for id, cast in by_id.items() for worker, vote in enumerate(cast)
    )
    return f"rev_id\tworker_id\t{question}\n" + "".join(rows)


def test_a_majority_on_any_question_is_offensive(write):
    first = write("a.tsv", "rev_id\tcomment\n1.0\toneNEWLINE_TOKENline\n2.0\ttwo\n3.0\tthree\n")
    second = write("b.tsv", "rev_id\tcomment\n3\tthree\n4,0\tfour\n5\tfive\n")
    golds = (
        write("x.tsv", votes("attack", r1="110", r2="10", r3="100")),
        write("y.tsv", votes("toxicity", r1="000", r3="010", r4="1")),
    )
    assert labelled(first, write("s.tsv", HEADER + "1\tsolid\t0.9\t0.1\n"), second, golds=golds) == [
        ("one\nline", "OFF"),
        ("two", "NOT"),
        ("three", "NOT"),
        ("solid", "OFF"),
        ("four", "OFF"),
        ("five", None),
    ]
    with pytest.raises(tactful.InputError, match=r"line 3.*0 or 1"):
        labelled(first, golds=[write("z.tsv", votes("attack", r1="12"))])


def test_the_published_detox_sample(data):
    folder = data / "published/wiki-detox"
    rows = labelled(
        folder / "toxicity_annotated_comments_unanimous.tsv",
        golds=[folder / "toxicity_annotations_unanimous.tsv"],
    )
    assert len(rows) == 3582
    assert {label for _, label in rows} == {"NOT", "OFF"}
    assert not any("NEWLINE_TOKEN" in text for text, _ in rows)


def test_members_learn_from_their_own_rows_and_only_peoples_labels_are_measured(run, write, toy_rows):
    people = toy_rows(rows=60).with_columns(
        label=toy_rows(rows=60)["label"].replace({"fine": "NOT", "rude": "OFF"})
    )
    solid = toy_rows(("fine", "spam"), rows=80, seed=1)
    lines = [
        f"{n}\t{text}\t{0.1 + 0.8 * (n % 2)}\t0.1\n"
        for n, text in enumerate([*solid["text"], people["text"][0]])
    ]
    files = write("people.csv", people.write_csv()), write("solid.tsv", HEADER + "".join(lines))
    for source, flagged in (("labels", [True, False]), ("confidences", [False, True]), ("all", [True, True])):
        learner = '[learner]\nkind = "svm"\nngrams = [{ unit = "word", sizes = [1, 1] }]'
        recipe = write("r.toml", f'threshold = 0.5\nlearns_from = "{source}"\n{learner}')
        outcome = run("train", *files, "-r", recipe, "-o", source, "--json")
        assert outcome.rows[0]["rows"] == 60
        assert "1 overruled row (line 82)" in outcome.err
        assert [
            tactful.load(source).check(f"a {word}").offensive for word in ("zorblax", "quibnix")
        ] == flagged
