"""Training a cascade's two models, and setting on held-out rows how they share the work."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.categories import CATEGORIES
from tactful.data.corpora import are_among
from tactful.languages import language_index
from tactful.learn.calibration import fit_calibration, fit_weights, pick_thresholds
from tactful.learn.cascade.teaching import fit_student, student_lessons
from tactful.learn.fitted import Fitted
from tactful.learn.folds import NO_FOLD
from tactful.learn.lessons import is_labelled, rated, reweighed, taught
from tactful.learn.ngram_models import NgramModels, with_category_head
from tactful.learn.workshop import Workshop
from tactful.recipes.learners import CascadeSettings
from tactful.recipes.schema import Recipe
from tactful.scorers.base import (
    OK,
    Calibration,
    Prediction,
    from_log_odds,
    log_odds,
    offence_odds,
    offence_scores,
    sigmoid,
)
from tactful.scorers.cascade.encoder import OnnxEncoder
from tactful.scorers.cascade.parts import Cutting
from tactful.scorers.cascade.scorer import CascadeScorer, Stack
from tactful.scorers.ngram import NgramScorer

# An encoder is costly, so folds are held out of one only until they hold this many rows.
_ENOUGH_HELD = 1000
_PRIOR_WEIGHT, _PRIOR_STRENGTH = 0.6, 5.0
# The n-grams settle no text that they give between 10% and 90%, and any beyond one in a thousand.
_LEAST_DOUBT, _MOST_DOUBT = 2.2, 7.0
_FEWEST_TO_TRUST = 50


def fit_cascade(rows: pl.DataFrame, recipe: Recipe, settings: CascadeSettings, workshop: Workshop) -> Fitted:
    folds = _held_folds(rows)
    # Taken first, so that they are measured on their own categories and not a teacher's.
    held, rows = rows.filter(pl.col("fold").is_in(folds)), rated(rows, recipe.corpora)
    encoders = {}
    for fold in folds:
        part = workshop.titled(f"fold {fold + 1} of {len(folds)}") if len(folds) > 1 else workshop
        lessons = _without_repeats(
            student_lessons(rows.filter(pl.col("fold") != fold), settings, part), rows, fold
        )
        encoders[fold] = fit_student(lessons, recipe, settings, part)
    encoder = encoders[folds[0]]
    if len(folds) > 1:
        lessons = student_lessons(rows, settings, workshop)
        encoder = fit_student(lessons, recipe, settings, workshop)
    return _assembled(rows, held, lessons, encoders, encoder, recipe, settings, workshop)


def _assembled(
    rows: pl.DataFrame,
    held: pl.DataFrame,
    lessons: pl.DataFrame,
    fold_encoders: dict[int, OnnxEncoder],
    encoder: OnnxEncoder,
    recipe: Recipe,
    settings: CascadeSettings,
    workshop: Workshop,
) -> Fitted:
    rows = _for_ngrams(rows, lessons, encoder, settings, workshop)
    models = NgramModels.fit(rows, recipe, settings.ngram, workshop, kept_folds=list(fold_encoders))
    # All of the n-grams' folds calibrate them, which a small language needs.
    said, truth = models.fitted.held_out, models.fitted.rows["target"].to_numpy()
    calibration = fit_calibration(log_odds(said.probabilities), truth, said.languages)

    def ngrams(scorer: NgramScorer, fold: int | None) -> NgramScorer:
        learnt = rows.filter(pl.col("fold").ne_missing(fold))
        return with_category_head(scorer.calibrated(calibration), learnt, recipe, settings.ngram, workshop)

    pairs = {fold: (ngrams(models.by_fold[fold], fold), own) for fold, own in fold_encoders.items()}
    stack = _stack(held, pairs, settings, workshop)
    whole_up_to = models.by_fold[None].pooling.whole_up_to
    stride = max(settings.window - settings.window_overlap, 1)
    fewest, most = sorted(max(words // stride, 1) for words in settings.penalised_words)
    cutting = Cutting(
        whole_up_to, settings.window, settings.window_overlap, settings.doubling_penalty, (fewest, most)
    )
    final = CascadeScorer(
        ngrams(models.by_fold[None], None),
        encoder,
        stack,
        cutting,
        Calibration.unchanging(len(workshop.labels)),
    )
    by_fold = {fold: replace(final, ngrams=pair[0], encoder=pair[1]) for fold, pair in pairs.items()}
    return Fitted.by_folds(final, by_fold, held, workshop)


def _held_folds(rows: pl.DataFrame) -> list[int]:
    folds = rows.filter("calibrates", pl.col("fold") != NO_FOLD)["fold"].to_numpy()
    numbers, sizes = np.unique(folds, return_counts=True)
    held: list[int] = numbers[: np.searchsorted(sizes.cumsum(), _ENOUGH_HELD) + 1].tolist()
    return held


def _without_repeats(lessons: pl.DataFrame, rows: pl.DataFrame, fold: int) -> pl.DataFrame:
    """Another corpus may have a held-out post too."""
    return lessons.filter(~are_among(lessons["text"], rows.filter(fold=fold, calibrates=True)["text"]))


def _outputs(encoder: OnnxEncoder, texts: pl.Series, workshop: Workshop) -> NDArray[np.float64]:
    return encoder.stacked(encoder.tag(workshop.normalized(texts)))


def _for_ngrams(
    rows: pl.DataFrame,
    lessons: pl.DataFrame,
    encoder: OnnxEncoder,
    settings: CascadeSettings,
    workshop: Workshop,
) -> pl.DataFrame:
    """All the rows that have a label or a rating, and the others that a teacher labelled."""
    keys = ["corpus", "text"]
    lessons = lessons.unique(keys, keep="first", maintain_order=True)
    known = lessons.select(*keys, *(pl.col(name).alias(f"taught {name}") for name in CATEGORIES))
    labelled = rows.filter(is_labelled(rows)).join(
        known, keys, "left", nulls_equal=True, maintain_order="left"
    )
    # A corpus of which the encoder reads only a sample weighs as much less here.
    shares = {name: min(epochs, 1.0) for name, epochs in settings.encoder.corpus_epochs.items()}
    labelled = labelled.with_columns(
        *(pl.coalesce(name, f"taught {name}") for name in CATEGORIES),
        reweighed(shares),
    )
    others = lessons.filter(pl.col("target") < 0, ~pl.col("is_rated"))
    rows = pl.concat([labelled.select(rows.columns), others.select(rows.columns)])
    if encoder.outputs != len(workshop.labels) - 1 + len(CATEGORIES):
        return rows
    # The encoder carries the categories over to languages whose corpora have none.
    asked = (rows["calibrates"] & (rows["target"] > 0)).to_numpy()
    categories = np.full((len(rows), len(CATEGORIES)), np.nan, np.float32)
    categories[asked] = sigmoid(
        _outputs(encoder, rows["text"].filter(asked), workshop)[:, -len(CATEGORIES) :]
    )
    return taught(rows, rows["shares"].to_numpy(), categories)


def _stack(
    held: pl.DataFrame,
    pairs: dict[int, tuple[NgramScorer, OnnxEncoder]],
    settings: CascadeSettings,
    workshop: Workshop,
) -> Stack:
    labels = len(workshop.labels)
    first, second = Prediction.allocate(len(held), labels), np.empty((len(held), labels - 1))
    for fold, (ngrams, encoder) in pairs.items():
        is_own = (held["fold"] == fold).to_numpy()
        texts = held["text"].filter(is_own)
        first.assign(is_own, ngrams.predict(texts, language_index(workshop.language)))
        second[is_own] = _outputs(encoder, texts, workshop)[:, : labels - 1]
    is_read = first.statuses == OK
    held, odds = held.filter(is_read), np.stack([log_odds(first.probabilities), second], axis=2)[is_read]
    targets, calibrates = held["target"].to_numpy(), held["calibrates"].to_numpy()

    # A corpus with one label would teach only that everything has it.
    is_mixed = held.select(pl.col("target").n_unique().over("corpus") > 1).to_series().to_numpy()
    prior = np.append([_PRIOR_WEIGHT] * 2, np.zeros(labels - 1))
    weights = fit_weights(odds[is_mixed], targets[is_mixed], prior, _PRIOR_STRENGTH)[:2]
    # Settled and stacked scores must be on one scale: that of the corpora that calibrate.
    summed = (odds @ weights)[calibrates, :, None]
    scale, *biases = fit_weights(summed, targets[calibrates], np.append(1.0, prior[2:]), _PRIOR_STRENGTH)
    stacked, languages = from_log_odds(scale * (odds @ weights) + biases), first.languages[is_read]
    thresholds = pick_thresholds(stacked[calibrates], targets[calibrates], languages[calibrates])
    is_flagged = offence_scores(stacked) >= thresholds[languages]
    doubt = _doubt(held, offence_odds(odds[:, :, 0]), is_flagged, settings.overruled_share)
    return Stack(
        doubt,
        float(scale * weights[0]),
        float(scale * weights[1]),
        tuple(map(float, biases)),
        settings.category_share,
        settings.marked_from,
        settings.mark_bonus,
        settings.threat_bonus,
        leans_on_ngrams=True,
    )


def _doubt(held: pl.DataFrame, odds: Any, is_flagged: Any, share: float) -> tuple[float, float]:
    """Outside it lies at most `share` of what both models together get right, of each kind of post."""
    offends, calibrates = held["target"].to_numpy() > 0, held["calibrates"].to_numpy()
    subtle = [(held[name] > 0.5).fill_null(False).to_numpy() for name in ("hate", "threat")]
    caught = [offends & is_flagged & kind for kind in (calibrates, *subtle)]
    spared = [~offends & ~is_flagged & kind for kind in (calibrates, ~calibrates)]
    lows = [np.quantile(odds[rows], share) for rows in caught if rows.sum() >= _FEWEST_TO_TRUST]
    highs = [np.quantile(odds[rows], 1 - share / 10) for rows in spared if rows.sum() >= _FEWEST_TO_TRUST]
    low, high = np.clip([-min(lows, default=-np.inf), max(highs, default=np.inf)], _LEAST_DOUBT, _MOST_DOUBT)
    return -float(low), float(high)
