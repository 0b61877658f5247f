"""`score` as a real process: on slow pipes, killed, and out of room."""

import json
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from tactful.batch.scoring import Scoring
from tactful.data import streams
from tactful.data.read import read_table

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals, limits and pseudo-terminals")
POSTS = "id,text\n" + "".join(
    f"{n},a,b\n" if n % 97 == 0 else f'{n},"{"you moron" if n % 3 else "good day"}\n{n}"\n'
    for n in range(600)
)


def command(*arguments, before=""):
    program = f"from tactful import cli; from tactful.data import streams; {before}\ncli.main()"
    return [sys.executable, "-c", program, "score", *map(str, arguments)]


@pytest.mark.parametrize(
    ("header", "lines"),
    [
        ("", ["lol,no", "you moron"]),
        ("", ['{"text":"hi"}', '{"text":"you moron","n":1}']),
        ("id,text\n", ["1,hi", "2,you moron"]),
    ],
)
def test_each_line_of_a_slow_pipe_is_answered_before_the_next(header, lines):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command("-", "--format", "jsonl"), text=True, **pipes) as process:
        process.stdin.write(header)
        verdicts = []
        for line in lines:
            print(line, file=process.stdin, flush=True)
            verdicts.append(json.loads(process.stdout.readline()))
        process.stdin.close()
        assert "2 rows" in process.stderr.read()
    assert [(verdict["status"], verdict["score"] > 0.5) for verdict in verdicts] == [
        ("ok", False),
        ("ok", True),
    ]


@posix
@pytest.mark.parametrize("name", ["out.csv.gz", "out.parquet"])
def test_a_job_killed_three_times_gives_the_rows_of_an_unbroken_one(run, write, name):
    summary = run("score", write("in.csv", POSTS).name, "-o", f"whole-{name}").err
    rng = random.Random(name)
    for _ in range(3):
        # The timer fires at any point of the reading, scoring or writing of a later part.
        killer = (
            "import os, threading; from tactful.batch.journal import Journal; append = Journal.append\n"
            "streams.PART_BYTES = 40\n"
            f"timer = threading.Timer({rng.uniform(0.005, 0.04)}, os.kill, (os.getpid(), 9))\n"
            "Journal.append = lambda *parts: (append(*parts), timer.is_alive() or timer.start())"
        )
        assert subprocess.run(command("in.csv", "-o", name, before=killer)).returncode == -signal.SIGKILL
        assert not Path(name).exists()
    resumed = subprocess.run(
        command("in.csv", "-o", name, before="streams.PART_BYTES = 40"), capture_output=True, text=True
    )
    assert resumed.stderr.startswith("tactful: resuming after")
    assert resumed.stderr.endswith(summary)
    assert read_table(name).frame.equals(read_table(f"whole-{name}").frame)
    assert not list(Path().glob(".*"))


@pytest.fixture
def interrupted(run, write, monkeypatch):
    """Stops a job after five parts, and gives the sizes of the parts that are scored from then on."""
    monkeypatch.setattr(streams, "PART_BYTES", 1000)
    score, scored = Scoring.__call__, []

    def counted(self, table, column):
        scored.append(len(table.frame))
        if len(scored) == 6 and not Path("stopped").exists():
            Path("stopped").touch()
            raise KeyboardInterrupt
        return score(self, table, column)

    monkeypatch.setattr(Scoring, "__call__", counted)
    assert "finished rows are kept" in run("score", write("in.csv", POSTS).name, "-o", "out.csv").err
    scored.clear()
    return scored


def test_finished_parts_are_not_scored_again(run, interrupted):
    outcome = run("score", "in.csv", "-o", "out.csv")
    assert 0 < sum(interrupted) < 450
    assert f"resuming after {600 - sum(interrupted)} finished rows" in outcome.err


@pytest.mark.parametrize("change", ["input", "model", "threshold", "verbatim", "draft"])
def test_a_changed_job_starts_again(run, write, interrupted, change):
    options = {
        "model": ["--model", Path(__file__).with_name("formats") / "format-1"],
        "threshold": ["--threshold", "0.1"],
        "verbatim": ["--verbatim"],
    }
    if change == "input":  # With its size and its time as they were.
        times = Path("in.csv").stat()
        os.utime(write("in.csv", POSTS.replace("good", "nice")), ns=(times.st_atime_ns, times.st_mtime_ns))
    if change == "draft":
        next(Path().glob(".out*/*/draft")).write_bytes(bytes(50_000))
    assert run("score", "in.csv", "-o", "out.csv", *options.get(change, ())).status == 0
    assert sum(interrupted) == len(pl.read_csv("out.csv")) == 600


def test_two_jobs_cannot_write_one_output(run, write, monkeypatch):
    score, others = Scoring.__call__, []

    def with_a_rival(self, *arguments):
        others.append(subprocess.run(command("in.csv", "-o", "out.csv"), capture_output=True, text=True))
        return score(self, *arguments)

    monkeypatch.setattr(Scoring, "__call__", with_a_rival)
    assert run("score", write("in.csv", POSTS), "-o", "out.csv").status == 0
    assert "another tactful is writing" in others[0].stderr


@posix
@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_full_disk_gives_one_line_and_keeps_the_old_output(run, write, name):
    run("score", write("in.csv", POSTS))  # Compiles, which writes files too.
    write(name, "old")
    size = 30_000 if name.endswith("xlsx") else 2000
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    outcome = subprocess.run(command("in.csv", "-o", name, before=limit), capture_output=True, text=True)
    assert outcome.returncode == 2
    assert outcome.stderr.splitlines()[-1] == f"tactful: error: cannot write {name}: File too large"
    assert all(line.startswith("tactful: ") for line in outcome.stderr.splitlines())
    assert Path(name).read_text() == "old"


@pytest.mark.parametrize("through", ["stdin", "stdout"])
def test_a_redirection_does_not_hide_that_the_output_is_an_input(write, through):
    path = write("in.csv", POSTS)
    with path.open("a+") as file:
        arguments = command("-", "-o", path) if through == "stdin" else command(path)
        outcome = subprocess.run(arguments, stderr=subprocess.PIPE, text=True, **{through: file})
    assert "is also an input" in outcome.stderr
    assert path.read_text() == POSTS


def test_bad_input_late_in_a_file_leaves_nothing(run, write, monkeypatch):
    monkeypatch.setattr(streams, "PART_BYTES", 1000)
    path = write("in.csv", POSTS.encode() + b"9,\xff\n")
    assert "line 1195" in run("score", path, "-o", "out.csv").error
    assert list(path.parent.iterdir()) == [path]


def test_the_summary_counts_languages_and_statuses(run, write):
    content = "id,text\n1,you moron\n2,have a nice day today\n3,يا حقير\n4,\n5,a,b\n"
    assert run("score", write("a.csv", content).name).err.splitlines() == [
        "tactful: a.csv: 1 malformed row (line 6) not scored",
        "tactful: ar 1 (1 offensive); en 2 (1 offensive)",
        "tactful: 5 rows: 2 offensive, 3 ok, 1 empty, 1 malformed",
    ]


@posix
def test_a_terminal_shows_a_progress_bar(run, write):
    ours, theirs = os.openpty()
    arguments = command(write("in.csv", POSTS), "-o", "out.csv")
    subprocess.run(arguments, stderr=theirs, check=True, env=os.environ | {"TERM": "xterm"})
    shown = os.read(ours, 100_000).decode()
    assert "Scoring" in shown
    assert "100%" in shown
