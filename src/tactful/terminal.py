"""Printing, so that strangers' text cannot act on the terminal."""

import json
import re
import sys
from typing import Any

#: Control characters but for tab and line feed, and the marks that reorder text.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNPRINTABLE = re.compile(f"{CONTROLS.pattern}|[\t\n\u2028\u2029\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with escapes such as `\\x1b` for whatever is not plain text."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def notify(message: str) -> None:
    print(f"tactful: {printable(message)}", file=sys.stderr)


def print_json(value: Any) -> None:
    document = json.dumps(value, ensure_ascii=False)
    print(_UNPRINTABLE.sub(lambda match: json.dumps(match[0])[1:-1].replace("\x7f", "\\u007f"), document))
