"""A finished model as the teacher of another."""

import numpy as np
import polars as pl

from tactful.categories import CATEGORIES
from tactful.detector import load
from tactful.learn.lessons import IS_TEACHABLE, Floats, asked, is_labelled, taught
from tactful.learn.workshop import Workshop


def taught_by(model: str, rows: pl.DataFrame, workshop: Workshop) -> pl.DataFrame:
    """It labels the rows that have no label, has its `taught` share in others, and fills in categories."""
    teacher = load(model)

    def ask(texts: list[str]) -> Floats:
        said = teacher.judge(texts, language=workshop.language, categories=True)
        unknown = np.full(len(texts), np.nan, np.float32)
        given_offence = [
            said.categories.get(name, unknown) / np.maximum(said.scores, 1e-30) for name in CATEGORIES
        ]
        return np.column_stack((1 - said.scores, said.scores, *np.minimum(given_offence, 1)))

    texts, title = rows.select(pl.when(IS_TEACHABLE).then("text")).to_series(), f"{workshop.title}, teacher"
    said = asked(workshop.store, title, [teacher.model, workshop.language], texts, ask, 2 + len(CATEGORIES))
    rows = taught(rows, said[:, :2], said[:, 2:])
    return rows.filter(is_labelled(rows))
