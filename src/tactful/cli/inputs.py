"""Reading the files that a command line names."""

from collections.abc import Sequence
from itertools import chain

from tactful.data.confidences import has_confidences, labelled_by_confidence
from tactful.data.formats import expanded
from tactful.data.labelled import LabelledTables
from tactful.data.read import Reading
from tactful.data.schema import stacked
from tactful.data.table import Table
from tactful.data.votes import has_votes, labelled_by_votes
from tactful.recipes.schema import ConfidenceRule
from tactful.terminal import notify

_USUAL_RULE = ConfidenceRule()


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
    columns, names = (text_column, label_column, id_column), expanded(names, notify)
    gold_reading = Reading(encoding, True, text_column, columns[1:])
    label_files = [_noted(gold_reading.table(name)) for name in expanded(gold_names or (), notify)]
    golds = [table for table in label_files if not has_votes(table)]
    uses_confidences = len(golds) < len(names)  # Else each file has its gold labels.

    def read(name: str) -> Table:
        parts = Reading(encoding, not no_header, text_column, (*columns[1:], predictions)).parts(name)
        first = _noted(next(parts))
        if uses_confidences and has_confidences(first, label_column):
            return labelled_by_confidence(chain([first], parts), rule, seed, notify)
        return stacked([first, *parts])

    tables = [read(name) for name in names]
    if votes := [table for table in label_files if has_votes(table)]:
        tables = labelled_by_votes(tables, votes, text_column)
    return LabelledTables(tables, golds, *columns)


def _noted(table: Table) -> Table:
    if table.note:
        notify(f"{table.name}: {table.note}")
    return table
