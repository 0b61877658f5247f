"""A recipe's n-gram models: one for each fold and one on all rows, and the head that tells categories."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from msgspec.structs import replace as changed

from tactful.categories import CATEGORIES
from tactful.languages import language_index
from tactful.learn.fitted import Fitted
from tactful.learn.folds import NO_FOLD
from tactful.learn.lessons import reweighed
from tactful.learn.needs import steps_before_scorer
from tactful.learn.ngram import NgramLearner
from tactful.learn.variants import with_variants
from tactful.learn.workshop import Workshop
from tactful.recipes.learners import NgramSettings
from tactful.recipes.schema import Recipe
from tactful.scorers.base import Prediction
from tactful.scorers.ngram import NgramScorer
from tactful.scorers.ngram_kernel import Head
from tactful.text.posts import select_posts
from tactful.text.steps import rewrite_posts
from tactful.threads import thread_map, usable_threads

# Categories learn from the offensive rows alone, so need a smaller table.
_FEWER_CATEGORY_BITS = 2


@dataclass(frozen=True)
class NgramModels:
    fitted: Fitted
    by_fold: dict[int | None, NgramScorer]  # Each without its fold; under None, the model on all rows.

    @classmethod
    def fit(
        cls,
        rows: pl.DataFrame,
        recipe: Recipe,
        settings: NgramSettings,
        workshop: Workshop,
        kept_folds: Collection[int] = (),
    ) -> Self:
        """From one reading of the rows, and on all cores."""
        rows = rows.with_columns(reweighed({use.name: use.ngram_weight for use in recipe.corpora}))
        rows, given = with_variants(rows, recipe.variants, workshop.seed), language_index(workshop.language)
        posts = rewrite_posts(steps_before_scorer(recipe), rows["text"], workshop.language)
        learner = NgramLearner(settings, posts, rows, given, workshop.identifier)
        folds, calibrates = rows["fold"].to_numpy(), rows["calibrates"].to_numpy()
        held_out, by_fold = Prediction.allocate(len(rows), len(workshop.labels)), {}

        def fit_without(fold: int | None) -> None:
            scorer = learner.fit(np.flatnonzero(folds != fold), workshop.seed)
            own = np.flatnonzero((folds == fold) & calibrates)
            held_out.assign(own, scorer.predict(select_posts(posts, own), given, threads=1))
            if fold is None or fold in kept_folds:
                by_fold[fold] = scorer

        thread_map(fit_without, [None, *np.setdiff1d(folds, NO_FOLD).tolist()], usable_threads())
        return cls(Fitted.of(by_fold[None], rows, held_out), by_fold)


def with_category_head(
    scorer: NgramScorer, rows: pl.DataFrame, recipe: Recipe, settings: NgramSettings, workshop: Workshop
) -> NgramScorer:
    """It tells the categories of which some offensive rows say something."""
    offence = 1 - pl.col("shares").arr.first()
    rows = rows.filter(offence >= 0.5, pl.any_horizontal(pl.col(CATEGORIES).is_not_null()))
    names = tuple(name for name in CATEGORIES if rows[name].count())
    if not names:
        return scorer
    weight = reweighed({use.name: use.category_weight for use in recipe.corpora})
    rows = with_variants(rows, recipe.variants, workshop.seed).with_columns(weight * offence)
    posts = rewrite_posts(steps_before_scorer(recipe), rows["text"], workshop.language)
    bits = max(settings.bits - _FEWER_CATEGORY_BITS, 4)
    settings = changed(settings, bits=bits, window_penalty=0, lexicon=0)
    learner = NgramLearner(settings, posts, rows, language_index(workshop.language), workshop.identifier)

    def fit(name: str) -> Head:
        values = rows[name].to_numpy()
        shares = np.column_stack((1 - values, values))
        return learner.fit(np.flatnonzero(~np.isnan(values)), workshop.seed, shares).head

    weights, units, scales, biases, shifts = zip(*thread_map(fit, names, usable_threads()), strict=True)
    head = Head(np.vstack(weights), np.hstack(units), scales[0], np.hstack(biases), shifts[0])
    return replace(scorer, categories=names, category_head=head)
