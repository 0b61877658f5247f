"""Labels from each annotator's vote, as Wikipedia Detox gives them."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from tactful.data.columns import TEXT, Role
from tactful.data.gold import plain_ids
from tactful.data.labels import FLAGS
from tactful.data.table import Table
from tactful.errors import InputError

_WORKER, _REVISION = Role("worker", ("worker_id",)), Role("id", ("rev_id",))
_QUESTIONS = [Role(name, (name,)) for name in ("attack", "aggression", "toxicity")]
_TOKENS = {"NEWLINE_TOKEN": "\n", "TAB_TOKEN": "\t"}


def has_votes(table: Table) -> bool:
    return table.has(_WORKER) and table.has(_REVISION) and any(map(table.has, _QUESTIONS))


def labelled_by_votes(
    tables: Sequence[Table], votes: Sequence[Table], text_column: str | None
) -> list[Table]:
    """A comment is offensive if most of its annotators say yes to any one question. Other tables are kept."""
    if not any(table.has(_REVISION) for table in tables):
        raise InputError(f"{votes[0].name} holds votes by rev_id, and no file of posts has that column")
    majorities = pl.concat(
        _majorities(table, question) for table in votes for question in _QUESTIONS if table.has(question)
    )
    verdicts = majorities.group_by("id").agg(pl.col("yes").any())
    labelled, seen = [], pl.Series(dtype=pl.String)
    for table in tables:
        if table.has(_REVISION):
            ids = plain_ids(table, table.require(_REVISION))
            flags = ids.replace_strict(verdicts["id"], verdicts["yes"], default=None, return_dtype=pl.UInt32)
            column = table.require(TEXT, text_column)
            frame = table.frame.with_columns(table.strings(column).str.replace_many(_TOKENS))
            table = replace(table, frame=frame, own_labels=pl.Series(FLAGS).gather(flags))
            # Each question's file of comments repeats most of the others'.
            table, seen = (
                table.select(~ids.is_in(seen.implode()).fill_null(False).to_numpy()),
                seen.append(ids),
            )
        labelled.append(table)
    return labelled


def _majorities(table: Table, question: Role) -> pl.DataFrame:
    cells = table.strings(table.require(question)).str.strip_chars().replace("", None)
    numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_odd = (
        table.is_malformed | (cells.is_not_null() & ~numbers.is_in([0.0, 1.0]).fill_null(False)).to_numpy()
    )
    if is_odd.any():
        raise InputError(
            f"{table.describe_rows(is_odd, 'unusable')}: a vote on {question.name} must be 0 or 1"
        )
    votes = pl.DataFrame({"id": plain_ids(table, table.require(_REVISION)), "vote": numbers}).drop_nulls()
    return votes.group_by("id").agg(yes=pl.col("vote").mean() > 0.5)
