import csv
import gzip
import io
from compression import zstd

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tactful.data.columns import LABEL, TEXT
from tactful.data.labels import parse_labels
from tactful.data.read import read_table
from tactful.errors import InputError

ROWS = [("007", "hello, you"), ("8", "blå")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n007,"hello, you"\n8,blå\n'),
        ("a.csv", '\ufeffid,text\r\n007,"hello, you"\r\n8,blå'),
        ("a.csv", 'id,text\r007,"hello, you"\r8,blå\r'),
        ("a.csv", "ID; Text \n007;hello, you\n8;blå\n"),
        ("a.csv", "sep=;\nid;text\n007;hello, you\n8;blå\n"),
        ("a.csv", 'Forum export,\n\nid,text\n\n007, "hello, you"\n,\n8,blå,,\n\n'),
        ("a.csv", "007\thello, you\n8\tblå\n"),
        ("a.tsv", '"id"\t"text"\n"007"\t"hello, you"\n"8"\t"blå"\n'),
        ("a.tsv", "id\ttweet   label\n007\thello, you\n8\tblå\n"),
        ("a.txt", "id|comment\n007|hello, you\n8|blå\n"),
        ("a.csv.gz", gzip.compress('id,text\n007,"hello, you"\n8,blå\n'.encode(), mtime=0)),
        ("a.csv.zst", zstd.compress('id,text\n007,"hello, you"\n8,blå\n'.encode())),
        ("a.csv", '"Export of\nthe forum"\nid,text\n007,"hello, you"\n8,blå\n'),
        ("a.json", '[{"id":"007","body":"hello, you"},{"id":"8","body":"blå"}]'),
        ("a.json", '{"id":"007","body":"hello, you"}\n{"id":"8","body":"blå"}\n'),
        (
            "a",
            '\ufeff[\r\n {\r\n "id": "007",\r\n "body": "hello, you"\r\n },\r\n {"id":"8","body":"blå"}\r\n]',
        ),
        ("a.json", '{"page":{},"items":[{"id":"007","content":"hello, you"},{"id":"8","content":"blå"}]}'),
        ("a.jsonl", '{"id":"007","body":"hello, you"}\n\n{"body":"bl\\u00e5","id":"8"}'),
        ("a", '{"id":"007","body":"hello, you"}\r\n{"id":"8","body":"blå"}\r\n'),
    ],
)
def test_files_as_people_save_them(write, name, content):
    table = read_table(write(name, content))
    assert table.frame.rows() == ROWS
    assert table.strings(table.require(TEXT)).to_list() == ["hello, you", "blå"]


def test_bare_quotes_swallow_no_rows(write):
    posts = ['"opens here', "nothing", 'closes here"', '"all quoted"', 'a "word" inside', '"', '"one" "two"']
    table = read_table(write("a.tsv", "id\ttweet\tlabel\n" + "".join(f"1\t{post}\tNOT\n" for post in posts)))
    assert table.frame["tweet"].to_list() == posts


def test_two_stray_quotes_in_a_tsv_do_not_pair_up(write):
    table = read_table(write("a.tsv", 'id\ttweet\n1\t"opens\n2\tcloses"\n'))
    assert table.frame["tweet"].to_list() == ['"opens', 'closes"']


def test_both_styles_of_quoting_in_one_file(write):
    table = read_table(
        write("a.tsv", 'text\tlabel\nsaid "no"\t0\n"said ""yes"""\t1\n"two\n\nlines"\t1\nlast\t0\n')
    )
    assert table.frame["text"].to_list() == ['said "no"', 'said "yes"', "two\n\nlines", "last"]
    assert table.lines.tolist() == [2, 3, 4, 7]


def test_an_unclosed_quote_in_a_csv_is_text(write):
    table = read_table(write("a.csv", 'id,text\n1,"opens\n2,"a, b"\n'))
    assert table.frame["text"].to_list() == ['"opens', "a, b"]


@given(
    st.lists(st.tuples(st.text('a, ;"\n\r'), st.text(min_size=1).map("x{}".format)), max_size=5),
    st.sampled_from(",;"),
)
def test_what_a_csv_writer_writes_reads_back(tmp_path_factory, rows, delimiter):
    buffer, path = io.StringIO(), tmp_path_factory.getbasetemp() / "written.csv"
    csv.writer(buffer, delimiter=delimiter).writerows([("id", "text"), *rows])
    path.write_bytes(buffer.getvalue().encode())
    assert read_table(path).frame.fill_null("").rows() == rows


def test_malformed_rows_keep_their_text_and_their_line(write):
    table = read_table(write("a.csv", 'id,text,label\n1,ok,0\n2 short\n3,too, "many",1\n'))
    assert table.frame.rows()[1:] == [("2 short", None, None), ("3", "too", ' "many",1')]
    assert table.strings("text").to_list() == ["ok", None, None]
    assert table.describe_rows(table.is_malformed, "malformed").endswith("2 malformed rows (lines 3, 4)")


@pytest.mark.parametrize(
    "lines",
    [
        ["hello, you", "", '"quoted', "comment", 'end"'],
        ["well, comment, please", "no"],
        ["a\tb c", "d", "e"],
        ["1"],
        ["post", "hello"],
        ["toxic", "normal"],
        ["hi there", "text, label, whatever", "ok", "bye"],
    ],
)
def test_plain_text_has_one_post_a_line(write, lines):
    assert read_table(write("a.txt", "\n".join(lines) + "\n")).frame["text"].fill_null("").to_list() == lines


def test_one_column_needs_no_quotes_for_commas(write):
    assert read_table(write("a.csv", 'text\nhi, you\n\n"a\nb"\n')).frame["text"].to_list() == [
        "hi, you",
        None,
        "a\nb",
    ]


def test_a_value_such_as_comment_is_no_header(write):
    table = read_table(write("a.csv", "kind,msg\nreply,hi there\ncomment,bye now\n"))
    assert (table.frame.columns, len(table.frame)) == (["kind", "msg"], 2)


def test_columns_without_a_header_are_named_by_their_content(write):
    table = read_table(write("a.txt", "good day\tNOT_OFF\tNOT_HS\nbad day\tOFF\tHS\n"))
    assert table.frame.columns == ["text", "label", "column_3"]
    assert table.require(LABEL, "3") == "column_3"


def test_repeated_and_missing_names(write):
    assert read_table(write("a.csv", ",text,x,x\n0,a,b,c\n")).frame.columns == [
        "column_1",
        "text",
        "x",
        "x_4",
    ]


def test_two_text_columns_are_listed(write):
    table = read_table(write("a.csv", "Text,comment\na,b\n"))
    with pytest.raises(InputError, match=r"'Text', 'comment'.*--text-column"):
        table.require(TEXT)
    assert table.require(TEXT, "text") == "Text"


def test_json_lines_survive_bad_lines_and_half_an_emoji(write):
    table = read_table(write("a.jsonl", '{"text":"cut \\ud83d","n":NaN}\n{"text":\n[1]\n{"text":12}\n'))
    assert table.strings("text").to_list() == ["cut \ufffd", None, None, "12"]
    assert table.frame["malformed_line"].to_list() == [None, '{"text":', "[1]", None]


def test_a_number_too_long_for_python_is_one_malformed_row(write):
    table = read_table(write("a.jsonl", '{"text":"a","n":' + "9" * 5000 + '}\n{"text":"b"}\n'))
    assert table.strings("text").to_list() == [None, "b"]


def test_another_encoding(write):
    path = write("a.csv", "text\nok\nblå\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"line 3 .*--encoding"):
        read_table(path)
    assert read_table(path, encoding="cp1252").frame["text"].to_list() == ["ok", "blå"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv.gz", gzip.compress(b"text\n" * 99, mtime=0)[:-9], "cannot read"),
        ("a.parquet", b"PAR1 cut short", "not a whole Parquet"),
        ("a.csv.zst", zstd.compress(b"text\n" * 99)[:-3], "cannot read"),
        ("a.json", b'[\n{"text": "a"},\n{"text": "b"', "element 2 .* is cut short"),
        ("a.json", b'[{"text": "a"} {"text": "b"}]', "element 1 .* is not JSON"),
        ("a.json", b'[{"text": "a"}]\n[{"text": "b"}]', "goes on after"),
        ("a.json", b'{"a": [{"text": "a"}], "b": [{"text": "b"}]}', "several arrays"),
        ("a.jsonl", b"hello\nthere\n", "does not start with JSON"),
        ("a.xlsx", b"PK\x03\x04 cut short", "as an xlsx workbook"),
        ("a.xls", b"", "save it as CSV"),
        ("a.csv", "text\nhello\n".encode("utf-16-le"), "--encoding"),
        ("a.csv", "text\nhello\n".encode("utf-16"), "--encoding"),
        ("a.csv", b"text\ncut \xc3", "line 2 .*--encoding"),
    ],
)
def test_unreadable_files(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write(name, content))


def test_labels_mean_what_they_say():
    labels = parse_labels(pl.Series(["OFF", "OFF", "off ", "1", "1.0", "TRUE", "NOT_OFF", "0", "NULL", None]))
    assert labels.names == ["OFF", "0"]
    assert labels.as_flags(None).tolist() == [1, 1, 1, 1, 1, 1, 0, 0, -1, -1]


def test_an_unknown_third_label_is_not_guessed():
    labels = parse_labels(pl.Series(["OFF", "NOT", "unsure"]))
    with pytest.raises(InputError, match="unsure"):
        labels.as_flags(None)
    assert labels.as_flags("not").tolist() == [1, 0, 1]
