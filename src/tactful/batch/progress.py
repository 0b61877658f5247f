"""A progress bar, for a person who is watching."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tactful.batch.inputs import sizes


class Bar:
    def __init__(self, progress: Any, paths: Sequence[str]) -> None:
        self._progress, self._sizes = progress, sizes(paths)
        self._title, self._task, self._shares, self._done = "", None, [0.0], 0.0

    def update(self, title: str, number: int, share_read: float, rows: int | None = None) -> None:
        """Input `number` has been read this far."""
        if self._progress is None:
            return
        if title != self._title:
            if self._task is not None:
                self._progress.remove_task(self._task)
            self._task = self._progress.add_task(title, total=self._sizes and sum(self._sizes), rows="")
            self._title, self._shares, self._done = title, [0.0] * len(self._sizes or ()), 0.0
        if self._sizes and share_read > self._shares[number]:
            self._done += (share_read - self._shares[number]) * self._sizes[number]
            self._shares[number] = share_read
        self._progress.update(self._task, completed=self._done, rows="" if rows is None else f"{rows:,} rows")


@contextmanager
def progress_bar(paths: Sequence[str], writes_to_standard_output: bool) -> Iterator[Bar]:
    # It would get in the way of rows that are shown, or typed.
    is_in_the_way = (writes_to_standard_output and sys.stdout.isatty()) or (
        "-" in paths and sys.stdin.isatty()
    )
    if is_in_the_way or not sys.stderr.isatty():
        yield Bar(None, ())
        return
    from rich.console import Console
    from rich.progress import Progress

    columns: Any = *Progress.get_default_columns(), "{task.fields[rows]}"
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield Bar(progress, paths)
