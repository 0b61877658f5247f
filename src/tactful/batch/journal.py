"""A job's finished parts, kept beside its output, so that it can go on after it is killed."""

import hashlib
import io
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import filelock
import msgspec
from msgspec import Struct, field

from tactful.batch.tally import Tally
from tactful.data import streams
from tactful.data.outputs import compressed, publish, writing
from tactful.data.table import Table
from tactful.data.write import Writer
from tactful.errors import InputError
from tactful.terminal import notify
from tactful.version import __version__


def job_key(*identity: object) -> str:
    return hashlib.sha256(msgspec.json.encode([__version__, streams.PART_BYTES, *identity])).hexdigest()


@contextmanager
def work_folder(output: Path, key: str) -> Iterator[Path]:
    """It holds what earlier runs of the same job left. It stays if this run is stopped or cannot write."""
    root = output.resolve().with_name(f".{output.resolve().name}.tactful")
    folder = root / key[:32]
    with writing(output):
        root.mkdir(0o700, exist_ok=True)
        try:
            lock = filelock.FileLock(root / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another tactful is writing {output}") from None
        stays = False
        try:
            for other in root.iterdir():
                if other.is_dir() and other != folder:
                    notify("the input, model or options have changed since a run was stopped; starting again")
                    shutil.rmtree(other)
            folder.mkdir(exist_ok=True)
            yield folder
        except OSError, KeyboardInterrupt:
            if stays := any(folder.glob("*.json")):
                notify(f"finished rows are kept in {root}; the same command goes on from there")
            raise
        finally:
            lock.lock.release()
            if not stays:
                shutil.rmtree(root, ignore_errors=True)


def save_json(value: object, path: Path) -> None:
    (draft := path.with_suffix(".new")).write_bytes(msgspec.json.encode(value))
    draft.replace(path)


class _Finished(Struct):
    parts: int = 0
    size: int = 0
    #: Of the draft, which a power cut may have left shorter or with holes.
    checksum: int = 0
    tally: Tally = field(default_factory=Tally)


class Journal:
    def __init__(self, folder: Path, draft: IO[bytes], output: Path, writer: Writer) -> None:
        self._folder, self._draft, self._output, self._writer = folder, draft, output, writer
        self._finished = self._recovered()
        draft.truncate(self._finished.size)
        #: Those that earlier runs finished.
        self.parts_done, self.tally = self._finished.parts, self._finished.tally

    def _recovered(self) -> _Finished:
        try:
            finished = msgspec.json.decode((self._folder / "finished.json").read_bytes(), type=_Finished)
        except FileNotFoundError, msgspec.DecodeError:
            return _Finished()
        checksum = self._draft.seek(0)
        while block := self._draft.read(min(streams.PART_BYTES, finished.size - self._draft.tell())):
            checksum = zlib.crc32(block, checksum)
        return finished if checksum == finished.checksum else _Finished()

    def append(self, table: Table, tally: Tally) -> None:
        finished, piece = self._finished, self._writer.piece(table, self._finished.parts == 0)
        if self._writer.is_text:
            with compressed(buffer := io.BytesIO(), self._output) as stream:
                stream.write(piece)
            piece = buffer.getvalue()
        self._draft.write(piece)
        self._draft.flush()
        finished.parts += 1
        finished.size += len(piece)
        finished.checksum = zlib.crc32(piece, finished.checksum)
        finished.tally.add(tally)
        save_json(finished, self._folder / "finished.json")


@contextmanager
def open_journal(output: Path, writer: Writer, key: str) -> Iterator[Journal]:
    with work_folder(output, key) as folder:
        with (whole := folder / "draft").open("a+b") as draft:
            yield Journal(folder, draft, output, writer)
            if not writer.is_text:
                with (whole := folder / "whole").open("wb") as file, compressed(file, output) as stream:
                    writer.assemble(draft, stream, folder)
        publish(whole, output)
