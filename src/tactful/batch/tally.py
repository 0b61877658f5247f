"""What a job has done so far, for its summary."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec import Struct, field
from msgspec.structs import astuple

from tactful.data.table import LINES_NAMED, Table, describe_rows
from tactful.languages import LANGUAGES
from tactful.results import Results
from tactful.scorers.base import MALFORMED, STATUSES, TOO_LONG


class Skipped(Struct):
    name: str
    status: str
    count: int
    unit: str
    first_lines: list[int]


class Tally(Struct):
    statuses: dict[str, int] = field(default_factory=dict)
    languages: dict[str, int] = field(default_factory=dict)
    offensive: dict[str, int] = field(default_factory=dict)  # By language.
    skipped: dict[str, Skipped] = field(default_factory=dict)

    @classmethod
    def of_statuses(cls, table: Table, statuses: np.ndarray) -> Tally:
        tally = cls(_counts(STATUSES, statuses))
        for status in (MALFORMED, TOO_LONG):
            if len(lines := table.lines[statuses == status]):
                skipped = Skipped(
                    table.name, STATUSES[status], len(lines), table.unit, lines[:LINES_NAMED].tolist()
                )
                tally.skipped[f"{status} {table.name}"] = skipped
        return tally

    @classmethod
    def of(cls, table: Table, results: Results) -> Tally:
        tally = cls.of_statuses(table, results.statuses)
        tally.languages = _counts(LANGUAGES, results.languages[results.languages >= 0])
        tally.offensive = _counts(LANGUAGES, results.languages[results.choices > 0])
        return tally

    @property
    def rows(self) -> int:
        return sum(self.statuses.values())

    def add(self, other: Tally) -> None:
        for counts in ("statuses", "languages", "offensive"):
            setattr(self, counts, dict(Counter(getattr(self, counts)) + Counter(getattr(other, counts))))
        for key, new in other.skipped.items():
            if (old := self.skipped.setdefault(key, new)) is not new:
                old.count += new.count
                old.first_lines = sorted(old.first_lines + new.first_lines)[:LINES_NAMED]

    def skipped_lines(self, verb: str) -> Iterator[str]:
        for rows in sorted(self.skipped.values(), key=lambda rows: (rows.name, rows.status)):
            yield f"{describe_rows(*astuple(rows))} not {verb}"

    def summary(self) -> Iterator[str]:
        yield from self.skipped_lines("scored")
        if self.languages:
            yield "; ".join(
                f"{language} {self.languages[language]:,} ({self.offensive.get(language, 0):,} offensive)"
                for language in LANGUAGES
                if language in self.languages
            )
        statuses = "".join(f", {self.statuses[name]:,} {name}" for name in STATUSES if name in self.statuses)
        flagged = sum(self.offensive.values())
        yield f"{self.rows:,} row{'s' * (self.rows != 1)}: {flagged:,} offensive{statuses}"


def _counts(names: tuple[str, ...], indices: np.ndarray) -> dict[str, int]:
    return {name: count for name, count in zip(names, np.bincount(indices).tolist(), strict=False) if count}
