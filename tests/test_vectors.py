import gzip

import numpy as np
import pytest
from conftest import arabic_rows

import tactful
from tactful.data.vectors import read_vectors
from tactful.learn.task import Task
from tactful.learn.vectors import word_vectors
from tactful.recipes.learners import Vectors

# The first vector's bytes hold a line feed and a space.
TABLE = {
    "the": np.frombuffer(b"\n  ?\0\0\x80?", "<f4").tolist(),
    "Cat": [-1.5, 2e-3],
    "مدرسه": [3, 4],
    "dog": [5, 6],
}
LINES = "".join(f"{word} {first!r} {second!r}\n" for word, (first, second) in TABLE.items())


def binary(separator):
    return b"4 2\n" + b"".join(
        word.encode() + b" " + np.array(row, "<f4").tobytes() + separator for word, row in TABLE.items()
    )


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode(),
        ("4 2\n" + LINES).encode(),
        ("4 2\n" + LINES.replace("\n", " \n")).encode(),
        ("\ufeff4 2\n" + LINES + "\n").replace("\n", "\r\n").encode(),
        LINES.replace(" ", "\t").encode(),
        (LINES + ". . . 1 2\n").encode(),
        binary(b"\n"),
        binary(b""),
        gzip.compress(binary(b"\n")),
    ],
    ids=["glove", "word2vec", "vec", "windows", "tabs", "spaced word", "binary", "gensim binary", "gzip"],
)
def test_each_format_gives_the_wanted_words(write, content):
    vectors = read_vectors(write("vectors", content), lambda word: word in ("the", "Cat", "مدرسه"))
    assert list(vectors) == ["the", "Cat", "مدرسه"]
    for word, vector in vectors.items():
        assert vector == pytest.approx(TABLE[word])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "first line"),
        (b"text,label\nhi,0\n", "first line"),
        (binary(b"\n")[:-5], "3 of the 4"),
        (("5 2\n" + LINES).encode(), "4 of the 5"),
        ((LINES + "cut 1").encode(), "vector 5"),
        ((LINES + "odd nan 1").encode(), "not finite"),
        (b"3 0\n", "0 dimensions"),
        (gzip.compress(LINES.encode())[:-9], "cannot read"),
    ],
)
def test_a_broken_file_is_refused(write, content, message):
    with pytest.raises(tactful.InputError, match=message):
        read_vectors(write("vectors", content), lambda word: True)


@pytest.fixture
def vectors_for(tmp_path):
    def vectors_for(texts, *sources, **settings):
        task = Task(
            "test", texts, np.zeros(len(texts), np.int64), np.ones(len(texts)), 2, 0, tmp_path / "c", tmp_path
        )
        vectors = word_vectors(Vectors(sources=tuple(map(str, sources)), **settings), task)
        return dict(zip(vectors.words.words(), vectors.rows[2:], strict=True))

    return vectors_for


def test_only_the_needed_words_are_kept_whatever_their_case_or_arabic_spelling(write, vectors_for):
    path, texts = write("a.vec", LINES), ["cat cat مدرسة unknown"]
    assert list(vectors_for(texts, path)) == ["cat", "مدرسة"]
    assert list(vectors_for(texts, path, further_words=1)) == ["cat", "مدرسة", "the"]
    assert list(vectors_for(texts, path, most_words=1)) == ["cat"]
    with pytest.raises(tactful.InputError, match="none of the words"):
        vectors_for(["nothing here"], path)


def test_two_sets_are_joined_or_averaged(write, vectors_for):
    first, second = write("a.txt", "a 1 0\nb 0 1\nc 3 3\n"), write("b.txt", "a 0 5\nb 7 1\n")
    one, other, joined, mean = (
        vectors_for(["a b c"], *sources, combine=combine)
        for sources, combine in [
            ([first], "join"),
            ([second], "join"),
            ([first, second], "join"),
            ([first, second], "mean"),
        ]
    )
    assert joined["a"].tolist() == [*one["a"], *other["a"]]
    assert mean["a"] == pytest.approx((one["a"] + other["a"]) / 2, abs=1e-3)
    assert mean["c"] == pytest.approx(one["c"])
    with pytest.raises(tactful.RecipeError, match="no mean"):
        vectors_for(["a b"], first, write("c.txt", "a 1 2 3\nb 3 2 1\n"), combine="mean")


def test_vectors_trained_on_unlabelled_text_put_like_words_together(write, vectors_for):
    rng = np.random.default_rng(0)
    topics = [["cat", "dog", "fur", "paw", "pet", "vet"], ["sun", "sky", "wind", "rain", "fog", "ice"]]
    path = write(
        "posts.txt", "".join(" ".join(rng.choice(topics[line % 2], 8)) + "\n" for line in range(400))
    )
    vectors = vectors_for(["cat dog sun rain"], "trained", unlabelled=(str(path),), dimensions=10)
    assert vectors["cat"] @ vectors["dog"] > 0 > vectors["cat"] @ vectors["rain"]


def test_vectors_derived_from_an_encoder_tell_its_words_apart(vectors_for, tiny_encoder):
    vectors = vectors_for(["نهر جسر قطار"], f"encoder:{tiny_encoder}", dimensions=8, further_words=5)
    assert list(vectors)[:3] == ["نهر", "جسر", "قطار"]
    assert len({vector.tobytes() for vector in vectors.values()}) == len(vectors) > 3
    assert len(vectors["نهر"]) == 8


def test_train_takes_a_file_of_vectors(run, write):
    rows = arabic_rows(labels=("fine", "rude"))
    words = sorted({word for text in rows["text"] for word in text.split()})
    write(
        "v.vec",
        "".join(f"{word} {int(word == 'زربلخ')} {number % 3 / 9}\n" for number, word in enumerate(words)),
    )
    write(
        "r.toml", 'threshold = 0.5\n[learner]\nkind = "logistic"\nc = [100]\nvectors = { published = "Mine" }'
    )
    arguments = "train", write("a.csv", rows.write_csv()), "-r", "r.toml", "--clean", "fine", "--json"
    outcome = run(*arguments, "-o", "m", "--vectors", "v.vec")
    assert outcome.rows[0]["macro_f1"] > 0.9
    assert "in place of" not in outcome.err
    assert "training word vectors in place of Mine" in run(*arguments, "-o", "n").err
