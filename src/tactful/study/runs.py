"""Training recipes on some rows and judging others, several at a time and never twice."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.detector import choose_labels
from tactful.extras import require_extra
from tactful.languages import LANGUAGES, language_index
from tactful.learn.needs import check_needs
from tactful.learn.progress import duration
from tactful.learn.store import Arrays, key_of
from tactful.learn.training import manifest_steps, train
from tactful.learn.workshop import Workshop
from tactful.recipes.schema import Recipe
from tactful.terminal import notify
from tactful.text.steps import rewrite_posts

Choices = NDArray[np.intp]


@dataclass(frozen=True)
class Run:
    workshop: Workshop
    recipe: Recipe
    rows: pl.DataFrame
    texts: pl.Series

    @property
    def _fixed_threshold(self) -> float | None:
        return None if self.recipe.reads_normalized else self.recipe.threshold

    def key(self) -> str:
        key = self.workshop.key(self.recipe, self.rows, self.texts)
        deciding = self.recipe.folds, self.recipe.threshold, self.recipe.cautious
        return key_of(key, *deciding) if self._fixed_threshold is None else key

    def choices(self) -> Choices:
        """The label that the recipe gives each text."""
        if self._fixed_threshold is None:
            return self.workshop.store.result(self.key(), self._as_train_would)["choices"]
        said = self.workshop.held_out(self.recipe, self.rows, self.texts)
        return choose_labels(said.probabilities, self._fixed_threshold)

    def _as_train_would(self) -> Arrays:
        """Calibration and thresholds come from folds within the training rows."""
        trained, language = train(self.rows, self.recipe, self.workshop), self.workshop.language
        posts = rewrite_posts(manifest_steps(self.recipe), self.texts, language)
        said = trained.scorer.predict(posts, language_index(language))
        thresholds = np.array([trained.thresholds[code] for code in LANGUAGES])
        return {"choices": choose_labels(said.probabilities, thresholds[said.languages])}


def complete(runs: Sequence[Run], jobs: int = 1) -> list[Choices]:
    """With several `jobs`, each runs in a process of its own on its share of the cores."""
    by_key = {run.key(): run for run in reversed(runs)}
    waiting = [run for key, run in reversed(by_key.items()) if not run.workshop.store.has_result(key)]
    if len(waiting) < len(by_key):
        notify(f"{len(by_key) - len(waiting):,} of {len(by_key):,} runs are in the cache")
    for recipe in {key_of(run.recipe): run.recipe for run in waiting}.values():
        check_needs(recipe)
    for number, (title, seconds) in enumerate(_in_any_order(waiting, jobs), 1):
        notify(f"[{number}/{len(waiting)}] {title}: {duration(seconds)}")
    return [run.choices() for run in runs]


def _in_any_order(runs: Sequence[Run], jobs: int) -> Iterator[tuple[str, float]]:
    if min(jobs, len(runs)) <= 1:
        return map(_timed, runs)
    require_extra("train", "--jobs")
    from joblib import Parallel, delayed

    parallel = Parallel(min(jobs, len(runs)), return_as="generator_unordered", batch_size=1, max_nbytes=None)
    done: Iterator[tuple[str, float]] = parallel(delayed(_timed)(run) for run in runs)
    return done


def _timed(run: Run) -> tuple[str, float]:
    started = time.monotonic()
    run.choices()
    return run.workshop.title, time.monotonic() - started


def fold_runs(workshop: Workshop, recipe: Recipe, rows: pl.DataFrame, folds: NDArray[np.int64]) -> list[Run]:
    """In the order of the folds' numbers."""
    return [
        Run(part, recipe, rows.filter(~is_held), rows["text"].filter(is_held))
        for part, is_held in replace(workshop, keeps_large=False).each_fold(folds)
    ]
