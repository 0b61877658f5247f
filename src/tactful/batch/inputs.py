"""All that must be known of a command's inputs before its first row is written."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from tactful.data.columns import TEXT
from tactful.data.formats import file_and_sheet
from tactful.data.read import Reading
from tactful.data.schema import Schema
from tactful.data.streams import is_pipe
from tactful.data.table import Table
from tactful.terminal import notify

_JSON = ("json", "jsonl")
_WRITTEN_AS = {"json": "jsonl", "parquet": "jsonl", "xlsx": "csv"}

#: Is told each part that is read.
Watch = Callable[[int, Table], None]


class Survey(NamedTuple):
    """Of one input."""

    schema: Schema
    text_column: str
    format: str
    is_plain_text: bool
    note: str
    rows: int  # That were read for this.


def survey(
    parts: Iterable[Table], text_column: str | None, kind: str | None, is_whole: bool = False
) -> Survey:
    """The first part tells a table's columns, but any row of JSON or of a workbook may change them."""
    schema, rows, sample = Schema(), 0, None
    for part in parts:
        schema.add(Schema.of(part), part.format)
        rows += len(part.frame)
        sample = sample or part
        if not sample.has(TEXT, text_column) and part.has(TEXT, text_column):
            sample = part
        if kind == "xlsx":
            from tactful.data.workbook import check_fits

            check_fits(rows, len(schema.dtypes))
        elif part.format not in (*_JSON, "xlsx") and not is_whole:
            break
    assert sample is not None
    column = schema.aligned(sample).require(TEXT, text_column)
    note = sample.note and f"{sample.name}: {sample.note}"
    return Survey(schema, column, sample.format, sample.is_plain_text, note, rows)


@dataclass(frozen=True)
class Inputs:
    paths: Sequence[str]
    reading: Reading
    surveys: Sequence[Survey]
    #: The output's format, and the columns of all the inputs together.
    kind: str
    schema: Schema | None
    #: For a pipe, which cannot be read again.
    kept_parts: dict[int, Iterator[Table]]

    @classmethod
    def of(
        cls,
        paths: Sequence[str],
        reading: Reading,
        kind: str,
        surveys: Sequence[Survey],
        kept_parts: dict[int, Iterator[Table]] | None = None,
    ) -> Inputs:
        schema = Schema()
        for one in surveys:
            schema.add(one.schema, one.format)
            if one.note:
                notify(one.note)
        if kind == "xlsx":
            from tactful.data.workbook import check_fits

            check_fits(sum(one.rows for one in surveys), len(schema.dtypes))
        return cls(paths, reading, surveys, kind, schema, kept_parts or {})

    def parts(self, number: int) -> Iterator[Table]:
        parts = self.kept_parts.get(number) or self.reading.parts(self.paths[number])
        return parts if self.schema is None else map(self.schema.aligned, parts)

    def all_parts(self) -> Iterator[tuple[int, Table]]:
        return ((number, part) for number in range(len(self.paths)) for part in self.parts(number))

    def identity(self) -> list[object] | None:
        """It differs once any input has changed. None if that cannot be told."""
        if any(map(is_pipe, self.paths)):
            return None
        files = [(path, Path(file_and_sheet(path)[0])) for path in self.paths]
        stats = [(path, str(file.resolve()), file.stat()) for path, file in files]
        return [
            self.reading,
            self.kind,
            [(*names, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for *names, s in stats],
        ]


def sizes(paths: Sequence[str]) -> list[int] | None:
    """None if an input's is unknown."""
    files = [Path(file_and_sheet(path)[0]) for path in paths]
    return [file.stat().st_size for file in files] if all(file.is_file() for file in files) else None


def for_output(reading: Reading, kind: str | None) -> Reading:
    return replace(reading, keeps_objects=reading.keeps_objects and kind in (None, "jsonl"))


def for_survey(reading: Reading) -> Reading:
    """Rows that are kept as they are need no types. Nested text may first occur in any row."""
    return replace(reading, only_new_keys=reading.keeps_objects and "." not in (reading.text_column or ""))


def open_inputs(
    paths: Sequence[str], reading: Reading, kind: str | None, watch: Watch, stack: ExitStack
) -> Inputs:
    """With no `kind`, the output takes the first input's format."""
    surveys, kept_parts = [], {}
    for number, path in enumerate(paths):
        reading = for_output(reading, kind)
        parts = reading.parts(path)
        first = next(parts)
        kind = kind or _WRITTEN_AS.get(first.format, first.format)
        is_settled = first.objects is not None or first.format not in (*_JSON, "xlsx")
        if len(paths) == 1 and kind != "xlsx" and is_settled and (is_pipe(path) or first.format not in _JSON):
            inputs = Inputs.of(paths, reading, kind, [survey([first], reading.text_column, kind)])
            return replace(inputs, schema=None, kept_parts={0: chain([first], parts)})
        seen: Iterator[Table] = chain([first], parts)
        if is_pipe(path):
            seen, kept_parts[number] = _spooled(seen, stack)
        elif first.objects is not None:
            seen = for_survey(reading).parts(path)
        seen = _watched(seen, number, watch)
        surveys.append(survey(seen, reading.text_column, kind, is_whole=is_pipe(path)))
    assert kind is not None
    return Inputs.of(paths, for_output(reading, kind), kind, surveys, kept_parts)


def _watched(parts: Iterator[Table], number: int, watch: Watch) -> Iterator[Table]:
    for part in parts:
        watch(number, part)
        yield part


def _spooled(parts: Iterator[Table], stack: ExitStack) -> tuple[Iterator[Table], Iterator[Table]]:
    """The parts, and the same again from a nameless file of this process's own."""
    spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115

    def saved() -> Iterator[Table]:
        for part in parts:
            pickle.dump(part, spool)
            yield part

    def loaded() -> Iterator[Table]:
        end = spool.tell()
        spool.seek(0)
        while spool.tell() < end:
            yield pickle.load(spool)

    return saved(), loaded()
