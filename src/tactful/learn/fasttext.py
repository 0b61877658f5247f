"""Training with the fastText library."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from tactful.errors import RecipeError
from tactful.learn.task import Task
from tactful.recipes.learners import FastTextSettings
from tactful.scorers.classifiers.base import Blob
from tactful.scorers.classifiers.fasttext import LABEL_PREFIX, FastText, fasttext_line

# Its own two million buckets would take 800 MB whatever the size of the corpus.
_BUCKETS_PER_CHARACTER, _MOST_BUCKETS = 0.25, 2_000_000


def run_fasttext(function: str, lines: Iterable[str], task: Task, **options: Any) -> Any:
    import fasttext

    with tempfile.TemporaryDirectory(dir=task.shared) as scratch:
        path = Path(scratch, "lines.txt")
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        try:
            # Its threads race, so only one gives the same model twice.
            return getattr(fasttext, function)(str(path), label=LABEL_PREFIX, thread=1, verbose=0, **options)
        except RuntimeError as error:
            raise RecipeError(f"{task.title}: fastText failed; lower the recipe's rate. {error}") from error


def fit_fasttext(settings: FastTextSettings, task: Task) -> FastText:
    # It reads its file in order, and has no weights but repetition or leaving out.
    rng = np.random.default_rng(task.seed)
    copies = (task.weights + rng.random(len(task.weights))).astype(np.int64)
    rows = rng.permutation(np.repeat(np.arange(len(copies)), copies))
    smallest, largest = settings.subwords or (0, 0)
    model = run_fasttext(
        "train_supervised",
        (f"{LABEL_PREFIX}{task.targets[row]} {fasttext_line(task.texts[row])}" for row in rows),
        task,
        seed=task.seed % 2**31,
        epoch=settings.epochs,
        lr=settings.rate,
        dim=settings.dimensions,
        wordNgrams=settings.word_ngrams,
        minn=smallest,
        maxn=largest,
        bucket=min(int(_BUCKETS_PER_CHARACTER * sum(map(len, task.texts))) + 1, _MOST_BUCKETS),
    )
    with tempfile.TemporaryDirectory(dir=task.shared) as scratch:
        model.save_model(str(path := Path(scratch, "model.bin")))
        return FastText(task.label_count, Blob(".bin", path.read_bytes()))
