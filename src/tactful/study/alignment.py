"""Matching gold labels with predicted ones, which may be named differently or be other classes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.data.labelled import Notify
from tactful.data.labels import FLAGS, Labels, find_label, listing, renumber


class Aligned(NamedTuple):
    truth: NDArray[np.int64]
    predicted: NDArray[np.int64]
    names: list[str]


def align_with_scored(gold: Labels, said: Labels, clean: str | None, notify: Notify) -> Aligned:
    """`said` comes from scores, so its first label is the clean one. So is the result's."""
    # --clean can say that the gold labels mean the opposite of the model's.
    agrees_on_clean = clean is None or find_label(gold.names[gold.clean_index(clean) or 0], said.names) == 0
    if agrees_on_clean and all(_matches(gold, said)):
        return _by_name(gold, said)
    return _as_flags(gold, clean, np.minimum(said.indices, 1), notify)


def align_with_labels(gold: Labels, said: Labels, clean: str | None, notify: Notify) -> Aligned:
    """`said` is another system's labels. `clean` names a gold label, or else one of theirs."""
    is_theirs = clean is not None and find_label(clean, gold.names) is None
    gold_clean, said_clean = (None, clean) if is_theirs else (clean, None)
    matches = _matches(gold, said)
    if all(matches) or all(_matches(said, gold)) or (any(matches) and gold.clean_index(gold_clean) is None):
        return _by_name(gold, said)
    return _as_flags(gold, gold_clean, said.as_flags(said_clean), notify)


def _matches(labels: Labels, others: Labels) -> list[bool]:
    return [find_label(name, others.names) is not None for name in labels.names]


def _by_name(gold: Labels, said: Labels) -> Aligned:
    names = said.names + [name for name in gold.names if find_label(name, said.names) is None]
    truth = renumber(gold.indices, [find_label(name, names) or 0 for name in gold.names])
    return Aligned(truth, said.indices, names)


def _as_flags(gold: Labels, clean: str | None, flags: NDArray[np.int64], notify: Notify) -> Aligned:
    truth = gold.as_flags(clean)
    sides = [gold.select(truth == flag).names for flag in (0, 1)]
    if len(sides[1]) > 1:
        notify(f"counting {listing(sides[1])} as offensive")
    return Aligned(
        truth, flags, ["+".join(names) or usual for names, usual in zip(sides, FLAGS, strict=True)]
    )
