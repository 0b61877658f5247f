import csv
import gzip
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

POSTS = "id,text\n007,you moron\n1234567890123456789,nice weather today\n3,\n4,a,b\n"
RESULTS = ["offensive", "score", "language", "status", "model"]


def test_check_marks_words_without_colour(run):
    lines = run("check", "you moron", "nice weather", "").out.splitlines()
    assert [line.split()[0] for line in lines] == ["offensive", "clean", "empty"]
    assert lines[0].endswith("en  you [moron]")


def test_check_marks_words_in_colour(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert run("check", "you moron").out.endswith("you \x1b[1;4;31mmoron\x1b[0m\n")


def test_check_json(run, default):
    first, second = run("check", "--json", "you moron", "hej", "--language", "en").rows
    assert first == {
        "text": "you moron",
        "offensive": True,
        "score": default.check("you moron", language="en").score,
        "language": "en",
        "status": "ok",
        "categories": default.check("you moron", language="en").categories,
        "spans": [[4, 9]],
        "model": default.model,
    }
    assert second["language"] == "en"


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_post_cannot_act_on_the_terminal(run, options):
    text = "[bold]hi\x1b[2J\x9b\x7f\u202e\nthere"
    outcome = run("check", text, *options)
    assert outcome.out[:-1].isprintable()
    assert outcome.rows[0]["text"] == text if options else "[bold]hi" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check"], "Missing argument"),
        (["nosuch"], "No such command"),
        (["check", "a", "--model", "nosuch"], "no model at nosuch"),
        (["check", "a", "--language", "gr"], "ar, da, en, el, tr"),
        (["check", "a", "--threshold", "2"], "--threshold"),
        (["score", "nosuch.csv"], "cannot read nosuch.csv"),
        (["score", "a.csv", "-o", "a.csv"], "also an input"),
        (["score", "a.csv", "-o", "b.doc"], "cannot tell a format"),
        (["score", "a.csv", "-o", "no/b.csv"], "cannot write"),
        (["score", "a.csv", "-o", "b.csv", "--text-column", "x"], "'id', 'text'"),
        (["score", "a.csv", "--encoding", "nosuch"], "unknown encoding"),
        (["recipes", "ngrams"], "such as ngram"),
    ],
)
def test_bad_input_gives_one_line_and_changes_nothing(run, write, arguments, message):
    path = write("a.csv", POSTS)
    assert message in run(*arguments).error
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == POSTS


def test_every_row_comes_out_in_order(run, write):
    outcome = run("score", write("a.csv", POSTS))
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert list(rows[0]) == ["id", "text", *RESULTS]
    assert [(row["id"], row["offensive"], row["status"]) for row in rows] == [
        ("007", "true", "ok"),
        ("1234567890123456789", "false", "ok"),
        ("3", "", "empty"),
        ("4", "", "malformed"),
    ]
    assert "1 malformed row (line 5)" in outcome.err


@pytest.mark.parametrize("name", ["b.csv", "b.tsv", "b.jsonl", "b.parquet", "b.csv.gz", "b.jsonl.gz"])
def test_each_format_reads_back(run, write, default, name):
    texts = ['say "hi",\tyou\nmoron', "blå", "@anna you moron"]
    pl.DataFrame({"id": "007", "text": texts}).write_parquet("a.parquet")
    assert run("score", "a.parquet", "-o", name, "--spans", "--verbatim").status == 0
    rows = run("score", name, "--format", "jsonl").rows
    assert [(row["id"], row["text"]) for row in rows] == [("007", text) for text in texts]
    assert [row["tactful_score"] for row in rows] == pytest.approx(default.score(texts))
    assert rows[2]["spans"] in ([[10, 15]], "[[10,15]]")
    assert name.endswith(".gz") == Path(name).read_bytes().startswith(gzip.compress(b"")[:2])


def test_json_values_are_not_retyped(run, write):
    rows = [
        {"text": "a", "n": 1, "big": 2**70, "any": "1", "deep": {"a": [1, "x"]}, "*": 0.1},
        {"text": "b", "n": 2.5, "big": 1, "any": 1, "deep": {"b": None}, "*": None},
    ]
    out = run("score", write("a.jsonl", "\n".join(map(json.dumps, rows)))).rows
    assert [repr({key: row[key] for key in rows[0]}) for row in out] == list(map(repr, rows))


def test_a_list_in_place_of_a_post_is_one_malformed_row(run, write):
    rows = run("score", write("a.jsonl", '{"text": ["a"]}\n{"text": "hi"}')).rows
    assert [(row["text"], row["status"]) for row in rows] == [(["a"], "malformed"), ("hi", "ok")]
    assert "is a list or an object" in run("score", write("a.jsonl", '{"text": ["a"]}')).error


def test_arguments_that_the_locale_left_undecoded(run):
    assert run("check", "μαλάκας".encode().decode("ascii", "surrogateescape"), "--json").rows[0]["offensive"]


def test_several_files_and_standard_input(run, write):
    files = write("a.csv", "id,text\n007,one\n"), write("b.jsonl", '{"id": 8, "body": "two", "score": 5}')
    rows = run("score", *files, "-", "--format", "jsonl", stdin=b"three, you moron\n\n").rows
    assert [(row["id"], row["score"], row["status"]) for row in rows] == [
        ("007", None, "ok"),
        (8, 5, "ok"),
        (None, None, "ok"),
        (None, None, "empty"),
    ]
    assert rows[2]["offensive"]


@pytest.mark.parametrize("content", ["", "id,text\n"])
def test_a_file_without_rows(run, write, content):
    outcome = run("score", write("a.csv", content), "--spans")
    assert (outcome.status, len(outcome.out.splitlines())) == (0, 1)


def test_a_spreadsheet_runs_no_cell(run, write):
    write("a.csv", 'text,=n\n=cmd(),-5\n@anna hi,+1.5\n" +x",-a\n')
    run("score", "a.csv", "-o", "b.csv")
    once = pl.read_csv("b.csv", infer_schema=False)
    assert once.select("text", "'=n").rows() == [("'=cmd()", "-5"), ("'@anna hi", "+1.5"), ("' +x", "'-a")]
    twice = pl.read_csv(run("score", "b.csv").out.encode(), infer_schema=False)
    assert twice["text"].equals(once["text"])
    assert twice["tactful_score"].to_list() == once["score"].to_list()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_scored_rows_cannot_act_on_the_terminal(write, kind):
    ours, theirs = os.openpty()
    command = [
        sys.executable,
        "-m",
        "tactful",
        "score",
        write("a.csv", "text\nhi\x1b[2J\x9b there\n"),
        "--format",
        kind,
    ]
    subprocess.run(command, stdout=theirs, check=True)
    shown = os.read(ours, 10_000).decode()
    assert "there" in shown
    assert not {"\x1b", "\x9b"} & set(shown)


def test_a_closed_pipe_ends_quietly(write):
    command = [sys.executable, "-m", "tactful", "score", write("a.txt", "hello there\n" * 50_000)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_categories_are_columns_and_change_no_score(run, write, default):
    path = write("a.csv", "text,hate\nyou moron,1\n,2\n")
    plain, rows = (run("score", path, "--format", "jsonl", *extra).rows for extra in ((), ("--categories",)))
    names = ["tactful_hate", "insult", "profanity", "threat", "severe"]
    assert list(rows[0]) == [*plain[0], *names]
    assert rows[0]["score"] == plain[0]["score"]
    assert [rows[0][name] for name in names] == pytest.approx(
        [*default.check("you moron").categories.values()]
    )
    assert [rows[1][name] for name in names] == [None] * 5


def test_a_model_without_categories_says_so(run, write):
    model = Path(__file__).with_name("formats") / "format-1-pipeline"
    assert "no categories" in run("score", write("a.csv", POSTS), "--categories", "--model", model).error


def test_a_few_posts_are_checked_without_numba():
    command = [sys.executable, "-X", "importtime", "-m", "tactful", "check", "Du er en idiot"]
    outcome = subprocess.run(command, capture_output=True, text=True, check=True)
    assert outcome.stdout.startswith("offensive")
    assert "numba" not in outcome.stderr
