"""A table of feature weights that is small enough to stay in the processor's cache.

The top bits of a hash choose a slot, and the next CHECK_BITS say whether the slot is that feature's. Of the
features that want one slot, only the most useful is kept, and the others weigh nothing.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tactful.jit import at, inlined
from tactful.text.workspace import Codes, Ints

Entries = NDArray[np.int16]

_U, _SIGNED = np.uint32, np.int32
CHECK_BITS = 6
_CHECK = (1 << CHECK_BITS) - 1
_HEAVIEST = (1 << 15 - CHECK_BITS) - 1


def pack(
    keys: NDArray[np.int64], weights: NDArray[Any], usefulness: NDArray[Any], slots: int
) -> tuple[Entries, float]:
    """`keys` hold each feature's slot and check. Returns the table, and what a weight of 1 is worth."""
    wanted = keys >> CHECK_BITS
    most_useful = np.zeros(slots, usefulness.dtype)
    np.maximum.at(most_useful, wanted, usefulness)
    kept = np.flatnonzero(usefulness == most_useful[wanted])
    unit = max(float(np.abs(weights).max(initial=0)), 1e-6) / _HEAVIEST
    entries = np.zeros(slots, np.int16)
    entries[wanted[kept]] = np.rint(weights[kept] / unit).astype(np.int64) << CHECK_BITS | keys[kept] & _CHECK
    return entries, unit


@inlined
def add_weights(
    entries: Entries, shift: int, salt: int, hashes: Codes, count: int, room: Codes, out: Ints
) -> None:
    """Add each hash's weight to `out`. As three loops, all but the fetch run on vectors."""
    shift &= 31
    for index in range(count):
        room[at(index)] = _U(hashes[at(index)] + salt) >> shift
    for index in range(count):
        room[at(index)] = entries[room[at(index)]]
    for index in range(count):
        entry, key = room[at(index)], _U(hashes[at(index)] + salt) >> ((shift - CHECK_BITS) & 31)
        out[at(index)] += _SIGNED(entry) >> CHECK_BITS if _U((entry ^ key) & _CHECK) == 0 else 0
