"""What goes into `score` comes out, from and to each format, whole or in parts."""

import datetime
import decimal
import gzip
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tactful.data import lines, records, streams, workbook
from tactful.data.read import read_table
from tactful.data.write import Writer

POSTS = ["you moron", 'say "hi",\nblå', "@anna =1+1", "يا حقير", "a\0b", "nice weather today"] * 5
IDS = [f"00{number}" for number in range(len(POSTS) - 1)] + ["1234567890123456789"]
ROWS = [{"id": id, "text": text} for id, text in zip(IDS, POSTS, strict=True)]
with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)


def book(path, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def saved(kind):
    frame, buffer = pl.DataFrame(ROWS), io.BytesIO()
    if kind == "json":
        return json.dumps(ROWS, indent=1, ensure_ascii=False).encode()
    {"csv": frame.write_csv, "jsonl": frame.write_ndjson, "parquet": frame.write_parquet}[kind](buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["csv", "jsonl", "json", "parquet"])
@pytest.mark.parametrize("out", ["csv", "tsv.zst", "jsonl.gz", "parquet", "xlsx"])
def test_small_parts_give_the_rows_and_scores_of_a_whole_file(run, write, default, monkeypatch, kind, out):
    monkeypatch.setattr(streams, "PART_BYTES", 200)
    assert run("score", write(f"a.{kind}", saved(kind)), "-o", f"b.{out}", "--verbatim").status == 0
    frame = read_table(f"b.{out}").frame
    assert frame.select("id", "text").to_dicts() == ROWS
    assert frame["score"].cast(pl.Float32).to_list() == default.score(POSTS).tolist()
    assert {path.name for path in Path().iterdir()} == {f"a.{kind}", f"b.{out}"}


@pytest.mark.parametrize("kind", ["csv", "jsonl", "json", "parquet"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, streams.zstd.compress])
def test_standard_input_is_known_by_its_content(run, kind, compress):
    rows = run("score", "-", "--format", "jsonl", stdin=compress(saved(kind))).rows
    assert [{"id": row["id"], "text": row["text"]} for row in rows] == ROWS


def test_a_zstd_archive_with_the_largest_window(write):
    packer = streams.zstd.ZstdCompressor(options={streams.zstd.CompressionParameter.window_log: 31})
    content = packer.compress(saved("jsonl")) + packer.flush()
    assert read_table(write("RC_2020-01.zst", content)).frame.to_dicts() == ROWS


@with_fixtures
@given(st.text('ab,"\n\r ', max_size=80), st.integers(8, 30))
def test_where_a_part_ends_changes_no_row(write, monkeypatch, body, size):
    path = write("a.csv", "id,text\n" + body)
    whole = read_table(path)
    with monkeypatch.context() as patch:
        patch.setattr(streams, "PART_BYTES", size)
        patch.setattr(records, "_MOST_RECORDS", 2)
        parts = read_table(path)
    assert parts.frame.rows() == whole.frame.rows()
    assert parts.lines.tolist() == whole.lines.tolist()
    assert parts.is_malformed.tolist() == whole.is_malformed.tolist()


@with_fixtures
@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
@given(
    st.lists(
        st.text(st.characters(), min_size=1) | st.text('"\t\n\r ,_xA0<>&\0\ud800', min_size=1), max_size=5
    )
)
@example(["<r><t>x</t></r>", "_x0041_", " a ", "\r\n", '"a"', "\x1b\ufffe"])
def test_any_text_is_read_written_and_read_back(write, kind, texts):
    document = "".join(json.dumps({"id": "x", "text": text}) + "\n" for text in ["first", *texts])
    table = read_table(write("a.jsonl", document))
    expected = [lines.without_surrogates(json.loads(line)["text"]) for line in document.splitlines()]
    with Writer(kind, verbatim=True).into(buffer := io.BytesIO()) as append:
        append(table)
    assert read_table(write(f"b.{kind}", buffer.getvalue())).frame["text"].to_list() == expected


@with_fixtures
@given(st.binary(max_size=40), st.sampled_from(["csv", "txt", "jsonl", "json", "parquet", "xlsx"]))
@example(b'[{"text": ' + b"[" * 5000 + b"]" * 5000 + b"}]", "json")
def test_any_bytes_give_rows_or_one_line(run, write, content, kind):
    outcome = run("score", write(f"a.{kind}", content))
    assert outcome.status == 0 or outcome.error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_half_an_emoji_in_a_file_is_a_replacement_character(write, encoding):
    path = write("a.csv", "text\ncut \ud83d here\n".encode(encoding, "surrogatepass"))
    assert read_table(path, encoding=encoding).frame["text"].to_list() == ["cut \ufffd here"]


def test_a_header_with_a_line_break_in_a_name(write):
    table = read_table(write("a.csv", 'id,"Rate us,\nfrom 1 to 5",comment\n1,5,fine\n2\n'))
    assert table.frame.columns == ["id", "Rate us,\nfrom 1 to 5", "comment"]
    assert table.lines.tolist() == [3, 4]


def test_a_line_past_the_limit_is_refused(run, write, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_RECORD", 1000)
    monkeypatch.setattr(streams, "PART_BYTES", 100)
    assert "has a line of over" in run("score", write("a.txt", "a" * 300_000)).error


def test_json_rows_come_out_as_they_were_written(run, write):
    rows = ['{"z": 1.10, "text": "hi", "n": 1e2}', '{"text":"yo","deep":{"a":[]}}', "{ }"]
    out = run("score", write("a.jsonl", "\r\n".join(rows))).out.splitlines()
    assert all(line.startswith(row[:-1].rstrip()) for line, row in zip(out, rows, strict=True))
    assert [json.loads(line)["status"] for line in out] == ["ok", "ok", "empty"]


@pytest.mark.parametrize("source", ["a.jsonl", "-"])
def test_a_late_key_or_type_is_a_column_of_every_row(run, write, monkeypatch, source):
    monkeypatch.setattr(streams, "PART_BYTES", 30)
    content = b'{"text":"a","n":1,"u":null}\n' * 9 + b'{"text":"b","n":"007","u":2,"score":5}\nbroken\n'
    write("a.jsonl", content)
    assert "(line 11)" in run("score", source, "-o", "b.parquet", stdin=content).err
    frame = pl.read_parquet("b.parquet")
    assert frame.select("n", "u", "score", "malformed_line").rows()[8:] == [
        ("1", None, None, None),
        ('"007"', 2, 5, None),
        (None, None, None, "broken"),
    ]
    assert frame["tactful_score"].count() == 10


def test_a_late_key_that_clashes_is_not_overwritten(run, write, monkeypatch):
    monkeypatch.setattr(streams, "PART_BYTES", 30)
    content = b'{"text":"a"}\n' * 9 + b'{"text":"b","score":5}\n'
    assert all("tactful_score" in row for row in run("score", write("a.jsonl", content)).rows)
    piped = run("score", "-", stdin=content)
    assert piped.rows[-1]["score"] == 5
    assert "'tactful_score'" in piped.err


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_nested_text_by_its_dotted_name(run, kind):
    rows = [{"post": {"by": "a", "says": [{"it": "you moron"}], "title": "a title"}}, {"post": None}]
    getattr(pl.DataFrame(rows), {"jsonl": "write_ndjson", "parquet": "write_parquet"}[kind])(f"a.{kind}")
    out = run("score", f"a.{kind}", "--text-column", "post.says.0.it").rows
    assert [(row["post"], row["offensive"]) for row in out] == [(rows[0]["post"], True), (None, None)]
    assert "'post.title'" in run("score", f"a.{kind}").error
    assert "no column 'post.say'" in run("score", f"a.{kind}", "--text-column", "post.say").error


def test_an_array_of_strings_and_a_post_in_brackets(write):
    assert read_table(write("a.json", '["a", null, "b"]')).frame["text"].to_list() == ["a", None, "b"]
    assert read_table(write("a", "[deleted]\n[1]\n")).frame["text"].to_list() == ["[deleted]", "[1]"]


def test_parquet_keeps_its_values(run):
    table = pa.table(
        {
            "text": pa.array(["a", "b"]).dictionary_encode(),
            "id": pa.array([2**64 - 1, None], pa.uint64()),
            "at": pa.array([1, 2], pa.timestamp("ms", "Europe/Athens")),
            "price": [decimal.Decimal("1.10"), None],
            "raw": [b"\xff", b""],
            "tags": [[{"a": 1}], None],
            "map": pa.array([[("k", 1)], []], pa.map_(pa.string(), pa.int8())),
        }
    )
    pq.write_table(table, "a.parquet")
    assert run("score", "a.parquet", "-o", "b.parquet").status == 0
    assert pq.read_table("b.parquet").select(table.column_names).to_pylist() == table.to_pylist()
    assert (
        run("score", "a.parquet", "-o", "b.xlsx").status
        == run("score", "a.parquet", "-o", "b.csv").status
        == 0
    )


def test_a_workbook_as_people_make_it(run):
    day = datetime.datetime(2020, 1, 2)
    rows = [
        [],
        [None, "Comments, January"],
        [None, " ID", "Comment ", "likes", "day", "any"],
        [None, "007", "you moron", 3, day, 1],
        [],
        [None, "8", 42, 2.5, day.replace(hour=3), "x"],
    ]
    outcome = run("score", book("a.xlsx", Notes=[["Read me first"]], Posts=rows), "-o", "b.xlsx")
    assert "only the sheet 'Posts'" in outcome.err
    assert "header is in row 3" in outcome.err
    out = list(openpyxl.load_workbook("b.xlsx").active.values)
    assert [list(row[:5]) for row in out] == [row[1:] for row in (rows[2], rows[3], rows[5])]
    assert [row[5] for row in out] == ["offensive", True, False]
    assert read_table("a.xlsx").lines.tolist() == [4, 6]


def test_two_sheets_of_posts_are_not_guessed_between(run):
    book("a.xlsx", May=[["text"], ["one"]], June=[["text"], ["two"]])
    assert "'a.xlsx#May'" in run("score", "a.xlsx").error
    assert run("score", "a.xlsx#June", "--format", "jsonl").rows[0]["text"] == "two"
    assert "'May', 'June'" in run("score", "a.xlsx#July").error
    assert "also an input" in run("score", "a.xlsx#May", "-o", "a.xlsx").error


def test_xlsx_cells_are_text_and_one_too_long_is_reported(run, write):
    rows = [
        {"text": text, "n": 2**60} for text in ("=1+1", "{=A1}", "http://a.b", "🙂" * 20_000 + " you moron")
    ]
    outcome = run("score", write("a.json", json.dumps(rows)), "-o", "b.xlsx")
    assert "(A5)" in outcome.err
    cells = list(openpyxl.load_workbook("b.xlsx").active.iter_rows(min_row=2))
    assert [row[0].value for row in cells] == ["=1+1", "{=A1}", "http://a.b", "🙂" * 16_383]
    assert {(cell.data_type, cell.hyperlink) for row in cells for cell in row[:2]} == {("s", None)}
    assert (cells[3][1].value, cells[3][2].value) == (str(2**60), True)
    assert b"<f" not in zipfile.ZipFile("b.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("sources", [["a.txt"], ["-"], ["b.txt", "b.txt"]])
def test_too_many_rows_for_xlsx_are_refused_before_any_is_scored(run, write, monkeypatch, sources):
    monkeypatch.setattr(workbook, "MOST_ROWS", 5)
    monkeypatch.setattr("tactful.batch.scoring.Scoring.__call__", None)
    write("a.txt", "hi\n" * 6), write("b.txt", "hi\n" * 3)
    assert "more than 5 rows" in run("score", *sources, "-o", "b.xlsx", stdin=b"hi\n" * 6).error


def test_folders_and_patterns(run, write):
    Path("in/deep").mkdir(parents=True)
    for name in ("b.csv", "a [1].csv", "deep/c.txt", ".hidden.csv", "_SUCCESS", "notes.pdf"):
        write(f"in/{name}", f"text\n{name}\n")

    write("in/empty.jsonl", "")

    def texts(*names):
        return [row["text"] for row in run("score", *names, "--format", "jsonl", "--text-column", "1").rows]

    assert texts("in") == ["a [1].csv", "b.csv", "deep/c.txt"]
    assert texts("in/**/*.txt", "in/a [1].csv") == ["deep/c.txt", "a [1].csv"]
    assert "notes.pdf" in run("score", "in").err
    assert "no file to read" in run("score", "in/*.json").error
    assert "also an input" in run("score", "in", "-o", "in/b.csv").error


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("replies", [0, 2, 9])
def test_an_array_is_cut_only_between_its_elements(run, write, indent, replies):
    rows = [{"id": n, "text": '"},{"text": "}, {', "replies": [{"by": "å"}] * replies} for n in range(5)]
    path = write("posts.json", json.dumps(rows, indent=indent, ensure_ascii=False))
    scored = run("score", path, "--model", "fast").rows
    assert [{key: row[key] for key in rows[0]} for row in scored] == rows
