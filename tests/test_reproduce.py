import numpy as np
import pytest
from conftest import arabic_rows
from msgspec.structs import replace

from tactful.recipes import built_in_recipes
from tactful.study.papers import load_paper, reproduction


@pytest.mark.parametrize("name", ["alt", "tac", "husain"])
def test_every_row_has_a_recipe_a_task_and_its_figures(name):
    paper = load_paper(name)
    for table in paper.tables:
        for row in table.rows:
            assert row.recipe in built_in_recipes() or table.protocol == "by-steps"
            assert set(row.paper) <= {*paper.tasks, "all"}
            assert {len(figures) for figures in row.paper.values()} == {len(table.measures)}


def test_a_whole_paper_with_its_summaries(run, write, tmp_path, monkeypatch, tiny_encoder):
    """Husain and Uzuner's, cut to L-HSAB and two classifiers, on a file in that corpus's layout."""
    paper, kept = load_paper("husain"), ("husain-svm", "husain-arabert", "")
    tables = [
        replace(table, rows=tuple(row for row in table.rows if row.recipe in kept))
        for table in paper.tables[2:]
    ]
    monkeypatch.setattr(reproduction, "load_paper", lambda name: replace(paper, tables=tuple(tables)))
    (tmp_path / "published/lhsab").mkdir(parents=True)
    rows = arabic_rows(90).rename({"text": "Tweet", "label": "Class"})
    write("published/lhsab/L-HSAB", rows.write_csv(separator="\t").replace("fine", "normal"))

    command = "reproduce", "husain", "--data", ".", "--encoder", tiny_encoder
    [figures] = run(*command, "--json", "--report", "r.html").rows
    (svm, bert), by_recipe, by_steps = (table["rows"] for table in figures["tables"])
    assert len(svm["macro_f1_by_steps"]) == 7
    assert list(bert["macro_f1_by_steps"]) == ["raw text", "all steps"]
    assert (svm["stand_ins"], bert["stand_ins"]) == ([], ["encoder"])
    assert svm["ours"]["mean"] == pytest.approx(np.mean(list(svm["macro_f1_by_steps"].values())))
    assert svm["paper"]["mean"] == 0.66
    assert [row["ours"] for row in by_recipe] == [svm["ours"], bert["ours"]]
    assert [row["ours"]["mean"] for row in by_steps] == list(svm["macro_f1_by_steps"].values())
    assert "Table 8" in (tmp_path / "r.html").read_text()
    assert "(66)" in run(*command).out
    [figures] = run(*command, "--full", "--only", "husain-arabert", "--json").rows
    assert len(figures["tables"][0]["rows"][0]["macro_f1_by_steps"]) == 7


@pytest.mark.parametrize(
    ("paper", "only"),
    [("alt", "alt-svm-words"), ("tac", "da,tac-counts"), ("husain", "lhsab,husain-logistic")],
)
def test_a_quick_row_of_each_paper_is_reproduced(run, data, paper, only):
    [[row]] = [
        table["rows"]
        for table in run("reproduce", paper, "--data", data, "--only", only, "--json").rows[0]["tables"]
    ]
    measure = "mean" if paper == "husain" else "macro_f1"
    assert row["ours"][measure] > row["paper"][measure] - (0.03 if paper == "tac" else 0.015)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bert"], "alt, husain, tac"),
        (["alt", "--only", "9"], "choose from 1, 2"),
        (["alt", "--only", "2,alt-svm"], "no row"),
        (["alt"], "cannot read"),
    ],
)
def test_it_refuses(run, arguments, message):
    assert message in run("reproduce", *arguments, "--data", ".").error
