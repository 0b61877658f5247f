"""Fitting the linear SVM and logistic regression, with a search over C."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from tactful.learn.features import fit_features
from tactful.learn.folds import deal
from tactful.learn.task import Task
from tactful.metrics import confusion_matrix, macro_f1
from tactful.recipes.learners import LinearSettings, SvmSettings
from tactful.scorers.classifiers.features import Matrix
from tactful.scorers.classifiers.linear import Linear

_SEARCH_FOLDS = 3


def fit_linear(settings: LinearSettings, task: Task) -> Linear:
    features, matrix = fit_features(settings.ngrams, settings.vectors, task)
    [model] = _models(settings, [best_c(settings, matrix, task)], matrix, task, slice(None))
    weights = np.column_stack((model.coef_, model.intercept_)).astype(np.float32)
    if task.label_count > 2:
        weights = weights[1:] - weights[0]
    return Linear(
        task.label_count,
        features,
        np.ascontiguousarray(weights[:, :-1].T),
        weights[:, -1].copy(),
        gives_margins=isinstance(settings, SvmSettings),
    )


def best_c(settings: LinearSettings, matrix: Matrix, task: Task) -> float:
    """By cross-validated macro-F1 within the training rows. A tie goes to the smallest."""
    choices = sorted(settings.c)
    if len(choices) == 1:
        return choices[0]
    folds = deal(pl.Series(task.texts, dtype=pl.String), task.targets, _SEARCH_FOLDS, task.seed)
    confusions = np.zeros((len(choices), task.label_count, task.label_count), np.int64)
    for fold in np.unique(folds):
        is_held = folds == fold
        if len(np.unique(task.targets[~is_held])) < task.label_count:
            continue
        for confusion, model in zip(
            confusions, _models(settings, choices, matrix, task, ~is_held), strict=True
        ):
            confusion += confusion_matrix(
                task.targets[is_held], model.predict(matrix[is_held]), task.label_count
            )
    return choices[int(macro_f1(confusions).argmax())] if confusions.any() else choices[0]


def _models(
    settings: LinearSettings, choices: Sequence[float], matrix: Matrix, task: Task, rows: Any
) -> Iterator[Any]:
    shared = {"class_weight": "balanced" if settings.balanced else None, "random_state": task.seed}
    is_svm = isinstance(settings, SvmSettings)
    model = (
        LinearSVC(**shared)
        if is_svm
        else LogisticRegression(solver="newton-cg", warm_start=True, **shared)  # Each C starts from the last.
    )
    matrix = matrix[rows]
    for c in choices:
        with warnings.catch_warnings():
            # On raw counts the solvers stop at their limits, as they did for the papers.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "(?i).*line search")
            model.set_params(**{"C": c} if is_svm else {"alpha": 1 / c})
            model.fit(matrix, task.targets[rows], task.weights[rows])
        yield model
