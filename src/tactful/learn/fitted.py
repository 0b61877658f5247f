"""What a learner hands over to be calibrated and measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.errors import InputError
from tactful.languages import language_index
from tactful.learn.folds import NO_FOLD
from tactful.learn.workshop import Workshop
from tactful.scorers.base import OK, Prediction, Scorer, sigmoid


@dataclass(frozen=True)
class Fitted:
    scorer: Scorer
    #: The rows that calibrate, and what a model that had not seen each said of it.
    rows: pl.DataFrame
    held_out: Prediction
    #: Held-out rows of any corpus, with each category's probability given that the row offends.
    categorized: tuple[pl.DataFrame, NDArray[np.float32]] | None = None

    @classmethod
    def of(cls, scorer: Scorer, rows: pl.DataFrame, held_out: Prediction) -> Self:
        is_held = (rows["calibrates"] & (rows["fold"] != NO_FOLD)).to_numpy() & (held_out.statuses == OK)
        if (rows["fold"] != NO_FOLD).any() and not is_held.any():
            raise InputError("the recipe's steps leave no text to learn from")
        return cls(scorer, rows.filter(is_held), held_out.select(is_held))

    @classmethod
    def by_folds(
        cls, scorer: Scorer, others: Mapping[int, Scorer], rows: pl.DataFrame, workshop: Workshop
    ) -> Self:
        """Each of the `others` has not seen the rows of its fold."""
        said = Prediction.allocate(len(rows), scorer.label_count)
        categories = np.empty((len(rows), len(scorer.categories)), np.float32)
        for fold, other in others.items():
            is_own = (rows["fold"] == fold).to_numpy()
            reading = other.read(rows["text"].filter(is_own), language_index(workshop.language))
            said.assign(is_own, reading.prediction)
            categories[is_own] = sigmoid(reading.category_odds())
        plain = cls.of(scorer, rows, said)
        return cls(scorer, plain.rows, plain.held_out, (rows, categories) if scorer.categories else None)
