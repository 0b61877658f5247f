import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import polars as pl
import pytest

HOSTILE = '<script>alert(1)</script><img src="//a.example/x"> you moron \x1b[2J'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source, self.tags, self.charts = path.read_text(encoding="utf-8"), set(), {}
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        attributes = dict(attributes)
        assert "href" not in attributes
        if "src" in attributes:
            svg = base64.b64decode(
                attributes["src"].removeprefix("data:image/svg+xml;base64,"), validate=True
            )
            self.charts[attributes["alt"]] = list(ElementTree.fromstring(svg).itertext())

    def group(self, error, name):
        section = self.source.split(f"<h2>{error}")[1].split("<h2>")[0]
        return re.search(f"<summary>{name}.*?</details>", section, re.DOTALL)[0]


def test_the_report_has_the_plots_and_marks_words_in_text_that_stays_text(run, write, tmp_path):
    rows = {
        "text": [HOSTILE, "you idiot", "what a lovely day", "see you at the lake"],
        "label": ["NOT", "OFF", "NOT", "OFF"],
    }
    assert run("evaluate", write("<b>.csv", pl.DataFrame(rows).write_csv()), "--report", "r.html").status == 0
    page = Page(tmp_path / "r.html")
    assert {"Confusion matrix", "Precision and recall", "Calibration"} <= set(page.charts)
    assert not page.tags & {"script", "b", "link"}
    assert "\x1b" not in page.source
    assert "<mark>moron</mark>" in page.group("False positive", "Loaded word")
    assert "lake" in page.source.split("<h2>False negative")[1]
    assert "lovely" not in page.source


def test_a_report_with_no_errors(run, write, tmp_path):
    assert (
        run("evaluate", write("a.csv", "text,label\nyou moron,1\ngood day,0\n"), "--report", "r.html").status
        == 0
    )
    assert "False" not in Page(tmp_path / "r.html").source


def test_errors_are_grouped(run, write, tmp_path):
    rows = [(f"you dirty rat {word}", 1, 0.9) for word in ("you", "rat", "dirty", "you rat")]
    rows += [(f"we saw a {word}", 0, 0.1) for word in ("we", "saw", "a", "we saw")]
    rows += [
        ("we saw a dirty", 0, 0.6),
        ("we saw saw", 0, 0.99),
        ("we saw a a a", 0, 0.55),
        ("gorilla progeny", 1, 0.3),
        ("We saw a saw!", 1, 0.4),
    ]
    path = write("a.csv", pl.DataFrame(rows, ["text", "label", "p"], orient="row").write_csv())
    assert run("evaluate", path, "--predictions", "p", "--report", "r.html").status == 0
    page = Page(tmp_path / "r.html")
    assert "we saw a dirty" in page.group("False positive", "Loaded word: 1")
    assert "we saw saw" in page.group("False positive", "Likely wrong label: 1")
    assert "we saw a a a" in page.group("False positive", "Other: 1")
    assert "gorilla" in page.group("False negative", "Rare word: 1")
    assert "We saw a saw!" in page.group("False negative", "Likely wrong label: 1")


def test_labels_alone_can_be_reported(run, write, tmp_path):
    path = write("a.csv", "label,said\n$a$,$a$\n<b>,$a$\nc,<b>\n")
    assert run("evaluate", path, "--predictions", "said", "--report", "r.html").status == 0
    page = Page(tmp_path / "r.html")
    assert {"$a$", "<b>"} <= set(page.charts["Confusion matrix"])
    assert "Calibration" not in page.charts


def test_a_sample_of_errors_goes_out_and_its_categories_come_back(run, write, tmp_path):
    rows = [(f"=post {n}", n % 2, 0.9 if n % 3 else 0.1) for n in range(300)]
    path = write("a.csv", pl.DataFrame(rows, ["text", "label", "p"], orient="row").write_csv())
    command = "evaluate", path, "--predictions", "p"
    assert run(*command, "--errors", "e.csv").status == 0
    sample = pl.read_csv(tmp_path / "e.csv")
    assert sample["line"].n_unique() == len(sample) == 100
    assert (sample["label"].cast(str) != sample["predicted"].cast(str)).all()
    assert sample["text"].to_list() == [f"'=post {line - 2}" for line in sample["line"]]
    assert "has a category yet" in run(*command, "--categorized", "e.csv", "--report", "r.html").error

    filled = (
        sample.filter(error="false positive")
        .head(4)
        .with_columns(category=pl.Series(["Humour", "humour ", "<i>", None]))
    )
    write("e.csv", "\ufeff" + filled.write_csv(separator=";", line_terminator="\r\n"))
    assert "may hold categories" in run(*command, "--errors", "e.csv").error
    assert run(*command, "--categorized", "e.csv", "--report", "r.html").status == 0
    words = [word for word in Page(tmp_path / "r.html").charts["False positive"] if word.strip()]
    assert words[-7:-1] == ["Humour", "<i>", "(none given)", "2", "1", "1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--report", "a.csv"], "also an input"),
        (["--report", "no/r.html"], "cannot write"),
        (["--errors", "e.doc"], "cannot tell a format"),
        (["--categorized", "a.csv"], "--report"),
        (["--categorized", "a.csv", "--report", "r.html"], "columns error and category"),
    ],
)
def test_it_refuses(run, write, arguments, message):
    assert message in run("evaluate", write("a.csv", "text,label\nhi,0\n"), *arguments).error
