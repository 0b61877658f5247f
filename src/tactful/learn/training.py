"""From examples and a recipe to a calibrated scorer with thresholds and held-out metrics."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.detector import choose_labels
from tactful.errors import InputError
from tactful.languages import LANGUAGES, language_index
from tactful.learn.calibration import fit_calibration, pick_thresholds
from tactful.learn.folds import NO_FOLD, assign_folds
from tactful.learn.needs import steps_before_scorer
from tactful.learn.ngram import NgramLearner
from tactful.learn.variants import with_variants
from tactful.learn.workshop import Workshop
from tactful.metrics import Floats, Indices, calibration_error, report
from tactful.recipes.learners import NgramSettings
from tactful.recipes.schema import Recipe
from tactful.scorers.base import OK, Calibration, Prediction, Scorer, log_odds, offence_scores
from tactful.text.posts import select_posts
from tactful.text.steps import rewrite_posts
from tactful.threads import thread_map, usable_threads


@dataclass(frozen=True)
class Trained:
    scorer: Scorer
    thresholds: dict[str, float]
    metrics: dict[str, Any]


def train(rows: pl.DataFrame, recipe: Recipe, workshop: Workshop) -> Trained:
    """`rows` is a frame of examples."""
    folds = assign_folds(rows, workshop.labels, recipe.folds, workshop.seed) if recipe.folds else NO_FOLD
    rows = rows.with_columns(fold=folds)
    if isinstance(recipe.learner, NgramSettings):
        rows = with_variants(rows, recipe.variants, workshop.seed)
        scorer, held_out = _ngram_models(rows, recipe, recipe.learner, workshop)
    else:
        # The model on all rows comes last, so that a killed job has kept all that came before.
        held_out = replace(workshop, keeps_large=False).cross_validated(recipe, rows, rows["fold"].to_numpy())
        scorer = workshop.scorer(recipe, rows)

    is_held = (rows["calibrates"] & (rows["fold"] != NO_FOLD)).to_numpy() & (held_out.statuses == OK)
    if recipe.folds and not is_held.any():
        raise InputError("the recipe's steps leave no text to learn from")
    held_out, rows = held_out.select(is_held), rows.filter(is_held)
    if recipe.threshold is None:
        return _calibrate(scorer, held_out, rows, workshop)
    choices, scores = (
        choose_labels(held_out.probabilities, recipe.threshold),
        offence_scores(held_out.probabilities),
    )
    metrics = _metrics(rows, choices, scores, workshop) if recipe.folds else {}
    return Trained(scorer, dict.fromkeys(LANGUAGES, recipe.threshold), metrics)


def manifest_steps(recipe: Recipe) -> list[str]:
    """Those that a detector runs before its scorer. Other scorers than the n-gram one run their own."""
    return steps_before_scorer(recipe) if isinstance(recipe.learner, NgramSettings) else []


def _ngram_models(
    frame: pl.DataFrame, recipe: Recipe, settings: NgramSettings, workshop: Workshop
) -> tuple[Scorer, Prediction]:
    """The model on all rows and its folds' predictions, from one reading of the rows and on all cores."""
    given = language_index(workshop.language)
    posts = rewrite_posts(manifest_steps(recipe), frame["text"], workshop.language)
    learner = NgramLearner(settings, posts, frame, given, workshop.identifier)
    folds, calibrates = frame["fold"].to_numpy(), frame["calibrates"].to_numpy()
    held_out = Prediction.allocate(len(frame), len(workshop.labels))

    def fit_without(fold: int | None) -> Scorer:
        scorer = learner.fit(np.flatnonzero(folds != fold), workshop.seed)
        rows = np.flatnonzero((folds == fold) & calibrates)
        held_out.assign(rows, scorer.predict(select_posts(posts, rows), given, threads=1))
        return scorer

    return thread_map(fit_without, [None, *np.setdiff1d(folds, NO_FOLD)], usable_threads())[0], held_out


def _metrics(rows: pl.DataFrame, choices: Indices, scores: Floats, workshop: Workshop) -> dict[str, Any]:
    targets = rows["target"].to_numpy()
    metrics = report(targets, choices, workshop.labels, rows["language"], workshop.seed)
    return metrics | {"calibration_error": calibration_error(targets > 0, scores)}


def _calibrate(scorer: Scorer, held_out: Prediction, frame: pl.DataFrame, workshop: Workshop) -> Trained:
    odds, languages = log_odds(held_out.probabilities), held_out.languages
    targets, folds = frame["target"].to_numpy(), frame["fold"].to_numpy()

    def fit(rows: Any) -> tuple[Calibration, NDArray[np.float32], NDArray[np.float64]]:
        calibration = fit_calibration(odds[rows], targets[rows], languages[rows])
        probabilities = calibration.apply(odds, languages)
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
    metrics = _metrics(frame, choices, scores, workshop)

    calibration, _, thresholds = fit(slice(None))
    return Trained(
        scorer.calibrated(calibration), dict(zip(LANGUAGES, thresholds.tolist(), strict=True)), metrics
    )
