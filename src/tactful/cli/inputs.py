"""Reading the files that a command line names."""

from collections.abc import Sequence

from tactful.data.confidences import SOLID_HEADER, has_confidences, labelled_by_confidence
from tactful.data.labelled import LabelledTables
from tactful.data.read import read_in_parts, read_table
from tactful.data.table import Table
from tactful.data.votes import has_votes, labelled_by_votes
from tactful.recipes.schema import ConfidenceRule
from tactful.terminal import notify

_USUAL_RULE = ConfidenceRule()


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
    rule: ConfidenceRule = _USUAL_RULE,
    seed: int = 0,
) -> LabelledTables:
    columns = text_column, label_column, id_column
    label_files = read_tables(gold_names or (), encoding, False, *columns)
    golds = [table for table in label_files if not has_votes(table)]
    uses_confidences = len(golds) < len(names)  # Else each file has its gold labels.

    def read(name: str) -> Table:
        if uses_confidences and (parts := read_in_parts(name, SOLID_HEADER, encoding)):
            return labelled_by_confidence(parts, rule, seed, notify)
        [table] = read_tables([name], encoding, no_header, *columns, predictions)
        if uses_confidences and has_confidences(table, label_column):
            return labelled_by_confidence([table], rule, seed, notify)
        return table

    tables = [read(name) for name in names]
    if votes := [table for table in label_files if has_votes(table)]:
        tables = labelled_by_votes(tables, votes, text_column)
    return LabelledTables(tables, golds, *columns)
