"""Writing an xlsx workbook. Text is always typed as text, so no cell is run."""

import datetime
import decimal
import math
import shutil
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import IO, Any

import msgspec
import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell

from tactful.data.table import LINES_NAMED
from tactful.data.text_formats import flat
from tactful.errors import InputError
from tactful.terminal import notify

MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_575, 16_384, 32_767
# Excel shows a longer whole number as 1.23457E+11, and keeps only 15 of its digits.
_LONGEST_NUMBER = 10**11
_FIRST_YEAR = 1901
_TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
}


def check_fits(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > _MOST_COLUMNS:
        limit = f"{MOST_ROWS:,} rows" if rows > MOST_ROWS else f"{_MOST_COLUMNS:,} columns"
        raise InputError(f"xlsx cannot hold more than {limit}; write CSV or Parquet")


def write_workbook(
    parts: Iterable[pl.DataFrame], json_columns: Collection[str], stream: IO[bytes], scratch: Path | None
) -> None:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        path = Path(folder, "book.xlsx")
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = _Sheet(book)
        for frame in parts:
            check_fits(max(sheet.rows - 1, 0) + len(frame), frame.width)
            if not sheet.rows:
                sheet.append(frame.columns)
            columns = [_values(column, column.name in json_columns) for column in frame]
            for row in zip(*columns, strict=True):
                sheet.append(row)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        with path.open("rb") as whole:
            shutil.copyfileobj(whole, stream)
    if sheet.cut:
        cells = ", ".join(sheet.cut[:LINES_NAMED]) + ", …" * (len(sheet.cut) > LINES_NAMED)
        notify(f"xlsx holds {_LONGEST_CELL:,} characters a cell; cut to that: {len(sheet.cut):,} ({cells})")


def _values(column: pl.Series, is_json: bool) -> list[Any]:
    if is_json:
        return [
            text if not text or text[0] in "[{" else msgspec.json.decode(text) for text in column.to_list()
        ]
    if column.dtype == pl.Float32:  # Or 0.1 would become 0.10000000149.
        column = column.cast(pl.String).cast(pl.Float64)
    return flat(column).to_list()


class _Sheet:
    def __init__(self, book: Any) -> None:
        self._sheet, self._text = book.add_worksheet(), book.add_format({"num_format": "@"})
        self._times = {kind: book.add_format({"num_format": shown}) for kind, shown in _TIME_FORMATS.items()}
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, _MOST_COLUMNS - 1, 19)
        self.rows = 0
        self.cut: list[str] = []

    def append(self, values: Iterable[Any]) -> None:
        for column, value in enumerate(values):
            kind = type(value)
            if kind is str:
                self._write_text(column, value)
            elif kind is bool:
                self._sheet.write_boolean(self.rows, column, value)
            elif (kind is float and math.isfinite(value)) or (
                kind in (int, decimal.Decimal) and _is_short(value)
            ):
                self._sheet.write_number(self.rows, column, value)
            elif kind in self._times and _is_plain_time(value):
                self._sheet.write_datetime(self.rows, column, value, self._times[kind])
            elif value is not None:
                self._write_text(column, str(value))
        self.rows += 1

    def _write_text(self, column: int, text: str) -> None:
        # Excel counts UTF-16 units.
        if 2 * len(text) > _LONGEST_CELL and len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
            text = units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore")
            self.cut.append(xl_rowcol_to_cell(self.rows, column))
        self._sheet.write_string(self.rows, column, text, self._text)


def _is_short(number: int | decimal.Decimal) -> bool:
    return -_LONGEST_NUMBER < number < _LONGEST_NUMBER and len(str(number)) <= 15


def _is_plain_time(value: Any) -> bool:
    return getattr(value, "tzinfo", None) is None and getattr(value, "year", _FIRST_YEAR) >= _FIRST_YEAR
