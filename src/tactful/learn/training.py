"""From examples and a recipe to a calibrated scorer with thresholds and held-out metrics."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.data.corpora import text_key
from tactful.detector import choose_labels, offence_scores
from tactful.errors import InputError, RecipeError
from tactful.languages import LANGUAGES, language_index
from tactful.learn.calibration import apply_calibration, fit_calibration, log_odds, pick_thresholds
from tactful.learn.examples import Examples
from tactful.learn.ngram import NgramLearner
from tactful.learn.variants import with_variants
from tactful.metrics import calibration_error, report
from tactful.recipes.schema import Recipe
from tactful.scorers.base import OK, Calibration, Prediction, Scorer
from tactful.scorers.language import Identifier
from tactful.text.posts import select_posts
from tactful.text.steps import NORMALIZE, find_step, rewrite_posts
from tactful.threads import thread_map, usable_threads

_NO_FOLD = -1


@dataclass(frozen=True)
class Trained:
    scorer: Scorer
    thresholds: dict[str, float]
    metrics: dict[str, Any]


def steps_before_scorer(recipe: Recipe) -> list[str]:
    for step in recipe.steps:
        find_step(step)
    if recipe.steps[-1:] != (NORMALIZE,):
        raise RecipeError(f"the last step must be {NORMALIZE!r}, which the n-gram learner does as it reads")
    return list(recipe.steps[:-1])


def train(
    examples: Examples, recipe: Recipe, identifier: Identifier, language: str | None, seed: int
) -> Trained:
    frame = examples.frame.with_columns(fold=assign_folds(examples, recipe.folds, seed))
    frame = with_variants(frame, recipe.variants, seed)
    given = language_index(language)
    posts = rewrite_posts(steps_before_scorer(recipe), frame["text"], language)
    learner = NgramLearner(recipe.learner, posts, frame, given, identifier)

    folds, calibrates = frame["fold"].to_numpy(), frame["calibrates"].to_numpy()
    held_out = Prediction.allocate(len(frame), len(examples.labels))

    def fit_without(fold: int) -> Scorer:
        scorer = learner.fit(np.flatnonzero(folds != fold), seed)
        rows = np.flatnonzero((folds == fold) & calibrates)
        held_out.assign(rows, scorer.predict(select_posts(posts, rows), given, threads=1))
        return scorer

    final = thread_map(fit_without, [_NO_FOLD, *np.unique(folds)], usable_threads())[0]
    rows = np.flatnonzero(calibrates & (held_out.statuses == OK))
    if not len(rows):
        raise InputError("the recipe's steps leave no text to learn from")
    return _calibrate(final, held_out.select(rows), frame[rows], examples.labels, seed)


def assign_folds(examples: Examples, folds: int, seed: int) -> NDArray[np.int64]:
    """Deal each label's texts evenly into folds, keeping repeats of a text together."""
    keys = examples.frame.lazy().select(text_key(pl.col("text"))).collect(engine="streaming").to_series()
    first_rows = keys.to_frame("key").with_row_index().select(pl.col("index").first().over("key")).to_series()
    groups, group_of_row = np.unique(first_rows.to_numpy(), return_inverse=True)
    targets = examples.frame["target"].to_numpy()[groups]
    for label, count in zip(
        examples.labels, np.bincount(targets, minlength=len(examples.labels)), strict=True
    ):
        if count < 2:
            raise InputError(f"too few different texts with the label {label!r}; none could be held out")
    order = np.lexsort((np.random.default_rng(seed).random(len(groups)), targets))
    dealt: NDArray[np.int64] = (np.argsort(order) % folds)[group_of_row]
    return dealt


def _calibrate(
    scorer: Scorer, held_out: Prediction, frame: pl.DataFrame, labels: list[str], seed: int
) -> Trained:
    odds, languages = log_odds(held_out.probabilities), held_out.languages
    targets, folds = frame["target"].to_numpy(), frame["fold"].to_numpy()

    def fit(rows: Any) -> tuple[Calibration, NDArray[np.float32], NDArray[np.float64]]:
        calibration = fit_calibration(odds[rows], targets[rows], languages[rows])
        probabilities = apply_calibration(calibration, odds, languages)
        return (
            calibration,
            probabilities,
            pick_thresholds(probabilities[rows], targets[rows], languages[rows]),
        )

    # A fold is measured with a calibration and thresholds that have not seen it either.
    choices, scores = np.empty(len(frame), np.int64), np.empty(len(frame), np.float32)
    for fold in np.unique(folds):
        rows = folds == fold
        _, probabilities, thresholds = fit(~rows)
        choices[rows] = choose_labels(probabilities[rows], thresholds[languages[rows]])
        scores[rows] = offence_scores(probabilities[rows])
    metrics = report(targets, choices, labels, frame["language"], seed)
    metrics["calibration_error"] = calibration_error(targets > 0, scores)

    calibration, _, thresholds = fit(slice(None))
    return Trained(
        scorer.calibrated(calibration), dict(zip(LANGUAGES, thresholds.tolist(), strict=True)), metrics
    )
