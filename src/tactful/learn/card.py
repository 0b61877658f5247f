"""The model card, written from the manifest alone."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from tactful.metrics import percent, percent_with_interval
from tactful.scorers.folder import Manifest
from tactful.terminal import printable

_READS_NGRAMS = """\
- It reads character n-grams and single words, not meaning. It misses abuse that has no telling word,
  and flags posts that quote or condemn an insult.
"""
_CASCADE = """\
- Its encoder reads only the posts that its n-grams doubt. Abuse with no telling word can pass unread.
- It sees one post, without its thread or its punctuation. It misses much sarcasm, and can flag a post that
  quotes an insult or reclaims a slur. In a long post it finds plain abuse, but not what is merely unkind.
"""
_OWN_LIMITS = {"ngram": _READS_NGRAMS, "cascade": _CASCADE}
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
        *(_audit(manifest.audit) if manifest.audit else ()),
        "## Held-out results",
        *(_results(manifest, is_calibrated) if manifest.metrics else ["None: its recipe holds no rows out."]),
    ]
    for use in dict.fromkeys(source.use for source in manifest.sources):
        sources = [source for source in manifest.sources if source.use == use]
        rows = [(source.name, f"{source.rows:,}", source.credit, source.terms) for source in sources]
        sections += [f"## Training data: {use}", _table(("Corpus", "Rows", "Credit", "Terms"), rows)]
    limits = _OWN_LIMITS.get(manifest.scorer["kind"], "") + _BIASES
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
    method = (
        f"From {manifest.recipe['folds']}-fold cross-validation on training rows: each row is judged by"
        f" {fitted} fitted without it. The saved model then learnt from all rows."
    )
    if manifest.scorer["kind"] == "cascade":
        method = f"From training rows that were held out: each is judged by {fitted} fitted without it."
    if manifest.recipe["teacher"] and not manifest.reports_label:
        method += " Its teacher may have seen these rows, so the figures may run high."
    return [
        f"{method} Intervals are 95% bootstrap intervals."
        f" Calibration error (15 bins): {metrics['calibration_error']:.3f}.",
        _table(
            ("Language", "Rows", "Macro-F1", "Threshold"),
            [*by_language, ("all", f"{metrics['rows']:,}", percent_with_interval(metrics, "macro_f1"), "")],
        ),
        _table(("Label", "Rows", "Precision", "Recall", "F1"), by_label),
        *(_categories(metrics["categories"]) if metrics.get("categories") else ()),
    ]


def _categories(figures: list[dict[str, Any]]) -> list[str]:
    rows = [
        (own["category"], own["language"], own["labelled_by"], f"{own['rows']:,}", percent(own["auc"]))
        for own in figures
    ]
    return [
        "## Categories",
        "How well each is told from other offence, among held-out offensive rows. Where no line says"
        " `people`, the category is only transferred, from English and from a language model's labels. It is"
        " then measured on model-written posts, which are easier than real ones.",
        _table(("Category", "Language", "Labelled by", "Rows", "ROC AUC"), rows),
    ]


def _audit(audit: dict[str, Any]) -> list[str]:
    tests = [
        (name, f"{own['rows']:,}", percent_with_interval(own, "macro_f1"))
        for name, own in audit["tests"].items()
    ]
    groups: dict[str, list[str]] = {}
    for group, share in sorted(audit["harmless_flagged_by_group"].items(), key=lambda pair: -pair[1]):
        groups.setdefault(f"{share:.0%}", []).append(group)
    return [
        "## Test results",
        "The language is not given. The mean over"
        f" the five OffensEval sets is {percent(audit['official_mean'])}, and the calibration error on them"
        f" (15 bins) is {audit['calibration_error']:.3f}.",
        _table(("Test set", "Rows", "Macro-F1"), tests),
        "## False alarms by group named",
        "Of the English template sentences of Dixon et al. 2018, it flags"
        f" {percent(audit['harmless_flagged'])}% of the harmless and {percent(audit['toxic_flagged'])}% of"
        " the toxic. No other language was measured.",
        _table(
            ("Harmless flagged", "Groups"), [(share, ", ".join(names)) for share, names in groups.items()]
        ),
    ]


def _plain(value: object) -> str:
    """Labels and file names are users' text, and must not become markup."""
    return re.sub(r"[\\`*_<>\[\]|&]", r"\\\g<0>", printable(str(value)))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_plain(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
