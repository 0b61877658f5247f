"""The experiments of three papers, with the figures that they printed."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from tactful.data.corpora import Split
from tactful.errors import InputError

_FOLDER = Path(__file__).parent


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Further(Entry, frozen=True):
    """Rows of other corpora, in place of a corpus that cannot be had."""

    corpora: tuple[str, ...]
    #: From each corpus; or, where they stand for rows labelled from confidences, in a balanced sample of all.
    rows: int | None = None
    is_inferred: bool = False
    #: What to call them beside a figure.
    note: str = ""


class Task(Entry, frozen=True):
    title: str
    corpus: str
    splits: tuple[Split, ...] = ("train",)
    test: str | None = None
    further: Further | None = None
    #: Stand-ins for published word vectors, and the corpora that `trained` ones learn from.
    vectors: tuple[str, ...] = ()
    unlabelled: tuple[str, ...] = ()
    #: Settings that stand in for an encoder's own.
    encoder: dict[str, Any] = {}


class Row(Entry, frozen=True):
    title: str
    recipe: str = ""
    #: By task, a figure for each of the table's measures.
    paper: dict[str, tuple[float, ...]] = {}


class Table(Entry, frozen=True):
    number: int
    title: str
    #: The last two summarise the paper's ablations.
    protocol: Literal["cross-validation", "test", "ablation", "by-recipe", "by-steps"]
    measures: tuple[str, ...]
    rows: tuple[Row, ...]


class Paper(Entry, frozen=True):
    title: str
    tasks: dict[str, Task]
    tables: tuple[Table, ...]


def load_paper(name: str) -> Paper:
    known = sorted(path.stem for path in _FOLDER.glob("*.toml"))
    if name not in known:
        raise InputError(f"no paper {name!r}; choose from {', '.join(known)}")
    return msgspec.toml.decode((_FOLDER / f"{name}.toml").read_bytes(), type=Paper)
