import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from servers import serving

import tactful
from tactful.text.sieve import Sieve


@pytest.fixture(scope="module")
def listed():
    allow = ["moron", "Moby Dick", "pig"]
    return tactful.load(
        "fast", allow=allow, block=["dick", "Noob*", "little pig", "sik", "μπανάνα", "مدرسة", "🥦"]
    )


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("what N00BS they are", ["N00BS"]),
        ("n o o b", ["n o o b"]),
        ("🙂 a little, PIG!", ["little, PIG"]),
        ("Moby Dick and Dick", ["Dick"]),
        ("ΜΠΑΝΑΝΑ 🥦", ["ΜΠΑΝΑΝΑ", "🥦"]),
        ("هذه مَدرسه", ["مَدرسه"]),
        ("Это обычное предложение на русском языке noob", ["noob"]),
    ],
)
def test_a_blocked_word_flags_its_post_in_any_spelling(listed, text, marked):
    verdict = listed.check(text, threshold=1)
    assert (verdict.offensive, verdict.score) == (True, 1)
    assert [text[start:end] for start, end in verdict.spans] == marked


@pytest.mark.parametrize(
    "text", ["a Dickens novel", "little", "bugün çok SIK yağmur yağıyor", "you idiot", "", None]
)
def test_other_posts_keep_their_scores(listed, fast, text):
    np.testing.assert_array_equal(listed.score([text]), fast.score([text]))


def test_an_allowed_word_hides_no_other(listed, fast):
    texts = ["m0ron", "I am reading Moby Dick", "moron and idiot"]
    assert [fast.check(text).offensive for text in texts] == [True] * 3
    verdicts = [listed.check(text) for text in texts]
    assert [(verdict.status, verdict.offensive, verdict.spans) for verdict in verdicts] == [
        ("ok", False, []),
        ("ok", False, []),
        ("ok", True, [(10, 15)]),
    ]
    together = (
        pickle.loads(pickle.dumps(listed))
        .judge(pl.Series([*texts, None, "noob"]), spans=True, categories=True)
        .verdicts()
    )
    assert together == [*verdicts, listed.check(None), listed.check("noob")]


@pytest.mark.parametrize("folder", ["format-1", "format-1-pipeline"])
def test_a_model_of_three_classes(folder):
    detector = tactful.load(Path(__file__).with_name("formats") / folder, block=["noob"])
    verdict = detector.check("a noob", threshold=1)
    assert (verdict.offensive, verdict.spans) == (True, [(2, 6)])
    assert sum(verdict.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({"block": "noob"}, "list of strings"),
        ({"block": ["@anna"]}, "cannot be listed"),
        ({"allow": ["*"]}, "cannot be listed"),
        ({"allow": ["Noob"], "block": ["noob "]}, "both"),
    ],
)
def test_bad_lists(lists, message):
    with pytest.raises(tactful.InputError, match=message):
        tactful.load("fast", **lists)


def test_every_command_takes_them(run, write, default):
    options = (
        "--block",
        write("block.txt", "\ufeff# Ours, since May\r\n\r\nnoob,\r\n"),
        "--allow",
        write("allow.txt", "moron"),
    )
    rows = write("a.csv", "text,label\nyou noob,1\nmoron,0\n")
    checked = run("check", "you noob", "moron", "--json", *options).rows
    assert [row["offensive"] for row in checked] == [True, False]
    assert checked[0]["model"].startswith(f"{default.model}+")
    assert [row["score"] for row in run("score", rows, "--format", "jsonl", *options).rows] == [1, 0]
    assert run("evaluate", rows, "--json", *options).rows[0]["macro_f1"] == 1
    with serving(*options) as server:
        assert server.call("/v1/moderations", {"input": "you noob"}).json["results"][0]["flagged"]
    assert "line 2" in run("check", "a", "--block", write("b.txt", "one\ntwo, three")).error


def test_an_allowed_word_counts_for_no_category():
    verdicts = (
        tactful.load(allow=["moron"]).judge(["moron", "hello moron", "you idiot"], categories=True).verdicts()
    )
    assert [verdict.categories["insult"] > 0.2 for verdict in verdicts] == [False, False, True]


def test_the_sieve_keeps_each_post_with_a_phrase_and_few_others():
    posts = ["a N00B.", "noobs", "", "crypto", "my cryptocoin", "free my money", "@noob", "encrypto", "money"]
    suspects = Sieve(["noob", "crypto*", "free money"], "en").suspects(posts, threads=1)
    assert suspects.tolist() == [True, False, False, True, True, True, False, False, True]
