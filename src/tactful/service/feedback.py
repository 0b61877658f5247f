"""Moderators' corrections, in a file that `train` reads."""

import asyncio
import os
from pathlib import Path

import msgspec

from tactful.errors import InputError


class Feedback:
    def __init__(self, path: Path) -> None:
        self._path, self._turn = path, asyncio.Lock()
        if path.suffix.lower() not in (".jsonl", ".ndjson"):
            raise InputError(f"feedback is written as JSON Lines; end {path} in .jsonl")
        try:
            self._append(b"")
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error

    async def add(self, row: object) -> None:
        async with self._turn:
            await asyncio.to_thread(self._append, msgspec.json.encode(row) + b"\n")

    def _append(self, line: bytes) -> None:
        """It is opened each time, so that it can be moved away while the server runs."""
        with open(self._path, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if line and file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                # An editor or a full disk may have left the last line open.
                line = line if file.read() == b"\n" else b"\n" + line
            file.write(line)
