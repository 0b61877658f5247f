"""Choosing a model's n-grams, and their weights, from its training rows."""

from collections.abc import Sequence

import numpy as np

from tactful.errors import InputError
from tactful.learn.task import Task
from tactful.learn.vectors import word_vectors
from tactful.recipes.learners import Ngrams, Vectors
from tactful.scorers.classifiers.features import Bag, Features, Matrix, side_by_side
from tactful.scorers.classifiers.ngram_counts import count, occurrences, table_of


def fit_features(ngrams: Sequence[Ngrams], vectors: Vectors | None, task: Task) -> tuple[Features, Matrix]:
    """The features, and the training rows in their terms."""
    fitted = [fit_bag(settings, task.texts) for settings in ngrams]
    features = Features([bag for bag, _ in fitted], word_vectors(vectors, task) if vectors else None)
    if not features.width:
        raise InputError(
            f"{task.title}: the recipe's steps and n-grams leave nothing of the training rows to learn from;"
            " it may be for another language"
        )
    matrices = [matrix for _, matrix in fitted]
    if features.vectors:
        matrices.append(features.vectors.matrix(task.texts))
    return features, side_by_side(matrices)


def fit_bag(settings: Ngrams, texts: Sequence[str]) -> tuple[Bag, Matrix]:
    found = occurrences(texts, settings.unit == "word", settings.sizes, settings.strip_accents)
    seen, totals = np.unique(found.hashes, return_counts=True)
    posts = np.bincount(count(found, table_of(seen), len(seen)).columns, minlength=len(seen))
    kept = np.flatnonzero(posts >= settings.fewest_posts)
    kept = kept[np.argsort(-totals[kept], kind="stable")[: settings.most]]
    rarities = (1 + np.log((1 + len(texts)) / (1 + posts[kept]))).astype(np.float32)
    bag = Bag(settings.unit, settings.sizes, settings.weighting, settings.strip_accents, seen[kept], rarities)
    return bag, bag.weigh(found)
