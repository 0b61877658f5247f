"""Adapting a finished model to a few labels: its outputs are weighed anew, and n-grams learn what is left."""

from typing import Any

import numpy as np
import polars as pl

from tactful.detector import load
from tactful.languages import LANGUAGES, language_index
from tactful.learn.calibration import fit_weights
from tactful.learn.fitted import Fitted
from tactful.learn.folds import NO_FOLD
from tactful.learn.ngram import NgramLearner
from tactful.learn.workshop import Workshop
from tactful.recipes.learners import AdaptedSettings
from tactful.scorers.adapted import AdaptedScorer, base_features
from tactful.scorers.base import OK, Calibration, from_log_odds, log_odds
from tactful.scorers.ngram import NgramScorer
from tactful.text.posts import select_posts
from tactful.text.steps import rewrite_posts

_PRIOR_STRENGTH, _STACK_STRENGTH = 0.5, 2.0


def fit_adapted(rows: pl.DataFrame, settings: AdaptedSettings, workshop: Workshop) -> Fitted:
    base, given = load(settings.base), language_index(workshop.language)
    posts = rewrite_posts(base.manifest.steps, rows["text"], workshop.language)
    reading = base.scorer.read(posts, given)
    said, features = reading.prediction, np.nan_to_num(base_features(reading))
    targets, folds, labels = rows["target"].to_numpy(), rows["fold"].to_numpy(), len(workshop.labels) - 1
    learner = NgramLearner(settings.ngram, posts, rows, given, workshop.identifier)

    def fit(own: Any) -> tuple[Any, Any, NgramScorer]:
        own = np.flatnonzero(own & (said.statuses == OK))
        weights, biases = _weighed(features[own], targets[own], labels)
        return weights, biases, learner.fit(own, workshop.seed, offsets=features @ weights + biases)

    # On held-out rows, what the base says and what the correction adds each get a weight.
    odds = np.zeros((len(rows), labels, 2))
    for fold in np.setdiff1d(folds, NO_FOLD):
        weights, biases, correction = fit(folds != fold)
        own = np.flatnonzero(folds == fold)
        odds[own, :, 0] = features[own] @ weights + biases
        odds[own, :, 1] = log_odds(correction.predict(select_posts(posts, own), given).probabilities)
    is_held = (folds != NO_FOLD) & (said.statuses == OK)
    stack = fit_weights(
        odds[is_held], targets[is_held], np.append([1.0, 1.0], np.zeros(labels)), _STACK_STRENGTH
    )
    held_out = said._replace(probabilities=from_log_odds(odds @ stack[:2] + stack[2:]))

    weights, biases, correction = fit(True)
    scaling = Calibration(
        np.full(len(LANGUAGES), stack[1]), np.tile(stack[0] * biases + stack[2:], (len(LANGUAGES), 1))
    )
    scorer = AdaptedScorer(
        base.scorer, stack[0] * weights, correction.calibrated(scaling), Calibration.unchanging(labels + 1)
    )
    return Fitted.of(scorer, rows, held_out)


def _weighed(features: Any, targets: Any, labels: int) -> tuple[Any, Any]:
    """Each label has weights of its own. They start from trusting the base's score and nothing else."""
    by_label = np.einsum("nf,kl->nkfl", features, np.eye(labels)).reshape(len(features), labels, -1)
    prior = np.zeros(by_label.shape[2] + labels)
    prior[:labels] = 1
    fitted = fit_weights(by_label, targets, prior, _PRIOR_STRENGTH, least=-np.inf)
    return fitted[:-labels].reshape(-1, labels), fitted[-labels:]
