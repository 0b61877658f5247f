"""Probabilities and thresholds from held-out scores. Each language's are shrunk toward the shared ones."""

import numpy as np
from numpy.typing import NDArray

from tactful.detector import choose_labels
from tactful.languages import LANGUAGES
from tactful.metrics import Indices, confusion_matrix, macro_f1, resampled
from tactful.scorers.base import Calibration, from_log_odds, offence_scores

Floats = NDArray[np.float64]

_THRESHOLDS = np.linspace(0.05, 0.95, 91)
_SMOOTHING_STEPS = 6
_LEAST_SCALE = 0.1
# The weight of the prior, as the inverse variance of a scale or bias around it.
_SHARED_PRIOR, _LANGUAGE_PRIOR = 0.2, 30.0
# With this many rows on its smaller side, a threshold lies halfway between its prior and what the rows say.
_SHARED_ROWS, _LANGUAGE_ROWS = 20, 1000


def fit_calibration(odds: Floats, targets: Indices, languages: Indices) -> Calibration:
    unchanged, odds = np.append(1.0, np.zeros(odds.shape[1])), odds[:, :, None]
    shared = fit_weights(odds, targets, unchanged, _SHARED_PRIOR)
    masks = (languages == language for language in range(len(LANGUAGES)))
    fitted = np.array([fit_weights(odds[rows], targets[rows], shared, _LANGUAGE_PRIOR) for rows in masks])
    return Calibration(fitted[:, 0].copy(), fitted[:, 1:].copy())


def fit_weights(
    odds: Floats, targets: Indices, prior: Floats, strength: float, least: float = _LEAST_SCALE
) -> Floats:
    """A weight for each source of `odds[row, label, source]`, then a bias for each label but clean.

    Newton's method on the log loss, with short steps so that it cannot diverge.
    """
    truth, count = targets[:, None] == np.arange(1, odds.shape[1] + 1), odds.shape[2]
    fitted = prior.copy()
    for _ in range(50):
        said = from_log_odds(odds @ fitted[:count] + fitted[count:], np.float64)[:, 1:]
        slope = np.append(np.tensordot(said - truth, odds, 2), (said - truth).sum(axis=0))
        slope += strength * (fitted - prior)
        spread = said[:, :, None] * (odds - np.einsum("nk,nkf->nf", said, odds)[:, None])
        curvature = strength * np.eye(len(fitted)) + np.block(
            [
                [np.tensordot(odds, spread, ([0, 1], [0, 1])), spread.sum(axis=0).T],
                [spread.sum(axis=0), np.diag(said.sum(axis=0)) - said.T @ said],
            ]
        )
        is_free = np.ones(len(fitted), bool)
        is_free[:count] = (fitted[:count] > least) | (
            slope[:count] <= 0
        )  # Scores that say nothing are not turned around.
        step = np.linalg.solve(curvature[is_free][:, is_free], slope[is_free])
        fitted[is_free] -= step / max(1.0, 2 * np.abs(step).max())
        fitted[:count] = np.maximum(fitted[:count], least)
        if np.abs(step).max() < 1e-3:
            break
    return fitted


def pick_thresholds(
    probabilities: NDArray[np.float32], targets: Indices, languages: Indices, is_cautious: bool = False
) -> Floats:
    """For each language, the threshold with the best macro-F1.

    If cautious, all are then raised as far as costs one standard error of the F1 of all rows.
    """
    shared = _best_threshold(probabilities, targets, 0.5, _SHARED_ROWS)
    masks = (languages == language for language in range(len(LANGUAGES)))
    thresholds = np.array(
        [_best_threshold(probabilities[rows], targets[rows], shared, _LANGUAGE_ROWS) for rows in masks]
    )
    if is_cautious:
        curve = _f1_curve(probabilities, targets)
        said = choose_labels(probabilities, shared)
        error = macro_f1(resampled(confusion_matrix(targets, said, probabilities.shape[1]))).std()
        thresholds += _THRESHOLDS[curve >= curve.max() - error].max() - _THRESHOLDS[curve.argmax()]
    rounded: Floats = np.round(np.minimum(thresholds, _THRESHOLDS[-1]), 3)
    return rounded


def _best_threshold(
    probabilities: NDArray[np.float32], targets: Indices, prior: float, prior_rows: int
) -> float:
    fewest = min(np.count_nonzero(targets), np.count_nonzero(targets == 0))
    if not fewest:
        return prior
    curve = _f1_curve(probabilities, targets)
    best = float(_THRESHOLDS[curve >= curve.max() - 1e-9].mean())
    return float(prior + (best - prior) * fewest / (fewest + prior_rows))


def _f1_curve(probabilities: NDArray[np.float32], targets: Indices) -> Floats:
    labels = probabilities.shape[1]
    # Each threshold's confusion matrix, from how many thresholds each row passes.
    passed = np.searchsorted(_THRESHOLDS, offence_scores(probabilities), side="right")
    cells = (passed * labels + targets) * labels + choose_labels(probabilities, 0.0)
    by_passed = np.bincount(cells, minlength=(len(_THRESHOLDS) + 1) * labels**2).reshape(-1, labels, labels)
    confusions = by_passed[::-1].cumsum(axis=0)[::-1][1:]
    confusions[:, :, 0] = np.bincount(targets, minlength=labels) - confusions.sum(axis=2)
    # The peak of the raw curve is mostly noise.
    padded = np.pad(macro_f1(confusions), _SMOOTHING_STEPS, mode="edge")
    window = np.hanning(2 * _SMOOTHING_STEPS + 1)
    curve: Floats = np.convolve(padded, window / window.sum(), mode="valid")
    return curve
