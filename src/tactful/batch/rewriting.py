"""Rows in, the same rows with their text rewritten out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from tactful.batch.tally import Tally
from tactful.data.json_text import json_text
from tactful.data.table import Table
from tactful.scorers.base import MALFORMED, OK, TOO_LONG
from tactful.text.posts import MAX_POST_BYTES
from tactful.text.steps import normalize


@dataclass(frozen=True)
class Rewriting:
    steps: Sequence[str]
    language: str | None
    is_text_alone: bool

    def identity(self) -> list[object]:
        return [self]

    def __call__(self, table: Table, text_column: str) -> tuple[Table, Tally]:
        """Nested text is left as it is, and its rewritten form becomes a column under its dotted name."""
        texts = table.strings(text_column)
        is_too_long = (texts.str.len_bytes() > MAX_POST_BYTES).fill_null(False).to_numpy()
        tally = Tally.of_statuses(
            table, np.select([table.is_malformed, is_too_long], [MALFORMED, TOO_LONG], OK)
        )
        rewritten = pl.Series(text_column, normalize(texts, self.steps, language=self.language), pl.String)
        if self.is_text_alone:
            return replace(table, frame=rewritten.to_frame()), tally
        cells = json_text(pl.lit(rewritten)) if text_column in table.json_columns else pl.lit(rewritten)
        kept = pl.lit(table.frame.get_column(text_column, default=texts).cast(pl.String))
        column = pl.when(pl.lit(texts).is_null()).then(kept).otherwise(cells).alias(text_column)
        return replace(table, frame=table.frame.with_columns(column)), tally
