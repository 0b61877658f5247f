"""What long jobs keep on disk, so that no finished work is done twice.

A study's held-out probabilities stay. Models and checkpoints, which are large and hold the user's words,
stay only until their job ends.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl
import safetensors.numpy
from numpy.typing import NDArray

from tactful.scorers.classifiers.base import Classifier
from tactful.scorers.classifiers.packing import pack, unpack
from tactful.version import __version__

#: Raise it when a step or learner changes what it gives, so that older results are not used.
REVISION = 1
_TREE = "classifier.json"
_LARGE_BYTES = 100_000_000

Arrays = dict[str, NDArray[Any]]
Files = dict[str, bytes]


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tactful"


def key_of(*parts: Any) -> str:
    """A name for whatever is computed from these settings and data alone."""

    def plain(value: Any) -> Any:
        if isinstance(value, pl.DataFrame):
            return value.get_columns()
        return value.tolist() if isinstance(value, np.ndarray) else value.to_list()

    return hashlib.sha256(msgspec.json.encode([__version__, REVISION, *parts], enc_hook=plain)).hexdigest()[
        :32
    ]


def stamps(*names: str) -> list[Any]:
    """The size and time of each file that the names point to, directly or as its folder."""
    paths = [Path(name) for name in names]
    files = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A path to write at. What is written appears at `path` whole, or not at all."""
    with tempfile.TemporaryDirectory(prefix=".draft", dir=path.parent) as scratch:
        yield (draft := Path(scratch, path.name))
        if not path.exists():  # Else another process has made the same.
            draft.replace(path)


@dataclass(frozen=True)
class Store:
    cache: Path
    job: str
    keeps_results: bool = True

    def _folder(self, *names: str) -> Path:
        self.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = self.cache.joinpath(*names)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    @property
    def scratch(self) -> Path:
        return self._folder("jobs", self.job)

    def _result_path(self, key: str) -> Path:
        return (self._folder("results") if self.keeps_results else self.scratch) / f"{key}.safetensors"

    def has_result(self, key: str) -> bool:
        return self._result_path(key).exists()

    def result(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        path = self._result_path(key)
        if not path.exists():
            content = safetensors.numpy.save({name: np.ascontiguousarray(a) for name, a in compute().items()})
            with drafted(path) as draft:
                draft.write_bytes(content)
        return safetensors.numpy.load(path.read_bytes())

    def classifier(self, key: str, fit: Callable[[Path], Classifier], keep_large: bool = True) -> Classifier:
        """`fit` is given the path of its checkpoint."""

        def packed(checkpoint: Path) -> Files:
            tree, files = pack(fit(checkpoint))
            return files | {_TREE: msgspec.json.encode(tree)}

        files = self.files(key, packed, keep_large)
        return unpack(msgspec.json.decode(files[_TREE]), files)

    def files(self, key: str, make: Callable[[Path], Files], keep_large: bool = True) -> Files:
        """`make` is given the path of its checkpoint."""
        folder, checkpoint = self.scratch / key, self.scratch / f"{key}.checkpoint"
        if folder.exists():
            return {path.name: path.read_bytes() for path in folder.iterdir()}
        files = make(checkpoint)
        if keep_large or sum(map(len, files.values())) < _LARGE_BYTES:
            with drafted(folder) as draft:
                draft.mkdir()
                for name, content in files.items():
                    (draft / name).write_bytes(content)
        checkpoint.unlink(missing_ok=True)
        return files

    def finish(self) -> None:
        shutil.rmtree(self.cache / "jobs" / self.job, ignore_errors=True)
