"""Classifiers made of classifiers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec import Meta

from tactful.scorers.base import offence_scores
from tactful.scorers.classifiers.base import Blob, Classifier, Probabilities, with_scores
from tactful.scorers.classifiers.encoder import Encoder
from tactful.scorers.classifiers.fasttext import FastText
from tactful.scorers.classifiers.hashed import Hashed
from tactful.scorers.classifiers.linear import Linear
from tactful.scorers.classifiers.net import Net
from tactful.scorers.classifiers.trees import Trees
from tactful.scorers.classifiers.words import words_of
from tactful.text.steps import STEPS, rewrite_texts


class Combined(Classifier):
    members: Annotated[list[AnyClassifier], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if any(member.label_count != self.label_count for member in self.members):
            raise ValueError("its members have different labels")

    def extras(self) -> set[str]:
        return set().union(*(member.extras() for member in self.members))

    def _of_members(self, texts: Sequence[str], language: str | None) -> Probabilities:
        return np.stack([member.probabilities(texts, language) for member in self.members])


class Stepped(Combined, tag="stepped"):
    steps: list[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := set(self.steps) - set(STEPS):
            raise ValueError(f"it has the step {min(unknown)!r}, which may need a newer tactful")

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        return self.members[0].probabilities(rewrite_texts(self.steps, texts, language), language)


class ValenceOverride(Combined, tag="valence"):
    """A listed word puts a post's score in the upper half, where its member's score still orders it."""

    words: Blob

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self.words.words())

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        said = self.members[0].probabilities(texts, language)
        is_listed = np.array([not self._words.isdisjoint(words_of(text)) for text in texts], np.bool_)
        said[is_listed] = with_scores((1 + offence_scores(said[is_listed])) / 2, said[is_listed, 1:])
        return said


class Vote(Combined, tag="vote"):
    """The score is the highest that a majority reaches, so it passes 0.5 just when most members do."""

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        said = self._of_members(texts, language)
        scores = np.stack([offence_scores(member) for member in said])
        choices = said[:, :, 1:].argmax(axis=2)[..., None] == np.arange(self.label_count - 1)
        votes = (choices & (scores >= 0.5)[..., None]).sum(axis=0)
        majority = np.sort(scores, axis=0)[(len(said) - 1) // 2]
        return with_scores(majority, votes + said[:, :, 1:].mean(axis=0))  # The mean only breaks ties.


class WeightedMean(Combined, tag="weighted-mean"):
    weights: list[Annotated[float, Meta(gt=0)]]

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.weights) != len(self.members):
            raise ValueError("its weights do not fit its members")

    def probabilities(self, texts: Sequence[str], language: str | None) -> Probabilities:
        mean: Probabilities = np.average(self._of_members(texts, language), axis=0, weights=self.weights)
        return mean.astype(np.float32)


AnyClassifier = (
    Encoder | FastText | Hashed | Linear | Net | Trees | Stepped | ValenceOverride | Vote | WeightedMean
)
