"""The bytes of a file or pipe, decompressed, a block at a time."""

import gzip
import io
import os
import shutil
import stat
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tactful.data.formats import STANDARD_STREAM
from tactful.errors import InputError
from tactful.threads import Prefetched

#: Files are read, scored and written in parts of about this size.
PART_BYTES = 4_000_000

_GZIP_MAGIC = b"\x1f\x8b"
# The second is a skippable frame, which pzstd writes first.
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"
# Reddit's archives need the largest window.
_ZSTD_OPTIONS: Any = {zstd.DecompressionParameter.window_log_max: 31}
_PIPE_BYTES = 1 << 16
# How long a pipe's block may take to fill. The first one's lines tell the layout, so it gets longer.
_FIRST_WAIT_SECONDS, _WAIT_SECONDS = 0.5, 0.05


def is_pipe(path: str | Path) -> bool:
    """Whether it can be read only once."""
    return path == STANDARD_STREAM or (Path(path).exists() and not stat.S_ISREG(Path(path).stat().st_mode))


@contextmanager
def reading(name: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


@dataclass
class Source:
    stream: Any
    stored: io.BufferedReader
    #: Whether a pipe's last block was cut short because its writer paused.
    has_paused: bool = False

    def share_read(self) -> float:
        if not self.stored.seekable() or isinstance(self.stored.raw, io.BytesIO):
            return 0
        return self.stored.tell() / max(os.fstat(self.stored.fileno()).st_size, 1)

    def blocks(self) -> Iterator[bytes]:
        if not self.stored.seekable():
            yield from self._as_they_come()
            return
        while block := self.stream.read(PART_BYTES):
            yield block + self.stream.readline(_PIPE_BYTES)

    def _as_they_come(self) -> Iterator[bytes]:
        arrivals = Prefetched(
            iter(lambda: self.stream.read1(_PIPE_BYTES), b""), PART_BYTES // _PIPE_BYTES + 1
        )
        wait = _FIRST_WAIT_SECONDS
        for first in arrivals:
            block, end, self.has_paused = bytearray(first), time.monotonic() + wait, False
            try:
                while len(block) < PART_BYTES:
                    block += arrivals.next_by(end)
            except TimeoutError:
                self.has_paused = True
            except StopIteration:
                pass
            yield bytes(block)
            wait = _WAIT_SECONDS

    @contextmanager
    def seekable(self) -> Iterator[Any]:
        """For formats whose index is at their end."""
        if self.stream is self.stored and self.stored.seekable():
            yield self.stored
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy


@contextmanager
def open_source(path: str | Path) -> Iterator[Source]:
    with ExitStack() as stack:
        # With a buffer of its own, since Python aborts if it exits while a thread waits on sys.stdin's.
        standard: Any = (
            getattr(sys.stdin.buffer, "raw", sys.stdin.buffer) if path == STANDARD_STREAM else None
        )
        stored: Any = io.BufferedReader(standard or io.FileIO(path))
        if stored.seekable():  # Closing a pipe would wait for its writer.
            stack.callback(stored.detach if standard else stored.close)
        start = stored.peek(4)
        if start.startswith(_GZIP_MAGIC):
            yield Source(gzip.GzipFile(fileobj=stored, mode="rb"), stored)
        elif start.startswith(_ZSTD_MAGIC):
            yield Source(zstd.open(stored, options=_ZSTD_OPTIONS), stored)
        else:
            yield Source(stored, stored)
