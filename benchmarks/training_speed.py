"""Time training on the Turkish tweets beside scikit-learn's TF-IDF and logistic regression.

Usage: python benchmarks/training_speed.py DATA

tactful's time covers reading the file, five folds, calibration, the final fit and saving.
scikit-learn's covers one fit on texts that are already in memory.
"""

import sys
import tempfile
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from timing import median_seconds

import tactful
from tactful.data.corpora import load_corpus
from tactful.data.labelled import LabelledTables
from tactful.data.read import read_table
from tactful.learn.build import Build
from tactful.metrics import confusion_matrix, macro_f1
from tactful.recipes import load_recipe


def main(data):
    path = Path(data, "published/offenseval-tr/offenseval-tr-training-v1.tsv")
    train, test = (load_corpus(Path(data), "offenseval-tr", split) for split in ("train", "test"))
    texts, labels = train["text"].to_list(), train["offensive"].to_numpy()
    vectorizers = {
        "scikit-learn, character 2-5-grams": TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)),
        "scikit-learn, words": TfidfVectorizer(),
    }
    pipelines = {
        name: make_pipeline(vectorizer, LogisticRegression(class_weight="balanced"))
        for name, vectorizer in vectorizers.items()
    }
    with tempfile.TemporaryDirectory() as folder:

        def train_tactful():
            build = Build(load_recipe("ngram"), Path(folder, "model"), overwrite=True)
            build.from_files(LabelledTables([read_table(path)]), None, print)

        jobs = {
            name: lambda pipeline=pipeline: pipeline.fit(texts, labels)
            for name, pipeline in pipelines.items()
        }
        seconds = median_seconds({"tactful": train_tactful, **jobs}, rounds=5)
        said = {name: pipeline.predict(test["text"].to_list()) for name, pipeline in pipelines.items()}
        said["tactful"] = tactful.load(Path(folder, "model")).judge(test["text"]).choices > 0
    print(f"{len(train):,} rows")
    for name, time in seconds.items():
        f1 = macro_f1(confusion_matrix(test["offensive"].to_numpy(), said[name], 2))
        print(f"  {name:<36}{time:6.2f} s   test macro-F1 {100 * f1:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
