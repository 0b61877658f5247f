"""Reading the files that a command line names."""

from collections.abc import Sequence

from tactful.data.labelled import LabelledTables
from tactful.data.read import read_table
from tactful.data.table import Table
from tactful.terminal import notify


def read_tables(
    names: Sequence[str], encoding: str, no_header: bool, text_column: str | None, *other_columns: str | None
) -> list[Table]:
    wanted = text_column, *other_columns
    tables = [
        read_table(name, wanted=wanted, encoding=encoding, has_header=not no_header).with_odd_texts_malformed(
            text_column
        )
        for name in names
    ]
    for table in tables:
        if table.title_lines:
            notify(f"{table.name}: the header is on line {table.title_lines + 1}; those above are not rows")
    return tables


def read_labelled(
    names: Sequence[str],
    gold_names: Sequence[str] | None,
    encoding: str,
    no_header: bool,
    text_column: str | None,
    label_column: str | None,
    id_column: str | None,
    predictions: str | None = None,
) -> LabelledTables:
    columns = text_column, label_column, id_column
    tables = read_tables(names, encoding, no_header, *columns, predictions)
    return LabelledTables(tables, read_tables(gold_names or (), encoding, False, *columns), *columns)
