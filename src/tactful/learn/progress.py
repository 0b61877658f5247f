"""How far a long job is, as a line now and then."""

import statistics
import time

from tactful.terminal import notify

_QUIET_SECONDS = 15


class Progress:
    def __init__(self, title: str, total: int, done: int = 0, unit: str = "batch") -> None:
        self._title, self._total, self._first, self._unit = title, total, done, unit
        self._started = self._shown = time.monotonic()
        self._losses: list[float] = []

    def update(self, done: int, *losses: float) -> None:
        """A line gives the mean of the losses since the last line."""
        now = time.monotonic()
        self._losses += losses
        if now - self._shown >= _QUIET_SECONDS and self._first < done < self._total:
            note = f", loss {statistics.fmean(self._losses):.3f}" if self._losses else ""
            self._shown, self._losses = now, []
            left = (now - self._started) * (self._total - done) / (done - self._first)
            notify(f"{self._title}: {self._unit} {done:,} of {self._total:,}{note}, {duration(left)} left")


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
