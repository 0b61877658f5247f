"""Finding columns by their usual names."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Role(NamedTuple):
    name: str
    usual: tuple[str, ...]
    #: Tried only when no usual name is there.
    fallbacks: tuple[str, ...] = ()


TEXT = Role(
    "text",
    ("text", "tweet", "comment", "body"),
    ("comment_text", "tweet_text", "full_text", "content", "message", "post", "sentence"),
)
LABEL = Role("label", ("label", "class", "subtask_a"), ("labels", "gold", "toxic", "offensive"))
ID = Role("id", ("id",), ("tweet_id", "comment_id", "post_id", "rev_id"))
LANGUAGE = Role("language", ("lang",), ("language",))


def column_key(name: str) -> str:
    """A name as it is compared. Two spaces or more end it, since a typist may put them for a tab."""
    return re.sub(r"[\s-]", "_", re.split(r"\s{2,}", name.strip().casefold())[0])


def matching_columns(columns: Sequence[str], role: Role, given: str | None = None) -> list[str]:
    """The columns that could play a role. `given` is a name, or a position from 1."""
    if given is not None and given in columns:
        return [given]
    # Where tactful wrote the column `offensive`, it is a verdict and no label.
    is_scored = {"status", "model"} <= set(columns)
    fallbacks = tuple(name for name in role.fallbacks if not (is_scored and name == "offensive"))
    for wanted in (role.usual, fallbacks) if given is None else ((column_key(given),),):
        if found := [column for column in columns if column_key(column) in wanted]:
            return found
    if given is not None and given.isdecimal() and 1 <= int(given) <= len(columns):
        return [columns[int(given) - 1]]
    return []


def root_column(columns: Sequence[str], dotted: str) -> str | None:
    """The column that a dotted name leads into."""
    return max((column for column in columns if dotted.startswith(f"{column}.")), key=len, default=None)


def may_hold(columns: Sequence[str], role: Role, given: str | None) -> list[str]:
    """The columns that play a role, or would if some others were missing."""
    if given is None:
        return [column for column in columns if column_key(column) in role.usual + role.fallbacks]
    root = root_column(columns, given)
    return matching_columns(columns, role, given) or ([] if root is None else [root])


def distinct_names(names: Sequence[str]) -> list[str]:
    """Number the columns that have no name, or one already used."""
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        while not name or name in distinct:
            name = f"{name or 'column'}_{position}"
        distinct[name] = None
    return list(distinct)
