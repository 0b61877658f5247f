"""Fitting a model's scores to Perspective's scale."""

from pathlib import Path

from msgspec.structs import replace

from tactful.categories import ATTRIBUTES, TOXICITY
from tactful.data.corpora import read_split
from tactful.detector import Detector
from tactful.errors import RecipeError
from tactful.learn.examples import corpus_source
from tactful.scorers.folder import Manifest
from tactful.scorers.scales import Scale


def with_perspective_scales(detector: Detector, data: Path, corpus: str) -> Manifest:
    rows = read_split(data, corpus, "train")
    results, theirs = detector.judge(rows.texts()), rows.tables[0].frame
    if TOXICITY not in theirs.columns:
        raise RecipeError(f"the corpus {corpus!r} has no scores from Perspective")
    ours = {name: results.categories[own] for name, own in ATTRIBUTES.items() if own in results.categories}
    scales = {
        name: Scale.fitted(scores, theirs[name])
        for name, scores in {TOXICITY: results.scores, **ours}.items()
    }
    source = corpus_source(corpus, len(theirs), "Perspective's scale")
    return replace(detector.manifest, perspective_scales=scales, sources=[*detector.manifest.sources, source])
