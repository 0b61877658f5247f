"""Classification metrics. Labels are indices, and a confusion matrix has a row for each true label."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Indices = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

_RESAMPLES, _BINS = 2000, 15


def confusion_matrix(truth: Indices, predicted: Indices, labels: int) -> Indices:
    return np.bincount(truth.astype(np.int64) * labels + predicted, minlength=labels**2).reshape(
        labels, labels
    )


def _per_label(confusion: Indices) -> tuple[Floats, Floats, Floats, NDArray[np.bool_]]:
    """Precision, recall, F1 and whether a label occurs at all, for one matrix or a stack of them."""
    hits = np.diagonal(confusion, axis1=-2, axis2=-1)
    true, said = confusion.sum(axis=-1), confusion.sum(axis=-2)
    either = true + said
    return (
        hits / np.maximum(said, 1),
        hits / np.maximum(true, 1),
        2 * hits / np.maximum(either, 1),
        either > 0,
    )


def macro_f1(confusion: Indices) -> Floats:
    _, _, f1, occurs = _per_label(confusion)
    mean: Floats = f1.mean(axis=-1, where=occurs)
    return mean


def resampled(confusion: Indices, seed: int = 0) -> Indices:
    """Resampling rows is the same as drawing the matrix's cells from a multinomial."""
    rows = int(confusion.sum())
    draws = np.random.default_rng(seed).multinomial(rows, confusion.ravel() / rows, _RESAMPLES)
    return draws.reshape(-1, *confusion.shape)


def summarise(truth: Indices, predicted: Indices, labels: Sequence[str], seed: int = 0) -> dict[str, Any]:
    """Accuracy, macro means with 95% bootstrap intervals, figures per label, and the confusion matrix."""
    confusion = confusion_matrix(truth, predicted, len(labels))
    rows = len(truth)
    draws = resampled(confusion, seed)
    *figures, occurs = _per_label(confusion)
    *samples_of, resampled_occurs = _per_label(draws)

    def interval(values: Floats) -> list[float]:
        bounds: list[float] = np.quantile(values, [0.025, 0.975]).tolist()
        return bounds

    summary: dict[str, Any] = {
        "rows": rows,
        "accuracy": float(confusion.trace() / rows),
        "accuracy_interval": interval(draws.trace(axis1=1, axis2=2) / rows),
    }
    names = ("precision", "recall", "f1")
    for name, figure, samples in zip(names, figures, samples_of, strict=True):
        summary[f"macro_{name}"] = float(figure.mean(where=occurs))
        summary[f"macro_{name}_interval"] = interval(samples.mean(axis=1, where=resampled_occurs))
    summary["classes"] = {
        label: {name: float(figure[index]) for name, figure in zip(names, figures, strict=True)}
        | {"rows": int(confusion[index].sum())}
        for index, label in enumerate(labels)
    }
    summary["confusion"] = {"labels": list(labels), "matrix": confusion.tolist()}
    return summary


def report(
    truth: Indices, predicted: Indices, labels: Sequence[str], languages: pl.Series, seed: int = 0
) -> dict[str, Any]:
    """A summary of all rows, with one for each language under `languages`."""
    by_language = {}
    for language in languages.drop_nulls().unique().sort():
        rows = languages.eq_missing(language).to_numpy()
        by_language[language] = summarise(truth[rows], predicted[rows], labels, seed)
    return summarise(truth, predicted, labels, seed) | {"languages": by_language}


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def percent_with_interval(summary: dict[str, Any], name: str) -> str:
    low, high = summary[f"{name}_interval"]
    return f"{percent(summary[name])} ({percent(low)} to {percent(high)})"


def calibration_bins(is_positive: NDArray[np.bool_], scores: Floats) -> tuple[Indices, Floats, Floats]:
    """For each bin of equal width that has rows: their number, mean score and share of positives."""
    in_bin = np.minimum((scores * _BINS).astype(np.int64), _BINS - 1)
    rows = np.bincount(in_bin)
    said, true = (np.bincount(in_bin, values)[rows > 0] / rows[rows > 0] for values in (scores, is_positive))
    return rows[rows > 0], said, true


def calibration_error(is_positive: NDArray[np.bool_], scores: Floats) -> float:
    """The mean gap between scores and how often they come true."""
    rows, said, true = calibration_bins(is_positive, scores)
    return float(np.average(np.abs(said - true), weights=rows))


def threshold_figures(is_positive: NDArray[np.bool_], scores: Floats) -> dict[str, Floats]:
    """For each score as a threshold, from the highest down."""
    order = np.argsort(-scores)
    ranked = scores[order]
    cuts = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    hits = np.cumsum(is_positive[order])[cuts]
    return {
        "threshold": ranked[cuts],
        "precision": hits / (cuts + 1),
        "recall": hits / max(int(is_positive.sum()), 1),
        "false_alarm_rate": (cuts + 1 - hits) / max(int((~is_positive).sum()), 1),
    }


def area_under_roc(is_positive: NDArray[np.bool_], scores: Floats) -> float:
    figures = threshold_figures(is_positive, scores)
    return float(np.trapezoid(np.append(0, figures["recall"]), np.append(0, figures["false_alarm_rate"])))


def operating_point(
    is_positive: NDArray[np.bool_], scores: Floats, *, precision: float = 0, false_alarm_rate: float = 1
) -> dict[str, float] | None:
    """The threshold with the best recall at the wanted precision and false-alarm rate, if there is one."""
    figures = threshold_figures(is_positive, scores)
    recalls = figures["recall"] * (
        (figures["precision"] >= precision) & (figures["false_alarm_rate"] <= false_alarm_rate)
    )
    if not recalls.any():
        return None
    # Through `str`, a float32 keeps its short spelling.
    return {name: float(str(values[recalls.argmax()])) for name, values in figures.items()}
