"""Files that a command writes besides its standard output."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from tactful.data.formats import expanded, format_of
from tactful.data.outputs import check_not_input, open_output
from tactful.data.write import WRITTEN_FORMATS
from tactful.errors import InputError


def output_format(
    output: Path | None, chosen: str | None, inputs: Sequence[str], kinds: Sequence[str] = WRITTEN_FORMATS
) -> str | None:
    """The format that the options ask for, if any. It refuses an output that would replace an input."""
    if chosen is not None and chosen not in kinds:
        raise InputError(f"unknown format {chosen!r}; choose from {', '.join(kinds)}")
    check_not_input(output, inputs)
    if output is None:
        return chosen
    kind = chosen or format_of(output)
    if kind not in kinds:
        raise InputError(
            f"cannot tell a format from {output}; end it in .{', .'.join(kinds)}, or give --format"
        )
    return kind


def optional_output(
    path: Path | None, inputs: Iterable[str | Path | None]
) -> AbstractContextManager[IO[bytes] | None]:
    """It is opened before the work, so that a path that cannot be written costs no time."""
    if path is None:
        return nullcontext()
    check_not_input(path, expanded([str(name) for name in inputs if name]))
    return open_output(path)
