"""Where output goes. A file appears under its name only once it is complete."""

import gzip
import os
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from tactful.data.formats import STANDARD_STREAM, compression_of, file_and_sheet
from tactful.data.streams import is_pipe
from tactful.errors import InputError


def check_not_input(output: Path | None, inputs: Iterable[str]) -> None:
    """Standard output for None: appended to its own input, a job would never end."""
    written = _regular_file(output or sys.stdout)
    read = (sys.stdin if name == STANDARD_STREAM else Path(file_and_sheet(name)[0]) for name in inputs)
    if written and written in map(_regular_file, read):
        raise InputError(f"{output or 'standard output'} is also an input; write the results to another file")


def _regular_file(file: Path | IO[str]) -> tuple[int, int] | None:
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def writing(path: Path | None) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path or 'standard output'}: {error.strerror or error}") from error


def compressed(stream: IO[bytes], path: Path) -> AbstractContextManager[Any]:
    """As the path's suffix says. Either compression can be ended and begun again within a file."""
    if compression_of(path) == ".gz":
        return gzip.GzipFile("", "wb", 3, stream, mtime=0)
    return zstd.open(stream, "wb") if compression_of(path) else nullcontext(stream)


def publish(draft: Path, path: Path) -> None:
    if path.exists():
        draft.chmod(path.stat().st_mode)
    draft.replace(path.resolve())


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[bytes]]:
    """Standard output for None."""
    with writing(path):
        if path is None or is_pipe(path):  # A device or pipe is written to, never replaced.
            # Under `python -u`, sys.stdout.buffer may write only a part and raise nothing.
            with open(path or sys.stdout.fileno(), "wb", closefd=path is not None) as stream:
                yield stream
            return
        with tempfile.TemporaryDirectory(prefix=".tactful-", dir=path.resolve().parent) as scratch:
            with (draft := Path(scratch, "draft")).open("wb") as file, compressed(file, path) as stream:
                yield stream
            publish(draft, path)
