"""Cells that a spreadsheet would run, and the apostrophe that stops it."""

import re

FORMULA = r"(?:\s*[=+\-@]|[\t\r])"
#: These only look like formulas.
NUMBER = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?"
GUARD = "'"

_GUARDED = re.compile(GUARD + FORMULA)


def guard_length(text: str) -> int:
    """A scorer reads from here on, so that a post scores the same with its guard as without."""
    return len(GUARD) if _GUARDED.match(text) else 0
