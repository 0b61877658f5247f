"""The commands in the README and docs, each page's in a folder of its own."""

import gzip
import json
import re
import shlex
from pathlib import Path

import openai
import polars as pl
import pytest
import typer
from conftest import arabic_rows
from test_docs import PAGES, blocks

from tactful.cli import app

# These need a cluster, a port, the corpora or an hour. Other tests run them; here they are only parsed.
ONLY_PARSED = re.compile(r"tactful (serve|reproduce)|--ray|(tac|alt)-english")


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if re.search(r"(^|\| )tactful ", line)]


def make_files(run):
    rows = arabic_rows(labels=("fine", "rude")).with_row_index("id")
    flagged = rows.with_columns(label=pl.col("label").replace({"fine": "NOT", "rude": "OFF"}))
    flagged = flagged.with_columns(their_score=(pl.col("label") == "OFF") * 0.8)
    Path("archive").mkdir()
    for name in ("comments", "labelled", "new", "posts", "sample", "test", "archive/2026"):
        flagged.write_csv(f"{name}.csv")
    rows.select("id", "text").write_csv("posts.tsv", separator="\t")
    rows.select("id", "label").write_csv("gold.csv")
    Path("more.jsonl.gz").write_bytes(gzip.compress(flagged.write_ndjson().encode()))
    for name in ("posts.txt", "chat.log"):
        Path(name).write_text("\n".join(rows["text"]), encoding="utf-8")
    Path("mine.toml").write_text(run("recipes", "alt-svm-words").out, encoding="utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_each_command_runs(page, run):
    make_files(run)
    if page.name == "evaluation.md":
        run("train", "posts.tsv", "--labels", "gold.csv", "--clean", "fine", "-o", "my-model")
    for line in commands(page):
        words = shlex.split(line, comments=True)
        start, end = words.index("tactful") + 1, words.index(">") if ">" in words else None
        if ONLY_PARSED.search(line):
            typer.main.get_command(app).commands[words[start]].make_context("tactful", words[start + 1 :])
            continue
        if "--categorized" in words:
            pl.read_csv(words[-1]).with_columns(category=pl.lit("sarcasm")).write_csv(words[-1])
        outcome = run(*words[start:end], stdin=Path(words[start - 3]).read_bytes() if "|" in words else b"")
        assert outcome.status == 0, (line, outcome.err)
        if end:
            Path(words[-1]).write_text(outcome.out, encoding="utf-8")


def test_the_server_answers_its_examples(server):
    page = next(page for page in PAGES if page.name == "server.md")
    path, body = re.search(r"curl localhost:8000(\S+) -d '(.*)'", "".join(blocks(page, "sh"))).groups()
    assert server.call(path, json.loads(body)).json["offensive"]
    [example] = blocks(page, "py")
    *setting_up, last = example.replace("http://localhost:8000", server.url).splitlines()
    exec("\n".join(setting_up), names := {"openai": openai})
    assert eval(last, names)
