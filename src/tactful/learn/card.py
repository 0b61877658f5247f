"""The model card, written from the manifest alone."""

import re
from collections.abc import Iterable, Sequence

from tactful.metrics import percent, percent_with_interval
from tactful.scorers.folder import Manifest
from tactful.terminal import printable

_READS_NGRAMS = """\
- It reads character n-grams and single words, not meaning. It misses abuse that has no telling word,
  and flags posts that quote or condemn an insult.
"""
_BIASES = "- It repeats its training labels' biases, against dialects and against posts that name a group.\n"
_CALIBRATED = (
    "- Scores are calibrated for posts like the held-out ones. Where offence is rarer, they run high.\n"
)
_NOT_CALIBRATED = (
    "- Its recipe fixes the threshold, so its scores rank posts and are not calibrated probabilities.\n"
)
_REVIEW = "- Have a person review a verdict before it costs anyone anything.\n"


def model_card(manifest: Manifest) -> str:
    is_calibrated = manifest.recipe["threshold"] is None
    sections = [
        f"# {_plain(manifest.model_id)}",
        f"A tactful model, trained with version {manifest.tactful_version} and seed {manifest.seed}."
        " `manifest.json` holds its recipe.",
        f"- Labels: {_plain(', '.join(manifest.labels))}. The first is the clean one.\n"
        f"- Languages: {', '.join(manifest.languages)}. A post in any other is `unsupported_language`.",
        "## Held-out results",
        *(_results(manifest, is_calibrated) if manifest.metrics else ["None: its recipe holds no rows out."]),
    ]
    for use in dict.fromkeys(source.use for source in manifest.sources):
        sources = [source for source in manifest.sources if source.use == use]
        rows = [(source.name, f"{source.rows:,}", source.credit, source.terms) for source in sources]
        sections += [f"## Training data: {use}", _table(("Corpus", "Rows", "Credit", "Terms"), rows)]
    limits = _READS_NGRAMS * (manifest.scorer["kind"] == "ngram") + _BIASES
    limits += (_CALIBRATED if is_calibrated else _NOT_CALIBRATED) + _REVIEW
    return "\n\n".join([*sections, "## Limits", limits])


def _results(manifest: Manifest, is_calibrated: bool) -> list[str]:
    metrics = manifest.metrics
    by_language = [
        (
            language,
            f"{figures['rows']:,}",
            percent_with_interval(figures, "macro_f1"),
            manifest.thresholds[language],
        )
        for language, figures in metrics["languages"].items()
    ]
    by_label = [
        (label, f"{figures['rows']:,}", *(percent(figures[name]) for name in ("precision", "recall", "f1")))
        for label, figures in metrics["classes"].items()
    ]
    fitted = "a model, a calibration and a threshold" if is_calibrated else "a model"
    return [
        f"From {manifest.recipe['folds']}-fold cross-validation on training rows: each row is judged by"
        f" {fitted} fitted without it. The saved model then learnt from all"
        " rows. Intervals are 95% bootstrap intervals."
        f" Calibration error (15 bins): {metrics['calibration_error']:.3f}.",
        _table(
            ("Language", "Rows", "Macro-F1", "Threshold"),
            [*by_language, ("all", f"{metrics['rows']:,}", percent_with_interval(metrics, "macro_f1"), "")],
        ),
        _table(("Label", "Rows", "Precision", "Recall", "F1"), by_label),
    ]


def _plain(value: object) -> str:
    """Labels and file names are users' text, and must not become markup."""
    return re.sub(r"[\\`*_<>\[\]|&]", r"\\\g<0>", printable(str(value)))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_plain(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
