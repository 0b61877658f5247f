"""The process that reads an upload: options on standard input, and rows or an error on standard output."""

import os
import sys
from typing import Any

import msgspec

from tactful.data.columns import ID, TEXT
from tactful.data.read import Reading
from tactful.data.schema import stacked
from tactful.errors import InputError

_MOST_ROWS, _MOST_BYTES, _MOST_MEMORY = 50_000, 50_000_000, 1_000_000_000


def _rows(name: str, sheet: str | None, encoding: str, text_column: str | None) -> dict[str, Any]:
    parts, rows, size = [], 0, 0.0
    for part in Reading(encoding, True, text_column).parts(f"{name}#{sheet}" if sheet else name):
        parts.append(part)
        rows, size = rows + len(part.frame), size + part.frame.estimated_size()
        if rows > _MOST_ROWS or size > _MOST_BYTES:
            raise InputError(
                f"this page takes up to {_MOST_ROWS:,} rows and 50 MB; use tactful score for more"
            )
    table = stacked(parts)
    return {
        "texts": table.strings(table.require(TEXT, text_column)).to_list(),
        "ids": table.strings(table.require(ID)).to_list() if table.has(ID) else None,
        "lines": table.lines.tolist(),
        "malformed": table.is_malformed.tolist(),
        "note": table.note,
    }


def main() -> int:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.chdir(sys.argv[1])
    try:
        sys.stdout.buffer.write(msgspec.json.encode(_rows(*msgspec.json.decode(sys.stdin.buffer.read()))))
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
