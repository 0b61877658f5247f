"""The part of interfaces.py that times whole commands, start-up included."""

import os
import shutil
import tempfile
from functools import partial

import polars as pl
from timing import command, python, show

from tactful.data.write import write_frame

FORMATS = "csv", "tsv", "jsonl", "parquet"
XLSX_ROWS = 50_000
XLSX_COPY = """
import sys, polars, python_calamine
header, *rows = python_calamine.load_workbook(sys.argv[1]).get_sheet_by_index(0).to_python()
polars.DataFrame(rows, header, orient="row").write_excel(sys.argv[2])
"""
SCIKIT_LEARN = """
import sys, polars
from sklearn import feature_extraction, linear_model, metrics, model_selection, pipeline
rows = polars.read_csv(sys.argv[1])
texts, labels = rows["text"].to_list(), rows["label"].to_numpy()
model = pipeline.make_pipeline(
    feature_extraction.text.TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)),
    linear_model.LogisticRegression(class_weight="balanced"),
)
"""


def files(detector, model, texts, folder):
    def score(name, output, *options):
        return command("score", folder / name, "-o", folder / output, "--model", model, *options)

    frame = pl.DataFrame({"text": texts}).with_row_index("id")
    for kind in (*FORMATS, "xlsx"):
        with (folder / f"posts.{kind}").open("wb") as stream:
            write_frame(frame.head(XLSX_ROWS) if kind == "xlsx" else frame, stream, kind)
    frame.write_json(folder / "posts.json")
    frame.head(1).write_csv(folder / "one.csv")
    (folder / "posts.txt").write_text("\n".join(" ".join(text.split()) for text in texts), encoding="utf-8")

    jobs = {"a list, in this process": partial(detector.score, texts), "one row": score("one.csv", "out.csv")}
    jobs |= {kind: score(f"posts.{kind}", f"out.{kind}") for kind in FORMATS}
    jobs |= {f"{kind} to jsonl": score(f"posts.{kind}", "out.jsonl") for kind in ("json", "txt")}
    jobs["csv, spans and categories"] = score("posts.csv", "out.csv", "--spans", "--categories")
    jobs["parquet, on a Ray that it starts"] = score("posts.parquet", "parts", "--ray")

    def clear(name):
        shutil.rmtree(folder / "parts", ignore_errors=True)
        return ()

    show(f"score, {len(texts):,} rows", jobs, prepare=clear)
    workbooks = {
        "calamine and XlsxWriter, copying it": python(
            "-c", XLSX_COPY, folder / "posts.xlsx", folder / "copy.xlsx"
        ),
        "score": score("posts.xlsx", "out.xlsx"),
    }
    show(f"xlsx, {min(len(texts), XLSX_ROWS):,} rows", workbooks)


def normalizing(folder):
    """On the files that `files` left."""
    path, output = folder / "posts.csv", folder / "out.csv"
    lower = (
        "import sys, polars as pl; pl.read_csv(sys.argv[1]).with_columns(pl.col('text').str.to_lowercase())"
    )
    jobs = {
        "Polars, only to lower case": python("-c", f"{lower}.write_csv(sys.argv[2])", path, output),
        "normalize": command("normalize", path, "-o", output),
    }
    show("normalize, the same CSV", jobs)


def learning(model, labelled, folder):
    for rows in (labelled.head(500), labelled):
        rows.write_csv(path := folder / "labelled.csv")
        train = partial(command, "train", path, "-o", folder / "model", "--overwrite")
        jobs = {
            "scikit-learn, one fit": python("-c", f"{SCIKIT_LEARN}model.fit(texts, labels)", path),
            "train": train(),
            f"train --from {model}": train("--from", model),
            "evaluate": command("evaluate", path, "--model", model),
            "evaluate --report": command("evaluate", path, "--model", model, "--report", folder / "out.html"),
            "scikit-learn, five folds": python(
                "-c", f"{SCIKIT_LEARN}model_selection.cross_val_predict(model, texts, labels)", path
            ),
            "compare -r ngram": partial(uncached, "TACTFUL_CACHE", command("compare", path, "-r", "ngram")),
        }
        show(f"Learning from {len(rows):,} rows", jobs)


def uncached(variable, job):
    with tempfile.TemporaryDirectory() as empty:
        job(env=os.environ | {variable: empty})


def start_up(model):
    check = command("check", "you moron", "--model", model)
    call = python("-c", f"import tactful; tactful.load({model!r}).check('you moron')")
    jobs = {
        "alt-profanity-check": python("-c", "import profanity_check; profanity_check.predict(['you moron'])"),
        "tactful check": check,
        "the same, with nothing compiled": partial(uncached, "NUMBA_CACHE_DIR", check),
        "detector.check": call,
        "that call, with nothing compiled": partial(uncached, "NUMBA_CACHE_DIR", call),
        "tactful --help": command("--help"),
    }
    show("A cold process", jobs, rounds=3)
