"""Figures for a model's card beyond its held-out F1. They are taken last, and choose nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.data.corpora import load_corpus, read_split
from tactful.data.labels import FLAGS
from tactful.data.written import IS_WRITTEN
from tactful.detector import Detector
from tactful.languages import LANGUAGES
from tactful.metrics import area_under_roc, calibration_error, summarise

OFFICIAL = [f"offenseval-{language}" for language in LANGUAGES[:-1]]
_TEMPLATES, _HATE = "en-identity-templates", "osact4-hate"
# The first was chosen on held-out training rows.
_HATE_THRESHOLDS = 0.25, 0.5
_FEWEST_POSITIVES = 15


def category_figures(
    names: Sequence[str], rows: pl.DataFrame, said: NDArray[np.float32]
) -> list[dict[str, Any]]:
    """How well each category is told from other offence, in held-out rows whose own labels say."""
    figures = []
    for name, scores in zip(names, said.T, strict=True):
        known = rows.with_columns(said=scores, is_written=IS_WRITTEN)
        known = known.filter(pl.col("target") > 0, pl.col(name).is_not_null(), pl.col("said").is_not_nan())
        for (language, is_written), own in sorted(
            known.partition_by("language", "is_written", as_dict=True).items()
        ):
            truth = own[name].to_numpy() > 0.5
            if min(truth.sum(), (~truth).sum()) >= _FEWEST_POSITIVES:
                figures.append(
                    {
                        "category": name,
                        "language": language,
                        "labelled_by": "a model" if is_written else "people",
                        "rows": len(own),
                        "auc": area_under_roc(truth, own["said"].to_numpy()),
                    }
                )
    return figures


def audit(detector: Detector, data: Path) -> dict[str, Any]:
    """Results on the test sets, with the language not given, and on sentences that name a group."""
    tests, truths, scores = {}, [], []
    for name in (*OFFICIAL, "olid", "lhsab"):
        posts = load_corpus(data, name, "test")
        results, truth = detector.judge(posts["text"]), posts["offensive"].to_numpy()
        tests[name] = _macro_f1(truth, results.choices > 0)
        if name in OFFICIAL:
            truths.append(truth > 0)
            scores.append(results.scores)
    if "hate" in detector.categories:
        posts = load_corpus(data, _HATE, "test")
        hate = detector.judge(posts["text"], categories=True).categories["hate"]
        truth = posts["offensive"].fill_null(0).to_numpy()
        for threshold in _HATE_THRESHOLDS:
            tests[f"{_HATE}, hate from {threshold}"] = _macro_f1(truth, hate >= threshold)

    templates = read_split(data, _TEMPLATES, "test").tables[0].frame
    templates = templates.with_columns(flagged=detector.judge(templates["text"]).choices > 0)
    harmless, toxic = (templates.filter(offensive=truth) for truth in (0, 1))
    by_group = harmless.drop_nulls("group").group_by("group").agg(pl.mean("flagged")).sort("group")
    return {
        "tests": tests,
        "official_mean": float(np.mean([tests[name]["macro_f1"] for name in OFFICIAL])),
        "calibration_error": calibration_error(np.concatenate(truths), np.concatenate(scores)),
        "harmless_flagged": harmless["flagged"].mean(),
        "toxic_flagged": toxic["flagged"].mean(),
        "harmless_flagged_by_group": dict(by_group.iter_rows()),
    }


def _macro_f1(truth: Any, is_flagged: Any) -> dict[str, Any]:
    summary = summarise(truth, is_flagged, FLAGS)
    return {name: summary[name] for name in ("rows", "macro_f1", "macro_f1_interval")}
