"""Telling from its first lines how a text file is laid out: its delimiter, and where its header is."""

import csv
import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from tactful.data.columns import ID, LABEL, TEXT, column_key, distinct_names, matching_columns
from tactful.data.labels import is_yes_or_no

SAMPLE_LINES = 200

_DELIMITERS = "\t,;|"
_ROLES = (TEXT, LABEL, ID)
_LONGEST_TITLE = 20  # In lines.
_NUMBER = re.compile(r"\s*[+-]?\d+([.,]\d+)?\s*")


class Hints(NamedTuple):
    is_table: bool  # False if the file may be plain text.
    wanted: Sequence[str]  # The columns that the user named.
    has_header: bool
    is_live: bool = False  # A slow pipe, whose first lines are too few to show a steady delimiter.


class Layout(NamedTuple):
    delimiter: str | None  # None for one column.
    names: list[str]
    first_row: int  # The line after the header, from 0.


def find_layout(lines: Sequence[str], hints: Hints) -> Layout:
    is_table, wanted, has_header, is_live = hints
    if has_header and (layout := _by_usual_names(lines, is_table, wanted)):
        return layout
    if is_live and has_header and not is_table and len(lines) < _LONGEST_TITLE:
        return Layout(None, ["text"], 0)
    filled = [(number, line) for number, line in enumerate(lines) if line.strip()]
    delimiter = _steadiest_delimiter([line for _, line in filled], is_table)
    rows = [_fields(line, delimiter) for _, line in filled] or [[""]]
    if has_header and is_table and filled and not _is_data(rows):
        return Layout(delimiter, distinct_names(rows[0]), filled[0][0] + 1)
    return Layout(delimiter, _names_by_content(rows), 0)


def _fields(line: str, delimiter: str | None) -> list[str]:
    if delimiter == "\t" or delimiter is None:
        fields = line.split("\t") if delimiter else [line]
        return [re.sub(r'^"(.*)"$', lambda match: match[1].replace('""', '"'), field) for field in fields]
    return next(csv.reader(io.StringIO(re.sub("\r(?!\n)", " ", line)), delimiter=delimiter), [""])


def _by_usual_names(lines: Sequence[str], is_table: bool, wanted: Sequence[str]) -> Layout | None:
    def known(fields: list[str]) -> set[str]:
        named = [matching_columns(fields, TEXT, name) for name in wanted if not name.isdecimal()]
        return {
            name for names in (*named, *(matching_columns(fields, role) for role in _ROLES)) for name in names
        }

    for number, line in enumerate(lines[:_LONGEST_TITLE]):
        delimiter = max((None, *_DELIMITERS), key=lambda candidate: len(_fields(line, candidate)))
        fields = _fields(line, delimiter)
        names = known(fields)
        if not names:
            continue
        above = [_fields(other, delimiter) for other in lines[:number] if other.strip(" \t,;|")]
        below = [_fields(other, delimiter) for other in lines[number + 1 :] if other.strip()]
        # A row may hold a value such as `comment`; taking it for the header would lose the rows above it.
        is_titled = all(sum(map(bool, row)) < max(len(fields), 2) for row in above)
        is_sure = len(names) > 1 or (is_table and not above) or (is_titled and not _is_data([fields, *below]))
        if not is_table and delimiter is None:
            is_sure = (
                is_sure and not above and (line in wanted or column_key(line) in TEXT.usual + LABEL.usual)
            )
        elif not is_table:
            is_sure = is_sure and sum(len(row) == len(fields) for row in below) >= len(below) / 2
        if is_sure:
            return Layout(delimiter, distinct_names(fields), number + 1)
    return None


def _steadiest_delimiter(lines: Sequence[str], is_table: bool) -> str | None:
    def steadiness(delimiter: str) -> float:
        widths = [len(_fields(line, delimiter)) for line in lines]
        return widths.count(widths[0]) / len(widths) if widths and widths[0] > 1 else 0

    # In plain text, a comma parts an id from a label only if no line has a space.
    is_prose = not is_table and any(" " in line.strip() for line in lines)
    best = max("\t" if is_prose else _DELIMITERS, key=steadiness)
    return best if steadiness(best) > (0 if is_table else 0.9) else None


def _is_data(rows: Sequence[list[str]]) -> bool:
    """Whether the first row holds values, and not the names of columns."""
    return any(
        _NUMBER.fullmatch(field)
        or is_yes_or_no(field)
        or (field and any(row[position : position + 1] == [field] for row in rows[1:]))
        for position, field in enumerate(rows[0])
    )


def _names_by_content(rows: Sequence[list[str]]) -> list[str]:
    """Name the wordiest column `text`, a first one of distinct words `id`, and the next one `label`."""
    columns = list(zip(*(row for row in rows if len(row) == len(rows[0])), strict=True))
    spaces = [sum(value.strip().count(" ") for value in column) for column in columns]
    names = [""] * len(columns)
    if len(columns) == 1 or max(spaces) > 0:
        names[spaces.index(max(spaces))] = "text"
    if not names[0] and not spaces[0] and not all(map(is_yes_or_no, columns[0])):
        names[0] = "id" if len(set(columns[0])) > len(columns[0]) / 2 else ""
    if "" in names:
        names[names.index("")] = "label"
    return distinct_names(names)
