"""Probabilities and thresholds from held-out scores. Each language's are shrunk toward the shared ones."""

import numpy as np
from numpy.typing import NDArray

from tactful.detector import choose_labels
from tactful.languages import LANGUAGES
from tactful.metrics import Indices, macro_f1
from tactful.scorers.base import Calibration, offence_scores, softmax

Floats = NDArray[np.float64]

_THRESHOLDS = np.linspace(0.05, 0.95, 91)
_SMOOTHING_STEPS = 6
_LEAST_SCALE = 0.1
# The weight of the prior, as the inverse variance of a scale or bias around it.
_SHARED_PRIOR, _LANGUAGE_PRIOR = 0.2, 30.0
# With this many rows on its smaller side, a threshold lies halfway between its prior and what the rows say.
_SHARED_ROWS, _LANGUAGE_ROWS = 20, 1000


def _probabilities(odds: Floats) -> Floats:
    """Of the labels but the clean one."""
    return softmax(np.column_stack((np.zeros(len(odds)), odds)), np.float64)[:, 1:]


def fit_calibration(odds: Floats, targets: Indices, languages: Indices) -> Calibration:
    unchanged = np.append(1.0, np.zeros(odds.shape[1]))
    shared = _fit_scale_and_biases(odds, targets, unchanged, _SHARED_PRIOR)
    masks = (languages == language for language in range(len(LANGUAGES)))
    fitted = np.array(
        [_fit_scale_and_biases(odds[rows], targets[rows], shared, _LANGUAGE_PRIOR) for rows in masks]
    )
    return Calibration(fitted[:, 0].copy(), fitted[:, 1:].copy())


def _fit_scale_and_biases(odds: Floats, targets: Indices, prior: Floats, strength: float) -> Floats:
    """Newton's method on the log loss, with short steps so that it cannot diverge."""
    truth = targets[:, None] == np.arange(1, odds.shape[1] + 1)
    fitted = prior.copy()
    for _ in range(50):
        said = _probabilities(odds * fitted[0] + fitted[1:])
        slope = np.append(((said - truth) * odds).sum(), (said - truth).sum(axis=0)) + strength * (
            fitted - prior
        )
        centred = odds - (said * odds).sum(axis=1, keepdims=True)
        curvature = strength * np.eye(len(fitted))
        curvature[0, 0] += (said * odds * centred).sum()
        curvature[0, 1:] = curvature[1:, 0] = (said * centred).sum(axis=0)
        curvature[1:, 1:] += np.diag(said.sum(axis=0)) - said.T @ said
        if fitted[0] <= _LEAST_SCALE and slope[0] > 0:  # Scores that say nothing are not turned around.
            slope[0] = curvature[0, 1:] = curvature[1:, 0] = 0
        step = np.linalg.solve(curvature, slope)
        fitted -= step / max(1.0, 2 * np.abs(step).max())
        fitted[0] = max(fitted[0], _LEAST_SCALE)
        if np.abs(step).max() < 1e-3:
            break
    return fitted


def pick_thresholds(probabilities: NDArray[np.float32], targets: Indices, languages: Indices) -> Floats:
    """For each language, the threshold with the best macro-F1."""
    shared = _best_threshold(probabilities, targets, 0.5, _SHARED_ROWS)
    masks = (languages == language for language in range(len(LANGUAGES)))
    return np.round(
        [_best_threshold(probabilities[rows], targets[rows], shared, _LANGUAGE_ROWS) for rows in masks], 3
    )


def _best_threshold(
    probabilities: NDArray[np.float32], targets: Indices, prior: float, prior_rows: int
) -> float:
    labels, fewest = probabilities.shape[1], min(np.count_nonzero(targets), np.count_nonzero(targets == 0))
    if not fewest:
        return prior
    # Each threshold's confusion matrix, from how many thresholds each row passes.
    passed = np.searchsorted(_THRESHOLDS, offence_scores(probabilities), side="right")
    cells = (passed * labels + targets) * labels + choose_labels(probabilities, 0.0)
    by_passed = np.bincount(cells, minlength=(len(_THRESHOLDS) + 1) * labels**2).reshape(-1, labels, labels)
    confusions = by_passed[::-1].cumsum(axis=0)[::-1][1:]
    confusions[:, :, 0] = np.bincount(targets, minlength=labels) - confusions.sum(axis=2)
    # The peak of the raw curve is mostly noise.
    padded = np.pad(macro_f1(confusions), _SMOOTHING_STEPS, mode="edge")
    curve = np.convolve(padded, np.hanning(2 * _SMOOTHING_STEPS + 1), mode="valid")
    best = float(_THRESHOLDS[curve >= curve.max() - 1e-9].mean())
    return float(prior + (best - prior) * fewest / (fewest + prior_rows))
