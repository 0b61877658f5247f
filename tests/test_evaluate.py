import numpy as np
import polars as pl
import pytest
from sklearn import metrics as reference

from tactful.metrics import calibration_error, summarise

TEXTS = ["you moron", "nice weather today", "Han er en idiot", "a calm insult nobody sees"]


def table(**columns):
    return pl.DataFrame(columns).write_csv()


def test_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 500)
    said = np.where(rng.random(500) < 0.6, truth, rng.integers(0, 4, 500))
    figures = summarise(truth, said, list("abcde"))
    expected = reference.precision_recall_fscore_support(truth, said, average="macro", zero_division=0)[:3]
    assert [figures[f"macro_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(expected)
    assert figures["accuracy"] == reference.accuracy_score(truth, said)
    assert figures["confusion"]["matrix"] == reference.confusion_matrix(truth, said, labels=range(5)).tolist()
    samples = [
        reference.f1_score(truth[rows], said[rows], average="macro")
        for rows in rng.integers(0, 500, (400, 500))
    ]
    assert figures["macro_f1_interval"] == pytest.approx(np.quantile(samples, [0.025, 0.975]), abs=0.01)


def test_calibration_error():
    assert calibration_error(
        np.array([True, False, True, True]), np.array([0.5, 0.5, 0.9, 0.9])
    ) == pytest.approx(0.05)


@pytest.mark.parametrize(
    "labels",
    [
        ["OFF", "NOT", "OFF", "OFF"],
        ["1", "0", "1.0", "TRUE"],
        ["hate", "normal", "abusive", "hate"],
        ["HS", "NOT_HS", "hs", "HS"],
    ],
)
def test_a_model_against_a_column(run, write, labels):
    figures = run("evaluate", write("a.csv", table(text=TEXTS, label=labels)), "--json").rows[0]
    assert (figures["rows"], figures["confusion"]["matrix"]) == (4, [[1, 0], [1, 2]])
    assert figures["macro_f1"] == pytest.approx((2 / 3 + 4 / 5) / 2)
    assert {language: part["rows"] for language, part in figures["languages"].items()} == {"da": 1, "en": 3}


def test_clean_can_turn_the_labels_around(run, write):
    write("a.csv", table(text=TEXTS, label=[0, 1, 0, 0]))
    assert run("evaluate", "a.csv", "--clean", "1", "--json").rows[0]["confusion"]["matrix"] == [
        [1, 0],
        [1, 2],
    ]


@pytest.mark.parametrize(
    ("name", "gold"),
    [
        ("g.csv", "d,OFF\nc,OFF\nb,NOT\na,OFF\nz,NOT\n"),
        ("g.tsv", "d,OFF\r\nc,OFF\r\nb,NOT\r\na,OFF\r\n"),
        ("g.csv", "label,id\nOFF,d\nOFF,c\nNOT,b\nOFF,a\n"),
        ("g.txt", "OFF\nNOT_OFF\nOFF\nOFF\n\n"),
    ],
)
def test_labels_from_a_gold_file(run, write, name, gold):
    write("a.csv", table(id=list("abcd"), text=TEXTS))
    assert run("evaluate", "a.csv", "--labels", write(name, gold), "--json").rows[0]["confusion"][
        "matrix"
    ] == [[1, 0], [1, 2]]


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ("OFF\nNOT\n", "4 rows and g.txt has 2 labels"),
        ("x,OFF\ny,NOT\n", "no id in"),
        ("id,label\na,OFF\na,NOT\n", "more than one label"),
    ],
)
def test_a_gold_file_that_does_not_fit(run, write, gold, message):
    write("a.csv", table(id=list("abcd"), text=TEXTS))
    assert message in run("evaluate", "a.csv", "--labels", write("g.txt", gold).name).error


@pytest.mark.parametrize(
    "said", [["OFF", "NOT", "NOT", "OFF"], [True, False, False, True], [0.9, 0.1, 0.4, 1.0]]
)
def test_another_systems_predictions(run, write, said):
    write("a.csv", table(label=["toxic", "normal", "toxic", "normal"], theirs=said))
    figures = run("evaluate", "a.csv", "--predictions", "theirs", "--json").rows[0]
    assert figures["confusion"] == {"labels": ["normal", "toxic"], "matrix": [[1, 1], [1, 1]]}


def test_a_named_id_column_never_falls_back_to_line_order(run, write):
    write("a.csv", table(Key=list("abcd"), text=TEXTS))
    arguments = ("evaluate", "a.csv", "--id-column", "Key", "--json", "--labels")
    gold = "label\nd,OFF\nc,OFF\nb,NOT\na,OFF\n"
    assert run(*arguments, write("g.csv", "key," + gold)).rows[0]["confusion"]["matrix"] == [[1, 0], [1, 2]]
    assert "no id column" in run(*arguments, write("g.csv", "uid," + gold)).error


def test_clean_can_name_a_predicted_label(run, write):
    write("a.csv", table(label=["OFF", "NOT", "NOT"], theirs=["block", "allow", "block"]))
    figures = run("evaluate", "a.csv", "--predictions", "theirs", "--clean", "allow", "--json").rows[0]
    assert figures["confusion"]["matrix"] == [[1, 1], [0, 1]]


def test_predictions_of_classes_with_no_clean_one(run, write):
    write(
        "a.csv", table(label=["IND", "GRP", "OTH", "IND", "IND"], theirs=["ind", "GRP", "IND", "IND", None])
    )
    outcome = run("evaluate", "a.csv", "--predictions", "theirs", "--json")
    assert (outcome.rows[0]["accuracy"], outcome.rows[0]["classes"]["OTH"]["recall"]) == (0.75, 0)
    assert "unpredicted row (line 6)" in outcome.err


def test_predictions_that_each_use_a_class_of_their_own(run, write):
    write("a.csv", table(label=["IND", "GRP", "IND"], theirs=["IND", "OTH", "IND"]))
    assert run("evaluate", "a.csv", "--predictions", "theirs", "--json").rows[0]["accuracy"] == pytest.approx(
        2 / 3
    )


def test_scored_output_is_not_its_own_gold(run, write):
    run("score", write("a.csv", table(text=TEXTS)), "-o", "b.csv")
    assert "no label column" in run("evaluate", "b.csv").error


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (("--target-precision", 1), {"threshold": 0.8, "precision": 1, "recall": 0.5, "false_alarm_rate": 0}),
        (
            ("--target-false-alarms", 0.5),
            {"threshold": 0.3, "precision": 0.8, "recall": 1, "false_alarm_rate": 0.5},
        ),
    ],
)
def test_the_threshold_for_a_target(run, write, target, expected):
    write("a.csv", table(label=[1, 1, 0, 1, 1, 0], p=[0.9, 0.8, 0.6, 0.6, 0.3, 0.1]))
    assert (
        run("evaluate", "a.csv", "--predictions", "p", "--json", *target).rows[0]["operating_point"]
        == expected
    )


def test_the_printed_threshold_gives_the_printed_figures(run, write):
    write("a.csv", table(text=TEXTS, label=[1, 0, 1, 0]))
    threshold = run("evaluate", "a.csv", "--target-precision", 1).out.split("--threshold ")[1].split()[0]
    assert run("evaluate", "a.csv", "--threshold", threshold, "--json").rows[0]["accuracy"] == 1


def test_a_users_three_classes(run, toy_rows):
    toy_rows(("spam", "fine", "rude"), 300).write_csv("rows.csv")
    run("train", "rows.csv", "-o", "model", "--clean", "fine")
    toy_rows(("rude", "spam", "fine"), 30, seed=1).write_csv("new.csv")
    confusion = run("evaluate", "new.csv", "--model", "model", "--json").rows[0]["confusion"]
    assert confusion == {"labels": ["fine", "rude", "spam"], "matrix": (10 * np.eye(3)).tolist()}
