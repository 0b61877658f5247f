"""Reading a sheet of an xlsx workbook. Its header is found as a CSV file's is."""

import datetime
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import compress, islice
from typing import IO, Any

import numpy as np
import polars as pl
from python_calamine import CalamineError, CalamineWorkbook

from tactful.data.cells import frame_of
from tactful.data.columns import TEXT, distinct_names, matching_columns
from tactful.data.labels import listing
from tactful.data.layout import SAMPLE_LINES, Hints, Layout, find_layout
from tactful.data.table import Table
from tactful.errors import InputError

ZIP_MAGIC = b"PK\x03\x04"
_MOST_CELLS = 200_000
# Nothing in a cell may pass for a delimiter.
_LAYOUT_MARKS = re.compile('[\t,;|"\r\n]')


def sheet_parts(name: str, stream: IO[bytes], chosen: str | None, hints: Hints) -> Iterator[Table]:
    sheet, note = _sheet(name, stream, chosen, hints)
    _, names, done = _layout(sheet, hints)
    if done > 1:
        note += "; " * bool(note) + f"the header is in row {done}; those above are not rows"
    waiting, is_first = islice(_rows(sheet), done, None), True
    while (rows := list(islice(waiting, _MOST_CELLS // len(names) + 1))) or is_first:
        is_row = [len(names) == 1 or any(cell is not None for cell in row) for row in rows]
        kept = list(compress(rows, is_row))
        columns, json_columns = frame_of(
            {column: _alike([row[place] for row in kept]) for place, column in enumerate(names)}
        )
        numbers, done, is_first = np.flatnonzero(is_row) + done + 1, done + len(rows), False
        yield Table(
            name,
            "xlsx",
            pl.DataFrame(columns),
            numbers,
            np.zeros(len(kept), np.bool_),
            json_columns,
            note=note,
            share_read=done / (sheet.total_height + 1),
        )


def _sheet(name: str, stream: IO[bytes], chosen: str | None, hints: Hints) -> tuple[Any, str]:
    """The sheet with the posts, and a note if that leaves others unread."""
    try:
        book = CalamineWorkbook.from_filelike(stream)
        if chosen is not None and chosen not in book.sheet_names:
            raise InputError(f"{name}: no such sheet; the workbook has {listing(book.sheet_names)}")
        sheets = [
            book.get_sheet_by_name(title, load_merged_cells=False)
            for title in ([chosen] if chosen else book.sheet_names)
        ]
    except CalamineError as error:
        raise InputError(f"cannot read {name} as an xlsx workbook with no password: {error}") from error
    filled = [sheet for sheet in sheets if sheet.height] or sheets
    if len(filled) == 1:
        return filled[0], ""
    wanted = next(iter(hints.wanted), None)
    headed = [(sheet, layout) for sheet in filled if (layout := _layout(sheet, hints)).first_row]
    with_posts = [
        sheet
        for sheet, layout in headed
        if any(matching_columns(layout.names, TEXT, given) for given in {wanted, None})
    ]
    if len(with_posts) != 1:
        titles = [sheet.name for sheet in with_posts or filled]
        raise InputError(f"{name} has the sheets {listing(titles)}; name one, as in '{name}#{titles[0]}'")
    return with_posts[0], f"only the sheet {with_posts[0].name!r} has a text column, and is read"


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """From the sheet's first row, and its first column that is in use."""
    for row in sheet.iter_rows() if sheet.height else ():
        yield [None if cell == "" else _whole(cell) if type(cell) is float else cell for cell in row]


def _whole(number: float) -> float:
    return int(Decimal(repr(number))) if number.is_integer() and abs(number) < 2**63 else number


def _alike(cells: list[Any]) -> list[Any]:
    """A workbook does not tell 2 from 2.0, or a day from its midnight."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {int, float}:
        return [None if cell is None else float(cell) for cell in cells]
    if kinds == {datetime.date, datetime.datetime}:
        midnight = datetime.time()
        return [
            datetime.datetime.combine(cell, midnight) if type(cell) is datetime.date else cell
            for cell in cells
        ]
    return cells


def _layout(sheet: Any, hints: Hints) -> Layout:
    rows = [["" if cell is None else str(cell) for cell in row] for row in islice(_rows(sheet), SAMPLE_LINES)]
    layout = find_layout([_as_line(row) for row in rows], hints)
    return layout._replace(names=distinct_names(rows[layout.first_row - 1])) if layout.first_row else layout


def _as_line(row: Sequence[str]) -> str:
    return ",".join(_LAYOUT_MARKS.sub(" ", cell[:1000]) for cell in row)
