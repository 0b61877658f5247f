"""Training a recurrent or convolutional net."""

import numpy as np
import polars as pl
import safetensors.torch
import torch
from msgspec.structs import replace

from tactful.learn.descent import Descent, Plan, cyclic_rate
from tactful.learn.features import fit_features
from tactful.learn.folds import deal
from tactful.learn.task import Task
from tactful.recipes.learners import NetSettings
from tactful.scorers.classifiers.base import Blob
from tactful.scorers.classifiers.net import Net
from tactful.scorers.classifiers.words import words_of

_DEVELOPMENT_FOLDS = 10


def fit_net(settings: NetSettings, task: Task) -> Net:
    features, _ = fit_features(settings.ngrams, settings.vectors, task)
    letters = {letter for text in task.texts for word in words_of(text) for letter in word}
    net = Net(
        task.label_count,
        settings.architecture,
        settings.units,
        features,
        Blob.of_words(sorted(letters) if settings.architecture == "c-lstm" else []),
        Blob(".safetensors", b""),
    )
    torch.manual_seed(task.seed)
    module = net.untrained(settings.dropout)
    Descent(module, net.inputs(task.texts, settings.max_words), task, _plan(settings, task)).run()
    return replace(net, weights=Blob(".safetensors", safetensors.torch.save(module.cpu().state_dict())))


def _plan(settings: NetSettings, task: Task) -> Plan:
    def rate(step: int, total: int) -> float:
        return settings.rate if settings.cycle is None else cyclic_rate(settings.rate, settings.cycle, step)

    development = np.empty(0, np.intp)
    if settings.patience:
        folds = deal(pl.Series(task.texts, dtype=pl.String), task.targets, _DEVELOPMENT_FOLDS, task.seed)
        development = np.flatnonzero((folds == 0) & folds.any())
    return Plan(
        settings.epochs, settings.batch, rate, settings.focal_gamma, None, development, settings.patience or 0
    )
