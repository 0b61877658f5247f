"""Fitting any recipe to any rows, and scoring other rows with it. What is in the store is not done again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.detector import choose_labels, load
from tactful.errors import InputError
from tactful.languages import language_index
from tactful.learn.folds import NO_FOLD, assign_folds
from tactful.learn.lessons import with_shares
from tactful.learn.needs import models_of, outside_names, steps_before_scorer
from tactful.learn.ngram import NgramLearner
from tactful.learn.progress import Progress
from tactful.learn.store import Arrays, Store, key_of, stamps
from tactful.learn.task import Task
from tactful.learn.valence import valence_list
from tactful.learn.variants import with_variants
from tactful.metrics import confusion_matrix, macro_f1
from tactful.recipes import learners
from tactful.recipes.schema import Combiner, Recipe, ValenceSettings, WeightedMeanSettings
from tactful.scorers.base import Prediction
from tactful.scorers.classifiers.base import Blob, Classifier
from tactful.scorers.classifiers.combined import Stepped, ValenceOverride, Vote, WeightedMean
from tactful.scorers.classifiers.hashed import Hashed
from tactful.scorers.language import Identifier
from tactful.scorers.ngram import NgramScorer
from tactful.scorers.pipeline import PipelineScorer
from tactful.scorers.windows import Windows
from tactful.text.normalize import normalized_each
from tactful.text.posts import Posts
from tactful.text.steps import rewrite_texts

_MEMBER_THRESHOLD = 0.5


@dataclass(frozen=True)
class Workshop:
    store: Store
    identifier: Identifier
    labels: Sequence[str]
    language: str | None = None
    seed: int = 0
    title: str = "training"
    #: Whether a large model stays in the store until the job ends, since an ensemble may ask for it again.
    keeps_large: bool = True

    def titled(self, part: str) -> Workshop:
        return replace(self, title=f"{self.title}, {part}")

    def each_fold(self, folds: Any) -> Iterator[tuple[Workshop, NDArray[np.bool_]]]:
        """With the rows that the fold holds out."""
        numbers = np.setdiff1d(folds, NO_FOLD)
        progress = Progress(self.title, len(numbers), unit="fold")
        for number, fold in enumerate(numbers, 1):
            yield self.titled(f"fold {number} of {len(numbers)}"), folds == fold
            progress.update(number)

    def languages_of(self, texts: Posts) -> NDArray[np.int8]:
        """As scoring will find them."""
        return NgramScorer.blank(self.identifier).predict(texts, language_index(self.language)).languages

    def normalized(self, texts: Posts) -> list[str]:
        return normalized_each(texts, self.languages_of(texts))

    def scorer(self, recipe: Recipe, rows: pl.DataFrame) -> PipelineScorer:
        windows = Windows.suiting(rows["text"].to_list())
        return PipelineScorer(NgramScorer.blank(self.identifier), self.classifier(recipe, rows), windows)

    def key(self, recipe: Recipe, rows: pl.DataFrame, texts: pl.Series) -> str:
        """For what a recipe that learns from `rows` says of `texts`."""
        essence = [
            (part.steps, part.learns_from, part.variants, _own(part.learner)) for part in recipe.parts()
        ]
        learnt = rows.select("text", "target", "weight", "calibrates", "is_inferred")
        return key_of(
            essence,
            stamps(*outside_names(recipe)) + [load(name).model for name in models_of(recipe)],
            learnt,
            texts,
            self.language,
            self.seed,
        )

    def held_out(self, recipe: Recipe, rows: pl.DataFrame, texts: pl.Series) -> Prediction:
        def compute() -> Arrays:
            scorer, language = self.scorer(recipe, rows), language_index(self.language)
            if not any(isinstance(part.learner, learners.EncoderSettings) for part in recipe.parts()):
                return scorer.predict(texts, language)._asdict()
            from tactful.scorers.classifiers.batches import bfloat16_where_native

            with bfloat16_where_native():  # In float32, scoring a fold takes a third as long as training it.
                return scorer.predict(texts, language)._asdict()

        return Prediction(**self.store.result(self.key(recipe, rows, texts), compute))

    def cross_validated(self, recipe: Recipe, rows: pl.DataFrame, folds: Any) -> Prediction:
        """Rows of NO_FOLD are only learnt from, and their predictions are left unset."""
        said = Prediction.allocate(len(rows), len(self.labels))
        for workshop, is_held in self.each_fold(folds):
            said.assign(
                is_held, workshop.held_out(recipe, rows.filter(~is_held), rows["text"].filter(is_held))
            )
        return said

    def classifier(self, recipe: Recipe, rows: pl.DataFrame) -> Classifier:
        if recipe.learns_from != "all":
            own = rows.filter(is_inferred=recipe.learns_from == "confidences")
            rows = own if len(own) else rows
        if absent := set(range(len(self.labels))) - set(rows["target"].unique()):
            raise InputError(
                f"{self.title}: no rows with the label {self.labels[min(absent)]!r} to learn from"
            )
        steps = steps_before_scorer(recipe)
        rows = with_variants(rows.with_columns(fold=0), recipe.variants, self.seed)
        rows = rows.with_columns(
            text=pl.Series(rewrite_texts(steps, rows["text"], self.language), dtype=pl.String)
        )
        settings = recipe.learner
        learnt: Any = (
            self._combined(settings, rows) if isinstance(settings, Combiner) else self._learnt(recipe, rows)
        )
        return Stepped(len(self.labels), [learnt], steps) if steps else learnt

    def _learnt(self, recipe: Recipe, rows: pl.DataFrame) -> Classifier:
        settings = recipe.learner
        if isinstance(settings, learners.NgramSettings):
            learner = NgramLearner(
                settings,
                rows["text"],
                with_shares(rows, len(self.labels)),
                language_index(self.language),
                self.identifier,
            )
            return Hashed.of(learner.fit(np.arange(len(rows)), self.seed))
        data = (
            rows["text"].to_list(),
            rows["target"].to_numpy(writable=True),
            rows["weight"].cast(pl.Float32).to_numpy(writable=True),
            len(self.labels),
            self.seed,
        )

        def fit(checkpoint: Path) -> Classifier:
            return _fit(settings, Task(self.title, *data, checkpoint, self.store.scratch))

        key = key_of(settings, stamps(*outside_names(recipe)), *data)
        return self.store.classifier(key, fit, self.keeps_large)

    def _combined(self, settings: Combiner, rows: pl.DataFrame) -> Classifier:
        count, several = len(self.labels), len(settings.members) > 1
        members = [
            (replace(self.titled(f"member {number}") if several else self, keeps_large=True), member)
            for number, member in enumerate(settings.members, 1)
        ]
        if isinstance(settings, WeightedMeanSettings):
            folds = assign_folds(rows, self.labels, settings.folds, self.seed)
            weighed = [workshop._weighed(member, rows, folds) for workshop, member in members]
            return WeightedMean(count, [member for member, _ in weighed], [weight for _, weight in weighed])
        learnt: list[Any] = [workshop.classifier(member, rows) for workshop, member in members]
        if not isinstance(settings, ValenceSettings):
            return Vote(count, learnt)
        words = valence_list(rows["text"].to_list(), rows["target"].to_numpy() > 0, settings.words)
        return ValenceOverride(count, learnt, Blob.of_words(words))

    def _weighed(self, member: Recipe, rows: pl.DataFrame, folds: Any) -> tuple[Any, float]:
        """A member, and its cross-validated F1. A net is the mean of its fold models."""
        is_held, count = folds != NO_FOLD, len(self.labels)
        said = choose_labels(
            self.cross_validated(member, rows, folds).probabilities[is_held], _MEMBER_THRESHOLD
        )
        f1 = max(float(macro_f1(confusion_matrix(rows["target"].to_numpy()[is_held], said, count))), 1e-6)
        if not isinstance(member.learner, learners.NetSettings):
            return self.classifier(member, rows), f1
        nets: list[Any] = [
            part.classifier(member, rows.filter(~held)) for part, held in self.each_fold(folds)
        ]
        return WeightedMean(count, nets, [1.0] * len(nets)), f1


def _own(settings: learners.LearnerSettings) -> dict[str, Any]:
    """A learner's settings, with only the number of its members."""
    fields: dict[str, Any] = msgspec.to_builtins(settings)
    return fields | {"members": len(fields.get("members", ()))}


def _fit(settings: learners.LearnerSettings, task: Task) -> Classifier:
    """Each learner's libraries take seconds to import, and may not be installed."""
    match settings:
        case learners.FastTextSettings():
            from tactful.learn.fasttext import fit_fasttext

            return fit_fasttext(settings, task)
        case learners.LinearSettings():
            from tactful.learn.linear import fit_linear

            return fit_linear(settings, task)
        case learners.ForestSettings():
            from tactful.learn.trees import fit_trees

            return fit_trees(settings, task)
        case learners.NetSettings():
            from tactful.learn.net import fit_net

            return fit_net(settings, task)
    from tactful.learn.encoder import fit_encoder

    assert isinstance(settings, learners.EncoderSettings)
    return fit_encoder(settings, task)
