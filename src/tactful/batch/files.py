"""Rows in, the same rows with result columns out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from tactful.data.columns import TEXT
from tactful.data.json_text import json_text
from tactful.data.read import FORMATS, format_of
from tactful.data.table import Table
from tactful.data.write import check_not_input
from tactful.detector import Detector
from tactful.errors import InputError
from tactful.results import Results
from tactful.scorers.base import MALFORMED

TEXT_FORMAT = "txt"


def output_format(
    output: Path | None, chosen: str | None, inputs: Sequence[str], allows_text: bool = False
) -> str | None:
    """The format that the options ask for, if any. It refuses an output that would replace an input."""
    kinds = sorted({*FORMATS.values(), *[TEXT_FORMAT] * allows_text})
    if chosen is not None and chosen not in kinds:
        raise InputError(f"unknown format {chosen!r}; choose from {', '.join(kinds)}")
    if output is None:
        return chosen
    check_not_input(output, inputs)
    is_text = allows_text and output.name.lower().removesuffix(".gz").endswith(f".{TEXT_FORMAT}")
    kind = chosen or (TEXT_FORMAT if is_text else format_of(output))
    if kind is None:
        raise InputError(
            f"cannot tell a format from {output}; end it in {', '.join(FORMATS)}, or give --format"
        )
    return kind


def judge_table(
    detector: Detector,
    table: Table,
    text_column: str | None,
    language: str | None,
    threshold: float | None,
    spans: bool,
) -> Results:
    texts = table.strings(table.require(TEXT, text_column))
    results = detector.judge(texts, language=language, threshold=threshold, spans=spans)
    return replace(results, statuses=np.where(table.is_malformed, np.int8(MALFORMED), results.statuses))


def joined(tables: Sequence[Table], results: Sequence[Results]) -> tuple[pl.DataFrame, set[str]]:
    """All tables' rows with their results, and the columns that are JSON text."""
    dtypes: dict[str, set[pl.DataType]] = {}
    for table in tables:
        for name, dtype in table.frame.schema.items():
            dtypes.setdefault(name, set()).add(dtype)
    # A column whose type differs between files is kept as JSON, so that no value is retyped.
    json_columns = {name for name, kinds in dtypes.items() if len(kinds) > 1}
    json_columns.update(*(table.json_columns for table in tables))

    def aligned(table: Table) -> pl.DataFrame:
        changed = (json_columns - table.json_columns).intersection(table.frame.columns)
        return table.frame.with_columns(json_text(pl.lit(table.frame[name])).alias(name) for name in changed)

    rows = pl.concat([aligned(table) for table in tables], how="diagonal")
    return rows.hstack(pl.concat([part.columns(dtypes) for part in results])), json_columns
