"""From examples and a recipe to a calibrated scorer with thresholds and held-out metrics."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.detector import choose_labels, load
from tactful.languages import LANGUAGES
from tactful.learn.adaptation import fit_adapted
from tactful.learn.audit import category_figures
from tactful.learn.calibration import fit_calibration, pick_thresholds
from tactful.learn.distillation import taught_by
from tactful.learn.fitted import Fitted
from tactful.learn.folds import NO_FOLD, deal, folds_by_corpus
from tactful.learn.lessons import is_labelled, rated, with_shares
from tactful.learn.needs import steps_before_scorer
from tactful.learn.ngram_models import NgramModels, with_category_head
from tactful.learn.workshop import Workshop
from tactful.metrics import Floats, Indices, calibration_error, report
from tactful.recipes.learners import AdaptedSettings, CascadeSettings, NgramSettings
from tactful.recipes.schema import Recipe
from tactful.scorers.base import Calibration, Prediction, Scorer, log_odds, offence_scores

_PARTS_OF_ONE_FOLD = 5


@dataclass(frozen=True)
class Trained:
    scorer: Scorer
    thresholds: dict[str, float]
    metrics: dict[str, Any]


def train(rows: pl.DataFrame, recipe: Recipe, workshop: Workshop) -> Trained:
    """`rows` is a frame of examples."""
    folds = folds_by_corpus(rows, workshop.labels, recipe.folds, workshop.seed) if recipe.folds else NO_FOLD
    fitted = _fit(rows.with_columns(fold=folds), recipe, workshop)
    if recipe.threshold is None:
        trained = _calibrate(fitted.scorer, fitted.held_out, fitted.rows, workshop, recipe.cautious)
        if fitted.categorized:
            trained.metrics["categories"] = category_figures(fitted.scorer.categories, *fitted.categorized)
        return trained
    probabilities = fitted.held_out.probabilities
    choices, scores = choose_labels(probabilities, recipe.threshold), offence_scores(probabilities)
    metrics = _metrics(fitted.rows, choices, scores, workshop) if recipe.folds else {}
    return Trained(fitted.scorer, dict.fromkeys(LANGUAGES, recipe.threshold), metrics)


def manifest_steps(recipe: Recipe) -> list[str]:
    """Those that a detector runs before its scorer. A pipeline runs its own."""
    if isinstance(recipe.learner, AdaptedSettings):
        return load(recipe.learner.base).manifest.steps
    return steps_before_scorer(recipe) if recipe.reads_normalized else []


def _fit(rows: pl.DataFrame, recipe: Recipe, workshop: Workshop) -> Fitted:
    if not recipe.reads_normalized:
        # The model on all rows comes last, so that a killed job has kept all that came before.
        held_out = replace(workshop, keeps_large=False).cross_validated(recipe, rows, rows["fold"].to_numpy())
        return Fitted.of(workshop.scorer(recipe, rows), rows, held_out)
    rows, settings = with_shares(rows, len(workshop.labels)), recipe.learner
    if isinstance(settings, AdaptedSettings):
        return fit_adapted(rows, settings, workshop)
    if isinstance(settings, CascadeSettings):
        from tactful.learn.cascade.fit import fit_cascade

        return fit_cascade(rows, recipe, settings, workshop)
    assert isinstance(settings, NgramSettings)
    rows = rated(rows, recipe.corpora)
    if recipe.teacher is None or not rows["corpus"].count():  # A user's own labels are left as they are.
        return NgramModels.fit(rows.filter(is_labelled(rows)), recipe, settings, workshop).fitted
    rows = taught_by(recipe.teacher, rows, workshop)
    models = NgramModels.fit(rows, recipe, settings, workshop)
    scorer = with_category_head(models.by_fold[None], rows, recipe, settings, workshop)
    return replace(models.fitted, scorer=scorer)


def _metrics(rows: pl.DataFrame, choices: Indices, scores: Floats, workshop: Workshop) -> dict[str, Any]:
    targets = rows["target"].to_numpy()
    metrics = report(targets, choices, workshop.labels, rows["language"], workshop.seed)
    return metrics | {"calibration_error": calibration_error(targets > 0, scores)}


def _calibrate(
    scorer: Scorer, held_out: Prediction, frame: pl.DataFrame, workshop: Workshop, is_cautious: bool
) -> Trained:
    odds, languages = log_odds(held_out.probabilities), held_out.languages
    targets, folds = frame["target"].to_numpy(), frame["fold"].to_numpy()
    if len(np.unique(folds)) == 1:
        folds = deal(frame["text"], targets, _PARTS_OF_ONE_FOLD, workshop.seed)

    def fit(rows: Any) -> tuple[Calibration, NDArray[np.float32], NDArray[np.float64]]:
        calibration = fit_calibration(odds[rows], targets[rows], languages[rows])
        probabilities = calibration.apply(odds, languages)
        return (
            calibration,
            probabilities,
            pick_thresholds(probabilities[rows], targets[rows], languages[rows], is_cautious),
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
