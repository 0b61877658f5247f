"""Labels as people type them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tactful.errors import InputError

MISSING = -1
MOST_LABELS = 64
#: The names of the labels where a corpus or a rule gives only a yes or a no.
FLAGS = ["NOT", "OFF"]

_NO = frozenset(("not", "not_off", "not_offensive", "non_offensive", "0", "false", "no"))
_YES = frozenset(("off", "offensive", "1", "true", "yes"))
_CLEAN = _NO | {
    "normal",
    "clean",
    "ok",
    "none",
    "neither",
    "neutral",
    "benign",
    "harmless",
    "safe",
    "nothate",
}
_OFFENSIVE = _YES | {
    *("abuse", "abusive", "hate", "hateful", "hate_speech", "hatespeech", "hs", "insult", "obscene"),
    *("offensive_language", "profanity", "racism", "sexism", "sexist", "threat", "toxic"),
}
_NULLS = frozenset(("", "null", "nan", "na", "n/a", "#n/a"))


def label_key(label: str) -> str:
    """A label as it is compared: `OFF`, `off ` and `Off` are one, and so are `1` and `1.0`."""
    key = re.sub(r"(?<=\w)[\s-]+", "_", unicodedata.normalize("NFKC", label).strip().casefold())
    return re.sub(r"^(-?\d+)[.,]0*$", r"\1", key).removesuffix(".")


def is_clean_name(key: str) -> bool:
    return key in _CLEAN or key.startswith(("not_", "non_", "no_"))


def is_yes_or_no(value: str) -> bool:
    """Whether a value is a label of two-way data, and could not be the name of a column."""
    return label_key(value) in (_NO | _YES) - {"offensive", "no"}


class Labels(NamedTuple):
    names: list[str]  # Each in its commonest spelling, the commonest first.
    indices: NDArray[np.int64]  # Into `names`, or MISSING.

    def clean_index(self, clean: str | None) -> int | None:
        """The label that `clean` names, or else the only one with a usual name for clean posts."""
        if clean is None:
            found = [index for index, name in enumerate(self.names) if is_clean_name(label_key(name))]
            return found[0] if len(found) == 1 else None
        index = find_label(clean, self.names)
        if index is None:
            raise InputError(f"--clean is {clean!r}, but the labels are {listing(self.names)}")
        return index

    def select(self, rows: NDArray[np.bool_]) -> Labels:
        """Some rows, and only the names that they use."""
        indices = self.indices[rows]
        return Labels(self.names, indices)._keeping(np.unique(indices[indices != MISSING]).tolist())

    def with_first(self, index: int) -> Labels:
        return self._keeping([index, *(other for other in range(len(self.names)) if other != index)])

    def _keeping(self, order: list[int]) -> Labels:
        new_indices = [order.index(old) if old in order else MISSING for old in range(len(self.names))]
        return Labels([self.names[old] for old in order], renumber(self.indices, new_indices))

    def as_flags(self, clean: str | None) -> NDArray[np.int64]:
        """0 for clean and 1 for offensive, where the labels leave no doubt."""
        index = self.clean_index(clean)
        keys = [label_key(name) for name in self.names]
        if clean is None and all(key in _OFFENSIVE or is_clean_name(key) for key in keys):
            return renumber(self.indices, [int(key in _OFFENSIVE) for key in keys])
        if index is None or (clean is None and len(keys) > 2):
            raise InputError(
                f"cannot tell which of the labels {listing(self.names)} are offensive; "
                "name the clean one with --clean, and all others count as offensive"
            )
        return renumber(self.indices, [int(other != index) for other in range(len(keys))])


def renumber(indices: NDArray[np.int64], new_indices: Sequence[int]) -> NDArray[np.int64]:
    return np.array([*new_indices, MISSING])[indices]


def find_label(label: str, names: Sequence[str]) -> int | None:
    keys, key = [label_key(name) for name in names], label_key(label)
    for same in ({key}, _NO, _YES):
        found = [index for index, other in enumerate(keys) if key in same and other in same]
        if found:
            return found[0]
    return None


def parse_labels(column: pl.Series) -> Labels:
    counts = (
        column.drop_nulls().rename("label").value_counts().sort("count", "label", descending=[True, False])
    )
    too_many = InputError(f"column {column.name!r} has {len(counts)} different values, too many for labels")
    if len(counts) > 10 * MOST_LABELS:
        raise too_many
    keys = {label: label_key(label) for label in counts["label"]}
    keys = {label: key for label, key in keys.items() if key not in _NULLS}
    if set(keys.values()) <= _NO | _YES:
        keys = {label: str(key in _YES) for label, key in keys.items()}
    names: dict[str, str] = {}
    for label, key in keys.items():
        names.setdefault(key, label.strip())
    if len(names) > MOST_LABELS:
        raise too_many
    positions = {label: list(names).index(key) for label, key in keys.items()}
    indices = column.replace_strict(positions, default=MISSING, return_dtype=pl.Int64)
    return Labels(list(names.values()), indices.to_numpy(writable=True))


def listing(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(repr(name if len(name) <= 40 else name[:39] + "…") for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")
