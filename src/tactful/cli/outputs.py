"""Files that a command writes besides its standard output."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from tactful.data.write import check_not_input, open_output


def optional_output(
    path: Path | None, inputs: Iterable[str | Path | None]
) -> AbstractContextManager[IO[bytes] | None]:
    """It is opened before the work, so that a path that cannot be written costs no time."""
    if path is None:
        return nullcontext()
    check_not_input(path, filter(None, inputs))
    return open_output(path)
