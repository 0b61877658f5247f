"""Columns kept as JSON text, because their values have no one type."""

import polars as pl


def json_text(column: pl.Expr) -> pl.Expr:
    """Each value as JSON, but null for a null."""
    member = pl.struct(value=column).struct.json_encode().str.strip_prefix('{"value":').str.strip_suffix("}")
    return pl.when(column.is_not_null()).then(member)


def unquoted(column: pl.Series) -> pl.Series:
    """JSON text, with the strings in it as they read."""
    json = pl.lit(column)
    text = pl.when(json.str.starts_with('"')).then(json.str.json_path_match("$")).otherwise(json)
    return pl.select(text).to_series()
